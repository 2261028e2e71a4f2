//! The places where targets are written.

use super::draft::Draft;
use super::limits::{MAX_BYTES, refuse_too_long, refuse_too_many};
use super::manifest::{self, Manifest};
use super::{document, files};
use crate::model::password::{self, parse_discreetly};
use crate::model::{rule::Rules, target::Target};
use anyhow::{Context, Result, ensure};

/// One thing that the configuration names.
#[derive(Clone)]
pub enum Item {
    Target(Box<Target>),
    /// It is read only once all the configuration has been found sound, since standard input can be read only once.
    Manifest(Manifest),
}

impl Item {
    pub(super) fn of(draft: Draft) -> Result<Self> {
        if draft.manifests.is_empty() {
            ensure!(!draft.recursive, "recursive is for a folder of manifests, which -f or manifest names");
            Ok(Item::Target(Box::new(draft.finish()?)))
        } else {
            Manifest::new(draft).map(Item::Manifest)
        }
    }

    pub fn into_target(self) -> Option<Target> {
        if let Item::Target(target) = self { Some(*target) } else { None }
    }
}

/// Where targets are written. All three add up.
#[derive(Clone, Default)]
pub struct Sources {
    pub inline: Option<String>,
    /// The variable or the flag that names the file, and its path.
    pub file: Option<(&'static str, String)>,
    pub command_line: Vec<Item>,
}

impl Sources {
    pub fn are_none(&self) -> bool {
        self.inline.is_none() && self.file.is_none() && self.command_line.is_empty()
    }

    pub fn load(self) -> Result<Vec<Item>> {
        let mut targets = Vec::new();
        if let Some(text) = &self.inline {
            targets.extend(parse_discreetly(text, document::read).context("WAIT_FOR")?);
        }
        if let Some((setting, path)) = &self.file {
            let parsed = read_file(path).and_then(|text| parse_discreetly(&text, document::read));
            targets.extend(parsed.with_context(|| format!("{setting} {}", password::hide(path)))?);
        }
        targets.extend(self.command_line);
        ensure!(
            !targets.is_empty(),
            "no targets: set WAIT_FOR or WAIT_FOR_FILE, or name some, as in `readygate deploy/db` or `-f deploy/` (see --help)"
        );
        refuse_too_many(targets.len())?;
        Ok(targets)
    }
}

/// Reads the manifests among `items`, and puts the targets of each in its place.
pub fn targets(items: Vec<Item>, rules: &Rules, default_namespace: Option<&str>) -> Result<Vec<Target>> {
    let (mut targets, mut manifests) = (Vec::new(), manifest::Reader::new(rules, default_namespace));
    for item in items {
        match item {
            Item::Target(target) => targets.push(*target),
            Item::Manifest(manifest) => targets.extend(manifests.targets(&manifest)?),
        }
    }
    ensure!(
        !targets.is_empty(),
        "no targets: every object in the manifest is left out, by an annotation or by the selector"
    );
    Ok(targets)
}

pub(super) fn read_file(path: &str) -> Result<String> {
    let bytes = files::read_at_most(path.as_ref(), MAX_BYTES + 1)?;
    refuse_too_long(bytes.len())?;
    // A byte order mark selects the UTF-16 that Windows PowerShell writes.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed && !text.contains('\0'), "the file is not UTF-8; save it as UTF-8");
    Ok(text.into_owned())
}
