//! The ball of the L1 norm.

use serde::{Deserialize, Serialize};

use super::Set;
use super::careful::{Total, headroom, largest};
use super::level::Level;
use crate::parameter::{self, InvalidParameter};

/// The points whose absolute coordinates add up to at most `radius`, in any dimension.
///
/// ```
/// use olo_core::set::{L1Ball, Set};
///
/// let mut point = [3.0, -3.0, 1.0];
/// L1Ball::new(2.0)?.project(&mut point)?;
/// assert_eq!(point, [1.0, -1.0, 0.0]);
/// # Ok::<(), olo_core::InvalidParameter>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct L1Ball {
    radius: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Unchecked {
    radius: f64,
}

impl TryFrom<Unchecked> for L1Ball {
    type Error = InvalidParameter;

    fn try_from(Unchecked { radius }: Unchecked) -> Result<Self, InvalidParameter> {
        Self::new(radius)
    }
}

impl L1Ball {
    /// The ball about the origin. The radius may be zero.
    pub fn new(radius: f64) -> Result<Self, InvalidParameter> {
        Ok(Self { radius: parameter::non_negative("radius", radius)? })
    }
}

impl Set for L1Ball {
    fn pull_in(&self, x: &mut [f64]) {
        self.pull_inside(x, 0.0);
    }

    fn pull_inside(&self, x: &mut [f64], margin: f64) {
        let radius = (self.radius - margin * (x.len() as f64).sqrt()).max(0.0);
        if Total::of(&*x, f64::abs).value() <= radius || largest(x).is_none() {
            return;
        }
        if radius == 0.0 {
            return x.fill(0.0);
        }
        let shrink = headroom(radius);
        let (level, restore) = (
            Level::find(x.iter().map(|x| x.abs() * shrink), radius * shrink, f64::INFINITY),
            1.0 / shrink,
        );
        // Adding 0 turns -0 into 0.
        x.iter_mut()
            .for_each(|x| *x = (level.share(x.abs() * shrink) * restore).copysign(*x) + 0.0);
    }

    fn radius(&self, _: usize) -> Option<f64> {
        Some(self.radius)
    }

    fn inradius(&self, dimension: usize) -> f64 {
        self.radius / (dimension as f64).sqrt()
    }

    fn hull_dimension(&self, dimension: usize) -> usize {
        if self.radius > 0.0 { dimension } else { 0 }
    }

    fn flatten(&self, direction: &mut [f64]) {
        if self.radius == 0.0 {
            direction.fill(0.0);
        }
    }
}
