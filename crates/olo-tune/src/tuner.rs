//! The tuner: a learner, and what stands between it and real equipment.

use olo_core::{InvalidParameter, Version};
use serde::{Deserialize, Serialize};

use crate::engine::Engine;
use crate::{Error, Settings};

/// A point whose reading failed is asked for this many more times before the search moves on.
const RETRIES: u8 = 2;

/// A point to apply, and the id to answer with.
#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    /// The number of the tick, from 1.
    pub id: u64,
    /// A value for each knob, in the order of the settings.
    pub point: Vec<f64>,
}

/// What a tuner has found out about its readings. Only the default method looks.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The delay in ticks that it works with: the stated one, or else the one found so far.
    pub delay: usize,
    /// Another delay, if the readings fit it clearly better than the stated one.
    pub better_delay: Option<usize>,
    /// Whether the readings seem to follow the probes, or `None` if that is not known.
    pub readings_follow: Option<bool>,
    /// How far the probes reach for each knob, as a fraction of its range, if that adapts.
    pub probe_widths: Option<Vec<f64>>,
}

/// Asks for one point a tick, and learns from the reading there.
///
/// Its memory and its time for a tick are constant. It saves and loads with serde, and then goes on
/// bit for bit; with serde_json, turn on the feature `float_roundtrip`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Saved")]
pub struct Tuner {
    format: Version<1>,
    settings: Settings,
    engine: Engine,
    progress: Progress,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Progress {
    ticks: u64,
    skipped: u64,
    /// The point of the open question, and whether it is the learner's or on the way there.
    point: Vec<f64>,
    arrived: bool,
    /// For how many ticks before this one the point has stood.
    held: usize,
    /// How often it has been asked for again after a failed reading.
    retries: u8,
}

impl Tuner {
    /// A tuner whose first question is the knobs' start.
    pub fn new(settings: Settings) -> Result<Self, Error> {
        settings.check()?;
        let mut engine = Engine::new(&settings)?;
        engine.fit_probes(&settings.knobs);
        let point = settings.knobs.iter().map(|knob| knob.value(knob.start_fraction())).collect();
        let progress = Progress { point, ..Progress::default() };
        let mut tuner = Self { format: Version, settings, engine, progress };
        let wanted = tuner.settings.knobs.iter().zip(tuner.engine.ask());
        tuner.progress.arrived = wanted.map(|(knob, &x)| knob.value(x)).eq(tuner.ask().point);
        Ok(tuner)
    }

    /// The open question. It is the same until it has been answered.
    pub fn ask(&self) -> Question {
        Question { id: self.progress.ticks + 1, point: self.progress.point.clone() }
    }

    /// Answers the question `id` with a reading.
    ///
    /// An id that was answered before is ignored. A refused reading changes nothing.
    pub fn tell(&mut self, id: u64, reading: f64) -> Result<(), Error> {
        self.answer(id, Some(reading))
    }

    /// Answers the question `id` by saying that no reading could be taken.
    pub fn skip(&mut self, id: u64) -> Result<(), Error> {
        self.answer(id, None)
    }

    /// The best guess at the optimum now. The points asked for lie around it.
    pub fn estimate(&self) -> Vec<f64> {
        let knobs = self.settings.knobs.iter();
        knobs.zip(self.engine.iterate()).map(|(knob, &x)| knob.value(x)).collect()
    }

    /// What it has found out about its readings.
    pub fn diagnosis(&self) -> Diagnosis {
        let tracker = self.engine.tracker();
        Diagnosis {
            delay: tracker.map_or(self.settings.delay.unwrap_or(0), |tracker| tracker.delay()),
            better_delay: tracker.and_then(|tracker| tracker.better_delay()),
            readings_follow: tracker.and_then(|tracker| tracker.readings_follow()),
            probe_widths: tracker.map(|tracker| tracker.widths().collect()),
        }
    }

    /// What it was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// How many questions have been answered, the skipped ones included.
    pub fn ticks(&self) -> u64 {
        self.progress.ticks
    }

    /// How many of them were skipped.
    pub fn skipped(&self) -> u64 {
        self.progress.skipped
    }

    pub(crate) fn answer(&mut self, id: u64, reading: Option<f64>) -> Result<(), Error> {
        let open = self.progress.ticks + 1;
        if let Some(reading) = reading.filter(|reading| !reading.is_finite()) {
            return Err(Error::NotFinite(reading));
        }
        if id == 0 || id > open {
            return Err(Error::UnknownId { id, open });
        }
        if id == open {
            self.learn(reading)?;
            self.progress.ticks += 1;
            self.progress.skipped += u64::from(reading.is_none());
            self.move_knobs();
        }
        Ok(())
    }

    fn learn(&mut self, reading: Option<f64>) -> Result<(), Error> {
        let loss = reading.map(|reading| if self.settings.maximize { -reading } else { reading });
        // The tracker matches late readings with their points. The other learners wait for them.
        let (waited, pending) = match self.engine.tracker() {
            Some(tracker) => (0, tracker.delay()),
            None => (self.settings.delay.unwrap_or(0), 0),
        };
        let progress = &mut self.progress;
        if !progress.arrived || progress.held < self.settings.settle.saturating_add(waited) {
            self.engine.wait(loss);
        } else if loss.is_none() && pending == 0 && progress.retries < RETRIES {
            progress.retries += 1;
            self.engine.wait(loss);
        } else {
            let reading = reading.unwrap_or_default();
            self.engine.advance(loss).map_err(|source| Error::TooLarge { reading, source })?;
            self.engine.fit_probes(&self.settings.knobs);
            progress.retries = 0;
        }
        Ok(())
    }

    /// Takes each knob as far towards the learner's point as one tick allows.
    fn move_knobs(&mut self) {
        let progress = &mut self.progress;
        let (mut arrived, mut moved) = (true, false);
        let wanted = self.settings.knobs.iter().zip(self.engine.ask());
        for ((knob, &fraction), value) in wanted.zip(&mut progress.point) {
            let target = knob.value(fraction);
            let next = knob.towards(*value, target);
            arrived &= next == target;
            moved |= next != *value;
            *value = next;
        }
        progress.arrived = arrived;
        progress.held = if moved { 0 } else { progress.held.saturating_add(1) };
    }
}

/// A tuner as loaded, before it has been checked.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    format: Version<1>,
    settings: Settings,
    engine: Engine,
    progress: Progress,
}

impl TryFrom<Saved> for Tuner {
    type Error = InvalidParameter;

    fn try_from(saved: Saved) -> Result<Self, InvalidParameter> {
        let Saved { format, settings, engine, progress } = saved;
        settings.check()?;
        let (knobs, point) = (&settings.knobs, &progress.point);
        olo_core::parameter::length("engine", engine.ask().len(), knobs.len())?;
        olo_core::parameter::point("point", point, knobs.len())?;
        if progress.skipped > progress.ticks || progress.ticks > u64::MAX / 2 {
            return Err(InvalidParameter::new("ticks", "is out of range"));
        }
        if !knobs.iter().zip(point).all(|(knob, x)| (knob.low..=knob.high).contains(x)) {
            return Err(InvalidParameter::new("point", "is outside the limits"));
        }
        Ok(Self { format, settings, engine, progress })
    }
}
