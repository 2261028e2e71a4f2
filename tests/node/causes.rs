//! Releases broken in real ways. The summary must name the true cause, as the kubelet or a controller reported it.

use serde_json::{Value, json};

use crate::harness::gate::{
    Failure, SHORT_TIMEOUT, failing_hook, failing_hook_with, gate_container, gate_pod, grant, start_gate,
};
use crate::harness::namespace::Namespace;
use crate::harness::objects::*;
use crate::harness::{assert_mentions, assert_omits, eventually};

const LAST_EXIT: &str = "/status/containerStatuses/0/lastState/terminated";

fn web() -> Value {
    json!({"kind": "Deployment", "name": "web"})
}

/// Without a probe, a Pod is Ready for a moment between crashes.
fn crashing(script: &str) -> Value {
    json!({"command": shell(script), "readinessProbe": {"tcpSocket": {"port": 8080}}})
}

fn is_waiting_on(pod: &Value, reasons: &[&str]) -> bool {
    reasons.iter().any(|reason| pod["status"]["containerStatuses"][0]["state"]["waiting"]["reason"] == *reason)
}

fn cannot_pull(pod: &Value) -> bool {
    is_waiting_on(pod, &["ErrImagePull", "ImagePullBackOff"])
}

fn cannot_configure(pod: &Value) -> bool {
    is_waiting_on(pod, &["CreateContainerConfigError"])
}

fn owned_by(owner: &Value, object: Value) -> Value {
    let reference = json!({
        "apiVersion": owner["apiVersion"],
        "kind": owner["kind"],
        "name": name_of(owner),
        "uid": owner["metadata"]["uid"],
        "controller": true,
    });
    object.with(json!({"metadata": {"ownerReferences": [reference]}}))
}

#[test]
fn a_crash_loop_with_its_exit_code() {
    let namespace = Namespace::restricted("crash-loop");
    namespace.apply(&[deployment("web", pod_spec(crashing("echo password=hunter2; exit 42")))]);
    let pod = namespace.pod_with("app=web", LAST_EXIT);

    let failure = failing_hook(&namespace, web());
    failure.names(&["deployment/web", name_of(&pod), "container main", "exit 42"]);
    assert_omits(&failure.log, &["hunter2"]);
}

#[test]
fn a_crash_loop_with_its_last_lines() {
    let namespace = Namespace::restricted("crash-loop-logs");
    namespace.apply(&[deployment("web", pod_spec(crashing("echo 'fatal: DATABASE_URL is not set' >&2; exit 2")))]);
    // At each restart the kubelet drops a log. After the second, the next one is 20 s away.
    namespace.pod_where("app=web", "two restarts", |pod| {
        pod["status"]["containerStatuses"][0]["restartCount"].as_u64() >= Some(2)
    });

    failing_hook_with(&namespace, json!({"targets": [web()], "explain": "logs"})).names(&["DATABASE_URL is not set"]);
}

#[test]
fn an_oom_kill() {
    let namespace = Namespace::restricted("oom-kill");
    // containerd can miss a kill that comes just as the container starts or ends, hence the pauses.
    let greedy = crashing("sleep 1; dd if=/dev/zero of=/dev/null bs=256M count=1; code=$?; sleep 1; exit $code");
    namespace.apply(&[deployment("web", pod_spec(greedy.with(json!({"resources": {"limits": {"memory": "32Mi"}}}))))]);
    let pod = namespace.pod_with("app=web", LAST_EXIT);

    failing_hook(&namespace, web()).names(&[name_of(&pod), "OOMKilled", "137"]);
}

#[test]
fn an_image_that_cannot_be_pulled() {
    let namespace = Namespace::restricted("pull-error");
    namespace.apply(&[deployment("web", pod_spec(unpullable()))]);
    let pod = namespace.pod_where("app=web", "a pull error", cannot_pull);

    failing_hook(&namespace, web()).names(&[name_of(&pod), "ImagePull", UNPULLABLE_IMAGE, "connection refused"]);
}

