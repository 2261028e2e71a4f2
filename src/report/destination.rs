//! Where the report and `-o` go: a stream, or a file that never holds half of one, or an earlier run's.

use super::console;
use super::outlet::{Drain, Outlet};
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

pub fn open(path: &str) -> io::Result<Outlet> {
    if is_stream(path) {
        // It may lead to where the log does.
        console::flush();
    }
    let path = path.to_owned();
    Outlet::new(move |drain| match file_at(&path) {
        Some(file) => replace(&file, drain),
        // A file that is opened again has its own offset, and the log would be written over what we put there.
        None if leads_to(&path, io::stdout().as_fd()) => drain.to(duplicate(io::stdout().as_fd())?),
        None if leads_to(&path, io::stderr().as_fd()) => drain.to(duplicate(io::stderr().as_fd())?),
        None => drain.to(File::options().append(true).open(&path)?),
    })
}

/// Removes an earlier report or, where that is not allowed, empties it.
pub fn clear(path: &str) -> io::Result<()> {
    let path = path.to_owned();
    let clearing = Outlet::new(move |_| match file_at(&path).filter(|file| file.exists()) {
        Some(file) => fs::remove_file(&file).or_else(|_| File::create(&file).map(drop)),
        None => Ok(()),
    });
    clearing?.close()
}

/// Whether `path`, in which `-` is standard output, is the same terminal, pipe or file as `stream`.
pub fn leads_to(path: &str, stream: BorrowedFd) -> bool {
    let identity = |metadata: io::Result<Metadata>| metadata.ok().map(|it| (it.dev(), it.ino()));
    let of_stream = |stream: BorrowedFd| identity(duplicate(stream).and_then(|file| file.metadata()));
    let of_path = if path == "-" { of_stream(io::stdout().as_fd()) } else { identity(fs::metadata(path)) };
    of_path.is_some() && of_path == of_stream(stream)
}

fn duplicate(stream: BorrowedFd) -> io::Result<File> {
    stream.try_clone_to_owned().map(File::from)
}

/// /dev/stdout must not be replaced, even where it leads to a file.
pub fn is_stream(path: &str) -> bool {
    path == "-" || ["/dev/fd/", "/dev/std", "/proc/"].iter().any(|start| path.starts_with(start))
}

/// Where `path` leads, whether or not a file is there yet. `None` for a stream, a device or a pipe.
pub fn file_at(path: &str) -> Option<PathBuf> {
    const MAX_LINKS: usize = 40;
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let mut file = None;
    for step in std::iter::successors(Some(PathBuf::from(path)), follow).take(MAX_LINKS) {
        if is_stream(&step.to_string_lossy()) {
            return None;
        }
        file = Some(step);
    }
    file.filter(|file| fs::metadata(file).ok().is_none_or(|found| found.is_file()))
}

fn replace(path: &Path, drain: &Drain) -> io::Result<()> {
    // A file that is mounted on its own, or lies in a read-only folder, can only be written in place.
    let is_fixed = |error: &io::Error| {
        matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem | ErrorKind::ResourceBusy)
    };
    let draft = PathBuf::from(format!("{}.{:08x}.tmp", path.display(), fastrand::u32(..)));
    let file = match File::create_new(&draft) {
        Err(error) if is_fixed(&error) => return in_place(path, |file| drain.to(file)),
        file => file?,
    };
    let replaced = drain.to(file).and_then(|()| match fs::rename(&draft, path) {
        Err(error) if is_fixed(&error) => {
            in_place(path, |mut file| io::copy(&mut File::open(&draft)?, &mut file).map(drop))
        }
        renamed => renamed,
    });
    let _ = fs::remove_file(&draft);
    replaced
}

fn in_place(path: &Path, write: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    let file = File::create(path)?;
    write(&file).inspect_err(|_| drop(file.set_len(0)))
}
