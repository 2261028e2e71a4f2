//! The harness that the black-box test binaries share: `#[path = "../support/mod.rs"] mod support;`
//!
//! ```ignore
//! let ns = Namespace::new();
//! let db = ns.create_with_status(deployment("db", 2), deployment_status(2, 2, 1));
//! let mut gate = ns.gate("deploy/db").start();
//! gate.assert_waits("deployment/db");
//! gate.assert_passes_on(&db.set_status(deployment_status(2, 2, 2)));
//! ```

// Each test binary uses its own part of the harness.
#![allow(dead_code, unused_imports)]

mod account;
mod action;
mod api;
mod authority;
mod crd;
mod empty_root;
mod exec_plugin;
mod gate;
mod http_server;
mod namespace;
mod network_namespace;
mod objects;
mod outcome;
mod private_cluster;
mod recipes;
mod terminal;
mod tunnel;

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

pub use account::*;
pub use action::*;
pub use api::*;
pub use authority::*;
pub use crd::*;
pub use empty_root::*;
pub use exec_plugin::*;
pub use gate::*;
pub use http_server::*;
pub use namespace::*;
pub use network_namespace::*;
pub use objects::*;
pub use outcome::*;
pub use private_cluster::*;
pub use recipes::*;
pub use serde_json::{Value, json};
pub use terminal::*;
pub use tunnel::*;

/// How long any expected evidence may take on a loaded machine.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Polls until `probe` gives a value, and panics with `what` if it never does.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(value) = probe() {
            return value;
        }
        assert!(Instant::now() < deadline, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

/// For cases that mostly wait.
pub fn side_by_side<T: Send>(cases: impl IntoIterator<Item = T>, test: impl Fn(T) + Sync) {
    let test = &test;
    std::thread::scope(|scope| cases.into_iter().for_each(|case| drop(scope.spawn(move || test(case)))));
}

/// A DNS label that no other test uses, even in another process on the same cluster.
pub fn unique(prefix: &str) -> String {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    format!("{prefix}{}x{}", std::process::id(), NEXT.fetch_add(1, Ordering::Relaxed))
}

#[track_caller]
pub fn assert_contains(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "{word:?} is missing from:\n{text}");
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, words: &[&str]) {
    for word in words {
        assert!(!text.contains(word), "{word:?} must not be in:\n{text}");
    }
}
