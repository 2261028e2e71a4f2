//! What the gate keeps of a custom resource whose status may not be the last word.

use super::key::Key;
use std::time::Duration;

#[derive(Debug, PartialEq)]
pub struct Custom {
    /// A digest of its spec.
    pub spec: u64,
    /// Under the general rule, where nothing says which spec the status is about.
    pub undated: Option<Undated>,
    /// Trouble in its own status, for `WAIT_FAIL_STUCK_AFTER` to keep a clock on.
    pub stuck: Option<Box<str>>,
    /// For Argo CD's and Flux's kinds.
    pub release: Option<Box<Release>>,
}

#[derive(Debug, PartialEq)]
pub struct Undated {
    /// A digest of the status. `None` if the kind has none.
    pub status: Option<u64>,
    /// For how much longer the status may be from before the last edit, by the server's record of writes.
    pub left: Duration,
}

#[derive(Debug, Default, PartialEq)]
pub struct Release {
    /// What its controller has last taken up. It is empty while that is not known.
    pub sources: Vec<Source>,
    /// What is applied, while that is still another revision.
    pub applied_instead: Option<Box<str>>,
    /// The revisions in its history.
    pub earlier: Vec<Box<str>>,
    pub deployed: Deployed,
}

#[derive(Debug, PartialEq)]
pub struct Source {
    /// The same for all that follow one branch of one repository. Empty if that is not known.
    pub origin: Box<str>,
    /// Every name of its present revision, as reported. A reason gives the first.
    pub revisions: Vec<Box<str>>,
}

#[derive(Debug, Default, PartialEq)]
pub enum Deployed {
    /// It is a source, which only fetches.
    #[default]
    Nothing,
    /// In another cluster.
    Elsewhere,
    Here(Inventory),
}

#[derive(Debug, Default, PartialEq)]
pub struct Inventory {
    /// Those that run Pods, or may own some, each with whether the release needs it. A hook or a leftover it does not.
    pub objects: Vec<(Reference, bool)>,
    /// For a HelmRelease: where to look for objects with its labels.
    pub release_namespace: Option<Box<str>>,
}

/// An object by its name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference {
    pub group: Box<str>,
    pub kind: Box<str>,
    pub key: Key,
}

impl Reference {
    pub fn new(group: &str, kind: &str, namespace: &str, name: &str) -> Self {
        Reference { group: group.into(), kind: kind.into(), key: Key::new(namespace, name) }
    }
}

impl Custom {
    pub fn deployed(&self) -> &Deployed {
        self.release.as_ref().map_or(&Deployed::Nothing, |release| &release.deployed)
    }
}
