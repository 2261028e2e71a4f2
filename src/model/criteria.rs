//! What a target asks of each of its objects, and the user's rules, which say what `ready` means for a kind.

use super::check::Check;
use crate::k8s::{kind::Kind, resource::Resource};
use std::sync::Arc;

/// What each object has to satisfy.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Criteria {
    /// `for`: all must hold.
    pub checks: Vec<Check>,
    /// `forAny`: one must hold, if there are any.
    pub any_of: Vec<Check>,
    pub fail_on: Vec<Check>,
    pub min_replicas: Option<MinReplicas>,
    /// What `ready` means for the kinds that the user has a rule for.
    pub rules: Rules,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MinReplicas {
    Count(u32),
    Percent(u32),
}

impl Criteria {
    pub fn ready() -> Self {
        Criteria { checks: vec![Check::Ready], ..Criteria::default() }
    }

    /// Whether `check` is in `for` or in `forAny`.
    pub fn wants(&self, check: &Check) -> bool {
        self.checks.contains(check) || self.any_of.contains(check)
    }

    /// `drained` is `ready`, and more.
    pub fn wants_ready(&self) -> bool {
        self.wants(&Check::Ready) || self.wants(&Check::Drained)
    }

    pub fn is_deletion(&self) -> bool {
        self.wants(&Check::Deleted)
    }

    pub fn all_checks(&self) -> impl Iterator<Item = &Check> {
        self.checks.iter().chain(&self.any_of).chain(&self.fail_on)
    }

    /// Every check that may be made on an object of `kind`, its rule's included.
    pub fn checks_on(&self, kind: &Kind) -> impl Iterator<Item = &Check> {
        // A check on a field consults the rule too, to see whether the object has failed.
        let consults_rule = |check: &Check| !matches!(check, Check::Exists | Check::Deleted | Check::Finished);
        let is_consulted = self.checks.iter().chain(&self.any_of).any(consults_rule);
        let rules = self.rules.candidates(kind).filter(move |_| is_consulted);
        self.all_checks().chain(rules.flat_map(|rule| rule.criteria.all_checks()))
    }

    /// Whether our own rule for the built-in `kind` has a say in whether an object is ready.
    pub fn wants_own_rule(&self, kind: &Kind) -> bool {
        let is_kept = self.rules.candidates(kind).all(|rule| rule.criteria.wants_ready());
        self.wants_ready() && (is_kept || self.min_replicas.is_some())
    }
}

impl MinReplicas {
    pub fn of(self, desired: i64) -> i64 {
        match self {
            MinReplicas::Count(count) => count.into(),
            MinReplicas::Percent(percent) => desired.saturating_mul(percent.into()).saturating_add(99) / 100,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    pub kind: Kind,
    /// Here, `ready` is our own rule.
    pub criteria: Criteria,
}

/// All the rules of a run, shared by its targets.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rules(pub Arc<[Rule]>);

impl Rule {
    /// A version in the rule's kind does not narrow it: an object is the same in every version that it is read in.
    pub fn is_for(&self, resource: &Resource) -> bool {
        match &self.kind {
            Kind::Builtin(builtin, _) => builtin.kind == resource.kind && builtin.group() == resource.group,
            Kind::Custom(custom) => {
                let is_in = |group: &Option<String>| group.as_ref().is_none_or(|group| *group == resource.group);
                resource.names().any(|name| name.eq_ignore_ascii_case(&custom.name))
                    && (is_in(&custom.group) || custom.with_version_as_group().is_some_and(|other| is_in(&other.group)))
            }
        }
    }
}

impl Rules {
    pub fn iter(&self) -> impl Iterator<Item = &Rule> {
        self.0.iter()
    }

    pub fn find(&self, resource: &Resource) -> Option<&Rule> {
        self.iter().find(|rule| rule.is_for(resource))
    }

    /// The rules that may turn out to be for `kind`. For a custom kind, only discovery can tell which one is.
    pub fn candidates(&self, kind: &Kind) -> impl Iterator<Item = &Rule> {
        self.iter().filter(|rule| kind.builtin().is_none_or(|builtin| rule.kind.builtin() == Some(builtin)))
    }
}
