//! The binary against a real kube-apiserver, through a proxy that injects faults and records requests.
//!
//! Whatever the fault, there must be no false pass, no needless failure, no overrun and no storm of requests.

#[path = "../support/mod.rs"]
mod support;

mod proxy;
mod scene;

mod answers;
mod cost;
mod credentials;
mod deadline;
mod discovery;
mod explaining;
mod jobs;
mod many_targets;
mod network;
mod outages;
mod outputs;
mod pages;
mod pauses;
mod roles;
mod stale_views;
mod terminal;
mod traffic;
mod watches;
