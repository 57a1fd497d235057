//! Theorem 1: the dynamic regret of ONGD.

use olo_losses::{Cone, Drift};
use olo_sim::{Claim as Theorem, Experiment, GradientKeys, LearnerSpec, SetSpec, Statement};

use crate::{Claim, Claims};

pub const CLAIMS: Claims = &[corrected, printed];

fn corrected() -> Claim {
    let experiment = Experiment {
        drift: Drift::Alternating { amplitude: 0.98, blocks: 10 },
        set: SetSpec::ball(1.0),
        learners: vec![LearnerSpec::Ongd(GradientKeys::default())],
        ..Experiment::new(Cone {}, 1, 1)
    };
    Claim::that("gao18.thm1", "ONGD's dynamic regret is at most K sqrt(T (R^2 + 2 R V)).")
        .on("The cone on [-1, 1], with a minimiser that jumps between 0.98 and -0.98 nine times.")
        .regret(
            Theorem::statement(Statement::Gao18Thm1),
            experiment,
            &[("horizon", &[1e3, 1e4, 1e5])],
        )
}

fn printed() -> Claim {
    let experiment = Experiment {
        drift: Drift::Fixed { at: vec![0.97] },
        set: SetSpec::ball(1.0),
        start: Some(vec![-1.0]),
        learners: vec![LearnerSpec::Ongd(GradientKeys::step("paper"))],
        ..Experiment::new(Cone {}, 1, 1)
    };
    Claim::that("gao18.thm1.printed", "ONGD's dynamic regret is at most K sqrt(T (R^2 + 1.5 R V)).")
        .on("The cone on [-1, 1], with its minimiser at 0.97 and the start at -1.")
        .regret(
            Theorem::statement(Statement::Gao18Thm1Printed),
            experiment,
            &[("horizon", &[1e2, 1e3, 1e4])],
        )
        .refuted("gao18.thm1")
}
