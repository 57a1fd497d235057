//! A file that an experiment names.

use std::any::Any;
use std::borrow::Cow;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, fs};

use olo_core::InvalidParameter;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// A table that a loss or a drift reads.
///
/// It starts as a path. Once it has been [read](Self::read), it serialises and compares as
/// `{"sha256": ...}`: an experiment is the same wherever its file is, and another if the file changes.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Identity", into = "Identity")]
pub struct DataFile {
    identity: Identity,
    contents: Option<Arc<Contents>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected the path of a file")]
enum Identity {
    Path(PathBuf),
    Digest { sha256: String },
}

struct Contents {
    path: PathBuf,
    bytes: Vec<u8>,
    /// What was last made of the bytes, so that the cells of a sweep share it.
    parsed: Mutex<Option<(String, Arc<dyn Any + Send + Sync>)>>,
}

impl DataFile {
    /// The file at `path`, which is not read yet.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Identity::Path(path.into()).into()
    }

    /// Reads the file, unless that has been done. A relative path starts from `folder`.
    ///
    /// A file that is known only by its checksum is looked for in `folder` under the name of its
    /// [copy](Self::copy).
    pub fn read(&mut self, folder: &Path) -> Result<(), InvalidParameter> {
        if self.contents.is_some() {
            return Ok(());
        }
        let path = match &self.identity {
            Identity::Path(path) => folder.join(path),
            Identity::Digest { sha256 } => folder.join(copy_name(sha256)),
        };
        let refuse = |cause: &dyn fmt::Display| {
            InvalidParameter::new("file", format!("cannot be read: {}: {cause}", path.display()))
        };
        let bytes = read_to_limit(&path).map_err(|cause| refuse(&cause))?;
        let sha256 = Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
        let digest = Identity::Digest { sha256 };
        if matches!(self.identity, Identity::Digest { .. }) && self.identity != digest {
            return Err(refuse(&"its contents have changed"));
        }
        self.identity = digest;
        self.contents = Some(Arc::new(Contents { path, bytes, parsed: Mutex::default() }));
        Ok(())
    }

    /// The name and the bytes of a copy to keep beside stored results, once the file has been read.
    pub fn copy(&self) -> Option<(String, &[u8])> {
        match (&self.identity, &self.contents) {
            (Identity::Digest { sha256 }, Some(contents)) => {
                Some((copy_name(sha256), &contents.bytes))
            }
            _ => None,
        }
    }

    /// What `parse` makes of the bytes. `how` must differ between different ways of parsing.
    pub(crate) fn parsed<T: Any + Send + Sync>(
        &self,
        how: impl fmt::Debug,
        parse: impl FnOnce(&[u8]) -> Result<T, olo_data::Error>,
    ) -> Result<Arc<T>, InvalidParameter> {
        let mut file = self.clone();
        file.read(Path::new(""))?;
        let contents = file.contents.expect("it has just been read");
        let how = format!("{how:?}");
        let mut last = contents.parsed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, parsed)) = last.clone().filter(|(last_how, _)| *last_how == how)
            && let Ok(parsed) = parsed.downcast()
        {
            return Ok(parsed);
        }
        let parsed = Arc::new(parse(&contents.bytes).map_err(|cause| {
            let path = contents.path.display();
            InvalidParameter::new("file", format!("cannot be used: {path}: {cause}"))
        })?);
        *last = Some((how, parsed.clone()));
        Ok(parsed)
    }
}

/// A pipe or a device may have no end, so it has a limit. A file has its own length.
fn read_to_limit(path: &Path) -> io::Result<Vec<u8>> {
    const LONGEST_STREAM: u64 = 1 << 28;

    if fs::metadata(path)?.is_file() {
        return fs::read(path);
    }
    let mut bytes = Vec::new();
    if fs::File::open(path)?.take(LONGEST_STREAM).read_to_end(&mut bytes)? as u64 == LONGEST_STREAM
    {
        let megabytes = LONGEST_STREAM >> 20;
        return Err(io::Error::other(format!(
            "it has not ended after {megabytes} MB; save it as a file"
        )));
    }
    Ok(bytes)
}

fn copy_name(sha256: &str) -> String {
    let digits: String = sha256.chars().filter(char::is_ascii_hexdigit).take(16).collect();
    format!("table-{digits}")
}

/// Refuses a horizon of more rounds than there are rows.
pub(crate) fn check_horizon(horizon: u64, rows: usize) -> Result<(), InvalidParameter> {
    if horizon <= rows as u64 {
        return Ok(());
    }
    Err(InvalidParameter::new("file", format!("has {rows} rows, but the horizon is {horizon}")))
}

impl From<Identity> for DataFile {
    fn from(identity: Identity) -> Self {
        Self { identity, contents: None }
    }
}

impl From<DataFile> for Identity {
    fn from(file: DataFile) -> Self {
        file.identity
    }
}

impl PartialEq for DataFile {
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity
    }
}

impl fmt::Debug for DataFile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.identity.fmt(f)
    }
}

/// In an experiment file it is a path.
impl JsonSchema for DataFile {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        String::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}
