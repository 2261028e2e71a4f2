//! The Helm library, the plain manifests and `readygate rbac`, against three Helms and a real API server.
//! Needs `helm-oldest`, `helm3`, `helm4` and `kubectl` on PATH, and runs under `scripts/cluster/with-control-plane`.

#[path = "../support/mod.rs"]
mod support;

mod access;
mod admission;
mod argocd;
mod generated;
mod grants;
mod helm;
mod image;
mod manual;
mod objects;
mod parity;
mod refusals;
mod rendering;
mod shared_values;
