//! From a statement's name to its formula.

use olo_core::parameter::{positive, require};
use olo_core::{Constant, Constants};

use super::Statement::{self, *};
use crate::dynamic::{self, with_rounding};
use crate::known::Known;
use crate::lower::{ChainBlocks, HiddenSigns, SigmoidBlocks};
use crate::method::given_or;
use crate::printed::{gao18, guan24};
use crate::unmet::{Assumption, Unmet, assume, assume_equal};
use crate::{Bound, Regret, Scope, Setting, local};

impl Statement {
    /// The bound for an instance with these constants, or the assumption that fails.
    ///
    /// BONGD's proved bounds allow for [rounding](with_rounding). A statement whose formula has no
    /// step in it holds only for its own step, and refuses any other.
    pub fn evaluate(self, constants: &Constants, setting: &Setting) -> Result<Bound, Unmet> {
        check(constants, setting)?;
        if self.regret() == Regret::Local {
            assume(!setting.is_confined(constants), Assumption::Unconfined)?;
        }
        Ok(Bound {
            value: Evaluation { statement: self, constants, setting }.value()?,
            statement: self,
            regret: self.regret(),
            scope: self.scope(constants, setting)?,
            side: self.side(),
            trivial: self.trivial(constants, setting),
        })
    }

    fn scope(self, constants: &Constants, setting: &Setting) -> Result<Scope, Unmet> {
        Ok(match self {
            Guan24Thm5 | Guan24Thm5Printed | Guan24Thm7 | Guan24Thm7Printed => {
                Scope::Probability(setting.xi)
            }
            Gao18Thm1 | Gao18Thm1Repaired | Gao18Thm1Printed | Guan24Thm1 | Guan24Thm1Printed
            | Guan24Thm2 | Guan24Thm2Printed | OloAnytimeOngd | OloAdaOngd | OloAnytimeAdaOngd
            | OloOngdBoundedNoise => Scope::EveryPath,
            OloProjectedOgd | OloAdaGradNorm if constants.gradient_deviation()? == 0.0 => {
                Scope::EveryPath
            }
            _ => Scope::Mean,
        })
    }

    fn trivial(self, constants: &Constants, setting: &Setting) -> Option<f64> {
        // A lower bound lists no method.
        let two_points = self.methods().first()?.has_probe() && setting.counts_probes;
        self.regret().trivial_bound(constants, if two_points { 2 } else { 1 })
    }
}

/// Refuses what is wrong whether or not a statement reads it.
fn check(constants: &Constants, setting: &Setting) -> Result<(), Unmet> {
    for (constant, value) in constants.known() {
        require(constant.symbol(), value, value >= 0.0, "a number that is not negative")?;
    }
    constants.optional(Constant::Horizon)?;
    constants.optional(Constant::Dimension)?;
    if constants.radius.is_some() {
        constants.start_distance_or(0.0)?;
    }
    setting.step.map(|step| positive("step", step)).transpose()?;
    setting.probe.map(|probe| positive("probe", probe)).transpose()?;
    Ok(())
}

struct Evaluation<'a> {
    statement: Statement,
    constants: &'a Constants,
    setting: &'a Setting,
}

