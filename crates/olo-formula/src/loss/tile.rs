//! One operation on a tile of terms. Each operation gets a loop of its own, with no branch in it.

use olo_core::Real;

use crate::operation::{Binary, Reduction, Unary};

/// Terms are folded in groups of this many, and then the groups in turn. Tiles hold whole groups,
/// so the order of a sum depends on its length alone.
pub const GROUP: usize = 16;

/// Repeats `$body` for each listed variant, in which `$value` is then a constant.
macro_rules! specialise {
    ($value:ident: $($variant:path),* => $body:expr) => {
        match $value {
            $($variant => {
                let $value = $variant;
                $body
            })*
            #[allow(unreachable_patterns, reason = "some lists are complete")]
            _ => $body,
        }
    };
}

/// `out = function(a)`.
#[inline(never)]
pub fn map<T: Real>(function: Unary, a: &[T], out: &mut [T]) {
    a[0].enter(
        #[inline(always)]
        || {
            use Unary::{Abs, Cos, Exp, Ln, Ln1p, NormalCdf, Sigmoid, Sign, Sin, Sqrt, Tanh};
            specialise!(function: Abs, Sign, Sqrt, Exp, Ln, Ln1p, Sin, Cos, Tanh, Sigmoid, NormalCdf => {
                for (out, &a) in out.iter_mut().zip(a) {
                    *out = function.apply(a);
                }
            })
        },
    );
}

/// `out = operator(a, b)`.
#[inline(always)]
pub fn combine<T: Real>(operator: Binary, operands: [&[T]; 2], out: &mut [T]) {
    use Binary::{Add, Chain, Divide, Max, Min, Multiply, Subtract};
    specialise!(operator: Add, Subtract, Multiply, Chain, Divide, Min, Max => zip(
        operands,
        out,
        #[inline(always)]
        |_, a, b| operator.apply(a, b),
    ))
}

/// `out = update(out, a, b)`, where `a` or `b` may be one number for the whole tile.
#[inline(always)]
pub fn zip<T: Real>([a, b]: [&[T]; 2], out: &mut [T], update: impl Fn(T, T, T) -> T) {
    match (a, b) {
        (&[a], &[b]) => {
            for out in out {
                *out = update(*out, a, b);
            }
        }
        (&[a], b) => {
            for (out, &b) in out.iter_mut().zip(b) {
                *out = update(*out, a, b);
            }
        }
        (a, &[b]) => {
            for (out, &a) in out.iter_mut().zip(a) {
                *out = update(*out, a, b);
            }
        }
        (a, b) => {
            for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
                *out = update(*out, a, b);
            }
        }
    }
}

/// Takes `terms` into a reduction.
#[inline(always)]
pub fn reduce<T: Real>(reduction: Reduction, so_far: T, terms: &[T]) -> T {
    specialise!(reduction: Reduction::Sum, Reduction::Product => fold(
        reduction.fold().1,
        so_far,
        [terms; 2],
        #[inline(always)]
        |term, _| term,
    ))
}

/// Adds the products of two tiles to a sum. It rounds as multiplying and then summing does.
#[inline(always)]
pub fn dot<T: Real>(so_far: T, factors: [&[T]; 2]) -> T {
    fold(
        Binary::Add,
        so_far,
        factors,
        #[inline(always)]
        |a, b| a * b,
    )
}

#[inline(always)]
fn fold<T: Real>(operator: Binary, mut total: T, [a, b]: [&[T]; 2], term: impl Fn(T, T) -> T) -> T {
    let ((a_groups, a_rest), (b_groups, b_rest)) = (a.as_chunks::<GROUP>(), b.as_chunks::<GROUP>());
    for (a, b) in a_groups.iter().zip(b_groups) {
        let mut group = term(a[0], b[0]);
        for k in 1..GROUP {
            group = operator.apply(group, term(a[k], b[k]));
        }
        total = operator.apply(total, group);
    }
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        total = operator.apply(total, term(a, b));
    }
    total
}
