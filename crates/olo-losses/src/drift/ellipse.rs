//! Steady motion round an ellipse: the wave and the circle.

use std::array;
use std::f64::consts::{FRAC_PI_2, PI, TAU};

use olo_core::set::Set;
use olo_core::{Real, vector};

use super::survey::{Moves, Survey};
use crate::Setting;

/// The number of rounds whose phases are worked out together.
pub const PHASES: usize = 128;

/// The cosines and the sines of [`PHASES`] rounds in a row.
pub type Phases = [[f64; PHASES]; 2];

/// `u_t = cos(angle) a + sin(angle) b`, where `angle = phase + 2 pi turns (t - 1) / T`.
pub struct Ellipse {
    pub axes: [Vec<f64>; 2],
    phase: f64,
    /// Turns in a round, between -1/2 and 1/2: whole turns do not show.
    speed: f64,
    horizon: u64,
    /// The rotations from the first round of a group to each of the others.
    rotations: Box<Phases>,
}

impl Ellipse {
    pub fn wave(amplitude: f64, turns: f64, setting: &Setting) -> Self {
        let size = amplitude / (setting.dimension as f64).sqrt();
        let shifts = (0..setting.dimension).map(|i| libm::sincos(i as f64));
        let (a, b) = shifts.map(|(sine, cosine)| (size * cosine, -size * sine)).unzip();
        Self::new([a, b], 0.0, turns, setting.horizon)
    }

    pub fn circle(radius: f64, phase: f64, turns: f64, setting: &Setting) -> Self {
        let axis =
            |along| (0..setting.dimension).map(move |i| if i == along { radius } else { 0.0 });
        Self::new([axis(0).collect(), axis(1).collect()], phase, turns, setting.horizon)
    }

    fn new(axes: [Vec<f64>; 2], phase: f64, turns: f64, horizon: u64) -> Self {
        let speed = libm::remainder(turns, horizon as f64) / horizon as f64;
        let rotations: [_; PHASES] = array::from_fn(|j| libm::sincos(radians(j as f64 * speed)));
        let rotations = Box::new([rotations.map(|r| r.1), rotations.map(|r| r.0)]);
        let (sine, cosine) = libm::sincos(phase);
        Self { axes, phase: libm::atan2(sine, cosine), speed, horizon, rotations }
    }

    /// The angle after this many rounds.
    fn angle(&self, rounds: f64) -> f64 {
        self.phase + radians(rounds * self.speed)
    }

    /// Writes the phases after `rounds` rounds, after one more, and so on.
    pub fn phases(&self, rounds: f64, [cosines, sines]: &mut Phases) {
        let (sine, cosine) = libm::sincos(self.angle(rounds));
        let [by_cosine, by_sine] = &*self.rotations;
        0.0.enter(
            #[inline(always)]
            move || {
                for j in 0..PHASES {
                    let (by_cosine, by_sine) = (by_cosine[j], by_sine[j]);
                    cosines[j] = cosine * by_cosine - sine * by_sine;
                    sines[j] = sine * by_cosine + cosine * by_sine;
                }
            },
        );
    }

    /// The point at `angle`, pushed out from the origin by the factor `stretch`.
    fn point(&self, angle: f64, stretch: f64) -> Vec<f64> {
        let ((sine, cosine), [a, b]) = (libm::sincos(angle), &self.axes);
        a.iter().zip(b).map(|(a, b)| (cosine * a + sine * b) * stretch).collect()
    }

    /// The mean over `count` rounds of a wave that advances `speed` turns in each, over its value
    /// in the middle: Dirichlet's kernel.
    fn damping(count: f64, speed: f64) -> f64 {
        let fraction = speed - speed.round();
        let flips = (count - 1.0) % 2.0 == 1.0 && speed.round() % 2.0 != 0.0;
        let sign = if flips { -1.0 } else { 1.0 };
        if fraction == 0.0 {
            return sign;
        }
        sign * libm::sin(radians(count * fraction / 2.0))
            / (count * libm::sin(TAU * fraction / 2.0))
    }

    pub fn mean(&self) -> Vec<f64> {
        let rounds = self.horizon as f64;
        self.point(self.angle((rounds - 1.0) / 2.0), Self::damping(rounds, self.speed))
    }

    pub fn survey(&self, setting: &Setting) -> Survey {
        // norm(u)^2 = size^2 (1 + eccentricity cos(2 angle - tilt)).
        let [a, b] = &self.axes;
        let size = libm::hypot(vector::norm(&a[..]), vector::norm(&b[..])) / 2f64.sqrt();
        let unit = size.max(f64::MIN_POSITIVE);
        let (mut cosine_part, mut sine_part, mut pull) = (0.0, 0.0, [0.0; 2]);
        let center = setting.center();
        for ((a, b), center) in a.iter().zip(b).zip(&center) {
            let (a, b) = (a / unit, b / unit);
            cosine_part += (a * a - b * b) / 2.0;
            sine_part += a * b;
            pull = [pull[0] + a * center, pull[1] + b * center];
        }
        let eccentricity = libm::hypot(cosine_part, sine_part).min(1.0);
        let tilt = libm::atan2(sine_part, cosine_part);

        // norm(u - c)^2 = norm(u)^2 + norm(c)^2 - 2 dot(u, c), and each part is at its largest.
        let widest = libm::hypot(size * (1.0 + eccentricity).sqrt(), vector::norm(&center[..]));
        let farthest = libm::hypot(widest, (2.0 * libm::hypot(pull[0], pull[1]) * unit).sqrt());
        let stays_inside = setting.holds_ball(farthest)
            || self.lies_within(setting)
            || self.visits_only(setting, 0, self.horizon - 1);
        Survey {
            moves: vec![self.moves(size, eccentricity, tilt)],
            farthest: if stays_inside { farthest.min(setting.radius()) } else { farthest },
            stays_inside,
        }
    }

