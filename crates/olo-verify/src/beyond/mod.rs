//! olo's own results, which docs/beyond-the-papers.md derives.

mod adagrad;
mod constants;
mod ensembles;
mod kinks;
mod lower_bound;
mod noise;
mod retuned;

use crate::Claims;

pub const CLAIMS: &[Claims] = &[
    constants::CLAIMS,
    ensembles::CLAIMS,
    kinks::CLAIMS,
    noise::CLAIMS,
    lower_bound::CLAIMS,
    adagrad::CLAIMS,
    retuned::CLAIMS,
];