#[test]
fn a_missing_config_map_that_only_an_event_shows() {
    let namespace = Namespace::restricted("missing-config-map");
    let mounting = pod_spec(json!({"volumeMounts": [{"name": "config", "mountPath": "/config"}]}));
    let volumes = json!({"volumes": [{"name": "config", "configMap": {"name": "web-settings"}}]});
    namespace.apply(&[deployment("web", mounting.with(volumes))]);
    namespace.await_event("FailedMount");

    failing_hook(&namespace, web()).names(&["pod/web-", r#"configmap "web-settings" not found"#]);
}

#[test]
fn a_missing_secret() {
    let namespace = Namespace::restricted("missing-secret");
    namespace.apply(&[deployment("web", pod_spec(json!({"envFrom": [{"secretRef": {"name": "db-login"}}]})))]);
    let pod = namespace.pod_where("app=web", "a configuration error", cannot_configure);

    failing_hook(&namespace, web()).names(&[name_of(&pod), r#"secret "db-login" not found"#]);
}

#[test]
fn a_failing_readiness_probe() {
    let namespace = Namespace::restricted("readiness-probe");
    let probe = json!({"httpGet": {"port": 8080, "path": "/healthz"}, "periodSeconds": 1, "timeoutSeconds": 30});
    let serving = json!({"command": ["httpd", "-f", "-p", "8080", "-h", "/bin"], "readinessProbe": probe});
    namespace.apply(&[deployment("web", pod_spec(serving))]);
    eventually("a 404 from the probe", || namespace.kubectl(&["events"]).contains("statuscode: 404").then_some(()));

    failing_hook(&namespace, web()).names(&["pod/web-", "readiness probe", "404"]);
}

#[test]
fn a_liveness_probe_that_restarts_the_container() {
    let namespace = Namespace::restricted("liveness-probe");
    let wedged = json!({"command": shell("echo worker is wedged; exit 1")});
    let probes = json!({
        "readinessProbe": {"tcpSocket": {"port": 8080}},
        "livenessProbe": {"exec": wedged, "periodSeconds": 2, "failureThreshold": 1, "timeoutSeconds": 30},
    });
    namespace.apply(&[deployment("web", pod_spec(probes))]);
    let pod = namespace.pod_with("app=web", LAST_EXIT);

    failing_hook(&namespace, web()).names(&[name_of(&pod), "liveness probe", "worker is wedged"]);
}

#[test]
fn a_liveness_probe_that_restarts_a_container_which_is_ready_in_between() {
    let namespace = Namespace::restricted("ready-in-between");
    // It fails in the first run only, and then the Pod is Ready and unsettled for as long as we look.
    let once =
        json!({"command": shell("[ -e /dev/shm/ran ] || { touch /dev/shm/ran; echo worker is wedged; exit 1; }")});
    let probe = json!({"exec": once, "periodSeconds": 1, "failureThreshold": 1, "timeoutSeconds": 30});
    let container = json!({"command": shell("echo listening; sleep 1000"), "livenessProbe": probe});
    namespace.apply(&[deployment("web", pod_spec(container))]);
    namespace.pod_with("app=web", LAST_EXIT);
    namespace.await_condition("deployment/web", "Available");
    let pod = namespace.pod_with("app=web", "/status/containerStatuses/0/state/running");

    for target in ["deploy/web".to_owned(), format!("pod/{}", name_of(&pod))] {
        let flags = [&target, "-n", &namespace.name, "--settle=2m", "--timeout=5s", "--explain=logs"];
        let output = start_gate(&flags).finish().expect_failure();
        assert_mentions(&output, &["must stay up", "worker is wedged", "log of main: listening"]);
    }
}

#[test]
fn the_init_container_that_a_pod_is_stuck_on() {
    let namespace = Namespace::restricted("stuck-init");
    let steps = [container("unpack", json!({"command": ["true"]})), container("warm-cache", json!({}))];
    namespace.apply(&[deployment("web", pod_spec(json!({})).with(json!({"initContainers": steps})))]);
    let pod = namespace.pod_with("app=web", "/status/initContainerStatuses/1/state/running");

    let failure = failing_hook(&namespace, web());
    failure.names(&[name_of(&pod), "init container warm-cache"]);
    assert_omits(&failure.summary, &["unpack"]);
}

#[test]
fn an_init_container_that_keeps_failing() {
    let namespace = Namespace::restricted("failing-init");
    let step = container("fetch-keys", json!({"command": shell("exit 5")}));
    namespace.apply(&[deployment("web", pod_spec(json!({})).with(json!({"initContainers": [step]})))]);
    let pod = namespace.pod_with("app=web", "/status/initContainerStatuses/0/lastState/terminated");

    failing_hook(&namespace, web()).names(&[name_of(&pod), "init container fetch-keys", "exit 5"]);
}

#[test]
fn a_command_that_the_image_lacks() {
    let namespace = Namespace::restricted("missing-command");
    namespace.apply(&[deployment("web", pod_spec(json!({"command": ["/app/server"]})))]);
    let pod = namespace.pod_with("app=web", LAST_EXIT);

    failing_hook(&namespace, web()).names(&[name_of(&pod), "/app/server", "no such file"]);
}

#[test]
fn the_new_pod_of_a_broken_upgrade_while_the_old_one_serves() {
    let namespace = Namespace::restricted("broken-upgrade");
    namespace.apply(&[deployment("web", pod_spec(json!({})))]);
    namespace.await_condition("deployment/web", "Available");
    let old = namespace.pod_with("app=web", "/metadata");
    namespace.apply(&[deployment("web", pod_spec(unpullable()))]);
    let new = namespace.pod_where("app=web", "a pull error", cannot_pull);

    let failure = failing_hook(&namespace, web());
    failure.names(&[name_of(&new), UNPULLABLE_IMAGE]);
    assert_omits(&failure.summary, &[name_of(&old)]);
}

#[test]
fn a_job_whose_service_account_is_missing() {
    let namespace = Namespace::restricted("missing-account");
    namespace.apply(&[job("migrate", pod_spec(json!({})).with(json!({"serviceAccountName": "migrator"})))]);
    namespace.await_event("FailedCreate");

    failing_hook(&namespace, json!({"kind": "Job", "name": "migrate"})).names(&[r#""migrator" not found"#]);
}

#[test]
fn an_unschedulable_pod_in_the_schedulers_words() {
    let namespace = Namespace::restricted("unschedulable");
    namespace.apply(&[deployment("web", pod_spec(json!({"resources": {"requests": {"memory": "900Ti"}}})))]);
    let pod = namespace.pod_with("app=web", "/status/conditions/0/message");

    failing_hook(&namespace, web()).names(&[name_of(&pod), "0/1 nodes are available", "Insufficient memory"]);
}

#[test]
fn an_exceeded_quota() {
    let namespace = Namespace::restricted("quota");
    let quota = object("v1", "ResourceQuota", "team-budget", json!({"spec": {"hard": {"requests.memory": "1Gi"}}}));
    namespace.apply(&[quota]);
    eventually("the quota's status", || namespace.get("quota/team-budget").pointer("/status/used").map(drop));
    namespace.apply(&[deployment("web", pod_spec(json!({"resources": {"requests": {"memory": "2Gi"}}})))]);
    namespace.await_condition("deployment/web", "ReplicaFailure");

    failing_hook(&namespace, web()).names(&["exceeded quota", "team-budget", "requests.memory=2Gi"]);
}

/// A StatefulSet has no condition for this, so the cause can only come from its Events.
#[test]
fn a_pod_that_admission_refuses() {
    let namespace = Namespace::restricted("admission");
    let escalating = pod_spec(json!({"securityContext": {"allowPrivilegeEscalation": true}}));
    namespace.apply(&[workload("StatefulSet", "db", escalating)]);
    namespace.await_event("FailedCreate");

    failing_hook(&namespace, json!({"kind": "StatefulSet", "name": "db"}))
        .names(&["violates PodSecurity", "allowPrivilegeEscalation"]);
}

#[test]
fn an_unbound_claim_behind_a_stateful_set() {
    let namespace = Namespace::restricted("unbound-claim");
    let claims = json!({"spec": {"volumeClaimTemplates": [claim("data", "fast-ssd")]}});
    namespace.apply(&[workload("StatefulSet", "db", pod_spec(json!({}))).with(claims)]);
    namespace.await_event("ProvisioningFailed");
    namespace.await_event("FailedScheduling");

    failing_hook(&namespace, json!({"kind": "StatefulSet", "name": "db"})).names(&[
        "pod/db-0",
        "data-db-0",
        r#""fast-ssd" not found"#,
    ]);
}

#[test]
fn a_service_that_selects_no_pod() {
    let namespace = Namespace::restricted("service-selects-none");
    namespace.apply(&[deployment("web", pod_spec(json!({}))), service("web", json!({"app": "webb"}))]);
    namespace.pod_with("app=web", "/metadata");

    failing_hook(&namespace, json!({"kind": "Service", "name": "web"})).names(&[
        "service/web",
        "selects no",
        "app=webb",
    ]);
}

#[test]
fn a_service_whose_pods_are_sick() {
    let namespace = Namespace::restricted("service-sick-pods");
    namespace.apply(&[deployment("web", pod_spec(crashing("exit 7"))), service("shop", json!({"app": "web"}))]);
    let pod = namespace.pod_with("app=web", LAST_EXIT);

    failing_hook(&namespace, json!({"kind": "Service", "name": "shop"})).names(&[
        "service/shop",
        name_of(&pod),
        "exit 7",
    ]);
}

#[test]
fn a_failed_job_with_its_last_lines_only() {
    let namespace = Namespace::restricted("failed-job");
    let script = r#"seq 400 | sed 's/.*/applied step &./'; echo 'ERROR: column "email" already exists'; exit 3"#;
    namespace.apply(&[job("migrate", pod_spec(json!({"command": shell(script)})))]);
    namespace.await_condition("job/migrate", "Failed");

    let gate = json!({"targets": [{"kind": "Job", "name": "migrate"}], "explain": "logs"});
    let failure = failing_hook_with(&namespace, gate);
    failure.names(&["job/migrate", "BackoffLimitExceeded", "exit 3", r#"column "email" already exists"#]);
    assert_omits(&failure.log, &["applied step 200."]);
}

#[test]
fn the_finalizer_that_keeps_an_object() {
    let namespace = Namespace::restricted("finalizer");
    let labelled = json!({"metadata": {"labels": {"app": "old"}}});
    let held = labelled.clone().with(json!({"metadata": {"finalizers": ["example.com/backup"]}}));
    namespace.apply(&[object("v1", "ConfigMap", "held", held), object("v1", "ConfigMap", "forgotten", labelled)]);
    namespace.kubectl(&["delete", "configmap/held", "--wait=false"]);

    let failure = failing_hook(&namespace, json!({"kind": "ConfigMap", "selector": "app=old", "for": "deleted"}));
    failure.names(&["configmap/held", "example.com/backup", "configmap/forgotten"]);
    let about_forgotten = failure.summary.lines().filter(|line| line.contains("configmap/forgotten"));
    assert_mentions(&about_forgotten.collect::<String>(), &["asked"]);
}

#[test]
fn identical_causes_are_grouped() {
    let namespace = Namespace::restricted("grouped");
    let missing_secret = pod_spec(json!({"envFrom": [{"secretRef": {"name": "db-login"}}]}));
    namespace.apply(&[deployment("web", missing_secret).with(json!({"spec": {"replicas": 5}}))]);
    eventually("five stuck Pods", || {
        (namespace.list("pods", "app=web").iter().filter(|pod| cannot_configure(pod)).count() == 5).then_some(())
    });

    let failure = failing_hook(&namespace, web());
    failure.names(&["5 Pods", "such as"]);
    assert_eq!(failure.summary.matches("db-login").count(), 1, "{}", failure.summary);
}

/// The test plays the operator; the submitter's Job and Pod really run and fail.
#[test]
fn the_failed_submitter_of_a_flink_cluster() {
    let namespace = Namespace::restricted("flink");
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let approval = json!({"annotations": {"api-approved.kubernetes.io": "unapproved"}});
    let definition = json!({"metadata": approval, "spec": {
        "group": "flinkoperator.k8s.io",
        "scope": "Namespaced",
        "names": {"kind": "FlinkCluster", "plural": "flinkclusters"},
        "versions": [{"name": "v1beta1", "served": true, "storage": true, "schema": schema}],
    }});
    let kind = "flinkclusters.flinkoperator.k8s.io";
    namespace.apply(&[object("apiextensions.k8s.io/v1", "CustomResourceDefinition", kind, definition)]);
    let status = json!({"state": "Running", "components": {
        "jobManager": {"state": "Ready"},
        "jobManagerService": {"state": "Ready"},
        "taskManager": {"state": "NotReady"},
        "job": {"state": "DeployFailed"},
    }});
    let fields = json!({"spec": {"job": {"jarFile": "/orders.jar"}}, "status": status});
    let manifest = object("flinkoperator.k8s.io/v1beta1", "FlinkCluster", "orders", fields).to_string();
    eventually("the new kind", || namespace.try_kubectl(&["apply", "--filename=-"], &manifest).succeeded.then_some(()));
    let submitter =
        job("orders-job-submitter", pod_spec(json!({"command": shell("echo JAR file does not exist; exit 9")})));
    namespace.apply(&[owned_by(&namespace.get(&format!("{kind}/orders")), submitter)]);
    namespace.await_condition("job/orders-job-submitter", "Failed");

    failing_hook_with(&namespace, json!({"targets": [{"kind": kind, "name": "orders"}], "explain": "logs"})).names(&[
        "DeployFailed",
        "taskManager",
        "pod/orders-job-submitter-",
        "exit 9",
        "JAR file does not exist",
    ]);
}

#[test]
fn without_permission_the_rule_that_would_tell_more() {
    let namespace = Namespace::restricted("cannot-explain");
    namespace.apply(&[deployment("web", pod_spec(unpullable()))]);
    grant(&namespace, &[("WAIT_FOR", "deployment/web"), ("WAIT_EXPLAIN", "off"), ("WAIT_SETTLE", "0")]);
    namespace.apply(&[gate_pod(gate_container(&[("WAIT_FOR", "deployment/web"), ("WAIT_TIMEOUT", SHORT_TIMEOUT)]))]);

    let failure = Failure::of_pod(&namespace, "app=gate");
    failure.names(&["deployment/web", "pending", "list", "pods"]);
    assert_omits(&failure.summary, &[UNPULLABLE_IMAGE]);
}

#[test]
fn a_pod_that_is_edited_to_a_bad_digest_does_not_pass_on_its_old_container() {
    let namespace = Namespace::restricted("edited-pod");
    let lingering = json!({"command": shell("trap '' TERM; sleep 9999"), "readinessProbe": {"exec": {"command": ["true"]}, "timeoutSeconds": 30}});
    let spec = pod_spec(lingering).with(json!({"terminationGracePeriodSeconds": 60}));
    namespace.apply(&[object("v1", "Pod", "web", json!({"spec": spec}))]);
    let gate = |timeout: &str| start_gate(&["pod/web", "-n", &namespace.name, timeout]).finish();
    gate("--timeout=5m").expect_success();
    namespace.kubectl(&["set", "image", "pod/web", &format!("main=localhost/busybox@sha256:{}", "a".repeat(64))]);
    assert_mentions(&gate("--timeout=5s").expect_failure(), &["may still run localhost/busybox:test"]);
}