impl Evaluation<'_> {
    fn value(&self) -> Result<f64, Unmet> {
        let (c, xi, probes) = (self.constants, self.setting.xi, self.setting.probes());
        match self.statement {
            Gao18Thm1 => dynamic::ongd(c, self.step()?),
            Gao18Thm1Repaired => dynamic::ongd_by_papers_argument(c, self.step()?),
            Gao18Thm1Printed => self.at_own_step(gao18::ongd(c)?),
            Gao18Thm3 => dynamic::bongd(&with_rounding(c)?, self.step()?, self.probe()?, probes),
            Gao18Thm3Repaired => {
                let (step, probe) = (self.step()?, self.probe()?);
                dynamic::bongd_by_papers_argument(&with_rounding(c)?, step, probe, probes)
            }
            Gao18Thm3Printed => self.at_own_step(self.at_own_probe(gao18::bongd(c)?)?),

            Guan24Thm1 => Ok(SigmoidBlocks::new(c)?.regret),
            Guan24Thm1Printed => guan24::sigmoid_lower_bound(c),
            Guan24Thm2 => local::ogd(c, self.step()?),
            Guan24Thm2Printed => self.at_own_step(guan24::ogd(c)?),
            Guan24Thm3 => Ok(ChainBlocks::new(c)?.regret),
            Guan24Thm3Printed => guan24::chain_lower_rate(c),
            Guan24Thm4 => local::osgd(c, self.step()?),
            Guan24Thm4Printed => guan24::osgd(c, self.step()?),
            Guan24Thm5 => local::osgd_with_probability(c, self.step()?, xi),
            Guan24Thm5Printed => guan24::osgd_with_probability(c, self.step()?, xi),
            Guan24Thm6 => local::running_difference(c, self.step()?, self.probe()?),
            Guan24Thm6Printed => guan24::running_difference(c, self.step()?, self.probe()?),
            Guan24Thm7 => {
                local::running_difference_with_probability(c, self.step()?, self.probe()?, xi)
            }
            Guan24Thm7Printed => {
                self.at_own_step(self.at_own_probe(guan24::running_difference_rate(c, xi)?)?)
            }
            Guan24Thm8 => local::one_point(c, self.step()?, self.probe()?),
            Guan24Thm8Printed => guan24::one_point(c, self.step()?, self.probe()?),
            Guan24Thm9 => local::two_point(c, self.step()?, self.probe()?),
            Guan24Thm9Printed => guan24::two_point(c, self.step()?, self.probe()?),

            OloAnytimeOngd => dynamic::anytime_ongd(c, self.step()?),
            OloAdaOngd => self.at_own_step(dynamic::ada_ongd(c)?),
            OloAdaBongd => {
                self.at_own_step(dynamic::ada_bongd(&with_rounding(c)?, self.probe()?, probes)?)
            }
            OloAnytimeAdaOngd => self.at_own_step(dynamic::anytime_ada_ongd(c)?),
            OloOngdBoundedNoise => dynamic::ongd_bounded_noise(c, self.step()?),
            OloOngdGaussianNoise => {
                assume(self.setting.gaussian_noise, Assumption::GaussianNoise)?;
                dynamic::ongd_gaussian_noise(c, self.step()?)
            }
            OloProjectedOgd => {
                // Without a radius there is no bound, whatever else the tuned step may lack.
                c.read(Constant::Radius)?;
                dynamic::projected_ogd(c, self.step()?)
            }
            OloAdaGradNorm => local::ada_grad_norm(c, self.step()?),
            OloHiddenSigns => Ok(HiddenSigns::new(c)?.regret),
        }
    }

    fn step(&self) -> Result<f64, Unmet> {
        given_or("step", self.setting.step, || self.own_step())
    }

    fn probe(&self) -> Result<f64, Unmet> {
        given_or("probe", self.setting.probe, || self.own_probe())
    }

    fn own_step(&self) -> Result<f64, Unmet> {
        let method = self.statement.methods()[0];
        match self.statement {
            Guan24Thm7Printed => method.printed_step(self.constants, Some(self.probe()?)),
            printed if printed.is_printed() => {
                method.printed_step(self.constants, self.setting.probe)
            }
            _ => method.tuned_step(self.constants, self.setting.probe),
        }
    }

    fn own_probe(&self) -> Result<f64, Unmet> {
        let method = self.statement.methods()[0];
        match self.statement {
            Guan24Thm7Printed => guan24::high_probability_probe(self.constants),
            printed if printed.is_printed() => method.printed_probe(self.constants),
            _ => method.tuned_probe(self.constants),
        }
    }

    fn at_own_step(&self, bound: f64) -> Result<f64, Unmet> {
        assume_equal("step = the theorem's step", self.step()?, self.own_step()?)?;
        Ok(bound)
    }

    fn at_own_probe(&self, bound: f64) -> Result<f64, Unmet> {
        assume_equal("probe = the theorem's probe", self.probe()?, self.own_probe()?)?;
        Ok(bound)
    }
}
