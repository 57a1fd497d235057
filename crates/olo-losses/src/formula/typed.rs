//! A compiled formula as an instance, before any drift.

use olo_core::{
    Batch, Constant, Constants, Evaluation, Instance, InvalidParameter, OnLanes, ROUNDING, Real,
    Sequence, Start, parameter, vector,
};
use olo_formula::{Evaluator, Loss};

use super::audit::{ROUNDS, agree, spread};
use super::declared::{Compiled, key};
use crate::stated::PATH_LENGTH;

pub struct Typed {
    pub loss: Loss,
    pub dimension: usize,
    pub minimum: Option<Compiled>,
    pub minimiser: Option<Compiled>,
    pub constants: Constants,
    pub declared: Vec<Constant>,
}

impl Typed {
    /// Whether anything differs from round to round.
    pub fn changes(&self) -> bool {
        self.loss.depends_on_round()
            || [&self.minimum, &self.minimiser].into_iter().flatten().any(Compiled::changes)
    }

    /// Whether the origin attains the declared minimum, in the rounds that are tested.
    pub fn is_least_at_origin(&self, horizon: u64) -> bool {
        let (mut evaluator, origin) = (self.loss.evaluator(0.0), vec![0.0; self.dimension]);
        self.minimum.as_ref().is_some_and(|minimum| {
            spread(horizon, ROUNDS).into_iter().all(|round| {
                evaluator.set_round(round);
                agree(evaluator.value(&origin), minimum.at(round, 1))
            })
        })
    }

    /// Adds the path length of the minimiser, and that a formula without `t` does not vary.
    pub fn derive_constants(&mut self, horizon: u64) -> Result<(), InvalidParameter> {
        if !self.loss.depends_on_round() {
            self.constants.variation.get_or_insert(0.0);
            self.constants.squared_variation.get_or_insert(0.0);
        }
        let Some(minimiser) = &self.minimiser else { return Ok(()) };
        let (mut from, mut to) = (vec![0.0; self.dimension], vec![0.0; self.dimension]);
        let mut length: f64 = 0.0;
        for round in 1..=if minimiser.changes() { horizon } else { 1 } {
            place(minimiser, round, &mut to);
            length += if round > 1 { vector::distance(&from, &to) } else { 0.0 };
            if !(length.is_finite() && to.iter().all(|x| x.is_finite())) {
                let problem = format!("is not finite in round {round}");
                return Err(InvalidParameter::new("loss.minimiser", problem));
            }
            std::mem::swap(&mut from, &mut to);
        }
        let stated = *self.constants.path_length.get_or_insert(length);
        let requirement = format!("at least {length:?}, which the minimiser travels");
        let enough = stated >= length * (1.0 - ROUNDING);
        parameter::require(&key(PATH_LENGTH), stated, enough, &requirement).map(drop)
    }

    fn minimiser_in(&self, round: u64) -> Option<Vec<f64>> {
        let mut point = vec![0.0; self.dimension];
        place(self.minimiser.as_ref()?, round, &mut point);
        Some(point)
    }
}

fn place(minimiser: &Compiled, round: u64, point: &mut [f64]) {
    (1..).zip(point).for_each(|(i, coordinate)| *coordinate = minimiser.at(round, i));
}

impl Instance for Typed {
    fn sequence(&self, trial: Batch) -> Box<dyn Sequence + '_> {
        self.start(trial)
    }

    fn constants(&self) -> Constants {
        self.constants
    }

    fn declared_constants(&self) -> Vec<Constant> {
        self.declared.clone()
    }

    fn knows_minimum(&self) -> bool {
        self.minimum.is_some() || self.minimiser.is_some()
    }

    fn floor(&self) -> Option<f64> {
        let changes = self.minimum.as_ref().map_or_else(|| self.changes(), Compiled::changes);
        self.sequence(Batch::trial(0, 0)).begin_round(1, &[]).filter(|_| !changes)
    }

    fn best_fixed_point(&self) -> Option<Vec<f64>> {
        self.minimiser_in(1).filter(|_| !self.minimiser.iter().any(Compiled::changes))
    }

    fn on_lanes(&self) -> Option<&dyn OnLanes> {
        Some(self)
    }
}

impl<T: Real> Start<T> for Typed {
    fn start(&self, batch: Batch<T>) -> Box<dyn Sequence<T> + '_> {
        let at_minimiser = self.minimiser_in(1).filter(|_| self.minimum.is_none());
        Box::new(Rounds {
            typed: self,
            evaluator: self.loss.evaluator(batch.zero()),
            spare_gradient: vec![batch.zero(); self.dimension],
            at_minimiser: at_minimiser.map(|point| (self.loss.evaluator(0.0), point)),
            changes: self.changes(),
            round: 1,
            minimum: None,
        })
    }
}

struct Rounds<'a, T: Real> {
    typed: &'a Typed,
    evaluator: Evaluator<'a, T>,
    spare_gradient: Vec<T>,
    /// For working out the minimum, if only the minimiser is given.
    at_minimiser: Option<(Evaluator<'a>, Vec<f64>)>,
    changes: bool,
    round: u64,
    minimum: Option<f64>,
}

impl<T: Real> Sequence<T> for Rounds<'_, T> {
    fn begin_round(&mut self, round: u64, _: &[T]) -> Option<f64> {
        self.round = round;
        if self.changes || self.minimum.is_none() {
            self.evaluator.set_round(round);
            self.minimum = match (&mut self.at_minimiser, &self.typed.minimiser) {
                (Some((plain, point)), Some(minimiser)) => {
                    place(minimiser, round, point);
                    plain.set_round(round);
                    Some(plain.value(point))
                }
                _ => self.typed.minimum.as_ref().map(|minimum| minimum.at(round, 1)),
            };
        }
        self.minimum
    }

    fn evaluate(&mut self, x: &[T], gradient: Option<&mut [T]>) -> Evaluation<T> {
        self.evaluator.evaluate(x, gradient.unwrap_or(&mut self.spare_gradient))
    }

    fn value(&mut self, x: &[T]) -> T {
        self.evaluator.value(x)
    }

    fn samples_exactly(&self) -> bool {
        true
    }

    fn minimiser(&self) -> Option<Vec<f64>> {
        self.typed.minimiser_in(self.round)
    }
}
