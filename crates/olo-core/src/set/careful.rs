//! What the plain projections share, in order to be exact at any scale and not to allocate.

use std::cell::RefCell;

/// A sum that carries its rounding errors along, so that its own does not grow with the length.
pub fn total(terms: impl Iterator<Item = f64>) -> f64 {
    let (mut sum, mut lost) = (0.0, 0.0);
    for term in terms {
        let next = sum + term;
        let taken = next - sum;
        lost += (sum - (next - taken)) + (term - taken);
        sum = next;
    }
    if sum.is_finite() { sum + lost } else { sum }
}

/// The largest absolute value, or `None` if a coordinate is not finite. The projections leave such
/// a point alone, so that a failed trial is seen to have failed.
pub fn largest(x: &[f64]) -> Option<f64> {
    // Without the sign, the order of the bits is that of the sizes, and NaN comes last.
    let bits = x.iter().map(|x| x.abs().to_bits()).max().unwrap_or(0);
    Some(f64::from_bits(bits)).filter(|size| size.is_finite())
}

/// A power of two by which to multiply numbers up to `size`, so that their sums cannot overflow.
pub fn headroom(size: f64) -> f64 {
    if size > 1e280 { 1.0 / (1u128 << 64) as f64 } else { 1.0 }
}

/// Lends `work` an empty vector that keeps its memory from call to call.
pub fn with_scratch<R>(work: impl FnOnce(&mut Vec<f64>) -> R) -> R {
    thread_local!(static SCRATCH: RefCell<Vec<f64>> = const { RefCell::new(Vec::new()) });
    SCRATCH.with_borrow_mut(|scratch| {
        scratch.clear();
        work(scratch)
    })
}
