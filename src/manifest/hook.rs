//! When Helm or Argo CD applies an object, by its annotations.
//!
//! helm.sh/helm/v3/pkg/release/hook.go, and github.com/argoproj/gitops-engine/pkg/sync/common/types.go.

use crate::k8s::object::Fields;
use serde_json::Value;

/// Events are in lower case and without dashes, so that the words of the two tools are alike. An object that is no hook
/// has none.
pub struct Hook {
    pub helm_events: Vec<String>,
    pub argo_cd_events: Vec<String>,
    /// Its weight, or its sync wave.
    pub rank: i64,
    pub is_deleted_on_success: bool,
}

/// When an object is made in the course of a deployment.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Phase {
    Before,
    Main,
    After,
}

const TESTS: [&str; 3] = ["test", "testsuccess", "testfailure"];
/// Argo CD does not apply what it is told to `Skip`.
const NOT_IN_A_DEPLOYMENT: [&str; 6] = ["predelete", "postdelete", "prerollback", "postrollback", "syncfail", "skip"];

impl Hook {
    pub fn of(object: &Value) -> Self {
        let words = |name: &str| -> Vec<String> {
            let words = object.annotation(name).unwrap_or_default().split(',');
            words.map(|word| word.trim().to_lowercase().replace('-', "")).filter(|word| !word.is_empty()).collect()
        };
        let number = |name: &str| object.annotation(name)?.trim().parse().ok();
        let policies = [words("helm.sh/hook-delete-policy"), words("argocd.argoproj.io/hook-delete-policy")].concat();
        Hook {
            helm_events: words("helm.sh/hook"),
            argo_cd_events: words("argocd.argoproj.io/hook"),
            rank: number("argocd.argoproj.io/sync-wave").or(number("helm.sh/hook-weight")).unwrap_or(0),
            is_deleted_on_success: policies.iter().any(|policy| policy == "hooksucceeded"),
        }
    }

    pub fn is_hook(&self) -> bool {
        !self.events().is_empty()
    }

    pub fn is_of_helm(&self) -> bool {
        !self.helm_events.is_empty()
    }

    /// Helm's if it has any, else Argo CD's.
    pub fn events(&self) -> &[String] {
        if self.is_of_helm() { &self.helm_events } else { &self.argo_cd_events }
    }

    pub fn runs_on(&self, events: &[&str]) -> bool {
        self.events().iter().any(|event| events.contains(&event.as_str()))
    }

    /// A hook that also runs on an install or an upgrade is part of the release.
    pub fn is_only_a_helm_test(&self) -> bool {
        self.is_of_helm() && self.helm_events.iter().all(|event| TESTS.contains(&event.as_str()))
    }

    /// Whether either tool makes it in an install, an upgrade or a sync. If not, one that is there is an old one.
    pub fn is_deployed(&self) -> bool {
        let deploys =
            |event: &String| !TESTS.contains(&event.as_str()) && !NOT_IN_A_DEPLOYMENT.contains(&event.as_str());
        !self.is_hook() || self.helm_events.iter().chain(&self.argo_cd_events).any(deploys)
    }

    /// If not, the one that is there may be as an earlier release left it.
    pub fn is_made_by_every_release(&self) -> bool {
        !self.is_of_helm() || self.runs_on(&["preupgrade", "postupgrade"])
    }

    /// In an install if it has a part in that, else in an upgrade. `None` for a hook of a test, a deletion or a rollback.
    pub fn phase(&self) -> Option<Phase> {
        let phases = [
            (self.runs_on(&["preinstall", "presync"]), Phase::Before),
            (!self.is_hook() || self.runs_on(&["sync"]), Phase::Main),
            (self.runs_on(&["postinstall", "postsync"]), Phase::After),
            (self.runs_on(&["preupgrade"]), Phase::Before),
            (self.runs_on(&["postupgrade"]), Phase::After),
        ];
        phases.into_iter().find_map(|(is_in_it, phase)| is_in_it.then_some(phase))
    }
}
