//! Every bound by name, so that a file or a report can say exactly which one it means.

mod choice;
mod evaluate;

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Method, Regret, Side};

/// How far a statement can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// It is proved, under assumptions that are checked.
    Proved,
    /// It is as a paper prints it, and may be false.
    Printed,
    /// It is an order of growth as a paper prints it. There is no constant, so only the slope of
    /// its values means anything.
    PrintedRate,
}

macro_rules! statements {
    ($(
        $variant:ident, $name:literal, $standing:ident $side:ident $regret:ident, [$($method:ident),*],
        $summary:literal,
        $formula:literal;
    )*) => {
        /// One theorem's bound on regret.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[non_exhaustive]
        pub enum Statement {$(
            #[doc = concat!($summary, ".")]
            #[serde(rename = $name)]
            $variant,
        )*}

        impl Statement {
            /// Every statement.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name in files and results, such as `gao18-thm1-printed`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            /// What it is and where it comes from, as a phrase.
            pub fn summary(self) -> &'static str {
                match self { $(Self::$variant => $summary),* }
            }

            /// Its formula on one line of plain text, with the step `eta` and the probe `delta`.
            pub fn formula(self) -> &'static str {
                match self { $(Self::$variant => $formula),* }
            }

            /// How far it can be trusted.
            pub fn standing(self) -> Standing {
                match self { $(Self::$variant => Standing::$standing),* }
            }

            /// Whether it is an upper or a lower bound.
            pub fn side(self) -> Side {
                match self { $(Self::$variant => Side::$side),* }
            }

            /// The regret that it bounds.
            pub fn regret(self) -> Regret {
                match self { $(Self::$variant => Regret::$regret),* }
            }

            /// The methods whose regret it bounds from above. A lower bound lists none.
            pub fn methods(self) -> &'static [Method] {
                match self { $(Self::$variant => &[$(Method::$method),*]),* }
            }
        }
    };
}

