//! A bound as it applies to one cell, and the rules by which trials are held to it.

use olo_bounds::{Bound, Regret, Scope as BoundScope, Setting, Statement};
use olo_core::{InvalidParameter, Metric, parameter};

use super::{ROUNDING, Sample, Verdict, assumption, interval};
use crate::cell::Arena;
use crate::formula::Scope;
use crate::learners::Entrant;
use crate::statistics::{Interval, proportion_interval, quantile};
use crate::{Claim, Judgement, Of, Side};

const DEFAULT_RISK: f64 = 1e-3;
const DEFAULT_TOLERANCE: f64 = 0.1;

/// What one cell is held to.
#[derive(Clone, Debug)]
pub struct Standard {
    /// The bound, or why it does not apply.
    pub value: Result<f64, String>,
    pub statement: Option<Statement>,
    pub metric: Option<Metric>,
    /// Only the growth of the value counts.
    pub is_rate: bool,
    pub of: Of,
    pub xi: f64,
    pub side: Side,
    pub tolerance: f64,
    pub risk: f64,
    /// The most that any learner could score.
    trivial: Option<f64>,
}

fn metric(regret: Regret) -> Metric {
    match regret {
        Regret::Dynamic => Metric::DynamicRegret,
        Regret::Local => Metric::LocalRegret,
    }
}

impl Standard {
    /// The smallest proved bound that covers the learner.
    pub fn proved(entrant: &Entrant) -> Self {
        let best = |method: olo_bounds::Method| {
            method
                .best_bound(&entrant.constants, &entrant.setting)
                .map_err(|unmet| unmet.to_string())
        };
        Self::from_bound(entrant.method.clone().and_then(best))
    }

    fn from_bound(bound: Result<Bound, String>) -> Self {
        let known = bound.as_ref().ok().copied();
        let (of, xi) = match known.map(|bound| bound.scope) {
            Some(BoundScope::EveryPath) => (Of::EveryPath, None),
            Some(BoundScope::Probability(xi)) => (Of::Quantile, Some(xi)),
            Some(BoundScope::Mean) | None => (Of::Mean, None),
        };
        Self {
            value: bound.map(|bound| bound.value),
            statement: known.map(|bound| bound.statement),
            metric: known.map(|bound| metric(bound.regret)),
            is_rate: false,
            of,
            xi: xi.unwrap_or(Setting::default().xi),
            side: if known.is_some_and(|bound| bound.side == olo_bounds::Side::Lower) {
                Side::Lower
            } else {
                Side::Upper
            },
            tolerance: DEFAULT_TOLERANCE,
            risk: DEFAULT_RISK,
            trivial: known.and_then(|bound| bound.trivial),
        }
    }

    /// The metric that a claim is about.
    pub fn metric_of(claim: &Claim) -> Option<Metric> {
        claim.statement.map(|statement| metric(statement.regret())).or(claim.metric)
    }

