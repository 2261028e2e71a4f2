//! The real kubectl and the binary, with the same files and environment, against a real kube-apiserver.
//!
//! Each case first shows what kubectl does, so that none rests on a belief about it.

#[path = "../support/mod.rs"]
mod support;

mod front;
mod openssl;

mod flags;
mod in_a_pod;
mod kinds;
mod kubeconfig;
mod lines;
mod plugins;
mod proxies;
mod tls;
mod values;

use std::panic::{AssertUnwindSafe, catch_unwind};

use support::*;

const TARGET: &str = "configmap/settings";

/// A namespace in which `TARGET` holds.
fn ready_namespace() -> Namespace {
    let ns = Namespace::new();
    ns.create(config_map("settings"));
    ns
}

fn gate(kubeconfig: &Kubeconfig) -> Gate {
    Gate::waiting_for(TARGET).kubeconfig(kubeconfig)
}

#[track_caller]
fn assert_kubectl_gets(gate: &Gate, target: &str) {
    let outcome = gate.kubectl(&["get", target]).run();
    assert!(outcome.code == 0, "kubectl should get {target}: {outcome}");
}

#[track_caller]
fn assert_kubectl_fails(gate: &Gate, args: &[&str], cause: &str) {
    let outcome = gate.kubectl(args).run();
    assert!(outcome.code == 1 && outcome.stderr.contains(cause), "kubectl should fail with {cause:?}: {outcome}");
}

#[track_caller]
fn assert_both_pass(gate: Gate) {
    assert_kubectl_gets(&gate, TARGET);
    gate.look().assert_code(0);
}

/// `cause` is in kubectl's words. Returns our outcome.
#[track_caller]
fn assert_both_fail(gate: Gate, cause: &str) -> Outcome {
    assert_kubectl_fails(&gate, &["get", TARGET], cause);
    gate.look().assert_code(1)
}

/// Tries every named case, even after one has failed.
#[track_caller]
fn each<Name: std::fmt::Debug, Case>(cases: impl IntoIterator<Item = (Name, Case)>, test: impl Fn(Case)) {
    let mut failed = Vec::new();
    for (name, case) in cases {
        if catch_unwind(AssertUnwindSafe(|| test(case))).is_err() {
            eprintln!("that was the case {name:?}");
            failed.push(name);
        }
    }
    assert!(failed.is_empty(), "these cases failed: {failed:#?}");
}
