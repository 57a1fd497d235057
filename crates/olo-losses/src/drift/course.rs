//! A [`Drift`] made ready for one setting: checked, laid out and surveyed.

use std::convert::identity;

use olo_core::parameter::{self, finite, non_negative};
use olo_core::set::{Set, check_start};
use olo_core::vector::Difference;
use olo_core::{Batch, Constants, InvalidParameter, Real};

use super::Drift;
use super::blocks::Blocks;
use super::cursor::Cursor;
use super::ellipse::Ellipse;
use super::flee::{Flight, Fugitive};
use super::path::{Path, Points, Stairs};
use super::recorded;
use super::survey::Survey;
use super::walk::Walk;
use crate::Setting;
use crate::shape;

pub struct Course {
    /// Under an adaptive adversary it rests at the origin.
    path: Path,
    flight: Option<Flight>,
    survey: Survey,
    dimension: usize,
    radius: f64,
}

impl Course {
    pub fn new(drift: &Drift, setting: &Setting) -> Result<Self, InvalidParameter> {
        let (path, flight) = lay_out(drift, setting).map_err(|error| error.within("drift"))?;
        let survey = flight.as_ref().map_or_else(|| path.survey(setting), |f| f.survey(setting));
        Ok(Self { path, flight, survey, dimension: setting.dimension, radius: setting.radius() })
    }

    pub fn is_adaptive(&self) -> bool {
        self.flight.is_some()
    }

    pub fn is_at_rest(&self) -> bool {
        self.survey.moves.iter().all(|moves| moves.length == 0.0)
    }

    pub fn stays_inside(&self) -> bool {
        self.survey.stays_inside
    }

    /// A bound on the distance from `u_t` to the centre of the set.
    pub fn farthest(&self) -> f64 {
        self.survey.farthest
    }

    /// A bound on the distance from `u_t` to any point of the set.
    pub fn reach(&self) -> f64 {
        self.radius + self.survey.farthest
    }

    /// `path_length`, `variation` and `W`, given the most that a shift can `change` the loss.
    pub fn constants(&self, change: &dyn Fn(f64) -> Option<f64>) -> Constants {
        self.survey.constants(change)
    }

    /// The mean of `u_t`, unless it depends on the learner.
    pub fn mean(&self) -> Option<Vec<f64>> {
        (!self.is_adaptive()).then(|| self.path.mean())
    }

    /// Follows the part of the drift that all trials share.
    pub fn cursor<T: Real>(&self, zero: T) -> Cursor<'_, T> {
        Cursor::new(&self.path, zero)
    }

    /// Follows the whole drift for a batch of trials.
    pub fn tracker<T: Real>(&self, batch: Batch<T>) -> Tracker<'_, T> {
        let fugitive = self.flight.as_ref().map(|flight| Fugitive::new(flight, batch));
        Tracker {
            cursor: self.cursor(batch.zero()),
            fugitive,
            z: vec![batch.zero(); self.dimension],
        }
    }
}

