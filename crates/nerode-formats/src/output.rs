//! Files that are checked before a run and written whole, or not at all, after it.

use std::fs::{self, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::{Error, Result};

const MAX_LINKS: usize = 40;

/// A path that was found to be writable. Nothing is on the disk until it is written.
#[derive(Clone, Debug)]
pub struct Output {
    path: PathBuf,
    target: Target,
}

#[derive(Clone, Debug)]
enum Target {
    StandardOutput,
    /// A device, a pipe or an open descriptor, which cannot be replaced.
    Stream,
    /// A file, with its links followed, so that they stay links.
    File(PathBuf),
}

impl Output {
    /// Checks that `path` can be written and is none of the run's `inputs`. `-` is standard output.
    pub fn new(path: impl Into<PathBuf>, inputs: &[&Path]) -> Result<Self> {
        let path = path.into();
        let target = Target::check(&path, inputs).map_err(|error| error.in_file(path.display()))?;
        Ok(Self { path, target })
    }

    /// The path as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces the file with `content`.
    pub fn write(&self, content: impl AsRef<[u8]>) -> Result<()> {
        self.write_with(|out| out.write_all(content.as_ref()))
    }

    /// Replaces the file with what `write` writes, keeping its permissions. After a failure, or a
    /// kill, the old file is as it was.
    pub fn write_with(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let written = match &self.target {
            Target::StandardOutput => buffered(io::stdout().lock(), write),
            Target::Stream => {
                OpenOptions::new().append(true).open(&self.path).and_then(|to| buffered(to, write))
            }
            Target::File(path) => AtomicWriteFile::open(path).and_then(|mut file| {
                buffered(&mut file, write)?;
                file.commit()
            }),
        };
        match written {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(unwritable(error).in_file(self.path.display()))
            }
            _ => Ok(()),
        }
    }
}

impl Target {
    fn check(path: &Path, inputs: &[&Path]) -> Result<Self> {
        if ["-", "/dev/stdout", "/dev/fd/1"].iter().any(|name| path == *name) {
            return Ok(Self::StandardOutput);
        }
        if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
            return Err(Error::new("it is a folder; name a file"));
        }
        let Some(file) = regular_file(path)? else { return Ok(Self::Stream) };
        if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == file)) {
            return Err(Error::new(
                "it is an input of this run, and would be overwritten; name another file",
            ));
        }
        if file.exists() {
            OpenOptions::new().write(true).open(&file).map_err(unwritable)?;
        }
        AtomicWriteFile::open(&file).and_then(AtomicWriteFile::discard).map_err(unwritable)?;
        Ok(Self::File(file))
    }
}

/// The absolute path of the file that `path` leads to, which need not exist; `None` for a stream.
fn regular_file(path: &Path) -> Result<Option<PathBuf>> {
    match path.metadata() {
        Ok(metadata) if !metadata.is_file() => return Ok(None),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(unwritable(error)),
        _ => {}
    }
    let mut path = std::path::absolute(path).map_err(unwritable)?;
    for _ in 0..MAX_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { break };
        let folder = folder
            .canonicalize()
            .map_err(|error| Error::io(&format!("write it into the folder {}", folder.display()), &error))?;
        if folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev")) {
            return Ok(None);
        }
        match fs::read_link(&path) {
            Ok(next) => path = folder.join(next),
            Err(_) => return Ok(Some(folder.join(name))),
        }
    }
    Err(Error::new("it leads to no file; name one"))
}

fn buffered(to: impl Write, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, to);
    write(&mut out)?;
    out.flush()
}

fn unwritable(error: io::Error) -> Error {
    Error::io("write it", &error)
}
