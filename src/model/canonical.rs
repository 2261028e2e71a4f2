//! The one way that a target is printed: a short form that reads back as the same target.

use super::check::Check;
use super::criteria::{Criteria, MinReplicas};
use super::probe::{Options, Probe};
use super::target::{Namespace, Query, Subject, Target};
use crate::k8s::kind::KindRef;
use crate::text;
use std::fmt::{Display, Formatter, Result};

/// With `{:#}`, only what it is about, and not what is asked of that.
impl Display for Target {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let mut words = match &self.subject {
            Subject::Objects(query) => query_words(query, self.criteria.wants(&Check::ReadyOrFinished)),
            Subject::Url(probe) => probe_words(probe),
        };
        if out.alternate() {
            return out.write_str(&words.join(" "));
        }
        let mut flag = |name: &str, value: String| words.push(format!("--{name}={}", shell_word(&value)));
        let mut kinds = self.query().into_iter().flat_map(|query| &query.kinds).flat_map(KindRef::expand);
        let hide_data = kinds.any(|kind| kind.holds_data());
        let Criteria { checks, any_of, .. } = &self.criteria;
        // Beside forAny, `ready` is not implied.
        if !(matches!(checks[..], [Check::Ready | Check::ReadyOrFinished]) && any_of.is_empty()) {
            checks.iter().for_each(|check| flag("for", check.spelling(hide_data)));
        }
        any_of.iter().for_each(|check| flag("for-any", check.spelling(hide_data)));
        self.criteria.fail_on.iter().for_each(|check| flag("fail-on", check.spelling(hide_data)));
        if let Some(revision) = &self.revision {
            flag("revision", revision.clone());
        }
        if let Some(count) = self.min_objects {
            flag("min-objects", count.to_string());
        }
        match self.criteria.min_replicas {
            Some(MinReplicas::Count(count)) => flag("min-replicas", count.to_string()),
            Some(MinReplicas::Percent(percent)) => flag("min-replicas", format!("{percent}%")),
            None => {}
        }
        if let Some(after) = self.assume_done_after {
            flag("assume-done-after", text::duration(after));
        }
        out.write_str(&words.join(" "))
    }
}

fn query_words(query: &Query, accepts_errors: bool) -> Vec<String> {
    let kinds: Vec<String> = query.kinds.iter().map(KindRef::to_string).collect();
    let kinds = if accepts_errors { "pod-we".to_owned() } else { kinds.join(",") };
    let mut words = vec![match &query.name {
        Some(name) => shell_word(&format!("{kinds}/{name}")),
        None => kinds,
    }];
    if !query.selector.is_empty() {
        words.push(format!("-l {}", shell_word(&query.selector.to_string())));
    }
    match &query.field_selector {
        Some(fields) => words.push(format!("--field-selector={}", shell_word(fields))),
        None if query.name.is_none() && query.selector.is_empty() => words.push("--all".into()),
        None => {}
    }
    match &query.namespace {
        Namespace::Named(namespace) => words.push(format!("-n {namespace}")),
        Namespace::All => words.push("-A".into()),
        Namespace::Default => {}
    }
    words.extend(query.same_node.then(|| "--same-node".into()));
    words.extend(query.cluster_scoped.then(|| "--cluster-scoped".into()));
    words
}

fn probe_words(probe: &Probe) -> Vec<String> {
    let Options { headers, follow_redirects, tls, min_addresses } = &probe.options;
    let valued = headers.iter().map(|header| ("header", Some(header.shown.clone()))).chain([
        ("ca-file", tls.ca_file.clone()),
        ("cert-file", tls.cert_file.clone()),
        ("key-file", tls.key_file.clone()),
        ("min-objects", min_addresses.map(|count| count.to_string())),
    ]);
    let mut words = vec![shell_word(&probe.to_string())];
    words.extend(valued.filter_map(|(name, value)| Some(format!("--{name}={}", shell_word(&value?)))));
    words.extend(follow_redirects.then(|| "--follow-redirects".into()));
    words.extend(tls.insecure.then(|| "--insecure".into()));
    words
}

/// Quotes only where a shell needs it, so that `app=db` stays readable.
fn shell_word(word: &str) -> String {
    if word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:=,%@+".contains(c)) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
