//! A horizon cut into blocks of nearly equal length.

use olo_core::InvalidParameter;

use crate::setting::at_least_one;

/// Round `t` is in block `floor((t - 1) count / horizon)`.
#[derive(Clone, Copy, Debug)]
pub struct Blocks {
    pub count: u64,
    pub horizon: u64,
}

impl Blocks {
    pub fn new(count: u64, horizon: u64) -> Result<Self, InvalidParameter> {
        Ok(Self { count: at_least_one("blocks", count)?, horizon })
    }

    /// The block of `round`. The last block goes on beyond the horizon.
    pub fn of(self, round: u64) -> u64 {
        let earlier = round.clamp(1, self.horizon) - 1;
        if self.count == self.horizon {
            return earlier;
        }
        (u128::from(earlier) * u128::from(self.count) / u128::from(self.horizon)) as u64
    }

    /// The number of rounds in the blocks before `block`.
    pub fn rounds_before(self, block: u64) -> u64 {
        if self.count == self.horizon {
            return block;
        }
        (u128::from(block) * u128::from(self.horizon)).div_ceil(u128::from(self.count)) as u64
    }

    /// Each block that has a round, and the share of the rounds that it has.
    pub fn shares(self) -> impl Iterator<Item = (u64, f64)> {
        let mut played = 0;
        std::iter::from_fn(move || {
            (played < self.horizon).then(|| {
                let block = self.of(played + 1);
                let before = std::mem::replace(&mut played, self.rounds_before(block + 1));
                (block, (played - before) as f64 / self.horizon as f64)
            })
        })
    }
}
