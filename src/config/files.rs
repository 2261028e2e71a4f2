//! Reads the small files that configuration names: kubeconfigs, tokens and certificates.

use anyhow::{Context, Result};
use std::path::Path;

pub fn read(path: impl AsRef<Path>) -> Result<Vec<u8>> {
    std::fs::read(&path).with_context(|| format!("cannot read {}", path.as_ref().display()))
}

/// UTF-8, or the UTF-16 with a byte order mark that Windows PowerShell writes.
pub fn read_text(path: impl AsRef<Path>) -> Result<String> {
    let bytes = read(&path)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    anyhow::ensure!(!is_malformed, "{} is not UTF-8", path.as_ref().display());
    Ok(text.into_owned())
}