    /// A move is `chord sqrt(1 - eccentricity cos(2 angle - tilt))` long, at its middle angle.
    fn moves(&self, size: f64, eccentricity: f64, tilt: f64) -> Moves {
        /// The Fourier series of the length is exact to rounding with half as many terms, unless
        /// the ellipse is nearly flat.
        const NODES: usize = 64;
        let count = (self.horizon - 1) as f64;
        if count == 0.0 {
            return Moves::default();
        }
        let chord = 2.0 * size * libm::sin(TAU * self.speed / 2.0).abs();
        let middle = 2.0 * self.angle(count / 2.0) - tilt;
        let mean_cosine =
            |k: f64| libm::cos(k * middle) * Self::damping(count, 2.0 * k * self.speed);

        let mean_length = if eccentricity < 0.6 {
            let cosines: [_; NODES] = array::from_fn(|j| libm::cos(TAU * j as f64 / NODES as f64));
            let lengths = cosines.map(|cosine| (1.0 - eccentricity * cosine).sqrt());
            let coefficient = |k: usize| {
                (0..NODES).map(|j| lengths[j] * cosines[j * k % NODES]).sum::<f64>() / NODES as f64
            };
            let waves = (1..NODES / 2).map(|k| 2.0 * coefficient(k) * mean_cosine(k as f64));
            coefficient(0) + waves.sum::<f64>()
        } else {
            // Only the wave in one dimension is this flat, and it is a line. A mean is at most the
            // root of the mean square.
            let at_most = (1.0 - eccentricity * mean_cosine(1.0)).sqrt();
            self.total_sine().map_or(at_most, |total| 2f64.sqrt() * total / count)
        };
        let mean_square = (1.0 - eccentricity * mean_cosine(1.0)).max(mean_length * mean_length);
        Moves {
            count: self.horizon - 1,
            length: chord * count * mean_length,
            squared: chord * chord * count * mean_square,
        }
    }

    /// The sum of `|sin(angle)|` at the middle of each move, taken from one zero of the sine to the
    /// next. `None` if there are too many zeros.
    fn total_sine(&self) -> Option<f64> {
        const MOST_ZEROS: f64 = (1 << 22) as f64;
        // Both are in half turns, and forwards.
        let (start, pace) = (self.phase * self.speed.signum() / PI, 2.0 * self.speed.abs());
        let (count, mut first, mut total) = ((self.horizon - 1) as f64, 0.0, 0.0);
        if pace * count > MOST_ZEROS {
            return None;
        }
        while first < count {
            let zero = (start + pace * (first + 0.5)).floor() + 1.0;
            let moves = (((zero - start) / pace - 0.5).ceil().min(count) - first).max(1.0);
            let middle = libm::sin(self.angle(first + moves / 2.0));
            total += (moves * Self::damping(moves, self.speed) * middle).abs();
            first += moves;
        }
        Some(total)
    }

    /// Whether the set holds a polygon drawn round the whole ellipse.
    fn lies_within(&self, setting: &Setting) -> bool {
        const CORNERS: u32 = 64;
        let arc = TAU / f64::from(CORNERS);
        let corner = |j| self.point(arc * f64::from(j), libm::cos(arc / 2.0).recip());
        (0..CORNERS).all(|j| setting.set.contains(&corner(j)))
    }

    /// Whether the set holds `u_t` after each number of rounds from `first` to `last`. A short arc
    /// lies in the triangle of its ends and their tangents, so few points need a look.
    fn visits_only(&self, setting: &Setting, first: u64, last: u64) -> bool {
        let holds =
            |rounds: f64, stretch| setting.set.contains(&self.point(self.angle(rounds), stretch));
        if !holds(first as f64, 1.0) || !holds(last as f64, 1.0) {
            return false;
        }
        let rounds = last - first;
        let arc = TAU * self.speed.abs() * rounds as f64;
        let apex = || holds(first as f64 + rounds as f64 / 2.0, libm::cos(arc / 2.0).recip());
        let middle = first + rounds / 2;
        rounds <= 1
            || (arc < FRAC_PI_2 && apex())
            || (self.visits_only(setting, first, middle) && self.visits_only(setting, middle, last))
    }
}

/// The angle of this many turns, less whole turns.
fn radians(turns: f64) -> f64 {
    TAU * (turns - turns.round())
}
