//! Whether an object is at the revision that was asked for.

use crate::k8s::object::Fields;
use crate::model::custom::{Release, Source};
use crate::model::verdict::{Caveat, Verdict};
use crate::readiness::pod_set::DEPLOYMENT_REVISION;
use crate::text::{shorten, some_of};
use serde_json::Value;

pub const SHORTEST_COMMIT: usize = 7;
pub const USE_A_MANIFEST: &str = "to wait for what you deployed whatever follows it, give its manifest to -f";

pub fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// With several sources, a commit is of one of them.
pub fn is_at(release: &Release, wanted: &str) -> bool {
    release.sources.iter().any(|source| source_is_at(source, wanted))
}

pub fn source_is_at(source: &Source, wanted: &str) -> bool {
    source.revisions.iter().any(|revision| names(wanted, revision))
}

pub fn was_at(release: &Release, wanted: &str) -> bool {
    release.earlier.iter().any(|revision| names(wanted, revision))
}

/// The present revision of each source, for a reason.
pub fn describe(release: &Release) -> String {
    let revisions = release.sources.iter().filter_map(|source| source.revisions.first());
    some_of(&revisions.map(|revision| abbreviate(revision)).collect::<Vec<String>>(), 5)
}

pub fn abbreviate(revision: &str) -> String {
    const DIGITS_SHOWN: usize = 12;
    let surplus = hash_in(revision).map_or(0, |hash| hash.len().saturating_sub(DIGITS_SHOWN));
    shorten(&revision[..revision.len() - surplus], 100)
}

/// Controllers report `HASH`, `sha256:HASH`, `TAG@sha1:HASH`, `refs/tags/TAG@sha1:HASH`, `TAG/HASH` or `VERSION+HASH`.
pub fn names(wanted: &str, reported: &str) -> bool {
    let name = match (reported.rsplit_once('@'), hash_in(reported)) {
        (Some((name, _)), _) => name,
        (None, Some(_)) => reported.rsplit_once('/').map_or(reported, |(name, _)| name),
        (None, None) => reported,
    };
    let (version, build) = name.split_once('+').unwrap_or((name, ""));
    let short_name = name.trim_start_matches("refs/tags/").trim_start_matches("refs/heads/");
    if [reported, name, short_name, version].contains(&wanted) {
        return true;
    }
    let digits = wanted.rsplit(':').next().unwrap_or(wanted).to_ascii_lowercase();
    if digits.len() < SHORTEST_COMMIT || !is_hex(&digits) {
        return false;
    }
    // Flux puts twelve digits in a chart's version, and Argo CD leaves a commit as short as it was given.
    let build = build.split('.').next().filter(|build| build.len() == 12);
    let is_start_of_wanted =
        |short: &str| hash_in(wanted).is_some() && short.len() >= SHORTEST_COMMIT && digits.starts_with(short);
    hash_in(reported).or(build).is_some_and(|hash| hash.starts_with(&digits))
        || is_start_of_wanted(build.unwrap_or(reported))
        || build.is_some_and(|build| digits.starts_with(build))
}

/// The hash that `revision` ends in. With no algorithm before it, only its length tells it from a tag such as 20260101.
fn hash_in(revision: &str) -> Option<&str> {
    let hash = revision.rsplit([':', '/']).next()?;
    (is_hex(hash) && (revision.contains(':') || matches!(hash.len(), 40 | 64))).then_some(hash)
}

/// For a Deployment that is not at the revision of this number. Its revisions only rise, also in a rollback.
pub fn of_deployment(deployment: &Value, wanted: &str) -> Option<Verdict> {
    let present: u64 = deployment.annotation(DEPLOYMENT_REVISION).and_then(|it| it.parse().ok()).unwrap_or(0);
    let wanted: u64 = wanted.parse().ok()?;
    if present > wanted {
        return Some(Verdict::failed(format!("revision {present} has taken the place of {wanted}; {USE_A_MANIFEST}")));
    }
    let verdict = Verdict::pending(format!("it is at revision {present}, not {wanted}"));
    (present < wanted).then(|| verdict.with(Caveat::Differs))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_revision_is_known_by_each_of_its_names_and_by_no_other() {
        let commit = "0a1b2c3d4e5f60718293a4b5c6d7e8f901234567";
        let other = "0a1b2c3fffffffffffffffffffffffffffffffff";
        for (reported, wanted, not_wanted) in [
            (commit.to_owned(), vec![commit, "0a1b2c3", "0A1B2C3D"], vec!["0a1b2c", "a1b2c3d", other, ""]),
            ("0a1b2c3d".into(), vec![commit, "0a1b2c3d"], vec![other, "0a1b2c3d4"]),
            (format!("release/2@sha1:{commit}"), vec!["release/2", "0a1b2c3", "sha1:0a1b2c3"], vec!["2", "sha1"]),
            (format!("refs/tags/v1.2.0@sha1:{commit}"), vec!["v1.2.0", "refs/tags/v1.2.0"], vec!["v1.2", "1.2.0"]),
            (format!("app@1.2.0@sha1:{commit}"), vec!["app@1.2.0", commit], vec!["app"]),
            (format!("main/{commit}"), vec!["main", commit], vec![other]),
            (format!("sha256:{commit}"), vec![commit, "v1@sha256:0a1b2c3"], vec!["sha256", other]),
            ("6.0.3+0a1b2c3d4e5f.2".into(), vec!["6.0.3", "0a1b2c3", commit], vec!["6.0", "6.0.3+1", other]),
            ("6.0.30-rc.1".into(), vec!["6.0.30-rc.1"], vec!["6.0.30", "6.0.3"]),
            ("20260101".into(), vec!["20260101"], vec!["2026010", "202601012"]),
        ] {
            wanted.iter().for_each(|it| assert!(names(it, &reported), "{it} is {reported}"));
            not_wanted.iter().for_each(|it| assert!(!names(it, &reported), "{it} is not {reported}"));
        }
        assert_eq!(abbreviate(&format!("main@sha1:{commit}")), "main@sha1:0a1b2c3d4e5f");
    }
}
