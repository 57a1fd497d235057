//! The example losses of both papers, evaluated by the code that experiments use.

use std::f64::consts::PI;

use olo_core::set::AnySet;
use olo_core::{Batch, InvalidParameter};
use olo_losses::{
    Chain, Cosine, Drift, Flower, GemanMcClure, LossSpec, MixedPower, Quartic, Ripple, Saturated,
    Setting, SigmoidBlocks, Well, instance,
};
use olo_report::{Axis, Figure, Series};

pub fn figures() -> Result<Vec<(&'static str, Figure)>, InvalidParameter> {
    let tilted = Some(vec![vec![2.0, 1.0], vec![1.0, 2.0]]);
    let saturated = Saturated { matrix: tilted, ..Saturated::default() };
    Ok(vec![
        ("quartic", map("Quartic", Quartic {}.into(), 1.0)?),
        ("mixed-power", map("Mixed power", MixedPower {}.into(), 1.0)?),
        ("saturated", map("Saturated quadratic", saturated.into(), 2.0)?),
        ("ripple", map("Ripple", Ripple {}.into(), 6.0)?),
        ("flower", map("Flower", Flower::default().into(), 1.0)?),
        ("cosine", map("Cosine", Cosine::default().into(), 1.5 * PI)?),
        ("well", map("Well", Well {}.into(), 2.5)?),
        ("geman-mcclure", map("Geman-McClure", GemanMcClure {}.into(), 3.0)?),
        ("chain", map("Carmon's chain, d = 2", Chain {}.into(), 3.0)?),
        ("sigmoid-block", sigmoid_block()?),
    ])
}

/// The contours of a loss that stands still, up to `reach` from the origin.
fn map(title: &str, loss: LossSpec, reach: f64) -> Result<Figure, InvalidParameter> {
    let setting = Setting { horizon: 1, dimension: 2, seed: 0, set: &AnySet::Unconstrained };
    let instance = instance(&loss, &Drift::default(), &setting)?;
    let mut losses = instance.sequence(Batch::trial(0, 0));
    losses.begin_round(1, &[0.0; 2]);
    let height = |x, y| losses.evaluate(&[x, y], None).value;
    Ok(Figure::contours(("z₁", [-reach, reach]), ("z₂", [-reach, reach]), height).title(title))
}

fn sigmoid_block() -> Result<Figure, InvalidParameter> {
    let setting = Setting { horizon: 1, dimension: 1, seed: 0, set: &AnySet::Unconstrained };
    let instance = instance(&SigmoidBlocks::default().into(), &Drift::default(), &setting)?;
    let mut losses = instance.sequence(Batch::trial(0, 0));
    losses.begin_round(1, &[0.0]);
    let (mut values, mut slopes) = (Vec::new(), Vec::new());
    for x in (-120..=120).map(|step| f64::from(step) / 20.0) {
        let mut slope = [0.0];
        values.push((x, losses.evaluate(&[x], Some(&mut slope)).value));
        slopes.push((x, slope[0]));
    }
    Ok(Figure::new(Axis::linear("the block's own coordinate"), Axis::linear("").including(0.0))
        .title("One sigmoid block")
        .with(Series::line("loss", values))
        .with(Series::line("slope, steepest where the learner enters", slopes)))
}
