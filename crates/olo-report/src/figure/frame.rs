//! The rectangle that holds the data, with its grid, ticks and labels.

use maud::{Markup, html};

use super::axis::{Scale, Tick};
use super::typeset::{self, HALF_HEIGHT, LEADING, Numeral};
use super::{Figure, INK, MARGIN, Point, WIDTH, px};

const HEIGHT: f64 = 240.0;
const PLANE_HEIGHT: f64 = 300.0;
const TICK: f64 = 4.0;
const LABEL_GAP: f64 = TICK + 3.0;

pub(super) struct Frame {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
    x: Ruler,
    y: Ruler,
}

/// An axis, laid out.
struct Ruler {
    scale: Scale,
    ticks: Vec<Tick>,
    label: Vec<String>,
}

impl Ruler {
    fn labelled(&self) -> impl Iterator<Item = (f64, &Numeral)> {
        self.ticks.iter().filter_map(|tick| Some((tick.fraction, tick.label.as_ref()?)))
    }

    fn widest_numeral(&self) -> f64 {
        self.labelled().map(|(_, numeral)| numeral.width()).fold(0.0, f64::max)
    }

    /// Whether neighbouring numerals keep apart when set side by side along `length`.
    fn fits(&self, length: f64) -> bool {
        self.labelled()
            .zip(self.labelled().skip(1))
            .all(|(a, b)| (b.0 - a.0) * length >= (a.1.width() + b.1.width()) / 2.0 + 10.0)
    }
}

impl Frame {
    /// Lays out the axes of `figure`, with their upper edge at `top`.
    pub fn around(figure: &Figure, top: f64) -> Self {
        let [mut x_scale, mut y_scale] = scales(figure);
        let height = if figure.equal_aspect { PLANE_HEIGHT } else { HEIGHT };
        let mut aspect = 1.0;
        if figure.equal_aspect {
            aspect = (x_scale.span() / y_scale.span()).clamp(0.75, 1.5);
            let y_span = y_scale.span().max(x_scale.span() / aspect);
            (x_scale, y_scale) = (x_scale.widened(y_span * aspect), y_scale.widened(y_span));
        }
        let y_label = typeset::wrap(&figure.y.label, HEIGHT, 2);
        let y = Ruler { scale: y_scale, ticks: y_scale.ticks(7), label: y_label };
        let mut x = Ruler { scale: x_scale, ticks: x_scale.ticks(7), label: Vec::new() };

        let overhang = x.widest_numeral() / 2.0;
        let beside = y.label.len() as f64 * LEADING + y.widest_numeral() + LABEL_GAP + 4.0;
        let mut left = (MARGIN + beside.max(overhang)).ceil();
        let room = (WIDTH - left - overhang.max(MARGIN) - 2.0).floor();
        let (width, height) = if figure.equal_aspect {
            let width = room.min(height * aspect);
            (width, width / aspect)
        } else {
            (room, height)
        };
        left += ((room - width) / 2.0).floor();
        for wanted in (2..7).rev() {
            if !x.fits(width) {
                x.ticks = x_scale.ticks(wanted);
            }
        }
        x.label = typeset::wrap(&figure.x.label, width, 2);
        Self { left, top, width, height, x, y }
    }

    pub fn bottom(&self) -> f64 {
        self.top + self.height
    }

    pub fn bottom_of_labels(&self) -> f64 {
        self.bottom() + LABEL_GAP + (1 + self.x.label.len()) as f64 * LEADING + 2.0
    }

    fn across(&self, fraction: f64) -> f64 {
        self.left + fraction * self.width
    }

    fn up(&self, fraction: f64) -> f64 {
        self.bottom() - fraction * self.height
    }

    /// The pixel at which a point lies, if it has a place on the axes.
    pub fn place(&self, (x, y): Point) -> Option<Point> {
        Some((self.across(self.x.scale.fraction(x)?), self.up(self.y.scale.fraction(y)?)))
    }

    /// The pixels of the two ends of an interval at `x`.
    pub fn place_interval(&self, x: f64, (low, high): (f64, f64)) -> Option<[Point; 2]> {
        let x = self.across(self.x.scale.fraction(x)?);
        let end = |y| Some((x, self.up(self.y.scale.fraction_or_edge(y)?)));
        Some([end(low)?, end(high)?])
    }

    pub fn grid(&self) -> Markup {
        let (left, top, width, height) = (self.left, self.top, px(self.width), px(self.height));
        html! { path fill="none" stroke="#e4e4e4" stroke-width="0.7" d={
            @for (at, _) in self.x.labelled() { "M" (px(self.across(at))) " " (top) "v" (height) }
            @for (at, _) in self.y.labelled() { "M" (left) " " (px(self.up(at))) "h" (width) }
        } {} }
    }

    pub fn axes(&self) -> Markup {
        let length = |tick: &Tick| if tick.label.is_some() { TICK } else { TICK / 2.0 };
        let below = self.bottom() + LABEL_GAP + typeset::SIZE;
        let y_label_end = self.left - LABEL_GAP - self.y.widest_numeral() - 8.0;
        let y_label_start = y_label_end - self.y.label.len().saturating_sub(1) as f64 * LEADING;
        html! {
            g fill="none" stroke=(INK) stroke-width="0.8" {
                rect x=(self.left) y=(self.top) width=(px(self.width)) height=(px(self.height)) {}
                path d={
                    @for tick in &self.x.ticks {
                        "M" (px(self.across(tick.fraction))) " " (px(self.bottom())) "v" (length(tick))
                    }
                    @for tick in &self.y.ticks {
                        "M" (self.left) " " (px(self.up(tick.fraction))) "h-" (length(tick))
                    }
                } {}
            }
            g text-anchor="end" { @for (at, numeral) in self.y.labelled() {
                (numeral.draw((self.left - LABEL_GAP, self.up(at) + HALF_HEIGHT)))
            } }
            g text-anchor="middle" {
                @for (at, numeral) in self.x.labelled() { (numeral.draw((self.across(at), below))) }
                (typeset::lines(&self.x.label, (self.across(0.5), below + LEADING + 1.0)))
                g transform="rotate(-90)" {
                    (typeset::lines(&self.y.label, (-self.up(0.5), y_label_start)))
                }
            }
        }
    }
}

fn scales(figure: &Figure) -> [Scale; 2] {
    let ground = figure.contours.as_ref().and_then(|contours| {
        Some([Scale::between(contours.x_range)?, Scale::between(contours.y_range)?])
    });
    ground.unwrap_or_else(|| {
        let points = figure.series.iter().flat_map(|series| series.points.iter().copied());
        let (xs, ys): (Vec<_>, Vec<_>) = points.unzip();
        let intervals = figure.series.iter().flat_map(|series| &series.intervals);
        let ends: Vec<_> = intervals.flat_map(|&(low, high)| [low, high]).collect();
        [figure.x.scale(&xs, &[]), figure.y.scale(&ys, &ends)]
    })
}
