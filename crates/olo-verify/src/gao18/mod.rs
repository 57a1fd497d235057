//! Gao, Li and Zhang (2018): dynamic regret under weak pseudo-convexity.

mod def4;
mod propositions;
mod sphere;
mod thm1;
mod thm3;

use crate::Claims;

pub const CLAIMS: &[Claims] =
    &[propositions::CLAIMS, def4::CLAIMS, thm1::CLAIMS, sphere::CLAIMS, thm3::CLAIMS];
