//! The places where targets are written.

use super::limits::{MAX_BYTES, refuse_too_long, refuse_too_many};
use super::{document, files};
use crate::model::password::{self, parse_discreetly};
use crate::model::target::Target;
use anyhow::{Context, Result, ensure};

/// Where targets are written. All three add up.
#[derive(Clone, Default)]
pub struct Sources {
    pub inline: Option<String>,
    pub file: Option<String>,
    pub command_line: Vec<Target>,
}

impl Sources {
    pub fn load(self) -> Result<Vec<Target>> {
        let mut targets = Vec::new();
        if let Some(text) = &self.inline {
            targets.extend(parse_discreetly(text, document::parse).context("WAIT_FOR")?);
        }
        if let Some(path) = &self.file {
            let parsed = read_file(path).and_then(|text| parse_discreetly(&text, document::parse));
            targets.extend(parsed.with_context(|| format!("WAIT_FOR_FILE {}", password::hide(path)))?);
        }
        targets.extend(self.command_line);
        ensure!(
            !targets.is_empty(),
            "no targets: set WAIT_FOR or WAIT_FOR_FILE, or name one, as in `readygate deploy/db` (see --help)"
        );
        refuse_too_many(targets.len())?;
        Ok(targets)
    }
}

pub(super) fn read_file(path: &str) -> Result<String> {
    let bytes = files::read_at_most(path.as_ref(), MAX_BYTES + 1)?;
    refuse_too_long(bytes.len())?;
    // A byte order mark selects the UTF-16 that Windows PowerShell writes.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed && !text.contains('\0'), "the file is not UTF-8; save it as UTF-8");
    Ok(text.into_owned())
}
