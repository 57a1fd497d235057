//! Gao, Li and Zhang (2018): dynamic regret under weak pseudo-convexity.

mod thm1;

use crate::Claims;

pub const CLAIMS: &[Claims] = &[thm1::CLAIMS];
