//! The learner that all descent methods are: an estimator of the direction, a rule for the step,
//! and a set to stay in.

use olo_core::set::{self, Set};
use olo_core::{Aligned, InvalidParameter, Real, Version, parameter, vector};
use serde::{Deserialize, Deserializer, Serialize};

use crate::Learner;
use crate::parts::{Estimator, Region, Rule};

/// Each round, the [`Estimator`] turns feedback into a direction `h_t`, and the [`Rule`] moves the
/// iterate against it within the set.
///
/// The named learners, such as [`Ongd`](crate::Ongd), are aliases of this type.
#[derive(Clone, Debug, Serialize)]
pub struct Descent<E, R, S, T = f64> {
    format: Version<1>,
    round: u64,
    iterate: Aligned<T>,
    set: S,
    estimator: E,
    rule: R,
}

impl<E: Estimator<T>, R: Rule<S, T>, S: Set, T: Real> Descent<E, R, S, T> {
    /// Puts a learner together from [`parts`](crate::parts). `zero` is `0.0`, or a batch's zero.
    ///
    /// A start too near the boundary to probe from is moved inwards.
    pub fn assemble(
        zero: T,
        start: &[f64],
        set: S,
        estimator: E,
        rule: R,
    ) -> Result<Self, InvalidParameter> {
        set::check_start(&set, start)?;
        let mut start = start.to_vec();
        set.pull_inside(&mut start, estimator.margin());
        let iterate = Aligned::from(vector::broadcast(zero, &start));
        let mut learner = Self { format: Version, round: 1, iterate, set, estimator, rule };
        learner.rule.start_at(&learner.iterate);
        learner.check()?;
        zero.enter(
            #[inline(always)]
            || learner.estimator.aim(&learner.iterate, &learner.set, 1),
        );
        Ok(learner)
    }

    /// The round that is being played, counting from 1.
    pub fn round(&self) -> u64 {
        self.round
    }

    /// The rule, with its step.
    pub fn rule(&self) -> &R {
        &self.rule
    }

    fn check(&self) -> Result<(), InvalidParameter> {
        let dimension = self.iterate.len();
        let iterate: Vec<f64> = self.iterate.iter().map(|x| x.lane(0)).collect();
        parameter::point("iterate", &iterate, self.set.dimension().unwrap_or(dimension))?;
        parameter::require(
            "round",
            self.round as f64,
            (1..1 << 62).contains(&self.round),
            "at least 1",
        )?;
        self.estimator.check(dimension)?;
        self.rule.check(dimension)
    }
}

impl<E: Estimator<T>, R: Rule<S, T>, S: Set, T: Real> Learner<T> for Descent<E, R, S, T> {
    type Feedback = E::Feedback;

    #[inline(always)]
    fn ask(&self) -> &[T] {
        self.estimator.query().unwrap_or(&self.iterate)
    }

    #[inline(always)]
    fn update(&mut self, feedback: &E::Feedback) {
        self.update_with_norm(feedback, None);
    }

    #[inline(always)]
    fn update_with_norm(&mut self, feedback: &E::Feedback, squared_norm: Option<T>) {
        let region = Region { set: &self.set, margin: self.estimator.margin() };
        if let Some(direction) = self.estimator.observe_with_norm(feedback, squared_norm) {
            self.rule.step(&mut self.iterate, direction, region, self.round);
            self.round += 1;
            self.estimator.aim(&self.iterate, &self.set, self.round);
        }
    }

    #[inline(always)]
    fn iterate(&self) -> &[T] {
        &self.iterate
    }

    #[inline(always)]
    fn queries_per_round(&self) -> usize {
        E::QUERIES
    }

    #[inline(always)]
    fn largest_feedback(&self) -> f64 {
        1e300 / (self.estimator.amplification() * self.rule.gain(self.round).max(1.0))
    }
}

/// A stored learner is checked as a new one is, so that damage is an error now and not a panic later.
impl<'de, E, R, S> Deserialize<'de> for Descent<E, R, S>
where
    E: Estimator + Deserialize<'de>,
    R: Rule<S> + Deserialize<'de>,
    S: Set + Deserialize<'de>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Stored<E, R, S> {
            format: Version<1>,
            round: u64,
            iterate: Aligned<f64>,
            set: S,
            estimator: E,
            rule: R,
        }

        let Stored { format, round, iterate, set, estimator, rule } =
            Stored::deserialize(deserializer)?;
        let learner = Self { format, round, iterate, set, estimator, rule };
        learner.check().map_err(serde::de::Error::custom)?;
        Ok(learner)
    }
}
