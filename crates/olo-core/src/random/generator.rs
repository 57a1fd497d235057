//! xoshiro128++ (Blackman and Vigna), one generator in each lane.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Batch, Purpose};
use crate::Real;
use crate::real::Words;

#[derive(Clone, Copy, Debug)]
pub struct Generator<T: Real>(pub [T::Words; 4]);

/// The ChaCha8 stream of the seed and the purpose, at the four words of the batch's first trial.
fn states<T>(batch: &Batch<T>, purpose: Purpose) -> ChaCha8Rng {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&batch.seed.to_le_bytes());
    key[8] = purpose as u8;
    let mut chacha = ChaCha8Rng::from_seed(key);
    chacha.set_word_pos(4 * u128::from(batch.first_trial));
    chacha
}

impl<T: Real> Generator<T> {
    pub fn new(batch: Batch<T>, purpose: Purpose) -> Self {
        let mut chacha = states(&batch, purpose);
        let mut words = vec![0; 4 * T::LANES];
        for lane in 0..T::LANES {
            (0..4).for_each(|word| words[word * T::LANES + lane] = chacha.next_u32());
        }
        Self(std::array::from_fn(|word| batch.zero.words(&words[word * T::LANES..])))
    }

    /// Fills rows of one word for each lane.
    #[inline(always)]
    pub fn fill(&mut self, words: &mut [u32]) {
        let [mut a, mut b, mut c, mut d] = self.0;
        for row in words.chunks_exact_mut(T::LANES) {
            a.wrapping_add(d).rotate_left(7).wrapping_add(a).store(row);
            let (ac, bd) = (c.xor(a), d.xor(b));
            (a, b, c, d) = (a.xor(bd), b.xor(ac), ac.xor(b.shift_left(9)), bd.rotate_left(11));
        }
        self.0 = [a, b, c, d];
    }
}

#[cfg(test)]
mod tests {
    use rand_xoshiro::Xoshiro128PlusPlus;

    use super::*;

    #[test]
    fn it_is_the_rand_projects_xoshiro() {
        let batch = Batch::trial(11, 3);
        let mut words = [0; 100];
        Generator::new(batch, Purpose::Noise).fill(&mut words);
        let mut reference = Xoshiro128PlusPlus::from_rng(&mut states(&batch, Purpose::Noise));
        assert_eq!(words, [(); 100].map(|()| reference.next_u32()));
    }
}
