//! The registry: every loss that an experiment file can name.

use std::sync::Arc;

use olo_core::{Instance, InvalidParameter};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{DataFile, Drift, Loss, Setting, drifting};

/// What the registry needs of a kind. Every [`Loss`] has it already.
///
/// A loss that changes with time or owns scratch space implements [`Instance`] as a function of
/// `z`, and hands that to [`moved`](crate::moved). Errors name their key in full: `loss.width`.
pub(crate) trait Kind {
    /// The number of coordinates, if the kind fixes it.
    fn fixed_dimension(&self, _horizon: u64) -> Result<Option<usize>, InvalidParameter> {
        Ok(None)
    }

    /// The instance, in a setting that has been checked and has the right dimension.
    fn build(&self, drift: &Drift, setting: &Setting) -> Built;
}

pub(crate) type Built = Result<Arc<dyn Instance>, InvalidParameter>;

impl<L: Loss + Clone + 'static> Kind for L {
    fn fixed_dimension(&self, _: u64) -> Result<Option<usize>, InvalidParameter> {
        Ok(self.dimension())
    }

    fn build(&self, drift: &Drift, setting: &Setting) -> Built {
        drifting(self.clone(), drift, setting)
    }
}

macro_rules! registry {
    ($($kind:ident $(as $name:literal)?: $description:literal,)*) => {
        /// A loss, as plain data. Unless it says otherwise, it is a function of z = x - u_t.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(tag = "kind", rename_all = "kebab-case", deny_unknown_fields)]
        #[non_exhaustive]
        pub enum LossSpec {$(
            #[doc = $description]
            $(#[serde(rename = $name)])?
            $kind(crate::$kind),
        )*}

        impl LossSpec {
            pub(crate) fn kind(&self) -> &dyn Kind {
                match self { $(Self::$kind(kind) => kind),* }
            }
        }

        $(impl From<crate::$kind> for LossSpec {
            fn from(kind: crate::$kind) -> Self {
                Self::$kind(kind)
            }
        })*
    };
}

registry! {
    Cone: "norm(z). Convex with a kink; Gao's Theorem 1 is tight on it.",
    Quartic: "(a^2 + b^2)^2 + 10 (a^2 - b^2)^2, where a and b are the norms of the odd and the even coordinates. Gao's non-convex example.",
    Well: "1 - exp(-norm(z)^2/2). Smooth and bounded, with a plateau far from the minimiser.",
    GemanMcClure as "geman-mcclure": "The sum of z_i^2/(1 + z_i^2). A smooth and bounded robust loss.",
    Chain: "Carmon's chain F_d, unscaled. A gradient reveals one more coordinate at most.",
    Data: "Round t is row t of a table, under a linear model whose weights are x. It takes no drift.",
}

impl LossSpec {
    /// The file that the loss reads, if it reads one.
    pub fn file_mut(&mut self) -> Option<&mut DataFile> {
        if let Self::Data(data) = self { Some(&mut data.file) } else { None }
    }

    /// The number of coordinates, if the loss fixes it.
    pub fn dimension(&self, horizon: u64) -> Result<Option<usize>, InvalidParameter> {
        self.kind().fixed_dimension(crate::setting::at_least_one("horizon", horizon)?)
    }
}

/// The losses that `loss` and `drift` describe, with the constants that hold in `setting`.
///
/// If the minimiser ever leaves the set, the instance knows no minimum and states no constant that
/// refers to the minimiser.
pub fn instance(
    loss: &LossSpec,
    drift: &Drift,
    setting: &Setting,
) -> Result<Arc<dyn Instance>, InvalidParameter> {
    setting.check()?;
    check_dimension(loss.dimension(setting.horizon)?, setting)?;
    loss.kind().build(drift, setting)
}

pub(crate) fn check_dimension(
    fixed: Option<usize>,
    setting: &Setting,
) -> Result<(), InvalidParameter> {
    match fixed {
        Some(fixed) if fixed != setting.dimension => Err(InvalidParameter::new(
            "dimension",
            format!("must be {fixed} for this loss, but is {}", setting.dimension),
        )),
        _ => Ok(()),
    }
}
