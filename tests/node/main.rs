//! The image, the Helm library and the manifests on a real kubelet, with Helm and Argo CD. Run by `scripts/test --node`.
//!
//! Each test has a namespace of its own that enforces `restricted`, and each gate holds only the permissions that the
//! library, a manifest or `readygate rbac` grants it.

mod argo_cd;
mod causes;
mod dask;
mod deadlocks;
mod diagnosis;
mod entrypoint;
mod exec;
mod harness;
mod helm_flags;
mod image;
mod logs;
mod manifests;
mod mistakes;
mod pipelines;
mod releases;
mod revisions;
mod stuck;
#[path = "../support/mod.rs"]
mod support;
mod upgrades;
mod webhooks;
