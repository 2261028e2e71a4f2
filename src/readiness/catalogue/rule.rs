//! What one rule of the catalogue says, and the order in which it is applied.

use super::clause::{Clause, first_held};
use super::fits;
use crate::k8s::jsonpath::JsonPath;
use crate::model::check::Check;
use crate::model::verdict::{Caveat, State, Verdict};
use crate::readiness::evaluate::{self, Finding};
use crate::readiness::general;
use serde_json::Value;

pub struct Rule {
    /// Each is `Kind` or `Kind.group`.
    pub kinds: Vec<String>,
    pub when: Vec<Clause>,
    pub stale_on: Vec<Clause>,
    pub fail_on: Vec<Clause>,
    pub provisional_fail_on: Vec<Clause>,
    pub pending_on: Vec<Clause>,
    pub stuck_on: Vec<Clause>,
    pub warn_on: Vec<Clause>,
    /// The key `for`.
    pub all_of: Vec<Clause>,
    /// The key `forAny`.
    pub any_of: Vec<Clause>,
    pub replicas: Option<Replicas>,
    pub finished_on: Vec<Clause>,
}

pub struct Replicas {
    pub available: JsonPath,
    /// Factors, such as replicas and shards.
    pub desired: Vec<JsonPath>,
    pub noun: String,
    /// A missing count is then left to the other checks, which already imply it.
    pub if_reported: bool,
}

impl Rule {
    pub fn covers(&self, group: &str, kind: &str) -> bool {
        self.kinds.iter().any(|pattern| names(pattern, group, kind))
    }

    /// It says `for: exists`, so it expects no status.
    pub fn only_exists(&self) -> bool {
        matches!(&self.all_of[..], [only] if only.is(&Check::Exists)) && self.any_of.is_empty()
    }

    pub fn ready(&self, object: &Value, general: &dyn Fn() -> Verdict) -> Verdict {
        let failures = self.fail_on.iter().chain(&self.provisional_fail_on).map(|clause| clause.test(object));
        let judge = |clause: &Clause| Finding::Verdict(clause.judge(object, general));
        let Finding::Verdict(mut verdict) = evaluate::rule(failures, &self.all_of, &self.any_of, judge) else {
            return Verdict::pending("only a Service has endpoints");
        };
        if verdict.state == State::Failed {
            let is_provisional =
                first_held(&self.fail_on, object).is_none() && first_held(&self.provisional_fail_on, object).is_some();
            return if is_provisional { verdict.with(Caveat::Provisional) } else { verdict };
        }
        if let Some(reason) = first_held(&self.pending_on, object) {
            return Verdict::pending(reason);
        }
        // The general rule may have counted the same replicas.
        if let Some(count) = self.replicas.as_ref().and_then(|replicas| replicas.judge(object))
            && count != verdict
        {
            verdict = evaluate::both(verdict, count);
        }
        if verdict.is_ready()
            && let Some(warning) = first_held(&self.warn_on, object)
        {
            return Verdict::ready(format!("{}, though {warning}", verdict.reason)).with(Caveat::Warning);
        }
        if !verdict.is_ready() && !general::has_status(object) { Verdict::pending("no status yet") } else { verdict }
    }
}

/// Whether `pattern`, which is `Kind` or `Kind.group`, covers this kind.
pub fn names(pattern: &str, group: &str, kind: &str) -> bool {
    let (kind_pattern, group_pattern) = pattern.split_once('.').unwrap_or((pattern, "*"));
    fits(kind_pattern, kind) && fits(group_pattern, group)
}

impl Replicas {
    /// Available and desired. As in a Deployment, a count of zero is left out, and one replica is the default.
    pub fn count(&self, object: &Value) -> (i64, i64) {
        let sum = |path: &JsonPath| {
            path.select(object).into_iter().flatten().filter_map(Value::as_i64).reduce(i64::saturating_add)
        };
        let desired = self.desired.iter().filter_map(sum).fold(1, i64::saturating_mul);
        (sum(&self.available).unwrap_or(0), desired)
    }

    fn judge(&self, object: &Value) -> Option<Verdict> {
        if self.if_reported && self.available.select(object).is_ok_and(|counts| counts.is_empty()) {
            return None;
        }
        let (available, desired) = self.count(object);
        if available > desired {
            return Some(Verdict::ready(format!("{available} {} ({desired} desired)", self.noun)));
        }
        let state = if available < desired { State::Pending } else { State::Ready };
        Some(Verdict::new(state, format!("{available} of {desired} {}", self.noun)))
    }
}
