//! A loss that the user types as a formula.

mod audit;
mod declared;
mod typed;

use std::sync::Arc;

use olo_core::{Constant, InvalidParameter};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::moved::{Manner, moved_as};
use crate::spec::{Built, Kind};
use crate::stated::{MAX_GAP, PATH_LENGTH, VARIATION, W, without_minimiser};
use crate::{Drift, Setting};
use declared::Compiled;
pub use declared::{Declared, Quantity};
use typed::Typed;

/// A loss typed as a formula, with its exact gradient. Under a drift, `x` stands for z = x - u_t.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Formula {
    /// The loss, in `x[1]`, `x[i]`, `x[i+1]`, t, T, d, pi, sum(...) over i and the usual functions.
    pub formula: String,
    /// Its least value over the set, which may depend on t, T and d. Dynamic regret needs it, or
    /// the minimiser.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub minimum: Option<Quantity>,
    /// Coordinate i of the point where it is least, which may depend on i, t, T and d. Under a
    /// drift it is 0 by default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub minimiser: Option<Quantity>,
    /// Constants that you vouch for, so that tuned steps and bounds apply. Each may depend on T
    /// and d. They are tested, and results mark them as declared.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub constants: Option<Box<Declared>>,
}

impl Formula {
    /// A formula of which nothing is declared.
    ///
    /// ```
    /// use olo_core::set::AnySet;
    /// use olo_losses::{Drift, Formula, Setting, instance};
    ///
    /// let setting = Setting { horizon: 100, dimension: 3, seed: 0, set: &AnySet::Unconstrained };
    /// let loss = Formula { minimum: Some("t".into()), ..Formula::new("sum(x[i]^2) + 1") };
    /// let error = instance(&loss.into(), &Drift::default(), &setting).err().unwrap();
    /// assert_eq!(error.name, "loss.minimum");
    /// ```
    pub fn new(formula: impl Into<String>) -> Self {
        Self { formula: formula.into(), minimum: None, minimiser: None, constants: None }
    }
}

impl Kind for Formula {
    fn build(&self, drift: &Drift, setting: &Setting) -> Built {
        let drifts = *drift != Drift::default();
        let loss = olo_formula::Loss::parse(&self.formula, setting.dimension, setting.horizon)
            .map_err(|error| error.in_parameter("loss.formula", &self.formula))?;
        let compile = |quantity: &Option<Quantity>, name, variables| {
            quantity
                .as_ref()
                .map(|given| Compiled::new(given, name, variables, setting))
                .transpose()
        };
        let declared = self.constants.as_deref().cloned().unwrap_or_default().values(setting)?;
        let mut typed = Typed {
            loss,
            dimension: setting.dimension,
            minimum: compile(&self.minimum, "loss.minimum", &["t"])?,
            minimiser: compile(&self.minimiser, "loss.minimiser", &["t", "i"])?,
            constants: declared,
            declared: declared.known().map(|(constant, _)| constant).collect(),
        };

        let unplaced = without_minimiser(declared);
        let needs_minimiser = typed.declared.iter().copied().find(|&constant| {
            unplaced.get(constant).is_none() && (constant != MAX_GAP || self.minimum.is_none())
        });
        if typed.minimiser.is_none() {
            match needs_minimiser {
                Some(constant) if !drifts => return Err(unplaced_error(constant)),
                None if !(drifts && typed.is_least_at_origin(setting.horizon)) => {}
                _ => typed.minimiser = compile(&Some(0.0.into()), "loss.minimiser", &[])?,
            }
        }
        typed.derive_constants(setting.horizon)?;
        if drifts && !typed.declared.is_empty() {
            // What the drift adds to these follows from the declared constants.
            typed.declared.extend([VARIATION, W]);
        }
        if typed.minimiser.is_some() {
            typed.declared.push(PATH_LENGTH);
        }
        typed.declared.sort();
        typed.declared.dedup();

        let changes = drifts || typed.changes();
        let instance = moved_as(Arc::new(typed), Manner::Oblivious, drift, setting)?;
        audit::audit(self, &*instance, &declared, changes, setting)?;
        Ok(instance)
    }
}

fn unplaced_error(constant: Constant) -> InvalidParameter {
    let problem = "refers to the minimiser, so `loss.minimiser` must say where that is: a formula \
                   in i and t, such as minimiser = \"0\" for the origin";
    InvalidParameter::new(declared::key(constant), problem)
}
