//! Which revision an object of Argo CD's or Flux's is at, and what it has deployed. Their readiness is in the catalogue.

mod argo_cd;
mod flux;
pub mod revision;

use crate::k8s::{builtins::is_builtin_group, object::Fields};
use crate::model::custom::{Reference, Release};
use serde_json::Value;

pub const ARGO_CD: &str = "argoproj.io";
pub const FLUX: &str = ".toolkit.fluxcd.io";
pub const HAVE_REVISIONS: &str =
    "Deployments, Argo CD's Applications, and Flux's Kustomizations, HelmReleases and sources";

/// Flux calls one Ready as soon as it has applied it, unless it is told to wait.
pub fn is_kustomization(group: &str, kind: &str) -> bool {
    (group.strip_suffix(FLUX), kind) == (Some("kustomize"), "Kustomization")
}

pub fn deploys(group: &str, kind: &str) -> bool {
    (group, kind) == (ARGO_CD, "Application")
        || (group.strip_suffix(FLUX), kind) == (Some("helm"), "HelmRelease")
        || is_kustomization(group, kind)
}

pub fn has_revisions(group: &str, kind: &str) -> bool {
    deploys(group, kind) || group.strip_suffix(FLUX) == Some("source")
}

/// Whether an application that deploys one of this kind is no further on than that is. What uses a source stays Ready
/// on the last artifact while the next cannot be fetched.
pub fn is_child(group: &str, kind: &str) -> bool {
    deploys(group, kind)
        || (group, kind) == (ARGO_CD, "ApplicationSet")
        || matches!((group.strip_suffix(FLUX), kind), (Some("source"), "GitRepository" | "OCIRepository"))
}

/// helm-controller labels all that it deploys: internal/postrender/common_renderer.go.
pub fn helm_release_of(object: &Value) -> Option<Reference> {
    let (namespace, name) =
        (object.label("helm.toolkit.fluxcd.io/namespace")?, object.label("helm.toolkit.fluxcd.io/name")?);
    Some(Reference::new("helm.toolkit.fluxcd.io", "HelmRelease", namespace, name))
}

/// Argo CD has been told to pass over its health.
pub fn is_ignored(object: &Value) -> bool {
    object.annotation("argocd.argoproj.io/ignore-healthcheck") == Some("true")
}

pub fn release(group: &str, kind: &str, object: &Value) -> Option<Release> {
    Some(match kind {
        "ApplicationSet" if group == ARGO_CD => argo_cd::application_set(object),
        _ if !has_revisions(group, kind) => return None,
        "Application" => argo_cd::application(object),
        "Kustomization" => flux::kustomization(object),
        "HelmRelease" => flux::helm_release(object),
        _ => flux::source(object),
    })
}

/// An inventory can name thousands of objects, of which few are worth keeping.
fn may_have_pods(Reference { group, kind, .. }: &Reference) -> bool {
    let is_workload =
        matches!((&**group, &**kind), ("apps", "Deployment" | "StatefulSet" | "DaemonSet") | ("batch", "Job"));
    is_workload || !is_builtin_group(group)
}

fn present<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<Box<str>> {
    texts.into_iter().filter(|text| !text.is_empty()).map(Into::into).collect()
}
