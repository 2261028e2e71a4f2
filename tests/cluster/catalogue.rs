//! The catalogue's rules on live objects, where they read more than the status.

use crate::support::*;

#[test]
fn an_application_waits_for_its_status_and_for_a_requested_refresh() {
    let ns = Namespace::new();
    let crd = Crd { status_subresource: false, ..Crd::new("Application", "argoproj.io") }.shared();
    let source = json!({"source": {"path": "shop"}});
    let application = ns.create(crd.object("shop").with_spec(source.clone()));
    let mut gate = ns.gate("applications.argoproj.io/shop").start();
    assert_contains(&gate.assert_waits("/shop"), &["no status yet"]);

    let refresh = |value: Value| json!({"metadata": {"annotations": {"argocd.argoproj.io/refresh": value}}});
    let status = json!({"health": {"status": "Healthy"}, "sync": {"status": "Synced", "comparedTo": source}});
    application.patch(refresh("normal".into()).with(json!({"status": status})));
    gate.wait_for_reason("/shop", "pending", "a refresh is requested");
    gate.assert_passes_on(&application.patch(refresh(Value::Null)));
}

#[test]
fn a_configuration_kind_is_ready_though_its_status_stays_empty() {
    let ns = Namespace::new();
    let crd = Crd::new("AlertmanagerConfig", "monitoring.coreos.com").installed(&ns.cluster);
    ns.create(crd.object("pager"));
    assert_contains(&ns.gate(&format!("{}/pager", crd.full_name())).run().assert_ready().reasons(), &["exists"]);
}
