//! Figures are read back with an XML parser and measured.

use olo_report::{Axis, Figure, Series};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use roxmltree::{Document, Node};

use crate::HOSTILE;

fn linear() -> Figure {
    Figure::new(Axis::linear("x"), Axis::linear("y"))
}

fn log_log() -> Figure {
    Figure::new(Axis::log("x"), Axis::log("y"))
}

/// The text of each `text` element, with a raised power after `^`.
pub fn texts(svg: &str) -> Vec<String> {
    let text = |node: Node| {
        let pieces = node.descendants().filter(Node::is_text).filter_map(|piece| piece.text());
        pieces.collect::<Vec<_>>().join("^")
    };
    let document = Document::parse(svg).unwrap();
    document.descendants().filter(|node| node.has_tag_name("text")).map(text).collect()
}

/// The unbroken pieces of the first series' line, in pixels.
fn first_line(svg: &str) -> Vec<Vec<[f64; 2]>> {
    let document = Document::parse(svg).unwrap();
    let group = document.descendants().find(|node| node.attribute("stroke") == Some("#0072b2"));
    let data = group.unwrap().first_element_child().unwrap().attribute("d").unwrap();
    let piece = |piece: &str| {
        let numbers: Vec<f64> = piece.split(['L', ' ']).map(|n| n.parse().unwrap()).collect();
        numbers.as_chunks().0.to_vec()
    };
    data.split('M').skip(1).map(piece).collect()
}

fn position_of(svg: &str, label: &str, coordinate: &str) -> f64 {
    let document = Document::parse(svg).unwrap();
    let text = document.descendants().find(|node| node.is_element() && node.text() == Some(label));
    text.unwrap().attribute(coordinate).unwrap().parse().unwrap()
}

#[test]
fn points_lie_at_their_ticks() {
    let svg = log_log().with(Series::points("", [(1.0, 0.1), (100.0, 0.5), (1e3, 0.01)])).to_svg();
    let line = &first_line(&svg)[0];
    assert_eq!(line[1][0], position_of(&svg, "100", "x"));
    let between_ticks = position_of(&svg, "0.01", "y") - position_of(&svg, "0.1", "y");
    assert!((line[2][1] - line[0][1] - between_ticks).abs() < 0.21);
}

#[test]
fn a_square_in_the_plane_is_drawn_square() {
    for far in [2.0, 20.0] {
        let corners = [(0.0, 1.0), (0.0, 0.0), (1.0, 0.0), (far, 0.5)];
        let svg = Figure::plane("x", "y").with(Series::path("", corners)).to_svg();
        let line = &first_line(&svg)[0];
        assert!(((line[1][1] - line[0][1]) - (line[2][0] - line[1][0])).abs() < 0.21, "{line:?}");
    }
}

#[test]
fn points_without_a_place_leave_a_gap_and_are_counted() {
    let points = [(1.0, 1.0), (2.0, 2.0), (3.0, f64::NAN), (4.0, 4.0), (5.0, -1.0), (6.0, 6.0)];
    let svg = linear().with(Series::line("", points)).to_svg();
    assert_eq!(first_line(&svg).len(), 2);
    assert!(texts(&svg).contains(&"1 point not shown: not finite".into()));
    let svg = log_log().with(Series::line("", points)).to_svg();
    assert_eq!(first_line(&svg).len(), 3);
    assert!(texts(&svg).contains(&"2 points not shown: not finite or not positive".into()));
}

#[test]
fn a_band_that_reaches_zero_does_not_stretch_a_logarithmic_axis() {
    let series = Series::line("", [(1.0, 10.0), (2.0, 20.0), (3.0, 30.0)]);
    let svg = log_log().with(series.intervals([(-1.0, 20.0), (1e-9, 30.0), (20.0, 40.0)])).to_svg();
    assert_eq!(texts(&svg)[..5], ["1", "2", "5", "10", "20"]);
}

#[test]
fn a_very_long_series_makes_a_small_file() {
    let noisy = (0..300_000_u32).map(|t| (f64::from(t), f64::from(t.wrapping_mul(t) % 1009)));
    let svg = linear().with(Series::line("noise", noisy)).to_svg();
    assert!(svg.len() < 25_000, "{} bytes", svg.len());
}

#[test]
fn a_hostile_label_stays_text() {
    let figure = Figure::new(Axis::linear(HOSTILE), Axis::log(HOSTILE)).title(HOSTILE);
    let svg = figure.with(Series::line(HOSTILE, [(1.0, 1.0)])).to_svg();
    assert!(!svg.contains("<script"));
    assert!(texts(&svg).concat().contains("<script>alert('x')</script>"));
}

#[test]
fn the_key_to_a_cone_has_evenly_spaced_levels() {
    let svg = Figure::contours(("x", [-1.0, 1.0]), ("y", [-1.0, 1.0]), |x, y| x.abs().max(y.abs()));
    let texts = texts(&svg.to_svg());
    let levels = texts[texts.len() - 9..].iter().map(|text| text.parse::<f64>().unwrap());
    for (tenths, level) in (1..).zip(levels) {
        assert!((level - f64::from(tenths) / 10.0).abs() < 0.021, "{texts:?}");
    }
}

#[test]
fn a_figure_keeps_its_bytes() {
    let figure = log_log()
        .title("Regret")
        .with(Series::points("measured", [(10.0, 3.0), (1e5, 300.0)]).intervals([(2.0, 4.0)]))
        .with(Series::bound("bound", [(10.0, 6.0), (1e5, 600.0)]).look(0));
    insta::assert_snapshot!(figure.to_svg());
}

fn awkward_number() -> impl Strategy<Value = f64> {
    let special = [0.0, 1.0, 1.0 + 1e-8, 1.0 + 1e-15, 5e-324, 1e-300, f64::MAX, f64::MIN];
    prop_oneof![prop::sample::select(special.to_vec()), prop::num::f64::ANY, -10.0..10.0]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_numbers_are_drawn_inside_the_picture(
        rows in prop::collection::vec([awkward_number(), awkward_number(), awkward_number()], 0..4),
        axes in 0..3_usize,
    ) {
        let series = Series::line("a", rows.iter().map(|&[x, y, _]| (x, y)))
            .intervals(rows.iter().map(|&[_, y, error]| (y - error, y + error)));
        let svg = [linear(), log_log(), Figure::plane("x", "y")][axes].clone().with(series).to_svg();
        prop_assert!(!svg.contains("NaN") && !svg.contains("inf") && svg.len() < 8000, "{svg}");
        for [x, y] in first_line(&svg).concat() {
            prop_assert!((0.0..440.0).contains(&x) && (0.0..320.0).contains(&y), "{svg}");
        }
    }
}