statements! {
    Gao18Thm1, "gao18-thm1", Proved Upper Dynamic, [Ongd],
    "Theorem 1 of Gao, Li and Zhang, corrected and sharpened",
    "K (A/(2 eta) + eta T/2), where A = (R + x1_norm)^2 + 2 R V";

    Gao18Thm1Repaired, "gao18-thm1-repaired", Proved Upper Dynamic, [Ongd],
    "Theorem 1 of Gao, Li and Zhang, as its proof gives it",
    "K ((4 R^2 + 6 R V)/(2 eta) + eta T/2)";

    Gao18Thm1Printed, "gao18-thm1-printed", Printed Upper Dynamic, [Ongd],
    "Theorem 1 of Gao, Li and Zhang as printed, which is false by a factor of 2",
    "K sqrt(T (R^2 + 1.5 R V))";

    Gao18Thm3, "gao18-thm3", Proved Upper Dynamic, [Bongd],
    "Theorem 3 of Gao, Li and Zhang, corrected and sharpened",
    "K (A/(2 eta) + eta T/(2 Q_d^2)) + 2 K error_bound T (tau/Q_d)^gamma for each point of a round, plus the cost of probing, where A = (R + x1_norm)^2 + 2 R V and tau = L1 delta/2 + 2 nu/delta";

    Gao18Thm3Repaired, "gao18-thm3-repaired", Proved Upper Dynamic, [Bongd],
    "Theorem 3 of Gao, Li and Zhang, as its proof gives it once repaired",
    "(K/eta) (4 R^2 + 6 R V + T eta^2/Q_d^2) + 2 T U (L1 delta)^(gamma/2) + L0 T delta, where U = max(2 pi (d - 1) K R, error_bound (K/Q_d + L0))";

    Gao18Thm3Printed, "gao18-thm3-printed", Printed Upper Dynamic, [Bongd],
    "Theorem 3 of Gao, Li and Zhang as printed, whose probe is lost in rounding at long horizons",
    "(2 K/Q_d) sqrt(T (4 R^2 + 6 R V)) + (2 U + L0/L1) sqrt(T), where U = max(2 pi (d - 1) K R, error_bound (K beta_d/Q_d + L0))";

    Guan24Thm1, "guan24-thm1", Proved Lower Local, [],
    "Theorem 1 of Guan, Zhou and Liang, with its sigmoid blocks repaired",
    "N c^2/16, where c = min(M, 4 L0, 6 sqrt(3) L1) and N = min(T, 1 + floor(V/c))";

    Guan24Thm1Printed, "guan24-thm1-printed", Printed Lower Local, [],
    "Theorem 1 of Guan, Zhou and Liang as printed, which counts each block 16 times over",
    "c^2 (ceil((1 + V)/c) - 2), where c = min(M, 2 L0, 6 sqrt(3) L1)";

    Guan24Thm2, "guan24-thm2", Proved Upper Local, [Ogd, Osgd],
    "Theorem 2 of Guan, Zhou and Liang, for any step",
    "(2 M + V)/(eta (1 - L1 eta/2))";

    Guan24Thm2Printed, "guan24-thm2-printed", Printed Upper Local, [Ogd],
    "Theorem 2 of Guan, Zhou and Liang as printed",
    "4 L1 M + 2 L1 V";

    Guan24Thm3, "guan24-thm3", Proved Lower Local, [],
    "Theorem 3 of Guan, Zhou and Liang, with its chain blocks repaired",
    "N B L1 m/(3648 K), for N blocks of B rounds and K coordinates, where m = min(M, 1824 L0^2/(529 L1))";

    Guan24Thm3Printed, "guan24-thm3-printed", PrintedRate Lower Local, [],
    "The rate of Theorem 3 of Guan, Zhou and Liang as printed",
    "sigma sqrt(T (1 + V)), up to a constant";

    Guan24Thm4, "guan24-thm4", Proved Upper Local, [Osgd, Ogd],
    "Theorem 4 of Guan, Zhou and Liang, corrected",
    "((2 M + V)/eta + L1 eta sigma^2 T/2)/(1 - L1 eta/2)";

    Guan24Thm4Printed, "guan24-thm4-printed", Printed Upper Local, [Osgd, Ogd],
    "Theorem 4 of Guan, Zhou and Liang as printed, which has lost a factor L1",
    "((2 M + 2 V)/eta + eta sigma^2 T)/(1 - L1 eta)";

    Guan24Thm5, "guan24-thm5", Proved Upper Local, [Osgd, Ogd],
    "Theorem 5 of Guan, Zhou and Liang, proved anew",
    "the largest x with (1 - L1 eta/2) x <= abs(1 - L1 eta) G sqrt(2 x ln(2/xi)) + (2 M + V)/eta + L1 eta Q/2, where Q is T sigma^2 plus Bernstein's deviation";

    Guan24Thm5Printed, "guan24-thm5-printed", Printed Upper Local, [Osgd, Ogd],
    "Theorem 5 of Guan, Zhou and Liang as printed, whose proof is invalid",
    "(2 M + 2 V)/(eta (1 - L1 eta)) + eta sigma^2 T/(1 - L1 eta)^2 + (L0 G + L1^2 + sigma L1 M) sqrt(2 T ln(2/xi))";

    Guan24Thm6, "guan24-thm6", Proved Upper Local, [RunningDifference],
    "Theorem 6 of Guan, Zhou and Liang, sharpened",
    "the largest x with x <= L0^2 + (2 M + V)/eta + L1 delta sqrt(T x) + L1 eta q^2/2, where q = d (min(2 L0 sqrt(T), sqrt(2 x/d) + sqrt(2 T) L1 delta min(1/2, 1/sqrt(d - 1))) + (sqrt(W) + s sqrt(2 T))/delta)/(1 - d L0 eta/delta)";

    Guan24Thm6Printed, "guan24-thm6-printed", Printed Upper Local, [RunningDifference],
    "Theorem 6 of Guan, Zhou and Liang as printed",
    "(2 M + V)/eta + L0 L1 d delta T/2 + 8 L1 L0^2 eta d^2 T + (4 M^2 + 8 M V) L1 eta d^2/delta^2";

    Guan24Thm7, "guan24-thm7", Proved Upper Local, [RunningDifference],
    "Theorem 7 of Guan, Zhou and Liang, proved anew",
    "the largest x with x <= L0^2 + (2 M + V)/eta + L1 delta sqrt(T x) + L1 eta q^2/2 + L0 q sqrt(2 ln(1/xi)), where q = d (2 L0 sqrt(T) + sqrt(W)/delta)/(1 - d L0 eta/delta)";

    Guan24Thm7Printed, "guan24-thm7-printed", PrintedRate Upper Local, [RunningDifference],
    "The rate of Theorem 7 of Guan, Zhou and Liang as printed, whose probe gives linear regret",
    "d sqrt(T (1 + V) ln(1/xi)), up to a constant";

    Guan24Thm8, "guan24-thm8", Proved Upper Local, [OnePoint],
    "Theorem 8 of Guan, Zhou and Liang, sharpened",
    "the largest x with x <= (2 M + V)/eta + L1 delta sqrt(T x) + L1 eta d^2 T (M^2 + s^2)/(2 delta^2)";

    Guan24Thm8Printed, "guan24-thm8-printed", Printed Upper Local, [OnePoint],
    "Theorem 8 of Guan, Zhou and Liang as printed",
    "(2 M + V)/eta + L0 L1 d delta T/2 + L1 d^2 M^2 eta T/(2 delta^2)";

    Guan24Thm9, "guan24-thm9", Proved Upper Local, [TwoPoint],
    "Theorem 9 of Guan, Zhou and Liang, sharpened",
    "the largest x with x <= (2 M + V)/eta + L1 delta sqrt(T x) + L1 eta q^2/2, where q = d sqrt(T) (min(L0, sqrt(x/(d T)) + L1 delta/2) + sqrt(2) s/delta)";

    Guan24Thm9Printed, "guan24-thm9-printed", Printed Upper Local, [TwoPoint],
    "Theorem 9 of Guan, Zhou and Liang as printed",
    "(2 M + V)/eta + L0 L1 d delta T/2 + L1 L0^2 d^2 eta T/2";

    OloAnytimeOngd, "olo-anytime-ongd", Proved Upper Dynamic, [AnytimeOngd],
    "The bound for ONGD with steps eta/sqrt(t), at every horizon",
    "K sqrt(T) ((4 R^2 + 2 R V)/(2 eta) + eta)";

    OloAdaOngd, "olo-ada-ongd", Proved Upper Dynamic, [AdaOngd],
    "The bound for Ada-ONGD, which is not told the path length",
    "K (3 sqrt(T A/8) + (1 + ln((i + 1)(i + 2))) R (sqrt(T) + 2)), where A = (R + x1_norm)^2 + 2 R V and i = round(log2(A/R^2)/2)";

    OloAdaBongd, "olo-ada-bongd", Proved Upper Dynamic, [AdaBongd],
    "The bound for Ada-BONGD, which is not told the path length",
    "B/Q_d + 2 K error_bound T (tau/Q_d)^gamma for each point of a round, plus the cost of probing, where B is Ada-ONGD's bound and tau = L1 delta/2 + 2 nu/delta";

    OloAnytimeAdaOngd, "olo-anytime-ada-ongd", Proved Upper Dynamic, [AnytimeAdaOngd],
    "The bound for the ensemble that is told neither the path length nor the horizon",
    "K (1.5 sqrt(T (4 R^2 + 2 R V)) + (1 + ln((j + 1)(j + 2))) R (sqrt(T) + 2)), where j = round(log2(1 + V/(2 R))/2)";

    OloOngdBoundedNoise, "olo-ongd-bounded-noise", Proved Upper Dynamic, [Ongd],
    "The bound for ONGD when the noise on a gradient is bounded",
    "K (A/(2 eta) + eta T/2) + 2 K error_bound T max_gradient_noise^gamma, where A = (R + x1_norm)^2 + 2 R V";

    OloOngdGaussianNoise, "olo-ongd-gaussian-noise", Proved Upper Dynamic, [Ongd],
    "The bound for ONGD when the noise on a gradient is Gaussian",
    "the least over theta of K (A/(2 eta) + eta T/2) sqrt(1 + (1 + 2/d) sigma^2/theta^2) + K error_bound T theta^gamma, where A = (R + x1_norm)^2 + 2 R V";

    OloProjectedOgd, "olo-projected-ogd", Proved Upper Dynamic, [Osgd, Ogd],
    "The bound for projected gradient descent on quasar-convex losses, under any unbiased noise",
    "(A/(2 eta) + eta T (L0^2 + sigma^2)/2)/kappa, where A = (R + x1_norm)^2 + 2 R path_length";

    OloAdaGradNorm, "olo-adagrad-norm", Proved Upper Local, [AdaGradNorm],
    "The bound for AdaGrad-norm, which is told no constant",
    "(C^2 + sqrt(C^4 + 4 C^2 sigma^2 T))/2, where C = (2 M + V)/eta + L1 eta";

    OloHiddenSigns, "olo-hidden-signs", Proved Lower Dynamic, [],
    "The lower bound for every learner, from minimisers with hidden signs",
    "K R T/sqrt(ceil(T/m)), where m = min(T, 1 + floor(V/(2 R)))";
}

impl Statement {
    /// The statement with this name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|statement| statement.name() == name)
    }

    /// Whether it is as a paper prints it, and so may be false.
    pub fn is_printed(self) -> bool {
        self.standing() != Standing::Proved
    }
}

impl fmt::Display for Statement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}