    /// A claim, for one learner. An error names its key within the claim.
    pub fn claimed(
        claim: &Claim,
        arena: &Arena,
        entrant: &Entrant,
    ) -> Result<Self, InvalidParameter> {
        let probability = |key, value: f64| {
            parameter::require(key, value, 0.0 < value && value < 1.0, "between 0 and 1")
        };
        let xi = probability("xi", claim.xi.unwrap_or(Setting::default().xi))?;
        let scope = scope(entrant, xi);
        let formula = |key, text| -> Result<Self, InvalidParameter> {
            let value = match scope.bind(key, text)?.map(|formula| formula.value()) {
                Ok(value) if value.is_finite() => Ok(value),
                Ok(value) => Err(format!("the claim's formula is {value} here")),
                Err(missing) => Err(missing.to_string()),
            };
            let trivial = claim.metric.and_then(|metric| trivial(metric, entrant));
            let of = if claim.xi.is_some() { Of::Quantile } else { Of::Mean };
            Ok(Self { value, of, trivial, ..Self::from_bound(Err(String::new())) })
        };
        let mut standard = match (&claim.bound, &claim.rate, claim.statement) {
            (Some(text), None, None) => formula("bound", text)?,
            (None, Some(text), None) => formula("rate", text)?,
            (None, None, Some(statement)) => Self::stated(statement, arena, entrant, xi),
            _ => {
                return Err(InvalidParameter::new(
                    "bound",
                    "or `rate` or `statement` is needed, and only one of them",
                ));
            }
        };

        let missing =
            || InvalidParameter::new("metric", "is needed, as in `metric = \"dynamic_regret\"`");
        let metric = Self::metric_of(claim).ok_or_else(missing)?;
        if claim.metric.is_some_and(|written| written != metric) {
            return Err(InvalidParameter::new(
                "metric",
                format!("must be {metric} for this statement"),
            ));
        }
        if !arena.metrics.contains(&metric) {
            standard.value = Err(format!("this instance does not define {metric}"));
        }
        for (i, text) in claim.assume.iter().enumerate() {
            if let Some(why) = assumption::failure(&format!("assume.{i}"), text, &scope)? {
                standard.value = standard.value.and(Err(why));
            }
        }
        let (of, side) = (claim.of.unwrap_or(standard.of), claim.side.unwrap_or(standard.side));
        if of == Of::Quantile && side == Side::Exact {
            return Err(InvalidParameter::new("side", "cannot be \"exact\" for a quantile"));
        }
        if claim.is_rate() && claim.of.is_some_and(|of| of != Of::Mean) {
            return Err(InvalidParameter::new("of", "must be \"mean\" for a rate"));
        }
        let tolerance =
            parameter::non_negative("tolerance", claim.tolerance.unwrap_or(DEFAULT_TOLERANCE))?;
        let risk = probability("risk", claim.risk.unwrap_or(DEFAULT_RISK))?;
        Ok(Self {
            metric: Some(metric),
            is_rate: claim.is_rate(),
            of,
            xi,
            side,
            tolerance,
            risk,
            ..standard
        })
    }

    /// A statement is about certain methods. A learner about which olo knows nothing is taken at its word.
    fn stated(statement: Statement, arena: &Arena, entrant: &Entrant, xi: f64) -> Self {
        let bound = match &entrant.method {
            _ if statement.methods().is_empty() => check_lower_bound(statement, arena, entrant),
            _ if entrant.is_outside => Ok(()),
            Ok(method) if statement.methods().contains(method) => Ok(()),
            Ok(method) => Err(format!("the statement is not about {method}")),
            Err(why) => Err(why.clone()),
        }
        .and_then(|()| {
            statement
                .evaluate(&entrant.constants, &Setting { xi, ..entrant.setting })
                .map_err(|unmet| unmet.to_string())
        });
        Self { statement: Some(statement), ..Self::from_bound(bound) }
    }

    /// The standard with a verdict, but nothing measured.
    pub fn unmeasured(&self, verdict: Verdict, reason: Option<String>) -> Judgement {
        let applies = self.value.is_ok();
        Judgement {
            value: self.value.as_ref().ok().copied(),
            ratio: None,
            verdict: if applies { verdict } else { Verdict::NotApplicable },
            reason: self.value.as_ref().err().cloned().or(reason),
            statement: self.statement,
            metric: self.metric,
            of: applies.then_some(if self.is_rate { Of::Mean } else { self.of }),
            side: applies.then_some(self.side),
            measured: None,
            interval: None,
        }
    }

