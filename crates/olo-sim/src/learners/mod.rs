//! The registry: every learner that an experiment can name.

mod descent;
mod keys;
mod own;
mod parameter;
mod time_smoothed;
mod tracker;

use std::collections::BTreeMap;
use std::sync::Arc;

use olo_algos::Probes;
use olo_bounds::{Method, Setting};
use olo_core::{Batch, Constant, Constants, InvalidParameter};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::cell::Arena;
use crate::engine::{Player, Recipe};
use crate::{CommandKeys, Supplied, command, supplied};
pub use keys::{GradientKeys, MomentumKeys, ValueKeys};
pub use own::OwnKeys;
pub use parameter::Parameter;
pub use time_smoothed::TimeSmoothedKeys;
pub use tracker::TrackerKeys;

macro_rules! registry {
    ($($variant:ident($keys:ty) = $kind:literal, $enter:path, $description:literal;)*) => {
        /// A learner, as plain data.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(tag = "kind")]
        #[non_exhaustive]
        pub enum LearnerSpec {$(
            #[doc = $description]
            #[serde(rename = $kind)]
            $variant($keys),
        )*}

        impl LearnerSpec {
            /// The `kind` of every learner.
            pub const KINDS: &[&str] = &[$($kind),*];

            /// Its `kind` in a file.
            pub fn kind(&self) -> &'static str {
                match self { $(Self::$variant(_) => $kind),* }
            }

            /// The name that the experiment gives it, if any.
            pub(crate) fn name(&self) -> Option<&str> {
                match self { $(Self::$variant(keys) => keys.name.as_deref()),* }
            }

            /// Settles its parameters for an instance. An error names its key within the table.
            pub(crate) fn enter(&self, arena: &Arena, supplied: &Supplied) -> Result<Entrant, InvalidParameter> {
                let context = Context { arena, supplied };
                match self { $(Self::$variant(keys) => $enter(keys, context)),* }
            }
        }
    };
}

registry! {
    Ongd(GradientKeys) = "ongd", descent::ongd,
        "Gao's normalised gradient descent. One gradient in a round.";
    Bongd(ValueKeys) = "bongd", descent::bongd,
        "Gao's bandit ONGD, which steps along the sign of a difference. Two values in a round.";
    Ogd(GradientKeys) = "ogd", descent::ogd,
        "Online gradient descent. One gradient in a round.";
    Osgd(GradientKeys) = "osgd", descent::osgd,
        "Online stochastic gradient descent. One noisy gradient in a round.";
    OnePoint(ValueKeys) = "one-point", descent::one_point,
        "Descent on a value with no baseline. One value in a round.";
    TwoPoint(ValueKeys) = "two-point", descent::two_point,
        "Descent on the difference of two values. Two values in a round.";
    RunningDifference(ValueKeys) = "running-difference", descent::running_difference,
        "Guan's descent on this round's value less the last round's. One value in a round.";
    AdaOngd(GradientKeys) = "ada-ongd", descent::ada_ongd,
        "An ensemble of ONGD steps that is not told the drift. `step` is the smallest of them.";
    AdaBongd(ValueKeys) = "ada-bongd", descent::ada_bongd,
        "An ensemble of BONGD steps that is not told the drift. `step` is the smallest of them.";
    AnytimeOngd(GradientKeys) = "anytime-ongd", descent::anytime_ongd,
        "ONGD that is not told the horizon. In round t it moves by `step`/sqrt(t).";
    AnytimeAdaOngd(GradientKeys) = "anytime-ada-ongd", descent::anytime_ada_ongd,
        "An ensemble of anytime ONGD steps that is told neither the drift nor the horizon.";
    AdaGradNorm(GradientKeys) = "adagrad-norm", descent::adagrad_norm,
        "Gradient descent that is told no constant. `step` is the length of its first move.";
    RunningAdaGrad(ValueKeys) = "running-adagrad", descent::running_adagrad,
        "The running difference with AdaGrad steps, which is told no constant. No bound is proved.";
    Tracker(TrackerKeys) = "tracker", tracker::enter,
        "The default method of `olo tune`, for a box with finite limits. One value in a round. No bound is proved.";
    Momentum(MomentumKeys) = "momentum", descent::momentum,
        "A baseline: gradient descent with a heavy ball.";
    Spsa(ValueKeys) = "spsa", descent::spsa,
        "A baseline: Spall's central difference along random signs. Two values in a round.";
    Ader(GradientKeys) = "ader", descent::ader,
        "A baseline for convex losses: Zhang, Lu and Zhou's ensemble of gradient steps.";
    TimeSmoothed(TimeSmoothedKeys) = "time-smoothed", time_smoothed::enter,
        "A baseline: Hazan, Singh and Zhang's descent on the average of the last `window` losses. Many gradients in a round.";
    Command(CommandKeys) = "command", command::enter,
        "A learner in any language: a program that answers lines of JSON. It runs only if commands are allowed.";
    Own(OwnKeys) = "own", own::enter,
        "A learner that a Rust program supplies to the library.";
}

