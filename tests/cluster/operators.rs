//! Entries of the catalogue whose verdict rests on more than the status, on live objects.

use crate::support::*;

#[test]
fn a_request_in_an_annotation_is_waited_for() {
    let ns = Namespace::new();
    let crd = Crd::new("Kustomization", "kustomize.toolkit.fluxcd.io").shared();
    let ready = conditions(&[("Ready", "True")]).with(json!({"observedGeneration": CURRENT}));
    let request = json!({"metadata": {"annotations": {"reconcile.fluxcd.io/requestedAt": "noon"}}});
    let apps = ns.create_with_status(crd.object("apps"), ready.clone()).patch(request);
    let mut gate = ns.gate(&format!("{}/apps", crd.full_name())).start();
    assert_contains(&gate.assert_waits("/apps"), &["noon", "not handled"]);
    gate.assert_passes_on(&apps.set_status(ready.with(json!({"lastHandledReconcileAt": "noon"}))));
}

#[test]
fn configuration_with_a_status_subresource_passes_until_an_error_is_reported() {
    let ns = Namespace::new();
    let crd = Crd::new("VirtualService", "networking.istio.io").shared();
    let shop = ns.create(crd.object("shop"));
    let target = format!("{}/shop", crd.full_name());
    assert_contains(&ns.gate(&target).run().assert_ready().warnings(), &["shop"]);
    shop.set_status(json!({"validationMessages": [{"level": "ERROR", "type": {"code": "IST0101"}}]}));
    assert_contains(&ns.gate(&target).look().assert_pending().reasons(), &["IST0101"]);
}
