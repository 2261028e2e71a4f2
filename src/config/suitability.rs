//! Refuses a name, a check or a key that could never hold for a kind.

use crate::k8s::{kind::Kind, names::is_dns_subdomain};
use crate::model::check::Check;
use crate::model::criteria::{Criteria, MinReplicas};
use crate::readiness::gitops::revision::{SHORTEST_COMMIT, is_hex};
use crate::readiness::gitops::{ARGO_CD, FLUX, HAVE_REVISIONS};
use crate::text::quote;
use crate::{k8s::kind::KindRef, model::target::Query};
use anyhow::{Context, Result, bail, ensure};

pub fn check(query: &Query, kind: &Kind, criteria: &Criteria) -> Result<()> {
    ensure!(!query.same_node || kind.is("Pod"), "sameNode is only for Pods, not {kind}");
    if let Some(check) = criteria.all_checks().find(|check| check.is_only_for_urls()) {
        bail!("{} is only for a url", check.spelling(false).split('=').next().unwrap_or_default());
    }
    let has_webhooks = kind.is("ValidatingWebhookConfiguration") || kind.is("MutatingWebhookConfiguration");
    ensure!(has_webhooks || !criteria.wants(&Check::Serving), "serving is for webhook configurations, not {kind}");
    let has_revisions = ["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController"];
    let is_drainable = has_revisions.iter().any(|it| kind.is(it)) || query.kinds.contains(&KindRef::All);
    ensure!(is_drainable || !criteria.wants(&Check::Drained), "drained is for workloads, not {kind}");
    if let Some(name) = &query.name {
        check_name(name, kind).context("name")?;
    }
    let Some(builtin) = kind.builtin() else { return Ok(()) };
    ensure!(!(query.cluster_scoped && builtin.namespaced), "{kind} is namespaced, so it cannot be clusterScoped");
    let runs_once = matches!(builtin.kind, "Job" | "Pod");
    ensure!(
        runs_once || !criteria.checks.contains(&Check::Finished) && criteria.any_of != [Check::Finished],
        "a {} never finishes: did you mean ready?",
        builtin.kind
    );
    match (criteria.min_replicas, builtin.kind) {
        (None, _) | (_, "Deployment" | "ReplicaSet" | "ReplicationController" | "StatefulSet" | "DaemonSet") => {}
        (Some(minimum), "Service" | "Endpoints" | "EndpointSlice") => {
            ensure!(
                matches!(minimum, MinReplicas::Count(_)),
                "minReplicas for a {} is a number, not a percentage",
                builtin.kind
            )
        }
        _ => ensure!(
            query.kinds.contains(&KindRef::All),
            "minReplicas is for workloads and Services, not {kind}: did you mean minObjects?"
        ),
    }
    Ok(())
}

pub fn check_revision(query: &Query, revision: &str) -> Result<()> {
    let is_plain = revision.len() <= 256 && revision.chars().all(|c| c.is_ascii_graphic() && !"$(){}<>\"'".contains(c));
    ensure!(is_plain, "{} is not a commit, a tag, a digest or a version", quote(revision));
    let is_number = revision.parse::<u64>().is_ok();
    for kind in query.kinds.iter().flat_map(KindRef::expand) {
        match &kind {
            Kind::Builtin(..) if revision == "0" => {}
            _ if kind.is("Deployment") => ensure!(is_number, "a Deployment's is a number, not {}", quote(revision)),
            // Which kind of such a group it is, only discovery can tell.
            Kind::Custom(custom) if custom.group.as_ref().is_none_or(|it| it == ARGO_CD || it.ends_with(FLUX)) => {
                let is_too_short = is_hex(revision) && !is_number && revision.len() < SHORTEST_COMMIT;
                ensure!(
                    !is_too_short,
                    "a commit needs {SHORTEST_COMMIT} digits or more, and {revision} has {}",
                    revision.len()
                );
            }
            _ => bail!("it is for {HAVE_REVISIONS}, not {kind}"),
        }
    }
    Ok(())
}

/// A name that no object can have would make `deleted` pass at once.
fn check_name(name: &str, kind: &Kind) -> Result<()> {
    const FREELY_NAMED: [&str; 2] = ["rbac.authorization.k8s.io", "certificates.k8s.io"];
    let fits_a_path = name.len() <= 253 && !matches!(name, "." | "..") && !name.contains(['/', '%']);
    ensure!(fits_a_path, "{} is not an object's name", quote(name));
    // A Role's name can be anything, so only a placeholder or a flag shows a slip.
    let is_slip = match kind.builtin() {
        Some(builtin) if builtin.group() == FREELY_NAMED[0] => {
            ["$(", "${", "{{", " -", "<no "].iter().any(|it| name.contains(it))
        }
        _ => name.contains(|c: char| c.is_whitespace() || ",=\\*()<>{}$\"'".contains(c)),
    };
    ensure!(!is_slip, "{} is not an object's name", quote(name));
    let is_strict = match kind.builtin() {
        Some(builtin) => {
            !FREELY_NAMED.contains(&builtin.group())
                && !matches!(builtin.kind, "Event" | "APIService" | "CSIDriver" | "IPAddress")
        }
        // Aggregated APIs name things such as users and image tags more freely than a CRD may.
        None => !name.contains([':', '@', '_']),
    };
    if is_strict && !is_dns_subdomain(name) {
        ensure!(
            !is_dns_subdomain(&name.to_lowercase()),
            "{} has capitals: did you mean {}?",
            quote(name),
            name.to_lowercase()
        );
        bail!("{} is not a {kind}'s name: use a-z, 0-9, '-' and '.', with a letter or digit at each end", quote(name));
    }
    Ok(())
}
