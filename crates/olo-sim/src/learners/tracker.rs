//! The live tuner's default method.

use std::sync::Arc;

use olo_algos::Tracker;
use olo_core::set::AnySet;
use olo_core::{Batch, InvalidParameter};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Context, Entrant, Lineup};
use crate::cell::Arena;
use crate::engine::Trusted;
use crate::experiment::is_default;

/// The keys of the tracker, which has no parameters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TrackerKeys {
    /// What to call it in results.
    #[serde(skip_serializing_if = "is_default")]
    pub name: Option<String>,
}

pub fn enter(_: &TrackerKeys, Context { arena, .. }: Context) -> Result<Entrant, InvalidParameter> {
    // An instance that it cannot play is refused before any trial starts.
    make(arena, Batch::trial(0, 0))?;
    let lineup = Lineup::Plain(Arc::new(|arena, trial| Ok(Box::new(Trusted(make(arena, trial)?)))));
    Ok(Entrant::unproved(lineup, arena))
}

fn make(arena: &Arena, trial: Batch) -> Result<Tracker, InvalidParameter> {
    let refuse = |why: &str| InvalidParameter::new("kind", format!("is \"tracker\", {why}"));
    let AnySet::Box(set) = &arena.set else {
        return Err(refuse("which needs a `[set]` of kind \"box\" with finite limits"));
    };
    Tracker::for_trial(&arena.start, set.clone(), trial)
        .map_err(|error| refuse(&format!("whose {error}")))
}
