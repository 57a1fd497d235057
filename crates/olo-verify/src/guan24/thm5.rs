//! Theorem 5: online stochastic gradient descent, with high probability.

use olo_sim::LearnerSpec::Osgd;
use olo_sim::Metric::LocalRegret;
use olo_sim::{Experiment, NoiseLaw, Side, Statement};

use super::QUANTILE_TRIALS;
use super::thm4::{FAINT, on_stairs};
use crate::draft::claim;
use crate::instances::{gradient_noise, papers_step, well};
use crate::{Claim, Claims};

pub const CLAIMS: Claims = &[corrected, in_paper, order_as_printed, quiet, rate];

const BOUND: &str = "If the noisy gradients are bounded, then with probability 0.95 OSGD's local regret is at most a bound of the order sqrt(T (2 M + V)).";
const HORIZONS: &[f64] = &[3e3, 1e4, 3e4];

fn corrected() -> Claim {
    on_stairs("guan24.thm5", BOUND)
        .trials(QUANTILE_TRIALS)
        .over("horizon", HORIZONS)
        .held_to(Statement::Guan24Thm5)
}

fn in_paper() -> Claim {
    on_stairs(
        "guan24.thm5.paper",
        "With probability 0.95, OSGD's local regret is at most the bound that ends the paper's proof. That proof is invalid, but no counterexample is known.",
    )
    .trials(QUANTILE_TRIALS)
    .over("horizon", HORIZONS)
    .held_to(Statement::Guan24Thm5Printed)
    .only_observed()
}

fn order_as_printed() -> Claim {
    on_stairs(
        "guan24.thm5.order.printed",
        "With high probability, OSGD's local regret is of the order sigma sqrt((1 + V) T) + sigma sqrt(T ln(1/xi)), and so vanishes with sigma. But round 1 costs the same in every trial.",
    )
    .horizon(1000)
    .over("noise.gradient", FAINT)
    .grows(LocalRegret, Side::Lower, "sigma*sqrt(T)*(sqrt(1 + V) + sqrt(ln(1/xi)))")
    .refuted("guan24.thm5.quiet")
}

fn quiet() -> Claim {
    on_stairs("guan24.thm5.quiet", BOUND)
        .horizon(1000)
        .trials(QUANTILE_TRIALS)
        .over("noise.gradient", FAINT)
        .held_to(Statement::Guan24Thm5)
}

fn rate() -> Claim {
    claim("guan24.thm5.rate", "Under bounded noise, OSGD's mean local regret grows as the bound on its quantile does: as sqrt(T).")
        .on(
            "The well 1 - exp(-norm(z)^2/2) on R^2, whose minimiser jumps to and fro nine times, with noise of norm 1.",
            Experiment { noise: gradient_noise(NoiseLaw::Sphere, 1.0), ..well() },
        )
        .by(Osgd(papers_step()))
        .over("horizon", &[1e4, 3e4, 1e5])
        .grows(LocalRegret, Side::Exact, "sqrt(T)")
}
