//! What an object's annotations say about waiting for it: ours, Helm's and Argo CD's.

use crate::config::draft::{Draft, Key};
use crate::config::scalar;
use crate::model::object::Fields;
use crate::model::text::{quote, suggest};
use anyhow::{Context, Result, bail};
use serde_json::Value;

const OURS: [&str; 4] = ["readygate/for", "readygate/for-any", "readygate/fail-on", "readygate/skip"];

#[derive(Clone, Copy, PartialEq)]
pub enum Hook {
    /// It runs during an install, an upgrade or a sync, and may be deleted afterwards.
    OnDeployment,
    /// It runs only for a test, a deletion, a rollback or a failure, so one that is there is an old one.
    Otherwise,
}

#[derive(Default)]
pub struct Annotations {
    /// It has only `for`, `forAny` and `failOn`.
    pub checks: Draft,
    pub skip: bool,
    pub hook: Option<Hook>,
    /// `helm uninstall` leaves it.
    pub is_kept: bool,
}

impl Annotations {
    pub fn of(object: &Value) -> Result<Self> {
        let all = object.at("metadata.annotations");
        let text = |name: &str| all[name].as_str().unwrap_or_default().trim().to_lowercase();
        let mut annotations = Annotations {
            hook: hook(&format!("{},{}", text("helm.sh/hook"), text("argocd.argoproj.io/hook"))),
            is_kept: text("helm.sh/resource-policy") == "keep",
            ..Annotations::default()
        };
        for (name, value) in all.as_object().into_iter().flatten().filter(|(name, _)| name.starts_with("readygate/")) {
            annotations.set(name, value).with_context(|| format!("the annotation {}", quote(name)))?;
        }
        Ok(annotations)
    }

    fn set(&mut self, name: &str, value: &Value) -> Result<()> {
        let key = match name {
            "readygate/for" => Some(Key::For),
            "readygate/for-any" => Some(Key::ForAny),
            "readygate/fail-on" => Some(Key::FailOn),
            "readygate/skip" => None,
            _ => bail!("it is not known: {}", suggest(name, &OURS)),
        };
        let text = value.as_str().map(str::trim).filter(|text| !text.is_empty()).context("it is empty, or not text")?;
        match key {
            Some(key) => {
                text.lines().filter(|line| !line.trim().is_empty()).try_for_each(|line| self.checks.set(key, line))
            }
            None => scalar::boolean(text).map(|skip| self.skip = skip),
        }
    }
}

/// helm.sh/helm/v3/pkg/release/hook.go, and github.com/argoproj/gitops-engine/pkg/sync/common/types.go. Argo CD does not
/// apply what it is told to `Skip`.
fn hook(events: &str) -> Option<Hook> {
    #[rustfmt::skip]
    const OTHERWISE: [&str; 11] = [
        "test", "test-success", "test-failure", "pre-delete", "post-delete", "pre-rollback", "post-rollback",
        "syncfail", "predelete", "postdelete", "skip",
    ];
    let mut events = events.split(',').map(str::trim).filter(|event| !event.is_empty()).peekable();
    events.peek()?;
    Some(if events.all(|event| OTHERWISE.contains(&event)) { Hook::Otherwise } else { Hook::OnDeployment })
}
