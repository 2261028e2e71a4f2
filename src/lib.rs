//! readygate waits until a list of Kubernetes targets all hold, then exits 0. Otherwise it exits 1 and says why.
//!
//! This library serves the binary, its tests and its fuzzer. It is no public API, and changes without notice.
//!
//! Each stage imports only from those below it:
//!
//! | Stage | Job |
//! |---|---|
//! | [`command`] | Arguments, signals and the commands; the only wiring |
//! | `report` | Logs, live lines, the summary and the JSON report |
//! | `lint` | Finds the gates in a rendered manifest, and their mistakes |
//! | `explain` | A separate, bounded reader of causes |
//! | `stuck` | Finds Pods that are stuck, to fail early |
//! | [`gate`] | Facts and time to a decision, and the waiter that feeds it |
//! | [`cluster`] | The kube client, discovery, list and watch |
//! | [`probe`] | URL targets, one file a protocol |
//! | [`readiness`] | An object to a verdict |
//! | [`plan`] | Targets to reads and permissions |
//! | [`config`] | Variables, files and short forms to targets |
//! | [`net`] | Dialling, proxies and TLS |
//! | [`model`] | The plain types that the stages share |

pub mod cluster;
pub mod command;
pub mod config;
mod explain;
pub mod gate;
mod lint;
pub mod model;
pub mod net;
pub mod plan;
pub mod probe;
pub mod readiness;
mod report;
mod stuck;
