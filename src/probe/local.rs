//! `file://` holds when the file exists, and `unix://` when the socket accepts a connection.

use super::{attempt::Attempt, wire::Wire};
use crate::input::files;
use crate::model::verdict::Verdict;
use crate::net;
use anyhow::{Context, Result};
use std::path::PathBuf;
use tokio::task::spawn_blocking;

/// It has no time limit, or a mount that hangs would take another thread for each try.
pub async fn file(attempt: &Attempt<'_>) -> Result<Verdict> {
    let path = PathBuf::from(&attempt.url.path);
    let exists = spawn_blocking(move || files::while_reading(&path, || path.try_exists())).await?;
    let exists = exists.map_err(|error| net::Error::root_of(&error)).context("cannot look for it")?;
    Ok(if exists { Verdict::ready("exists") } else { Verdict::pending("it does not exist") })
}

pub async fn socket(attempt: &Attempt<'_>) -> Result<Verdict> {
    Wire::to_socket(&attempt.url.path).await?;
    Ok(Verdict::ready("connected"))
}
