//! The deadlock of a gate that waits, by name, for the workload that it runs in.

use super::search::Search;
use crate::model::fact::Entry;

impl Search<'_> {
    pub fn say_own_workload(&self, label: &str, relation: &str) {
        self.say(format!("deadlock: {label} {relation}, which cannot be ready until this gate has passed"));
    }

    /// Init containers do not explain by default, and this deadlock is theirs. Our Pod's name shows it with no request.
    pub fn guess_at_own_workload(&self, entry: &Entry) {
        let key = &entry.fact.key;
        let own = self
            .explainer
            .own_pod
            .as_ref()
            .filter(|own| own.namespace == key.namespace() && entry.resource.is_builtin());
        if own.is_some_and(|own| is_named_after(&own.name, &entry.resource.kind, key.name())) {
            self.say_own_workload(&entry.resource.label(key.name()), "is, by our Pod's name, our own workload");
        }
    }
}

/// Whether a controller of this kind and name would have given a Pod the name `pod`.
fn is_named_after(pod: &str, kind: &str, name: &str) -> bool {
    // Generated parts avoid vowels and the digits that look like them, so no word is taken for one.
    let is_generated = |part: &str| part.chars().all(|c| "bcdfghjklmnpqrstvwxz2456789".contains(c));
    let Some(rest) = pod.strip_prefix(name) else { return false };
    match (kind, &rest.split('-').collect::<Vec<&str>>()[..]) {
        ("Pod", [""]) => true,
        ("Deployment", ["", hash, suffix]) => {
            hash.len() > 5 && is_generated(hash) && suffix.len() == 5 && is_generated(suffix)
        }
        ("StatefulSet", ["", ordinal]) => ordinal.parse::<u32>().is_ok(),
        ("DaemonSet" | "ReplicaSet" | "Job", ["", suffix]) => suffix.len() == 5 && is_generated(suffix),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_generated_names_are_taken_for_our_own() {
        assert!(is_named_after("web-7d9c6b5f44-x2k9p", "Deployment", "web"));
        assert!(is_named_after("db-12", "StatefulSet", "db"));
        assert!(!is_named_after("web-migrate-x2k9p", "Deployment", "web"));
        assert!(!is_named_after("web-api-7d9c6b5f44-x2k9p", "Deployment", "web"));
        assert!(!is_named_after("db-admin", "DaemonSet", "db"));
    }
}
