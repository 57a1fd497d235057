//! The bytes of a state file. Numbers are little-endian, and each part ends in a CRC-32.
//!
//! | Part | Holds | Written |
//! |---|---|---|
//! | head | the magic line, the sizes, a count of ticks, and which checkpoint is current | in place, after each tick |
//! | two checkpoints | the whole tuner as JSON, padded with spaces | in turn, every so many ticks |
//! | ticks | the reading (NaN if skipped) and the point, at a fixed size | one at a time |
//!
//! The head only ever names what is already on disk, so anything that it names and that cannot be
//! read is damage, never a write that was cut short. It lies within one sector, which a disk writes
//! whole or not at all.

use olo_core::Version;

use super::Tick;
use crate::{Settings, Tuner};

const MAGIC: &[u8; 15] = b"olo tune state\n";
const FORMAT: u8 = 1;
const CHECKSUM: usize = 4;
const WORD: usize = 8;
/// Far more than the checkpoint of the largest tuner needs.
const LARGEST_CHECKPOINT: u64 = 1 << 26;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Head {
    knobs: u64,
    checkpoint_size: u64,
    /// How many ticks are kept.
    keep: u64,
    /// At least this many ticks are on disk.
    pub ticks: u64,
    /// Which checkpoint is current, 0 or 1.
    pub current: u64,
}

impl Head {
    pub const SIZE: usize = MAGIC.len() + 1 + 5 * WORD + CHECKSUM;

    /// The head of a new file, whose first checkpoint is `json`.
    pub fn new(settings: &Settings, json: &[u8]) -> Self {
        // The state keeps its shape, but each number may grow to 24 characters, and each place in
        // the queue of late probes from `null` to a small table.
        let numbers = json.iter().filter(|&&byte| byte == b',').count();
        let queue = settings.delay.unwrap_or(0).min(olo_algos::Tracker::LONGEST_DELAY);
        let checkpoint_size = (json.len() + 24 * numbers + 32 * queue + 512) as u64;
        let (knobs, keep) = (settings.knobs.len() as u64, settings.keep.unwrap_or(u64::MAX));
        Self { knobs, checkpoint_size, keep, ticks: 0, current: 0 }
    }

    pub fn encode(&self) -> Vec<u8> {
        let words = [self.knobs, self.checkpoint_size, self.keep, self.ticks, self.current];
        let start = MAGIC.iter().copied().chain([FORMAT]);
        seal(0, start.chain(words.into_iter().flat_map(u64::to_le_bytes)).collect())
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        let Some([format, ..]) = bytes.strip_prefix(MAGIC) else {
            return Err("it does not start as a state does".into());
        };
        Version::<{ FORMAT as u32 }>::try_from(u32::from(*format))?;
        let body = unseal(0, bytes).and_then(|body| body.get(MAGIC.len() + 1..));
        let words: Vec<u64> = words(body.unwrap_or_default()).collect();
        let [knobs, checkpoint_size, keep, ticks, current] = words[..] else {
            return Err("its head fails its checksum".into());
        };
        let sensible = knobs <= Settings::MOST_KNOBS as u64
            && checkpoint_size <= LARGEST_CHECKPOINT
            && keep >= Settings::LEAST_KEPT
            && ticks < 1 << 48
            && current < 2;
        let head = Self { knobs, checkpoint_size, keep, ticks, current };
        sensible.then_some(head).ok_or_else(|| "its head is out of range".into())
    }

    /// The place and size of a checkpoint.
    pub fn checkpoint(&self, which: u64) -> (u64, usize) {
        (Self::SIZE as u64 + which * self.checkpoint_size, self.checkpoint_size as usize)
    }

    /// The place and size of a tick. One place more than `keep` is used, so that a write that is
    /// cut short spoils no tick that is still kept.
    pub fn tick(&self, id: u64) -> (u64, usize) {
        let size = (1 + self.knobs as usize) * WORD + CHECKSUM;
        (self.checkpoint(2).0 + (id - 1) % self.places() * size as u64, size)
    }

    /// How many ticks from `id` on lie one after another in the file.
    pub fn run_from(&self, id: u64) -> u64 {
        self.places() - (id - 1) % self.places()
    }

    /// The length of a file that holds `ticks` ticks.
    pub fn length(&self, ticks: u64) -> u64 {
        let (start, size) = self.tick(1);
        start + ticks.min(self.places()) * size as u64
    }

    /// The first id that is still kept after `ticks` ticks.
    pub fn oldest(&self, ticks: u64) -> u64 {
        ticks.saturating_sub(self.keep) + 1
    }

    fn places(&self) -> u64 {
        self.keep.saturating_add(1)
    }

    /// A checkpoint, if `json` fits in one.
    pub fn encode_checkpoint(&self, mut json: Vec<u8>) -> Option<Vec<u8>> {
        let room = self.checkpoint_size as usize - CHECKSUM;
        (json.len() <= room).then(|| {
            json.resize(room, b' ');
            seal(0, json)
        })
    }

    pub fn decode_checkpoint(&self, bytes: &[u8]) -> Result<Tuner, String> {
        let json = unseal(0, bytes).ok_or("its checkpoint fails its checksum")?;
        let tuner: Tuner = serde_json::from_slice(json.trim_ascii_end())
            .map_err(|error| format!("its checkpoint cannot be read: {error}"))?;
        let fits = tuner.settings().knobs.len() as u64 == self.knobs && tuner.ticks() <= self.ticks;
        fits.then_some(tuner).ok_or_else(|| "its checkpoint does not match its head".into())
    }
}

pub fn is_intact_checkpoint(bytes: &[u8]) -> bool {
    unseal(0, bytes).is_some()
}

pub fn encode_tick(tick: &Tick) -> Vec<u8> {
    let numbers =
        std::iter::once(tick.reading.unwrap_or(f64::NAN)).chain(tick.point.iter().copied());
    seal(tick.id, numbers.flat_map(f64::to_le_bytes).collect())
}

pub fn decode_tick(id: u64, bytes: &[u8]) -> Option<Tick> {
    let mut numbers = words(unseal(id, bytes)?).map(f64::from_bits);
    let reading = Some(numbers.next()?).filter(|reading| !reading.is_nan());
    Some(Tick { id, reading, point: numbers.collect() })
}

fn words(bytes: &[u8]) -> impl Iterator<Item = u64> {
    bytes.as_chunks::<WORD>().0.iter().map(|word| u64::from_le_bytes(*word))
}

/// The checksum covers a tick's id too, so an old tick cannot pass for the one that replaces it.
fn checksum(id: u64, body: &[u8]) -> [u8; CHECKSUM] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&id.to_le_bytes());
    hasher.update(body);
    hasher.finalize().to_le_bytes()
}

fn seal(id: u64, mut body: Vec<u8>) -> Vec<u8> {
    body.extend(checksum(id, &body));
    body
}

fn unseal(id: u64, bytes: &[u8]) -> Option<&[u8]> {
    let (body, sum) = bytes.split_last_chunk::<CHECKSUM>()?;
    (checksum(id, body) == *sum).then_some(body)
}
