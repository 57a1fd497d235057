//! Runs claims, all at once.

use olo_core::Version;
use olo_sim::{Monitor, Options, Plan};
use rayon::prelude::*;

use crate::{Claim, Finding, Verification, claims, regret};

/// Why a run gave no findings. A verdict that was not expected is a finding, and not one of these.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Nothing was selected.
    #[error("no claim has an id that starts with {0:?}")]
    NoSuchClaim(String),
    /// The [`Monitor`] asked to stop.
    #[error("the run was cancelled")]
    Cancelled,
    /// A claim could not be run, which is a fault in olo.
    #[error("the claim {id} could not be run: {problem}")]
    Broken {
        /// Its id.
        id: &'static str,
        /// What went wrong.
        problem: String,
    },
}

impl Error {
    fn of(claim: &Claim, error: olo_sim::Error) -> Self {
        match error {
            olo_sim::Error::Cancelled => Self::Cancelled,
            error => Self::Broken { id: claim.id, problem: error.to_string() },
        }
    }
}

/// Some claims, ready to run.
pub struct Suite {
    seed: u64,
    jobs: Vec<(Claim, Plan)>,
}

impl Suite {
    /// The claims whose ids start with `prefix`, which may be empty. A claim's finding depends on
    /// the seed alone, and not on which others are run.
    pub fn new(prefix: &str, seed: u64) -> Result<Self, Error> {
        let prepare = |claim: Claim| {
            let plan = Plan::new(claim.study(seed)?).map_err(|error| Error::of(&claim, error));
            Some(plan.map(|plan| (claim, plan)))
        };
        let chosen = claims().into_iter().filter(|claim| claim.id.starts_with(prefix));
        let jobs: Vec<_> = chosen.filter_map(prepare).collect::<Result<_, _>>()?;
        if jobs.is_empty() {
            return Err(Error::NoSuchClaim(prefix.to_owned()));
        }
        Ok(Self { seed, jobs })
    }

    /// The work of all the claims together, which is what a [`Monitor`] is told of.
    pub fn work(&self) -> u64 {
        self.jobs.iter().map(|(_, plan)| plan.work()).sum()
    }

    /// Runs them on rayon's current thread pool.
    pub fn run(&self, monitor: Option<&dyn Monitor>) -> Result<Verification, Error> {
        let options = Options { monitor, ..Options::default() };
        let run = |(claim, plan): &(Claim, Plan)| {
            let results = plan.run(&options).map_err(|error| Error::of(claim, error))?;
            Ok(Finding::new(claim, regret::evidence(&results)))
        };
        let findings: Vec<_> = self.jobs.par_iter().with_max_len(1).map(run).collect();
        Ok(Verification {
            format: Version,
            olo: env!("CARGO_PKG_VERSION").to_owned(),
            seed: self.seed,
            claims: findings.into_iter().collect::<Result<_, _>>()?,
        })
    }
}
