//! Standard output, standard error and result files. Nothing here panics.

use std::fmt::Display;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use serde::Serialize;

use crate::Error;

/// Writes `text`, as it is, to standard output.
///
/// A reader that has left, as `head` does, is no error: the command goes on to write its files
/// and to give its usual exit status.
pub fn print(text: impl Display) -> Result<(), Error> {
    print_while_read(text).map(drop)
}

/// Like [`print()`], for a loop that should stop when nobody reads: `false` says that nobody does.
pub fn print_while_read(text: impl Display) -> Result<bool, Error> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    was_read(write!(stdout, "{text}").and_then(|()| stdout.flush()))
}

fn was_read(written: io::Result<()>) -> Result<bool, Error> {
    match written {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(cause) => Err(Error::Io { action: "write to standard output".into(), cause }),
    }
}

/// An indented JSON document with a final newline, as `--json` prints it and files store it.
pub fn json(value: &impl Serialize) -> Result<String, Error> {
    let text = serde_json::to_string_pretty(value)
        .map_err(|cause| Error::Io { action: "write JSON".into(), cause: cause.into() })?;
    Ok(text + "\n")
}

/// Writes one JSON document to standard output.
pub fn print_json(value: &impl Serialize) -> Result<(), Error> {
    let mut stdout = BufWriter::new(io::stdout().lock());
    let written = serde_json::to_writer_pretty(&mut stdout, value).map_err(Into::into);
    was_read(written.and_then(|()| writeln!(stdout)).and_then(|()| stdout.flush())).map(drop)
}

/// Writes one line to standard error.
pub fn note(line: impl Display) {
    // If standard error is closed too, there is nobody left to tell.
    let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Makes a folder, and the folders above it, unless it exists.
pub fn create_folder(path: &Path) -> Result<(), Error> {
    fs::create_dir_all(path).map_err(Error::io("create the folder", path))
}

/// Refuses a folder in which `olo COMMAND` would replace a file that it did not write.
///
/// Of its `files`, the command writes the first before the others, and that marks them as its own.
pub fn refuse_foreign_files(folder: &Path, command: &str, files: &[&str]) -> Result<(), Error> {
    match files.iter().position(|name| folder.join(name).exists()) {
        None | Some(0) => Ok(()),
        Some(foreign) => Err(Error::input(format!(
            "{} exists and is not from `olo {command}`; choose another folder",
            folder.join(files[foreign]).display()
        ))),
    }
}

/// Writes the files of a report into `folder`, each all at once.
pub fn write_files(folder: &Path, files: Vec<olo_report::File>) -> Result<(), Error> {
    files.iter().try_for_each(|file| {
        let path = folder.join(file.name());
        create_folder(path.parent().unwrap_or(folder))?;
        write_file_with(&path, |writer| file.write_to(writer).map_err(Error::io("write", &path)))
    })
}

/// Replaces a file all at once: whatever goes wrong, it holds either its old contents or the new.
pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Error> {
    write_file_with(path, |file| {
        file.write_all(contents.as_ref()).map_err(Error::io("write", path))
    })
}

/// Like [`write_file`], for contents that come bit by bit. If `fill` fails, the old file stays.
pub fn write_file_with<T>(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<T, Error>,
) -> Result<T, Error> {
    let failed = || Error::io("write", path);
    let buffered = |file: &mut dyn Write| {
        let mut writer = BufWriter::new(file);
        let value = fill(&mut writer)?;
        writer.flush().map_err(failed())?;
        Ok(value)
    };
    // A device or a pipe must be written to, not replaced.
    if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return buffered(&mut fs::File::create(path).map_err(failed())?);
    }
    // Likewise, a link should go on pointing at the file.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let mut file = AtomicWriteFile::open(target).map_err(failed())?;
    let value = buffered(&mut file)?;
    file.commit().map_err(failed())?;
    Ok(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_keeps_the_old_file_and_leaves_no_litter() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("results.json");
        write_file(&path, "old").unwrap();
        let failure = write_file_with(&path, |file| {
            file.write_all(&[0; 100_000]).unwrap();
            Err::<(), _>(Error::input("bad row"))
        });
        assert_eq!(failure.unwrap_err().to_string(), "bad row");
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn writing_through_a_link_changes_the_file_behind_it() {
        let folder = tempfile::tempdir().unwrap();
        let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
        fs::write(&file, "old").unwrap();
        std::os::unix::fs::symlink(&file, &link).unwrap();
        write_file(&link, "new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&file).unwrap(), "new");
    }

    #[test]
    fn an_error_names_the_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("absent/results.json");
        let message = write_file(&path, "").unwrap_err().to_string();
        assert!(message.starts_with(&format!("cannot write {}: ", path.display())), "{message}");
    }
}
