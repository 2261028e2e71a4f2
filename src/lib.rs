//! readygate waits until a list of Kubernetes targets all hold, then exits 0. Otherwise it exits 1 and says why.
//!
//! This library serves the binary, its tests and its fuzzer. It is no public API, and changes without notice.
//! docs/architecture.md has the stages, each of which imports only from those below it.

pub mod cluster;
pub mod command;
pub mod config;
pub mod explain;
pub mod gate;
mod input;
pub mod k8s;
mod lint;
mod manifest;
pub mod model;
pub mod net;
pub mod plan;
pub mod probe;
pub mod readiness;
mod report;
mod text;

#[cfg(test)]
#[path = "../tests/support/objects.rs"]
#[allow(dead_code)]
mod objects;
