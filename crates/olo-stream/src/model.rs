//! The model that users hold.

use olo_core::{InvalidParameter, Real, Version};
use olo_data::Task;
use serde::{Deserialize, Serialize};

use crate::ensemble::{Ensemble, FIRST_FEATURE};
use crate::features::Standardiser;
use crate::labels::{Classes, Quantities};

/// Sums of squares of such numbers stay finite.
const LARGEST: f64 = 1e100;

/// A row that a [`Model`] refused. The model is as it was.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum BadRow {
    /// It has another number of features than the model.
    #[error("the row has {found} features, but the model has {expected}")]
    WrongLength {
        /// The model's.
        expected: usize,
        /// The row's.
        found: usize,
    },
    /// A feature is infinite, or larger than 1e100 in size.
    #[error("the value {0:e} is beyond the limit of ±1e100")]
    FeatureOutOfRange(f64),
    /// The label is NaN, or larger than 1e100 in size.
    #[error("the label {0:e} is not within ±1e100")]
    LabelOutOfRange(f64),
    /// The task is classification, and the label is neither 0 nor 1.
    #[error("the label {0} is neither 0 nor 1")]
    NotAClass(f64),
}

/// Predicts a quantity, or the probability of class 1, from a row of numbers, and learns from each
/// label as it comes.
///
/// It mixes linear experts that adapt at different speeds, each an [`Ogd`](olo_algos::Ogd), by
/// exponential weights. Features need no scaling, NaN marks a missing one, and a few wrong labels
/// do little harm. Time and memory for a row do not grow with the rows. No regret bound is proved.
///
/// ```
/// use olo_stream::{Model, Task};
///
/// let mut model = Model::new(Task::Classification, 2);
/// for t in 0..500 {
///     let (load, age) = (f64::from(t * 37 % 100), f64::from(t % 7));
///     model.learn(&[load, age], f64::from(load > 60.0))?;
/// }
/// assert!(model.predict(&[90.0, f64::NAN])? > 0.9);
/// # Ok::<(), olo_stream::BadRow>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "State")]
pub struct Model(State);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct State {
    format: Version<1>,
    rows: u64,
    features: Vec<Standardiser>,
    ensemble: AnyEnsemble,
    #[serde(skip)]
    scratch: Vec<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum AnyEnsemble {
    Regression(Ensemble<Quantities>),
    Classification(Ensemble<Classes>),
}

macro_rules! with_ensemble {
    ($any:expr, |$ensemble:ident| $body:expr) => {
        match $any {
            AnyEnsemble::Regression($ensemble) => $body,
            AnyEnsemble::Classification($ensemble) => $body,
        }
    };
}

impl Model {
    /// A model for rows of `features` numbers, which may be none. It has learned nothing.
    pub fn new(task: Task, features: usize) -> Self {
        let ensemble = match task {
            Task::Regression => AnyEnsemble::Regression(Ensemble::new()),
            Task::Classification => AnyEnsemble::Classification(Ensemble::new()),
        };
        let mut model = Self(State {
            format: Version,
            rows: 0,
            features: Vec::new(),
            ensemble,
            scratch: Vec::new(),
        });
        model.add_features(features);
        model
    }

    /// Whether it predicts quantities or classes.
    pub fn task(&self) -> Task {
        match self.0.ensemble {
            AnyEnsemble::Regression(_) => Task::Regression,
            AnyEnsemble::Classification(_) => Task::Classification,
        }
    }

    /// The length of a row.
    pub fn features(&self) -> usize {
        self.0.features.len()
    }

    /// How many rows it has learned from.
    pub fn rows(&self) -> u64 {
        self.0.rows
    }

    /// Lengthens the rows by `more` features, which are taken to have been 0 until now.
    pub fn add_features(&mut self, more: usize) {
        if more > 0 {
            let State { rows, features, ensemble, .. } = &mut self.0;
            features.resize(features.len() + more, Standardiser::of_zeros(*rows));
            with_ensemble!(ensemble, |ensemble| ensemble.add_features(more));
        }
    }

    /// The expected label, or the probability of class 1.
    pub fn predict(&self, features: &[f64]) -> Result<f64, BadRow> {
        self.check(features)?;
        let mut inputs = vec![0.0; FIRST_FEATURE + features.len()];
        for ((input, mut feature), &value) in
            inputs[FIRST_FEATURE..].iter_mut().zip(self.0.features.iter().copied()).zip(features)
        {
            *input = feature.add(value);
        }
        Ok(0.0.enter(
            #[inline(always)]
            || {
                with_ensemble!(&self.0.ensemble, |ensemble| ensemble
                    .consult(&mut inputs)
                    .prediction)
            },
        ))
    }

    /// Learns from a row, and returns what [`predict`](Self::predict) would have said just before.
    pub fn learn(&mut self, features: &[f64], label: f64) -> Result<f64, BadRow> {
        self.check(features)?;
        if self.task() == Task::Classification && label != 0.0 && label != 1.0 {
            return Err(BadRow::NotAClass(label));
        } else if label.is_nan() || label.abs() > LARGEST {
            return Err(BadRow::LabelOutOfRange(label));
        }

        let state = &mut self.0;
        let length = FIRST_FEATURE + features.len();
        state.scratch.resize(3 * length, 0.0);
        state.rows = state.rows.saturating_add(1);
        let (inputs, scratch) = state.scratch.split_at_mut(length);
        Ok(label.enter(
            #[inline(always)]
            || {
                for ((input, feature), &value) in
                    inputs[FIRST_FEATURE..].iter_mut().zip(&mut state.features).zip(features)
                {
                    *input = feature.add(value);
                }
                with_ensemble!(&mut state.ensemble, |ensemble| {
                    let opinions = ensemble.consult(inputs);
                    ensemble.learn(inputs, &opinions, label, scratch);
                    opinions.prediction
                })
            },
        ))
    }

    fn check(&self, features: &[f64]) -> Result<(), BadRow> {
        if features.len() != self.features() {
            return Err(BadRow::WrongLength { expected: self.features(), found: features.len() });
        }
        match features.iter().find(|value| value.abs() > LARGEST) {
            Some(&value) => Err(BadRow::FeatureOutOfRange(value)),
            None => Ok(()),
        }
    }
}

/// Damage to a stored model is an error now, and not a panic later.
impl TryFrom<State> for Model {
    type Error = InvalidParameter;

    fn try_from(state: State) -> Result<Self, InvalidParameter> {
        if !state.features.iter().all(Standardiser::is_sound) {
            return Err(InvalidParameter::new("features", "has a negative count or spread"));
        }
        with_ensemble!(&state.ensemble, |ensemble| ensemble.check(state.features.len()))?;
        Ok(Self(state))
    }
}
