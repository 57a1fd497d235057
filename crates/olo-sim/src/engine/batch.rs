//! One batch of trials, from the first round to the last.

use std::ops::Range;

use olo_core::{Batch, InvalidParameter, Metric, Oracle, Real, Sequence, vector};

use super::{Monitor, Player};
use crate::cell::Cell;
use crate::{Error, Failure, Trace};

/// About a millisecond of a batch's work, in rounds times coordinates.
const STRETCH: u64 = 1 << 16;
/// The most points on a drawn path.
const TRACE_POINTS: u64 = 400;

/// What some trials did.
pub struct Record {
    pub trials: Range<u64>,
    /// For each checkpoint, for each metric, the sum of each trial.
    pub sums: Vec<f64>,
    pub failures: Vec<Failure>,
    /// Of trial 0, if it is among them.
    pub final_point: Option<Vec<f64>>,
    pub trace: Option<Trace>,
}

pub struct Run<'a> {
    pub cell: &'a Cell,
    pub trials: Range<u64>,
    pub monitor: Option<&'a dyn Monitor>,
}

type MakeSequence<'a, 'b, T> = &'b dyn Fn() -> Box<dyn Sequence<T> + 'a>;
type MakePlayer<'b, T> = &'b dyn Fn() -> Result<Box<dyn Player<T>>, InvalidParameter>;

impl Run<'_> {
    pub fn record<T: Real>(
        &self,
        batch: Batch<T>,
        sequence: MakeSequence<T>,
        player: MakePlayer<T>,
    ) -> Result<Record, Error> {
        self.report(0)?;
        let (arena, count) = (&*self.cell.arena, (self.trials.end - self.trials.start) as usize);
        let mut game = Game::new(self.cell, batch, sequence, player)?;
        let mut sums =
            Vec::with_capacity(self.cell.checkpoints.len() * arena.metrics.len() * count);
        let mut trace = (self.trials.start == 0 && self.cell.is_traced).then(Trace::default);
        // For each lane that has failed, the stretch of rounds in which it did.
        let mut failed: Vec<Option<Range<u64>>> = vec![None; count];

        // Where stretches end decides how sums are rounded, so that depends on the cell alone.
        let stretch = (STRETCH / arena.dimension as u64).max(16);
        let mut unreported = 0;
        for &checkpoint in &self.cell.checkpoints {
            while game.round < checkpoint {
                let first = game.round + 1;
                let last = checkpoint.min(game.round + stretch);
                if failed.iter().all(Option::is_some) {
                    game.round = checkpoint;
                } else {
                    game.play_to(last, trace.as_mut().filter(|_| failed[0].is_none()))?;
                    let poison = game.close_stretch();
                    for (_, failure) in failed
                        .iter_mut()
                        .enumerate()
                        .filter(|(lane, _)| poison.lane(*lane).is_nan())
                    {
                        failure.get_or_insert(first..last + 1);
                    }
                }
                unreported += game.round + 1 - first;
                if unreported >= stretch {
                    self.report(std::mem::take(&mut unreported))?;
                }
            }
            for total in &game.totals {
                sums.extend((0..count).map(|lane| total.lane(lane)));
            }
        }
        self.report(unreported)?;

        let final_point = (self.trials.start == 0 && failed[0].is_none()).then(|| game.point());
        drop(game);
        self.report(0)?;
        let failures = if failed.iter().any(Option::is_some) {
            self.find_rounds(Game::new(self.cell, batch, sequence, player)?, &failed)?
        } else {
            Vec::new()
        };
        Ok(Record { trials: self.trials.clone(), sums, failures, final_point, trace })
    }

    /// Plays the batch again, and looks after every round of a stretch in which a trial failed. That
    /// way a run in which nothing fails pays nothing for the exact round.
    fn find_rounds<T: Real>(
        &self,
        mut game: Game<T>,
        failed: &[Option<Range<u64>>],
    ) -> Result<Vec<Failure>, Error> {
        let mut rounds: Vec<Option<u64>> = vec![None; failed.len()];
        let open = |rounds: &[Option<u64>], played: u64| {
            let stretches = failed
                .iter()
                .zip(rounds)
                .filter(|(_, round)| round.is_none())
                .flat_map(|(stretch, _)| stretch);
            stretches
                .filter(|stretch| stretch.end > played + 1)
                .map(|stretch| stretch.start.max(played + 1))
                .min()
        };
        while let Some(next) = open(&rounds, game.round) {
            self.report(0)?;
            game.play_to(next.min(game.round + STRETCH), None)?;
            let poison = game.close_stretch();
            for (lane, stretch) in failed.iter().enumerate() {
                if poison.lane(lane).is_nan()
                    && stretch.as_ref().is_some_and(|stretch| stretch.contains(&game.round))
                {
                    rounds[lane].get_or_insert(game.round);
                }
            }
        }
        let failure = |(trial, (stretch, round)): (u64, (&Option<Range<u64>>, Option<u64>))| {
            Some(Failure { trial, round: round.unwrap_or(stretch.as_ref()?.end - 1) })
        };
        Ok(self.trials.clone().zip(failed.iter().zip(rounds)).filter_map(failure).collect())
    }

    fn report(&self, rounds: u64) -> Result<(), Error> {
        if let Some(monitor) = self.monitor.filter(|_| rounds > 0) {
            monitor.advance(
                rounds * (self.trials.end - self.trials.start) * self.cell.arena.dimension as u64,
            );
        }
        // Ctrl-C reaches the programs too, and that is no fault of theirs.
        if self.monitor.is_some_and(|monitor| monitor.is_cancelled()) {
            return Err(Error::Cancelled);
        }
        self.cell.arena.programs.check()
    }
}

