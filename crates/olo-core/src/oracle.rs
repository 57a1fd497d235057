//! What stands between a learner and its losses.

use crate::noise::Source;
use crate::parameter::{self, InvalidParameter};
use crate::window::Window;
use crate::{Aligned, Batch, Evaluation, Metric, Noise, Real, Regret, Sequence, vector};

/// A query beyond the round's budget, or before the first round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("round {round} has no query left of its budget of {budget}")]
pub struct BudgetSpent {
    /// The round, counting from 1.
    pub round: u64,
    /// The queries that a round allows.
    pub budget: usize,
}

/// Answers a learner's queries about a [`Sequence`], exactly or with noise. It counts them, enforces
/// each round's budget, and keeps the [`Regret`] from the true losses.
///
/// Points must have the oracle's dimension. `examples/own_oracle.rs` shows a whole loop.
pub struct Oracle<'a, T: Real = f64> {
    sequence: Box<dyn Sequence<T> + 'a>,
    batch: Batch<T>,
    gradient_noise: Source<T>,
    value_noise: Source<T>,
    gradient: Aligned<T>,
    gradients_are_exact: bool,
    round: u64,
    budget: usize,
    queries_left: usize,
    queries: u64,
    regret: Regret<T>,
    minimum: f64,
    scores_iterates: bool,
    scores_points: bool,
    /// The round's first query is at the iterate, so one evaluation serves both.
    scores_next_query: bool,
    /// The fixed point of static regret, and its loss in this round.
    comparator: Option<(Vec<T>, T)>,
    window: Option<Window<'a, T>>,
}

impl<'a, T: Real> Oracle<'a, T> {
    /// An oracle without noise that allows `budget` queries in each round.
    pub fn new(
        sequence: Box<dyn Sequence<T> + 'a>,
        batch: Batch<T>,
        dimension: usize,
        budget: usize,
    ) -> Result<Self, InvalidParameter> {
        parameter::positive("dimension", dimension as f64)?;
        Ok(Self {
            gradients_are_exact: sequence.samples_exactly(),
            sequence,
            batch,
            gradient_noise: Source::Silent,
            value_noise: Source::Silent,
            gradient: Aligned::filled(batch.zero(), dimension),
            round: 0,
            budget,
            queries_left: 0,
            queries: 0,
            regret: Regret::new(batch.zero()),
            minimum: f64::NAN,
            scores_iterates: true,
            scores_points: true,
            scores_next_query: false,
            comparator: None,
            window: None,
        })
    }

    /// Adds noise to the answers.
    pub fn with_noise(mut self, noise: &Noise) -> Result<Self, InvalidParameter> {
        noise.check()?;
        self.gradients_are_exact &= noise.gradient == 0.0;
        self.gradient_noise =
            Source::new(self.batch, noise.kind, noise.gradient, self.gradient.len());
        self.value_noise = Source::new(self.batch, noise.kind, noise.value, 1);
        Ok(self)
    }

    /// Also keeps static regret, against `comparator`.
    pub fn with_comparator(mut self, comparator: &[f64]) -> Result<Self, InvalidParameter> {
        parameter::point("comparator", comparator, self.gradient.len())?;
        self.comparator =
            Some((vector::broadcast(self.batch.zero(), comparator), self.batch.zero()));
        Ok(self)
    }

    /// Also keeps smoothed regret, and answers [`smoothed_gradient`](Self::smoothed_gradient). It
    /// takes a fresh copy of the sequence for each round of the window.
    pub fn with_window(
        mut self,
        copies: Vec<Box<dyn Sequence<T> + 'a>>,
    ) -> Result<Self, InvalidParameter> {
        parameter::positive("window", copies.len() as f64)?;
        self.window = Some(Window::new(copies, self.gradient.to_vec()));
        Ok(self)
    }

    /// Gives up local regret and the loss, which can cost an evaluation of their own each round.
    #[must_use]
    pub fn without_iterate_scores(self) -> Self {
        Self { scores_iterates: false, ..self }
    }

    /// Gives up dynamic regret.
    #[must_use]
    pub fn without_dynamic_regret(self) -> Self {
        Self { scores_points: false, ..self }
    }

    /// Begins the next round, for a learner at `iterate` that will first ask about `first_query`.
    #[inline(always)]
    pub fn begin_round(&mut self, iterate: &[T], first_query: &[T]) {
        self.round += 1;
        self.queries_left = self.budget;
        self.minimum = self.sequence.begin_round(self.round, iterate).unwrap_or(f64::NAN);
        self.scores_next_query = self.scores_iterates && std::ptr::eq(iterate, first_query);
        if self.scores_iterates && !self.scores_next_query {
            let evaluation = self.sequence.evaluate(iterate, None);
            self.score_iterate(evaluation);
        }
        if self.comparator.is_some() || self.window.is_some() {
            self.begin_other_metrics(iterate);
        }
    }

