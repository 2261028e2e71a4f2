//! Operators that run the platform: packages, secrets, machines, scaling and monitoring.

use super::evidence::{
    Conditions, Judged, enough, exists, expect, has_status, not_suspended, pending_if, provisional_failure, rolled_out,
    state_is, within_progress_deadline, workload,
};
use crate::model::object::Fields;
use crate::model::verdict::Verdict;
use crate::readiness::general;
use serde_json::Value;

/// Unlike a Certificate, a request is never tried again.
pub fn certificate_request(object: &Value) -> Judged {
    let conditions = Conditions::of(object);
    conditions.fail_on(&["Denied", "InvalidRequest"])?;
    match object.condition("Ready") {
        Some(ready) if ready.is_false() && ready.reason() == "Failed" => Err(Verdict::failed(ready.describe())),
        _ => conditions.require("Ready"),
    }
}

pub fn sealed_secret(object: &Value) -> Judged {
    Conditions::of(object).require("Synced")
}

/// The synced version is "GENERATION-HASH". A secret that is fetched only once never catches up, by design.
pub fn external_secret_stale(object: &Value) -> Option<String> {
    let never_refreshed = match object.text("spec.refreshPolicy") {
        "OnChange" => false,
        "CreatedOnce" => true,
        _ => matches!(object.text("spec.refreshInterval"), "0" | "0s" | "0m" | "0h" | "0h0m0s"),
    };
    let (synced, _) = object.text("status.syncedResourceVersion").split_once('-').filter(|_| !never_refreshed)?;
    general::behind(synced.parse().ok()?, object.generation()?)
}

/// A Crossplane package. Healthy alone may speak of the revision that is being replaced.
pub fn package(object: &Value) -> Judged {
    let conditions = Conditions::of(object);
    conditions.require("Installed")?;
    conditions.require("Healthy")
}

/// Its status only counts its users, and stays empty until there is one.
pub fn provider_config(object: &Value) -> Judged {
    Conditions::of(object).agree(&["Ready", "Healthy"])?;
    exists()
}

pub fn composite_definition(object: &Value) -> Judged {
    let conditions = Conditions::of(object);
    let established = conditions.require("Established")?;
    if object.at("spec.claimNames").is_null() { Ok(established) } else { conditions.require("Offered") }
}

/// Crossplane 2 split a revision's Healthy in two.
pub fn package_revision(object: &Value) -> Judged {
    let conditions = Conditions::of(object);
    conditions.agree(&["RuntimeHealthy"])?;
    conditions.require(if object.condition("RevisionHealthy").is_some() { "RevisionHealthy" } else { "Healthy" })
}

/// Flux does not reconcile a HelmRepository of this type.
pub fn is_oci_repository(object: &Value) -> bool {
    object.text("spec.type") == "oci" && object.conditions().next().is_none()
}

pub fn helm_repository(object: &Value) -> Judged {
    if is_oci_repository(object) {
        exists()
    } else {
        Ok(general::ready("source.toolkit.fluxcd.io", "HelmRepository", object))
    }
}

pub fn scaled_object(object: &Value) -> Judged {
    let ready = general::ready("keda.sh", "ScaledObject", object);
    if !ready.is_ready() {
        return Err(ready);
    }
    Conditions::of(object).forbid(&["Fallback"])?;
    Ok(ready)
}

/// These have a status subresource, which the operator fills only behind a feature gate.
pub fn prometheus_configuration(object: &Value) -> Judged {
    let mut verdict = exists()?;
    for binding in object.items("status.bindings") {
        verdict = Conditions::within(binding, object).require("Accepted")?;
    }
    Ok(verdict)
}

pub fn machine_health_check(object: &Value) -> Judged {
    has_status(object)?;
    Conditions::of(object).forbid(&["Paused"])?;
    let expected = object.integer("status.expectedMachines").unwrap_or(0);
    pending_if(expected <= 0, "no machine is checked yet")?;
    enough((object.integer("status.currentHealthy").unwrap_or(0), expected), "machines healthy")
}

pub fn subscription(object: &Value) -> Judged {
    let conditions = Conditions::of(object);
    if let Some(failure) = conditions.raised("InstallPlanFailed") {
        return Err(provisional_failure(failure.describe()));
    }
    conditions.forbid(&["ResolutionFailed", "BundleUnpackFailed", "BundleUnpacking", "InstallPlanPending"])?;
    // Any catalog in the cluster can be the unhealthy one, so that is a hint and no obstacle.
    let hint = conditions.raised("CatalogSourcesUnhealthy").map(|condition| condition.describe()).unwrap_or_default();
    expect("state", object.text("status.state"), "AtLatestKnown", &hint)?;
    let installed = object.text("status.installedCSV");
    pending_if(installed.is_empty() || installed != object.text("status.currentCSV"), "not installed yet")?;
    Ok(Verdict::ready(state_is(installed, "installed", "")))
}

pub fn catalog_source(object: &Value) -> Judged {
    let state = object.text("status.connectionState.lastObservedState");
    expect("connection", state, "READY", object.text("status.message"))
}

pub fn deployment_config(object: &Value) -> Judged {
    has_status(object)?;
    within_progress_deadline(object)?;
    not_suspended(object)?;
    let available = enough(workload(object), "replicas available")?;
    rolled_out(object)?;
    // Progressing is True both during a rollout and after it.
    Conditions::of(object).require("Progressing")?;
    let reason = object.condition("Progressing").map_or("", |condition| condition.reason());
    pending_if(reason != "NewReplicationControllerAvailable", "the rollout has not finished")?;
    Ok(available)
}