fn lay_out(drift: &Drift, setting: &Setting) -> Result<(Path, Option<Flight>), InvalidParameter> {
    let &Setting { horizon, dimension, seed, set } = setting;
    let diagonal = |length: f64| vec![length / (dimension as f64).sqrt(); dimension];
    let stairs = |start: f64, stride: f64, blocks: u64| {
        let (start, blocks) = (finite("start", start)?, Blocks::new(blocks, horizon)?);
        Ok(Path::Stairs(Stairs { direction: diagonal(1.0), start, stride, blocks }))
    };
    let mut flight = None;
    let path = match *drift {
        Drift::None {} => Path::at_rest(diagonal(0.0), horizon),
        Drift::Fixed { ref at } => {
            parameter::point("at", at, dimension)?;
            Path::at_rest(at.clone(), horizon)
        }
        Drift::Jumps { ref points, blocks } => {
            if points.is_empty() {
                return Err(InvalidParameter::new("points", "needs at least one point"));
            }
            for (i, point) in points.iter().enumerate() {
                parameter::point(&format!("points.{i}"), point, dimension)?;
            }
            let blocks = Blocks::new(blocks.unwrap_or(points.len() as u64), horizon)?;
            Path::Points(Points { points: points.clone(), blocks })
        }
        Drift::Wave { amplitude, turns } => {
            let (amplitude, turns) = (finite("amplitude", amplitude)?, finite("turns", turns)?);
            Path::Ellipse(Ellipse::wave(amplitude, turns, setting))
        }
        Drift::Circle { radius, turns, phase } => {
            if dimension < 2 {
                return Err(InvalidParameter::new(
                    "kind",
                    "is circle, which needs two coordinates",
                ));
            }
            let (radius, phase) = (non_negative("radius", radius)?, finite("phase", phase)?);
            Path::Ellipse(Ellipse::circle(radius, phase, finite("turns", turns)?, setting))
        }
        Drift::Stairs { start, stride, blocks } => {
            stairs(start, finite("stride", stride)?, blocks)?
        }
        Drift::Ramp { start, distance } => {
            stairs(start, finite("distance", distance)? / horizon as f64, horizon)?
        }
        Drift::Alternating { amplitude, blocks } => {
            let points = vec![diagonal(finite("amplitude", amplitude)?), diagonal(-amplitude)];
            Path::Points(Points { points, blocks: Blocks::new(blocks, horizon)? })
        }
        Drift::RandomWalk { stride, ref start } => {
            let (start, stride) = (feasible(start, setting)?, non_negative("stride", stride)?);
            Path::Walk(Walk { start, stride, seed, horizon, set: set.clone() })
        }
        Drift::File { ref file, ref ignore, decimal } => {
            Path::Points(recorded::points(&*recorded::table(file, ignore, decimal)?, setting)?)
        }
        Drift::Flee { budget, speed, ref start } => {
            let (start, budget) = (feasible(start, setting)?, non_negative("budget", budget)?);
            let speed =
                non_negative("speed", speed.unwrap_or(budget / (horizon.max(2) - 1) as f64))?;
            flight = Some(Flight { start, budget, speed, set: set.clone() });
            Path::at_rest(diagonal(0.0), horizon)
        }
    };
    Ok((path, flight))
}

/// The given start if the set holds it, or else the set's nearest point to the origin.
fn feasible(start: &Option<Vec<f64>>, setting: &Setting) -> Result<Vec<f64>, InvalidParameter> {
    let mut point = start.clone().unwrap_or_else(|| vec![0.0; setting.dimension]);
    if start.is_some() {
        parameter::length("start", point.len(), setting.dimension)?;
        check_start(setting.set, &point)?;
    }
    setting.set.pull_in(&mut point);
    Ok(point)
}

/// Follows any drift, and writes out `z = x - u_t` for a loss that wants a slice.
pub struct Tracker<'a, T> {
    cursor: Cursor<'a, T>,
    fugitive: Option<Fugitive<'a, T>>,
    z: Vec<T>,
}

impl<T: Real> Tracker<'_, T> {
    pub fn advance(&mut self, round: u64, iterate: &[T]) {
        match &mut self.fugitive {
            Some(fugitive) if round > 1 => fugitive.flee(iterate),
            _ => self.cursor.advance(round),
        }
    }

    #[inline(never)]
    pub fn shift(&mut self, x: &[T]) -> &[T] {
        let z = Some(&mut self.z[..]);
        x[0].enter(
            #[inline(always)]
            || match &self.fugitive {
                Some(fugitive) => shape::write(Difference(x, &fugitive.position), z, identity),
                None => shape::write(self.cursor.shift(x), z, identity),
            },
        );
        &self.z
    }

    /// `u_t` in lane 0.
    pub fn position(&self) -> Vec<f64> {
        match &self.fugitive {
            Some(fugitive) => fugitive.position.iter().map(|u| u.lane(0)).collect(),
            None => self.cursor.position(),
        }
    }
}
