//! Prints a page with a table and each kind of figure.
#![allow(clippy::print_stdout)]

use olo_report::{Axis, Column, Figure, Page, Series, Table, number};

fn main() {
    let rounds = || (0..=1000).map(f64::from);
    let curve = Figure::new(Axis::linear("round t"), Axis::linear("regret"))
        .with(
            Series::line("√t", rounds().map(|t| (t, t.sqrt())))
                .intervals(rounds().map(|t| (0.9 * t.sqrt(), 1.1 * t.sqrt()))),
        )
        .with(Series::bound("2√t", rounds().map(|t| (t, 2.0 * t.sqrt()))).look(0));

    let horizons = [1e2_f64, 1e3, 1e4, 1e5, 1e6];
    let sweep = Figure::new(Axis::log("horizon T"), Axis::log("regret"))
        .with(
            Series::points("√T", horizons.map(|t| (t, t.sqrt())))
                .intervals(horizons.map(|t| (0.7 * t.sqrt(), 1.3 * t.sqrt()))),
        )
        .with(Series::guide("slope 1", horizons.map(|t| (t, t / 10.0))));

    let spiral = (0..200).map(|t| f64::from(t) / 20.0).map(|t| {
        let radius = 1.8 / (1.0 + t);
        (radius * t.cos(), radius * t.sin())
    });
    let bowl = |x: f64, y: f64| x * x + 3.0 * y * y / (1.0 + y * y);
    let plane = Figure::contours(("x₁", [-2.0, 2.0]), ("x₂", [-2.0, 2.0]), bowl)
        .with(Series::path("a spiral", spiral).look(1));

    let mut table = Table::new([Column::number("T"), Column::number("√T")]);
    for horizon in horizons {
        table.row([number::short(horizon), number::significant(horizon.sqrt(), 4)]);
    }

    let mut page = Page::new("Square roots");
    page.table(&table).figures([(&curve, "A curve."), (&sweep, "A sweep."), (&plane, "A path.")]);
    print!("{}", page.to_html());
}
