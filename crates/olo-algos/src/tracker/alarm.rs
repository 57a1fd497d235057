//! Notices that the readings have suddenly got worse, as when the optimum jumps.

use serde::{Deserialize, Serialize};

use super::cycle::blend;

/// The running mean and deviation forget at this rate a cycle.
const RATE: f64 = 0.04;
/// A rise is measured against the level's deviation together with this share of the responses'
/// scale, as the steps themselves change the level.
const SHARE_OF_SCALE: f64 = 0.32;
/// Rises of fewer deviations than this are ordinary.
const THRESHOLD: f64 = 1.8;
/// No level counts as further out than this, so that one spike cannot do much.
const CLIP: f64 = 6.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Alarm {
    mean: Option<f64>,
    deviation: f64,
}

impl Alarm {
    /// Takes in a cycle's level, and returns by how many deviations it is beyond the ordinary.
    pub fn surprise(&mut self, level: f64, scale: f64) -> f64 {
        let mean = self.mean.get_or_insert(level);
        let unit = libm::hypot(self.deviation, SHARE_OF_SCALE * scale);
        if unit == 0.0 {
            *mean = level;
            return 0.0;
        }
        let rise = (level - *mean).clamp(-CLIP * unit, CLIP * unit);
        *mean += RATE * rise;
        self.deviation = blend(self.deviation, rise, RATE);
        (rise / unit - THRESHOLD).max(0.0)
    }
}