    #[inline(never)]
    fn begin_other_metrics(&mut self, iterate: &[T]) {
        if let Some((point, value)) = &mut self.comparator {
            *value = self.sequence.value(point);
        }
        if let Some(window) = &mut self.window {
            window.begin_round(self.round, iterate);
            iterate[0].enter(
                #[inline(always)]
                || {
                    let gradient = window.gradient(self.round, iterate);
                    self.regret.add(Metric::SmoothedRegret, vector::squared_norm(&*gradient));
                },
            );
        }
    }

    /// Plays `x` and returns the loss there.
    #[inline(always)]
    pub fn value(&mut self, x: &[T]) -> Result<T, BudgetSpent> {
        self.spend()?;
        let value = self.play(x);
        Ok(self.value_noise.perturbed(value))
    }

    /// Plays `x` and returns the gradient there.
    #[inline(always)]
    pub fn gradient(&mut self, x: &[T]) -> Result<&[T], BudgetSpent> {
        Ok(self.gradient_and_norm(x)?.0)
    }

    /// The [`gradient`](Self::gradient), and its squared norm if that is known already.
    #[inline(always)]
    pub fn gradient_and_norm(&mut self, x: &[T]) -> Result<(&[T], Option<T>), BudgetSpent> {
        self.spend()?;
        let evaluation = self.sequence.sample_gradient(x, &mut self.gradient);
        if std::mem::take(&mut self.scores_next_query) {
            self.score_iterate(evaluation);
        }
        self.score_point(evaluation.value);
        self.gradient_noise.perturb(&mut self.gradient);
        Ok((&self.gradient, self.gradients_are_exact.then_some(evaluation.squared_gradient)))
    }

    /// The gradient at `x` of the window's average loss; without a window, of the round's loss.
    /// Only the round's first query counts as played.
    #[inline(always)]
    pub fn smoothed_gradient(&mut self, x: &[T]) -> Result<&[T], BudgetSpent> {
        self.spend()?;
        if self.queries_left + 1 == self.budget {
            self.play(x);
        }
        let gradient = match &mut self.window {
            Some(window) => window.gradient(self.round, x),
            None => {
                self.sequence.evaluate(x, Some(&mut self.gradient));
                &mut self.gradient[..]
            }
        };
        self.gradient_noise.perturb(gradient);
        Ok(gradient)
    }

    /// The sums so far. Dynamic regret is NaN if a round's minimum was not known.
    #[inline(always)]
    pub fn regret(&self) -> &Regret<T> {
        &self.regret
    }

    /// Returns the sums and starts them again. Adding up a long run in parts loses fewer digits.
    #[inline(always)]
    pub fn take_regret(&mut self) -> Regret<T> {
        std::mem::replace(&mut self.regret, Regret::new(self.batch.zero()))
    }

    /// The queries answered so far.
    pub fn queries(&self) -> u64 {
        self.queries
    }

    /// The minimiser of the current loss in lane 0, if it is known.
    pub fn minimiser(&self) -> Option<Vec<f64>> {
        self.sequence.minimiser()
    }

    #[inline(always)]
    fn spend(&mut self) -> Result<(), BudgetSpent> {
        let spent = BudgetSpent { round: self.round, budget: self.budget };
        self.queries_left = self.queries_left.checked_sub(1).ok_or(spent)?;
        self.queries += 1;
        Ok(())
    }

    #[inline(always)]
    fn play(&mut self, x: &[T]) -> T {
        let value = if std::mem::take(&mut self.scores_next_query) {
            let evaluation = self.sequence.evaluate(x, None);
            self.score_iterate(evaluation);
            evaluation.value
        } else {
            self.sequence.value(x)
        };
        self.score_point(value);
        value
    }

    #[inline(always)]
    fn score_iterate(&mut self, evaluation: Evaluation<T>) {
        self.regret.add(Metric::Loss, evaluation.value);
        self.regret.add(Metric::LocalRegret, evaluation.squared_gradient);
    }

    #[inline(always)]
    fn score_point(&mut self, value: T) {
        if self.scores_points {
            self.regret.add(Metric::DynamicRegret, value - self.minimum);
        }
        if let Some((_, fixed)) = self.comparator {
            self.regret.add(Metric::StaticRegret, value - fixed);
        }
    }
}
