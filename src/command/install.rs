//! `readygate install`: copies the binary, in an image that has no `cp`.

use anyhow::{Context, Result};
use std::fs::{self, File, Permissions};
use std::{io, os::unix::fs::PermissionsExt, path::PathBuf};

pub fn run(path: Option<PathBuf>) -> Result<String> {
    let mut path = path.context("install needs a path, as in `readygate install /gate/readygate`")?;
    if path.is_dir() {
        path.push("readygate");
    }
    let mut binary = File::open("/proc/self/exe").context("cannot read /proc/self/exe")?;
    // An init container may run again while the last copy is in use, and a running program cannot be written to.
    let draft = format!("{}.{:08x}.tmp", path.display(), fastrand::u32(..));
    let copied = File::create_new(&draft).and_then(|mut copy| {
        io::copy(&mut binary, &mut copy)?;
        // Whatever the umask, since the other image may have another user.
        copy.set_permissions(Permissions::from_mode(0o755))?;
        fs::rename(&draft, &path)
    });
    let _ = fs::remove_file(&draft);
    copied.with_context(|| format!("cannot write {}", path.display()))?;
    tracing::info!("installed {}", path.display());
    Ok(String::new())
}
