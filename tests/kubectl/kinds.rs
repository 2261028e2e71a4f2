//! Kinds that kubectl finds in groups of unusual shapes.

use crate::*;

/// Such as `clients.v1.shop.example.com`, where `v1` is part of the group.
fn in_a_group_like_a_version(version: &str) -> Crd {
    Crd::new("Client", &format!("{version}.{}.example.com", unique("shop")))
}

fn ready_object(ns: &Namespace, crd: &Crd) -> Object {
    ns.create_with_status(crd.object("first"), conditions(&[("Ready", "True")]))
}

/// kubectl reads aggregated discovery, which can lag behind what `Crd::install` waits for.
#[track_caller]
fn assert_kubectl_finds(gate: &Gate, kind: &str, object: &Object) {
    let uid = eventually(&format!("kubectl finds {kind}"), || {
        let outcome = gate.kubectl(&["get", kind, object.name(), "-o=jsonpath={.metadata.uid}"]).run();
        (outcome.code == 0).then_some(outcome.stdout)
    });
    assert_eq!(uid, object.uid(), "kubectl found another object");
}

#[track_caller]
fn assert_both_find(gate: Gate, kind: &str, object: &Object) {
    assert_kubectl_finds(&gate, kind, object);
    gate.timeout("10s").start().assert_passes_on(object);
}

#[test]
fn a_group_may_begin_like_a_version() {
    let ns = Namespace::new();
    let [v1, beta] = ["v1", "v2beta1"].map(|version| in_a_group_like_a_version(version).installed(&ns.cluster));
    let (in_v1, in_beta) = (ready_object(&ns, &v1), ready_object(&ns, &beta));
    let cases = [
        (v1.full_name(), String::new(), &in_v1),
        (format!("Client.{}", v1.group), String::new(), &in_v1),
        (format!("clients.v1.{}", v1.group), String::new(), &in_v1),
        (v1.full_name(), format!("apiVersion: {}", v1.api_version()), &in_v1),
        (beta.full_name(), String::new(), &in_beta),
    ];
    side_by_side(cases, |(kind, more, object)| {
        assert_both_find(ns.gate(&format!("{{name: first, kind: {kind}, {more}}}")), &kind, object);
    });
}

#[test]
fn where_both_readings_are_served_the_version_wins() {
    let ns = Namespace::new();
    let longer = in_a_group_like_a_version("v1").installed(&ns.cluster);
    let shorter = Crd::new("Client", longer.group.strip_prefix("v1.").unwrap()).installed(&ns.cluster);
    let (in_longer, in_shorter) = (ready_object(&ns, &longer), ready_object(&ns, &shorter));
    // The first shows that discovery lists both by now.
    let kinds = [
        (shorter.full_name(), &in_shorter),
        (format!("clients.v1.{}", longer.group), &in_longer),
        (longer.full_name(), &in_shorter),
    ];
    for (kind, object) in kinds {
        assert_both_find(ns.gate(&format!("{kind}/first")), &kind, object);
    }
}

#[test]
fn a_group_that_begins_like_a_version_may_be_installed_late() {
    let (ns, crd) = (Namespace::new(), in_a_group_like_a_version("v1"));
    let gate = || ns.gate(&format!("{}/first", crd.full_name()));
    assert_kubectl_fails(&gate(), &["get", &crd.full_name()], "doesn't have a resource type");
    let mut running = gate().timeout("20s").start();
    running.assert_waits("/first");
    crd.install(&ns.cluster);
    let object = ready_object(&ns, &crd);
    assert_kubectl_finds(&gate(), &crd.full_name(), &object);
    running.assert_passes_on(&object);
}

#[test]
fn the_role_for_a_group_that_begins_like_a_version_works() {
    let ns = Namespace::new();
    let crd = in_a_group_like_a_version("v1").installed(&ns.cluster);
    let (object, kind) = (ready_object(&ns, &crd), crd.full_name());
    assert_kubectl_finds(&ns.gate(""), &kind, &object);
    let targets =
        [format!("{kind}/first"), format!("{{kind: {kind}, apiVersion: {}, name: first}}", crd.api_version())];
    each(targets.map(|target| (target.clone(), target)), |target| {
        let account = ns.account(&[]);
        let roles = ns.gate(&target).args(&["rbac", "--service-account", &account.name]).run().assert_code(0).stdout;
        ns.gate("").stdin(&roles).kubectl(&["apply", "--validate=false", "-f", "-"]).run().assert_code(0);
        assert_contains(&roles, &[&crd.group]);
        let needed = rule(&crd.group, "clients", &["list"]).with(json!({"resourceNames": ["first"]}));
        eventually("the Role takes effect", || account.is_allowed(Some(&ns.name), &needed).then_some(()));
        account.gate(&target).timeout("10s").start().assert_passes_on(&object);
    });
}

/// An aggregated API, removed on drop: once its server has gone, it would spoil discovery for every test.
struct ApiService {
    object: Object,
    _server: HttpServer,
}

impl ApiService {
    /// Serves nothing but discovery, which lists `resources` in version v1 of `group`.
    fn install(ns: &Namespace, group: &str, resources: Value) -> ApiService {
        let list = json!({"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": format!("{group}/v1"), "resources": resources});
        let server = HttpServer::start_with_tls(Some(Authority::new().issue("localhost").server_config()), 200, "");
        server.answer_with_headers(200, "Content-Type: application/json\r\n", &list.to_string());
        ns.create(manifest(
            "v1",
            "Service",
            "api",
            json!({"spec": {"type": "ExternalName", "externalName": "127.0.0.1"}}),
        ));
        let spec = json!({"spec": {
            "group": group, "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 100,
            "insecureSkipTLSVerify": true, "service": {"namespace": ns.name, "name": "api", "port": server.port},
        }});
        let object =
            ns.cluster.create(manifest("apiregistration.k8s.io/v1", "APIService", &format!("v1.{group}"), spec));
        ApiService { object, _server: server }
    }
}

impl Drop for ApiService {
    fn drop(&mut self) {
        self.object.delete();
    }
}

#[test]
fn a_group_that_serves_only_subresources_makes_no_plural_ambiguous() {
    let ns = Namespace::new();
    let crd = Crd::unique().installed(&ns.cluster);
    let (object, plural, group) = (ready_object(&ns, &crd), crd.plural(), format!("subresources.{}", crd.group));
    // As KubeVirt lists them: with no parent, kind or verbs.
    let console =
        json!({"name": format!("{plural}/console"), "singularName": "", "namespaced": true, "kind": "", "verbs": null});
    let _api = ApiService::install(&ns, &group, json!([console]));
    eventually("aggregated discovery lists the subresource", || {
        let listed = ns.gate("").kubectl(&["api-resources", "--v=10"]).run();
        listed.stderr.contains(r#""subresource":"console""#).then_some(())
    });
    assert_both_find(ns.gate(&format!("{plural}/first")), &plural, &object);
}
