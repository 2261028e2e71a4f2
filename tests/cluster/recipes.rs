//! Recipes from docs/recipes.md, run as they are printed.

use crate::support::*;

/// The Flink operator's kind. Its name is fixed, so an earlier test may have defined it.
fn flink_cluster(ns: &Namespace, status: Value) -> Object {
    static DEFINED: std::sync::Once = std::sync::Once::new();
    let crd = Crd { version: "v1beta1".into(), ..Crd::new("FlinkCluster", "flinkoperator.k8s.io") };
    DEFINED.call_once(|| {
        if matches!(ns.cluster.send("GET", &format!("/apis/{}", crd.api_version()), None), Ok((404, _))) {
            crd.install(&ns.cluster);
        }
    });
    ns.create_with_status(crd.object("orders").with_spec(json!({"job": {"jarFile": "orders.jar"}})), status)
}

fn flink_status(job_state: &str) -> Value {
    let ready = json!({"state": "Ready"});
    json!({
        "state": "Running",
        "revision": {"currentRevision": "orders-5f-1", "nextRevision": "orders-5f-1"},
        "components": {"jobManager": ready, "jobManagerService": ready, "taskManager": ready, "job": {"state": job_state}},
    })
}

fn jobs_overview(state: &str) -> String {
    json!({"jobs": [{"jid": "1", "name": "orders", "state": "CANCELED"}, {"jid": "2", "name": "orders", "state": state}]})
        .to_string()
}

fn flink_gate(ns: &Namespace, job_manager: &HttpServer) -> Gate {
    let targets = recipe("A Flink cluster as a whole");
    assert_contains(&targets, &["http://orders-jobmanager:8081"]);
    ns.gate(&targets.replace("http://orders-jobmanager:8081", &job_manager.url("")))
}

#[test]
fn the_flink_recipe_waits_for_the_operator_the_components_and_the_job() {
    let (ns, labels) = (Namespace::new(), "app=flink,cluster=orders");
    let job_manager = HttpServer::start(200, &jobs_overview("RESTARTING"));
    let cluster = flink_cluster(&ns, flink_status("Deploying"));
    ns.create_with_status(stateful_set("orders-jobmanager", 1).labelled(labels), stateful_set_status(1, 1, 1));
    let workers =
        ns.create_with_status(stateful_set("orders-taskmanager", 2).labelled(labels), stateful_set_status(2, 2, 1));
    ns.create(service("orders-jobmanager").labelled(labels));
    ns.create(endpoint_slice("orders-jobmanager", "orders-jobmanager", &[endpoint(1, true)]));

    let mut gate = flink_gate(&ns, &job_manager).start();
    gate.assert_waits("flinkclusters");
    cluster.set_status(flink_status("Running"));
    gate.wait_for_state("flinkclusters", "ready");
    gate.assert_waits("cluster=orders");
    workers.set_status(stateful_set_status(2, 2, 2));
    gate.wait_for_state("cluster=orders", "ready");
    gate.assert_waits("/jobs/overview");
    job_manager.answer(200, &jobs_overview("RUNNING"));
    gate.assert_passes();
    assert!(job_manager.requests()[0].starts_with("GET /jobs/overview "));
}

#[test]
fn the_flink_recipe_fails_with_the_jobs_reasons() {
    let ns = Namespace::new();
    let reasons = json!({"components": {"job": {"failureReasons": ["ClassNotFoundException: Orders"]}}});
    flink_cluster(&ns, flink_status("Failed").with(reasons));
    let outcome = flink_gate(&ns, &HttpServer::start(200, &jobs_overview("FAILED"))).run().assert_failed();
    assert_contains(&outcome.reasons(), &["ClassNotFoundException"]);
}

#[test]
fn the_savepoint_recipe_is_not_passed_by_an_earlier_savepoint() {
    let ns = Namespace::new();
    let savepoint = |generation: u32, state: &str| json!({"components": {"job": {"savepointGeneration": generation}}, "savepoint": {"state": state}});
    let cluster = flink_cluster(&ns, flink_status("Running").with(savepoint(3, "Succeeded")));
    let mut gate = ns.gate(&recipe("A Flink savepoint")).start();
    gate.assert_waits("/orders");
    gate.assert_passes_on(&cluster.set_status(savepoint(4, "Succeeded")));
    cluster.set_status(savepoint(5, "Succeeded"));
    ns.gate(&recipe("A Flink savepoint")).run().assert_ready();
    cluster.set_status(savepoint(3, "Failed"));
    ns.gate(&recipe("A Flink savepoint")).run().assert_failed();
}

#[test]
fn the_secret_recipe_waits_for_the_key_to_be_filled() {
    let ns = Namespace::new();
    let tls = ns.create(secret("shop-tls", json!({"tls.crt": "", "tls.key": "key"})));
    let mut gate = ns.gate(&recipe("A Secret's key")).start();
    gate.assert_waits("secret/shop-tls");
    gate.assert_passes_on(&tls.patch(json!({"stringData": {"tls.crt": "certificate"}})));
}
