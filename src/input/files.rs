//! Reads the small files that configuration names: targets, kubeconfigs, tokens and certificates.
//!
//! Any of them can be a pipe that nobody writes to, or lie on a mount that hangs. So these functions are called off
//! the thread that waits, which can ask what they are stuck on.

use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs::File, io::Read};

/// A kubeconfig with a thousand clusters and their certificates is smaller.
const MAX_BYTES: usize = 16 << 20;

static BEING_READ: Mutex<Option<PathBuf>> = Mutex::new(None);
/// What each pipe gave. One such as `<(command)` gives it only once, and a token is asked for again and again.
static PIPES: Mutex<BTreeMap<PathBuf, Vec<u8>>> = Mutex::new(BTreeMap::new());

pub fn read(path: impl AsRef<Path>) -> Result<Vec<u8>> {
    let path = path.as_ref();
    let bytes = read_at_most(path, MAX_BYTES + 1).with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(bytes.len() <= MAX_BYTES, "{} is larger than the limit of {} MiB", path.display(), MAX_BYTES >> 20);
    Ok(bytes)
}

/// UTF-8, or the UTF-16 with a byte order mark that Windows PowerShell writes.
pub fn read_text(path: impl AsRef<Path>) -> Result<String> {
    let bytes = read(&path)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed, "{} is not UTF-8", path.as_ref().display());
    Ok(text.into_owned())
}

pub fn read_at_most(path: &Path, limit: usize) -> std::io::Result<Vec<u8>> {
    if let Some(bytes) = locked(&PIPES).get(path) {
        return Ok(bytes.clone());
    }
    while_reading(path, || {
        let (file, mut bytes) = (File::open(path)?, Vec::new());
        (&file).take(limit as u64).read_to_end(&mut bytes)?;
        if !file.metadata()?.is_file() {
            locked(&PIPES).insert(path.to_owned(), bytes.clone());
        }
        Ok(bytes)
    })
}

/// Lets [`being_read`] name `path` for as long as `read` takes.
pub fn while_reading<T>(path: &Path, read: impl FnOnce() -> T) -> T {
    *locked(&BEING_READ) = Some(path.to_owned());
    let read = read();
    *locked(&BEING_READ) = None;
    read
}

pub fn being_read() -> Option<String> {
    locked(&BEING_READ).as_ref().map(|path| path.display().to_string())
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
