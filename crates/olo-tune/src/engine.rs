//! The chosen learner, in the unit box.

use olo_algos::{
    BadFeedback, Bongd, BoxSet, Learner, OnePoint, RunningDifference, Tracker, TwoPoint,
};
use olo_core::InvalidParameter;
use serde::{Deserialize, Serialize};

use crate::{Knob, Method, Settings};

/// The papers' learners probe this share of each range, unless told otherwise.
const PROBE: f64 = 0.05;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Engine {
    Tracker(Box<Tracker>),
    Bongd(Box<Bongd<BoxSet>>),
    TwoPoint(Box<TwoPoint<BoxSet>>),
    OnePoint(Box<OnePoint<BoxSet>>),
    RunningDifference(Box<RunningDifference<BoxSet>>),
}

/// Evaluates `$body` with `$learner` bound to whichever learner `$engine` holds.
macro_rules! with_learner {
    ($engine:expr, $learner:ident => $body:expr) => {
        match $engine {
            Engine::Tracker($learner) => $body,
            Engine::Bongd($learner) => $body,
            Engine::TwoPoint($learner) => $body,
            Engine::OnePoint($learner) => $body,
            Engine::RunningDifference($learner) => $body,
        }
    };
}

impl Engine {
    pub fn new(settings: &Settings) -> Result<Self, InvalidParameter> {
        let start: Vec<f64> = settings.knobs.iter().map(Knob::start_fraction).collect();
        let dimension = start.len();
        let set = BoxSet::new(&vec![0.0; dimension], &vec![1.0; dimension])?;
        let (seed, probe) = (settings.seed, settings.probe.unwrap_or(PROBE));
        // The defaults suit readings that change by about 1 over a knob's range.
        let step = |usual: f64| settings.step.unwrap_or(usual);
        let per_knob = |usual: f64| step(usual / dimension as f64);
        Ok(match settings.method {
            Method::Tracker => {
                let tracker = Tracker::new(&start, set, seed)?;
                Self::Tracker(Box::new(match settings.delay {
                    Some(delay) => tracker.with_delay(delay)?,
                    None => tracker,
                }))
            }
            Method::Bongd => Self::Bongd(Bongd::new(&start, set, step(0.005), probe, seed)?.into()),
            Method::TwoPoint => {
                Self::TwoPoint(TwoPoint::new(&start, set, per_knob(0.01), probe, seed)?.into())
            }
            Method::OnePoint => {
                Self::OnePoint(OnePoint::new(&start, set, per_knob(0.001), probe, seed)?.into())
            }
            Method::RunningDifference => Self::RunningDifference(
                RunningDifference::new(&start, set, per_knob(0.002), probe, seed)?.into(),
            ),
        })
    }

    pub fn ask(&self) -> &[f64] {
        with_learner!(self, learner => learner.ask())
    }

    pub fn iterate(&self) -> &[f64] {
        with_learner!(self, learner => learner.iterate())
    }

    pub fn tracker(&self) -> Option<&Tracker> {
        if let Self::Tracker(tracker) = self { Some(tracker) } else { None }
    }

    /// Ends a tick at which the point was in force. Without a loss, one of the papers' learners
    /// asks the same again.
    pub fn advance(&mut self, loss: Option<f64>) -> Result<(), BadFeedback> {
        match (self, loss) {
            (Self::Tracker(tracker), _) => tracker.advance(loss),
            (engine, Some(loss)) => with_learner!(engine, learner => learner.tell(loss))?,
            (_, None) => {}
        }
        Ok(())
    }

    /// Ends a tick at which it was not.
    pub fn wait(&mut self, loss: Option<f64>) {
        if let Self::Tracker(tracker) = self {
            tracker.wait(loss);
        }
    }

    /// Tells the tracker which probes the knobs can make from where it is now.
    pub fn fit_probes(&mut self, knobs: &[Knob]) {
        if let Self::Tracker(tracker) = self {
            let limits = knobs.iter().zip(tracker.iterate()).map(|(knob, &x)| knob.probe_limits(x));
            tracker.limit_widths(limits.collect::<Vec<_>>());
        }
    }
}
