//! Three readings along one direction, and what they say about the loss.

use serde::{Deserialize, Serialize};

/// Where a probe lies along its direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Side {
    Minus,
    Centre,
    Plus,
}

impl Side {
    /// Every order of a cycle. Drawn at random, they keep a trend or a hum from passing for a
    /// response, and let a delay be seen.
    pub const ORDERS: [[Self; 3]; 6] = [
        [Self::Centre, Self::Plus, Self::Minus],
        [Self::Centre, Self::Minus, Self::Plus],
        [Self::Plus, Self::Centre, Self::Minus],
        [Self::Minus, Self::Centre, Self::Plus],
        [Self::Plus, Self::Minus, Self::Centre],
        [Self::Minus, Self::Plus, Self::Centre],
    ];

    pub fn sign(self) -> f64 {
        f64::from(self as u8) - 1.0
    }
}

/// The part that a point plays in its cycle.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Probe {
    pub direction: usize,
    pub side: Side,
    pub last: bool,
}

/// A finished cycle. Its readings are indexed by [`Side`], and missing where they failed.
pub struct Cycle {
    pub direction: usize,
    pub readings: [Option<f64>; 3],
}

impl Cycle {
    /// The parabola through the readings, if all three came.
    pub fn response(&self) -> Option<Response> {
        /// Leaves room to add and subtract the largest finite readings.
        const HEADROOM: f64 = 1.0 / 64.0;

        let [minus, centre, plus] = self.readings.map(|reading| Some(reading? * HEADROOM));
        let (minus, centre, plus) = (minus?, centre?, plus?);
        let (slope, bend) = ((plus - minus) / 2.0, (plus + minus) / 2.0 - centre);
        // With the bend weighted up, a step is short where the loss curves, as Newton's would be.
        let size = libm::hypot(slope, ROOT_3 * bend);
        let level = minus.max(centre).min(minus.min(centre).max(plus));
        Some(Response { slope, bend, size, level })
    }
}

const ROOT_3: f64 = 1.732_050_807_568_877_2;

/// The rise over one width: `slope` is its linear part and `bend` its quadratic part.
#[derive(Clone, Copy, Debug)]
pub struct Response {
    pub slope: f64,
    pub bend: f64,
    /// The length of the two together.
    pub size: f64,
    /// The median reading.
    pub level: f64,
}

impl Response {
    /// Slope and bend as a unit vector, or zero. For pure noise its angle is uniform.
    pub fn shape(&self) -> [f64; 2] {
        // Noise gives the bend three times the variance of the slope.
        let (slope, bend) = (self.slope, self.bend / ROOT_3);
        let length = libm::hypot(slope, bend);
        if length == 0.0 { [0.0; 2] } else { [slope / length, bend / length] }
    }
}

/// The recent root-mean-square size of responses: the unit in which the search measures them.
///
/// Its memory is short, so that it follows a plant that changes. No reading is ever squared, so
/// it works for readings of any size.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scale {
    typical: f64,
    latest: f64,
}

impl Scale {
    /// The weight of the latest response.
    const RATE: f64 = 0.35;
    /// A spike counts as this many times the typical size, at most.
    const CLIP: f64 = 1.55;
    /// A scale this many times the last two sizes is dropped for them. So is a spike in the first
    /// cycle, which nothing came before to clip, and which does not count as one of the two.
    const EXCESS: f64 = 10.0;

    pub fn typical(&self) -> f64 {
        self.typical
    }

    /// Takes in a response, and returns its slope and bend in units of the scale.
    pub fn standardise(&mut self, response: &Response) -> (f64, f64) {
        let size = response.size;
        if size == 0.0 {
            return (0.0, 0.0);
        }
        let (first, recent) = (self.typical == 0.0, size.max(self.latest));
        let stale = first || self.typical > Self::EXCESS * recent;
        let before = if stale { recent } else { self.typical };
        let clipped = size.min(Self::CLIP * before);
        self.typical = blend(before, clipped, Self::RATE);
        self.latest = if first { 0.0 } else { size };
        let relative = if self.typical > 0.0 { clipped / self.typical } else { 0.0 };
        (response.slope / size * relative, response.bend / size * relative)
    }
}

/// One step of a running root mean square.
pub fn blend(old: f64, new: f64, rate: f64) -> f64 {
    libm::hypot((1.0 - rate).sqrt() * old, rate.sqrt() * new)
}
