//! The version number of a stored format.

use serde::{Deserialize, Serialize};

/// A field that is stored as the number `N` and refuses to load as any other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "u32", try_from = "u32")]
pub struct Version<const N: u32>;

impl<const N: u32> From<Version<N>> for u32 {
    fn from(_: Version<N>) -> u32 {
        N
    }
}

impl<const N: u32> TryFrom<u32> for Version<N> {
    type Error = String;

    fn try_from(stored: u32) -> Result<Self, String> {
        if stored == N {
            Ok(Self)
        } else {
            Err(format!("this is format {stored}, and this version of olo reads format {N}"))
        }
    }
}