const UNPROVED: &str = "no bound is proved for this learner";

/// What a learner may consult in settling its parameters.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub arena: &'a Arena,
    pub supplied: &'a Supplied,
}

/// A learner whose parameters are settled.
pub(crate) struct Entrant {
    pub lineup: Lineup,
    /// Its numbers in round 1, and the formulas of those that change with the round.
    pub parameters: BTreeMap<String, f64>,
    pub schedules: BTreeMap<String, String>,
    /// The constants that hold wherever it asks.
    pub constants: Constants,
    /// The constant that `V` stands for.
    pub drift: Constant,
    /// The method whose theorems cover it, or why there is none.
    pub method: Result<Method, String>,
    pub setting: Setting,
    pub is_random: bool,
    /// The points that it plays in a round, if that is known before it is made.
    pub points: Option<usize>,
    /// It is told gradients of the window's average loss.
    pub needs_window: bool,
    /// It comes from outside olo, which cannot know what method it is.
    pub is_outside: bool,
}

type MakePlain =
    dyn Fn(&Arena, Batch) -> Result<Box<dyn Player<f64>>, InvalidParameter> + Send + Sync;

/// How to make the learner for some trials.
pub(crate) enum Lineup {
    /// From parts, on lanes.
    Descent(Recipe),
    /// In plain `f64`, trial by trial.
    Plain(Arc<MakePlain>),
}

impl Entrant {
    /// A learner about which olo proves nothing, and that has no parameters yet.
    pub fn unproved(lineup: Lineup, arena: &Arena) -> Self {
        Self {
            lineup,
            parameters: BTreeMap::new(),
            schedules: BTreeMap::new(),
            constants: arena.constants,
            drift: Constant::Variation,
            method: Err(UNPROVED.to_owned()),
            setting: arena.setting(),
            is_random: true,
            points: Some(1),
            needs_window: false,
            is_outside: false,
        }
    }

    /// A learner from outside olo. If its parameters include `step` and `probe`, it can be held to a
    /// statement about the method that it means to be.
    pub fn outside(
        lineup: Lineup,
        arena: &Arena,
        parameters: &BTreeMap<String, f64>,
        probes: Probes,
    ) -> Result<Self, InvalidParameter> {
        supplied::check_parameters(parameters)?;
        let [step, probe] = ["step", "probe"].map(|name| parameters.get(name).copied());
        let setting =
            Setting { step, probe, feasible_probes: probes == Probes::Feasible, ..arena.setting() };
        // Without a `probe` there is no telling how far outside the set it asks.
        let margin =
            if probes == Probes::Anywhere { probe.unwrap_or(f64::INFINITY).abs() } else { 0.0 };
        let constants = arena.constants_beyond(margin).finite();
        Ok(Self {
            parameters: parameters.clone(),
            constants,
            setting,
            points: None,
            is_outside: true,
            ..Self::unproved(lineup, arena)
        })
    }
}