/// A learner and its oracle, some rounds into the horizon.
struct Game<'a, T: Real> {
    cell: &'a Cell,
    player: Box<dyn Player<T>>,
    oracle: Oracle<'a, T>,
    round: u64,
    /// One for each of the cell's metrics.
    totals: Vec<T>,
}

impl<'a, T: Real> Game<'a, T> {
    fn new<'s: 'a>(
        cell: &'a Cell,
        batch: Batch<T>,
        sequence: MakeSequence<'s, '_, T>,
        player: MakePlayer<T>,
    ) -> Result<Self, Error> {
        let arena = &*cell.arena;
        let measures = |metric| arena.metrics.contains(&metric);
        let player =
            player().map_err(|error| error.within(&format!("learner.{}", cell.learner)))?;
        let mut oracle =
            Oracle::new(sequence(), batch, arena.dimension, player.queries_per_round())?
                .with_noise(&arena.noise)?;
        if !measures(Metric::LocalRegret) && !measures(Metric::Loss) {
            oracle = oracle.without_iterate_scores();
        }
        if let Some(comparator) = &arena.comparator {
            oracle = oracle.with_comparator(comparator)?;
        }
        if let Some(window) =
            arena.window.filter(|_| measures(Metric::SmoothedRegret) || cell.entrant.needs_window)
        {
            oracle = oracle.with_window(
                (0..window).map(|_| sequence() as Box<dyn Sequence<T> + 'a>).collect(),
            )?;
        }
        Ok(Self { cell, player, oracle, round: 0, totals: vec![batch.zero(); arena.metrics.len()] })
    }

    fn point(&self) -> Vec<f64> {
        self.player.iterate().iter().map(|x| x.lane(0)).collect()
    }

    /// Plays up to and including round `last`, and adds evenly spaced rounds of lane 0 to the trace.
    fn play_to(&mut self, last: u64, trace: Option<&mut Trace>) -> Result<(), Error> {
        if let Some(trace) = trace {
            let spacing = self.cell.arena.horizon.div_ceil(TRACE_POINTS);
            for round in (self.round.next_multiple_of(spacing) + 1..=last).step_by(spacing as usize)
            {
                self.play_to(round - 1, None)?;
                let point = self.point();
                self.play_to(round, None)?;
                if point.iter().all(|x| x.is_finite()) {
                    trace.rounds.push(round);
                    trace.learner.push(point);
                    trace.minimiser.extend(self.oracle.minimiser());
                }
            }
        }
        self.player.play(&mut self.oracle, last - self.round)?;
        self.round = last;
        Ok(())
    }

    /// Adds the stretch's sums to the totals. Returns NaN in the lanes that are not finite any more.
    fn close_stretch(&mut self) -> T {
        self.totals[0].enter(
            #[inline(always)]
            || {
                let sums = self.oracle.take_regret();
                let mut poison = self.totals[0].splat(0.0);
                for (total, &metric) in self.totals.iter_mut().zip(&self.cell.arena.metrics) {
                    *total += sums.get(metric);
                    poison += *total * 0.0;
                }
                poison
                    + vector::sum(
                        poison.splat(0.0),
                        self.player.iterate(),
                        #[inline(always)]
                        |sum, x| x.mul_add(0.0, sum),
                    )
            },
        )
    }
}
