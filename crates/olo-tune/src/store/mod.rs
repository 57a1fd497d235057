//! A tuner that is kept in a file.

mod disk;
mod format;

use std::io;
use std::ops::RangeInclusive;
use std::path::Path;

use crate::{Error, Question, Settings, Tuner};
use disk::Disk;
use format::Head;

/// A checkpoint is written every so many ticks, so opening a file replays at most that many.
const CHECKPOINT_INTERVAL: u64 = 64;
/// The history is read in pieces of this many ticks, between which a writer can take its turn.
const PIECE: u64 = 1024;

/// One answered question.
#[derive(Clone, Debug, PartialEq)]
pub struct Tick {
    /// Its id.
    pub id: u64,
    /// The point that was asked for.
    pub point: Vec<f64>,
    /// The reading, or `None` if it was skipped.
    pub reading: Option<f64>,
}

/// A [`Tuner`] and its history in one file, which any number of processes may share.
///
/// An answer is on disk before `tell` or `skip` returns, and the process may die at any moment.
/// Each call locks the file and first takes in what other processes have done. Its cost does not
/// depend on the length of the history. A damaged file is never written to.
///
/// ```
/// use olo_tune::{Knob, Settings, StateFile};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("laser.state");
/// let mut state = StateFile::create(&path, Settings::new([Knob::new("tilt", -2.0, 2.0)]))?;
/// let asked = state.ask()?;
/// state.tell(asked.id, 0.25)?;
/// assert_eq!(StateFile::open(&path)?.ask()?, state.ask()?);
/// # Ok::<(), olo_tune::Error>(())
/// ```
#[derive(Debug)]
pub struct StateFile {
    disk: Disk,
    /// The file as it was last seen. It is dropped by any failure, and then loaded afresh.
    loaded: Option<Loaded>,
}

#[derive(Debug)]
struct Loaded {
    head: Head,
    tuner: Tuner,
    /// The ticks that the current checkpoint covers.
    checkpointed: u64,
}

impl StateFile {
    /// Makes a new file. If anything is at `path`, it is refused.
    pub fn create(path: impl AsRef<Path>, settings: Settings) -> Result<Self, Error> {
        let path = path.as_ref();
        let tuner = Tuner::new(settings)?;
        let failed = |cause| Error::Io { action: "create", path: path.to_owned(), cause };
        let json = serde_json::to_vec(&tuner).map_err(|error| failed(error.into()))?;
        let head = Head::new(tuner.settings(), &json);
        let checkpoint = checkpoint(&head, &tuner).map_err(failed)?;
        Disk::create(path, &[head.encode(), checkpoint.clone(), checkpoint].concat())?;
        Self::open(path)
    }

    /// Opens a file, and checks all but the older history.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let mut state = Self { disk: Disk::open(path.as_ref())?, loaded: None };
        state.tuner()?;
        Ok(state)
    }

    /// The tuner as it is now.
    pub fn tuner(&mut self) -> Result<&Tuner, Error> {
        let _lock = self.disk.lock_to_read()?;
        let loaded = refresh(&self.disk, self.loaded.take())?;
        Ok(&self.loaded.insert(loaded).tuner)
    }

    /// The open question. It is the same until it has been answered.
    pub fn ask(&mut self) -> Result<Question, Error> {
        self.tuner().map(Tuner::ask)
    }

    /// Answers the question `id` with a reading.
    ///
    /// Repeating an answer does nothing, and a different answer to the same id is refused.
    pub fn tell(&mut self, id: u64, reading: f64) -> Result<(), Error> {
        self.answer(id, Some(reading))
    }

    /// Answers the question `id` by saying that no reading could be taken.
    pub fn skip(&mut self, id: u64) -> Result<(), Error> {
        self.answer(id, None)
    }

    /// The ticks that are kept now, oldest first, from the id `first` on.
    pub fn history(&mut self, first: u64) -> Result<History<'_>, Error> {
        let last = self.tuner()?.ticks();
        Ok(History { state: self, next: first, last, piece: Vec::new().into_iter() })
    }

    fn answer(&mut self, id: u64, reading: Option<f64>) -> Result<(), Error> {
        let disk = &self.disk;
        let _lock = disk.lock_to_write()?;
        let fresh = refresh(disk, self.loaded.take())?;
        let loaded = self.loaded.insert(fresh);
        let Question { id: open, point } = loaded.tuner.ask();
        loaded.tuner.answer(id, reading)?;
        if id < open {
            return loaded.confirm(disk, id, reading);
        }
        let stored = loaded.store(disk, &Tick { id, point, reading });
        stored.inspect_err(|_| self.loaded = None)
    }
}

/// What the file holds now. `known` is reused if nobody has written since.
fn refresh(disk: &Disk, known: Option<Loaded>) -> Result<Loaded, Error> {
    let head = Head::decode(&disk.read((0, Head::SIZE))?).map_err(|it| disk.damaged(it))?;
    let length = disk.length()?;
    if length < head.length(head.ticks) {
        let missing = head.length(head.ticks) - length;
        return Err(disk.damaged(format!("its last {missing} bytes are missing")));
    }
    let mut loaded = match known {
        Some(known) if known.head == head => known,
        _ => Loaded::read(disk, head)?,
    };
    // A writer may have died after storing a tick and before counting it in the head. If it died
    // while storing it, that tick was never acknowledged, and the next one takes its place.
    loop {
        let id = loaded.tuner.ticks() + 1;
        if length < head.length(id) {
            return Ok(loaded);
        }
        match format::decode_tick(id, &disk.read(head.tick(id))?) {
            Some(tick) => loaded.replay(disk, &tick)?,
            None if length == head.length(id) => return Ok(loaded),
            None => {
                return Err(disk.damaged(format!("there are stray bytes after tick {}", id - 1)));
            }
        }
    }
}

