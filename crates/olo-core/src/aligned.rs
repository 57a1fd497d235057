//! Working memory for long points.

use std::ops::{Deref, DerefMut};

use aligned_vec::{AVec, CACHELINE_ALIGN, RuntimeAlign};
use serde::{Deserialize, Serialize};

/// A slice that starts on a cache line, or on a page if it fills one. Passes over a long plain point
/// are a tenth faster in it.
///
/// A load waits for an earlier store whose address has the same lowest 12 bits. Between two slices
/// that both start on a page, only coordinates that are far apart look alike in that way.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Vec<T>", bound(deserialize = "T: Clone + Deserialize<'de>"))]
pub struct Aligned<T>(AVec<T, RuntimeAlign>);

impl<T: Clone> From<Vec<T>> for Aligned<T> {
    fn from(items: Vec<T>) -> Self {
        const PAGE: usize = 4096;
        let alignment = if size_of_val(&items[..]) >= PAGE { PAGE } else { CACHELINE_ALIGN };
        Self(AVec::from_slice(alignment, &items))
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}