    /// Holds the trials to the bound, with a chance of at most `risk` of a wrong verdict.
    pub fn judge(&self, sample: Option<&Sample>, risk: f64) -> Judgement {
        let (Ok(bound), Some(sample)) = (self.value.clone(), sample) else {
            return self.unmeasured(
                Verdict::NotApplicable,
                self.metric.map(|metric| format!("{metric} was not measured")),
            );
        };
        let failed = (sample.failed > 0)
            .then(|| format!("{} of the trials stopped being finite", sample.failed));
        let speaks_of_each =
            self.side == Side::Upper && (self.of == Of::EveryPath || !sample.is_random);
        if let Some(passed) = sample
            .passed
            .filter(|&passed| speaks_of_each && passed > bound + ROUNDING * bound.abs())
        {
            let ratio = Some(passed / bound).filter(|ratio| ratio.is_finite());
            return Judgement {
                ratio,
                measured: Some(passed),
                ..self.unmeasured(Verdict::Violated, failed)
            };
        }
        let (Some(&least), Some(&most)) = (sample.sorted.first(), sample.sorted.last()) else {
            return self.unmeasured(Verdict::Undecided, failed);
        };
        let allowed = self.side.allowed(
            bound,
            if self.side == Side::Exact { self.tolerance * bound.abs() } else { 0.0 },
        );
        let of_one = |value| Verdict::of(Interval::around(value, 0.0), allowed);
        let mut of_mean = None;
        let (measured, verdict) = match self.of {
            Of::Mean => {
                let mut interval = interval(&sample.moments, sample.is_random, risk);
                if sample.is_random && Verdict::of(interval, allowed) == Verdict::Violated {
                    interval = sample.allow_for_unseen(interval, self.trivial, risk);
                }
                of_mean = Some(interval);
                (sample.moments.mean(), Verdict::of(interval, allowed))
            }
            Of::Quantile if sample.is_random => {
                let misses = sample
                    .sorted
                    .iter()
                    .filter(|&&value| of_one(value) == Verdict::Violated)
                    .count();
                let chance = proportion_interval(
                    misses as u64,
                    (sample.sorted.len() + sample.failed) as u64,
                    risk,
                );
                let level = if self.side == Side::Lower { self.xi } else { 1.0 - self.xi };
                (
                    quantile(&sample.sorted, level),
                    Verdict::of(chance, Side::Upper.allowed(self.xi, 0.0)),
                )
            }
            Of::EveryPath | Of::Quantile => {
                let low_is_worse = self.side == Side::Lower
                    || self.side == Side::Exact && bound - least > most - bound;
                let worst = if low_is_worse { least } else { most };
                (Some(worst), of_one(worst))
            }
        };
        let vacuous =
            self.side == Side::Upper && self.trivial.is_some_and(|trivial| bound >= trivial);
        let (verdict, reason) = match verdict {
            // The trials that failed would have scored high, which could only help a lower bound.
            Verdict::Violated if self.side == Side::Upper || self.of == Of::EveryPath => {
                (verdict, failed)
            }
            _ if failed.is_some() => (Verdict::Undecided, failed),
            Verdict::Holds | Verdict::Undecided if vacuous => {
                (Verdict::Vacuous, Some("no learner could exceed it".to_owned()))
            }
            Verdict::Undecided => (verdict, Some("more trials are needed".to_owned())),
            _ => (verdict, None),
        };
        Judgement {
            ratio: measured.map(|measured| measured / bound).filter(|ratio| ratio.is_finite()),
            measured,
            interval: of_mean.and_then(Interval::finite),
            ..self.unmeasured(verdict, reason)
        }
    }
}

/// A lower bound speaks of one hard instance, and Guan's only of gradient learners that start at 0.
fn check_lower_bound(statement: Statement, arena: &Arena, entrant: &Entrant) -> Result<(), String> {
    let hard = match statement {
        Statement::Guan24Thm1 | Statement::Guan24Thm1Printed => "sigmoid-blocks",
        Statement::Guan24Thm3 | Statement::Guan24Thm3Printed => "chain-blocks",
        _ => "random-signs",
    };
    if arena.loss_kind != hard {
        return Err(format!("the lower bound is about the loss {hard:?}"));
    }
    let told_values = entrant.setting.probe.is_some() || entrant.is_random && !entrant.is_outside;
    let leaves_span =
        told_values || arena.noise.gradient > 0.0 || arena.start.iter().any(|&x| x != 0.0);
    if statement.regret() == Regret::Local && leaves_span {
        return Err("the lower bound is about learners that start at 0 and stay in the span of the loss's own oracle".to_owned());
    }
    Ok(())
}

/// The names in a claim's formulas. A parameter that changes with the round has no one value.
fn scope(entrant: &Entrant, xi: f64) -> Scope {
    let constant =
        entrant.parameters.iter().filter(|(name, _)| !entrant.schedules.contains_key(*name));
    constant.fold(
        Scope::new(&entrant.constants, entrant.drift).with("xi", xi),
        |scope, (name, &value)| {
            match name.as_str() {
                "step" => scope.with("eta", value),
                "probe" => scope.with("delta", value),
                _ => scope,
            }
            .with(name, value)
        },
    )
}

fn trivial(metric: Metric, entrant: &Entrant) -> Option<f64> {
    let constants = &entrant.constants;
    let per_round = match metric {
        Metric::DynamicRegret => constants.largest_gap? * entrant.points? as f64,
        Metric::LocalRegret | Metric::SmoothedRegret => {
            constants.gradient_bound? * constants.gradient_bound?
        }
        Metric::Loss | Metric::StaticRegret => return None,
    };
    Some(per_round * constants.horizon?)
}