impl Loaded {
    fn read(disk: &Disk, head: Head) -> Result<Self, Error> {
        let current = disk.read(head.checkpoint(head.current))?;
        let tuner = head.decode_checkpoint(&current).map_err(|it| disk.damaged(it))?;
        let mut loaded = Self { head, checkpointed: tuner.ticks(), tuner };
        // Going one interval further back costs little, and finds more damage.
        let first = loaded.checkpointed.saturating_sub(CHECKPOINT_INTERVAL) + 1;
        let mut id = first.max(head.oldest(head.ticks));
        while id <= head.ticks {
            for tick in read_ticks(disk, &head, id..=head.ticks)? {
                id = tick.id + 1;
                if tick.id > loaded.checkpointed {
                    loaded.replay(disk, &tick)?;
                }
            }
        }
        // The spare checkpoint may be half written only if its turn had come, at a tick that the
        // head does not count yet.
        let spare = disk.read(head.checkpoint(1 - head.current))?;
        if !format::is_intact_checkpoint(&spare) {
            let mut id = head.ticks + 1;
            while format::decode_tick(id, &disk.read(head.tick(id))?).is_some() {
                id += 1;
            }
            if !loaded.is_checkpoint_due(id) {
                return Err(disk.damaged("its spare checkpoint fails its checksum"));
            }
        }
        Ok(loaded)
    }

    fn replay(&mut self, disk: &Disk, tick: &Tick) -> Result<(), Error> {
        let asked = self.tuner.ask();
        let follows = (asked.id, &asked.point) == (tick.id, &tick.point)
            && self.tuner.answer(tick.id, tick.reading).is_ok();
        let problem = || format!("tick {} does not follow from the ticks before it", tick.id);
        follows.then_some(()).ok_or_else(|| disk.damaged(problem()))
    }

    fn is_checkpoint_due(&self, id: u64) -> bool {
        id >= self.checkpointed + CHECKPOINT_INTERVAL
    }

    /// Writes the tick that the tuner has just taken in.
    fn store(&mut self, disk: &Disk, tick: &Tick) -> Result<(), Error> {
        disk.write(self.head.tick(tick.id).0, &format::encode_tick(tick))?;
        if self.is_checkpoint_due(tick.id) {
            let bytes = checkpoint(&self.head, &self.tuner).map_err(|it| disk.unwritable(it))?;
            (self.head.current, self.checkpointed) = (1 - self.head.current, tick.id);
            disk.write(self.head.checkpoint(self.head.current).0, &bytes)?;
        }
        disk.sync()?;
        // The head needs no sync of its own: the tick is found without it.
        self.head.ticks = tick.id;
        disk.write(0, &self.head.encode())
    }

    /// Accepts a repeated answer, unless it differs from the stored one.
    fn confirm(&self, disk: &Disk, id: u64, reading: Option<f64>) -> Result<(), Error> {
        if id >= self.head.oldest(self.tuner.ticks()) {
            let stored = read_ticks(disk, &self.head, id..=id)?;
            if let Some(tick) = stored.iter().find(|tick| tick.reading != reading) {
                return Err(Error::AlreadyAnswered { id, earlier: tick.reading });
            }
        }
        // The process that stored it may have died before its sync.
        disk.sync()
    }
}

fn checkpoint(head: &Head, tuner: &Tuner) -> io::Result<Vec<u8>> {
    let bytes = head.encode_checkpoint(serde_json::to_vec(tuner)?);
    bytes.ok_or_else(|| io::Error::other("the tuner has outgrown its checkpoint"))
}

/// The first of the ticks `ids`, and as many more as one read brings.
fn read_ticks(disk: &Disk, head: &Head, ids: RangeInclusive<u64>) -> Result<Vec<Tick>, Error> {
    let first = *ids.start();
    let count = (ids.end() + 1 - first).min(head.run_from(first)).min(PIECE);
    let (offset, size) = head.tick(first);
    let bytes = disk.read((offset, size * count as usize))?;
    let mut records = bytes.chunks_exact(size);
    let decode = |id| {
        let tick = records.next().and_then(|record| format::decode_tick(id, record));
        tick.ok_or_else(|| disk.damaged(format!("tick {id} fails its checksum")))
    };
    (first..first + count).map(decode).collect()
}

/// The ticks of a [`StateFile`], read as they are needed. It ends after an error.
#[derive(Debug)]
pub struct History<'a> {
    state: &'a mut StateFile,
    next: u64,
    last: u64,
    piece: std::vec::IntoIter<Tick>,
}

impl History<'_> {
    fn read_piece(&mut self) -> Result<Vec<Tick>, Error> {
        let StateFile { disk, loaded } = &mut *self.state;
        let _lock = disk.lock_to_read()?;
        let fresh = refresh(disk, loaded.take())?;
        let Loaded { head, tuner, .. } = loaded.insert(fresh);
        // Meanwhile a writer may have replaced the oldest ticks.
        let first = self.next.max(head.oldest(tuner.ticks()));
        if first > self.last { Ok(Vec::new()) } else { read_ticks(disk, head, first..=self.last) }
    }
}

impl Iterator for History<'_> {
    type Item = Result<Tick, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.piece.len() == 0 && self.next <= self.last {
            let piece = self.read_piece();
            let end = piece.as_ref().ok().and_then(|piece| piece.last()).map(|tick| tick.id);
            self.next = end.unwrap_or(self.last) + 1;
            match piece {
                Ok(piece) => self.piece = piece.into_iter(),
                Err(error) => return Some(Err(error)),
            }
        }
        self.piece.next().map(Ok)
    }
}
