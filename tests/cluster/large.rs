//! Objects near etcd's limit, which would take 140 MiB if they were decoded whole.

use crate::support::*;

#[test]
fn an_object_of_small_maps_is_pending_in_little_memory() {
    let ns = Namespace::new();
    let crd = Crd::unique().installed(&ns.cluster);
    let widget = ns.create(crd.object("widget").with(json!({"spec": {"items": vec![json!({"a": 0}); 190_000]}})));
    let target = format!("{}/widget", crd.full_name());
    let script = r#"ulimit -d 81920 && exec "$0" "$@""#;
    let gate = Gate::program(["sh", "-c", script]).args(&[binary().to_str().unwrap(), &target]);
    let gate = gate.kubeconfig(&ns.kubeconfig()).env("WAIT_LOG_FORMAT", "json").env("WAIT_REPORT", "report.json");

    let mut waiting = gate.start();
    assert_contains(&waiting.assert_waits("/widget"), &["limit of 48 MiB"]);
    widget.set_status(conditions(&[("Ready", "True")]));
    waiting.assert_still_running();
    ns.gate(&format!("{target} --for=exists")).run().assert_ready();
    waiting
        .assert_passes_on(&widget.patch(json!({"spec": {"items": null}})).set_status(conditions(&[("Ready", "True")])));
}
