use super::Case;
use crate::k8s::resource::Resource;
use crate::model::fact::Judgement;
use crate::model::verdict::State::{self, Failed, Pending, Ready};
use crate::plan::plan_of;
use serde_json::{Value, json};

/// The state of an object of the target's kind, at generation 2.
fn state(target: &str, spec: Value, status: Value) -> State {
    let plan = plan_of(target);
    let resource = Resource::builtin(target.split('/').next().unwrap());
    let object = json!({"metadata": {"name": "a", "generation": 2}, "spec": spec, "status": status});
    match Case::new(&resource, &object, &plan.targets[0].criteria).judge() {
        Judgement::Verdict(verdict) => {
            assert!(!verdict.reason.is_empty());
            verdict.state
        }
        other => panic!("{other:?}"),
    }
}

fn conditions(pairs: &[(&str, &str)]) -> Value {
    json!({"conditions": pairs.iter().map(|(kind, status)| json!({"type": kind, "status": status})).collect::<Value>()})
}

fn counts(replicas: i64, updated: i64, available: i64) -> Value {
    json!({"observedGeneration": 2, "replicas": replicas, "updatedReplicas": updated,
        "readyReplicas": available, "availableReplicas": available})
}

fn with(mut status: Value, key: &str, value: Value) -> Value {
    status[key] = value;
    status
}

fn check(table: Vec<(&str, Value, Value, State)>) {
    for (target, spec, status, expected) in table {
        assert_eq!(state(target, spec.clone(), status.clone()), expected, "{target} {spec} {status}");
    }
}

#[test]
fn replica_workloads() {
    let three = || json!({"replicas": 3});
    let strategy = |strategy| with(three(), "updateStrategy", strategy);
    let overdue = || json!([{"type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded"}]);
    check(vec![
        ("deploy/a", three(), counts(3, 3, 3), Ready),
        ("deploy/a", three(), counts(3, 3, 2), Pending),
        ("deploy/a", three(), counts(4, 3, 4), Pending),
        ("deploy/a", three(), counts(3, 2, 3), Pending),
        ("deploy/a", three(), counts(4, 4, 3), Pending),
        ("deploy/a", three(), with(counts(3, 3, 3), "observedGeneration", json!(1)), Pending),
        ("deploy/a", three(), with(counts(3, 3, 1), "conditions", overdue()), Failed),
        ("deploy/a", three(), with(counts(3, 3, 3), "conditions", overdue()), Ready),
        ("deploy/a", json!({}), json!({"observedGeneration": 2}), Pending),
        ("deploy/a", json!({"replicas": 0}), json!({"observedGeneration": 2}), Ready),
        ("deploy/a", json!({"replicas": 0}), json!({}), Pending),
        ("deploy/a", json!({"replicas": 0}), counts(3, 3, 3), Pending),
        ("deploy/a --min-replicas=50%", three(), counts(4, 1, 2), Ready),
        ("deploy/a --min-replicas=50%", three(), counts(3, 3, 1), Pending),
        ("deploy/a --min-replicas=4", three(), counts(3, 3, 3), Pending),
        ("rs/a", three(), counts(3, 0, 3), Ready),
        ("rc/a", three(), counts(4, 0, 4), Pending),
        ("sts/a", three(), counts(3, 3, 3), Ready),
        ("sts/a", three(), counts(3, 2, 3), Pending),
        ("sts/a", strategy(json!({"type": "OnDelete"})), counts(3, 0, 3), Ready),
        ("sts/a", strategy(json!({"type": "OnDelete"})), counts(3, 3, 0), Pending),
        (
            "sts/a",
            with(three(), "minReadySeconds", json!(5)),
            with(counts(3, 3, 3), "availableReplicas", json!(2)),
            Pending,
        ),
    ]);
}

#[test]
fn a_partition_leaves_no_pod_at_a_third_revision() {
    for (partition, update_revision, updated, current, expected) in [
        (2, "v2", 1, 2, Ready),
        (2, "v2", 0, 3, Pending),
        (2, "v2", 2, 1, Ready),
        (2, "v2", 1, 1, Pending),
        (2, "v1", 2, 2, Pending),
        (2, "v1", 3, 3, Ready),
        (5, "v2", 0, 3, Ready),
        (0, "v2", 3, 0, Ready),
    ] {
        let spec = json!({"replicas": 3, "updateStrategy": {"rollingUpdate": {"partition": partition}}});
        let status = with(counts(3, updated, 3), "currentReplicas", json!(current));
        let status = with(with(status, "currentRevision", json!("v1")), "updateRevision", json!(update_revision));
        check(vec![("sts/a", spec, status, expected)]);
    }
}

#[test]
fn kinds_that_only_discovery_finds() {
    let criteria = &plan_of("cm/a").targets[0].criteria;
    for (group, kind, status, expected) in [
        ("certificates.k8s.io", "PodCertificateRequest", json!({}), Pending),
        ("certificates.k8s.io", "PodCertificateRequest", conditions(&[("Issued", "True")]), Ready),
        ("certificates.k8s.io", "PodCertificateRequest", conditions(&[("Denied", "True")]), Failed),
        ("certificates.k8s.io", "ClusterTrustBundle", Value::Null, Ready),
        ("storagemigration.k8s.io", "StorageVersionMigration", conditions(&[("Running", "True")]), Pending),
        ("storagemigration.k8s.io", "StorageVersionMigration", conditions(&[("Succeeded", "True")]), Ready),
        ("storagemigration.k8s.io", "StorageVersionMigration", conditions(&[("Failed", "True")]), Failed),
        ("internal.apiserver.k8s.io", "StorageVersion", conditions(&[("AllEncodingVersionsEqual", "False")]), Pending),
        ("internal.apiserver.k8s.io", "StorageVersion", conditions(&[("AllEncodingVersionsEqual", "True")]), Ready),
        ("storage.k8s.io", "Novelty", Value::Null, Pending),
        ("storage.k8s.io", "Novelty", conditions(&[("Ready", "False")]), Pending),
        ("storage.k8s.io", "Novelty", conditions(&[("Ready", "True")]), Ready),
    ] {
        let resource = Resource { group: group.into(), kind: kind.into(), has_status: true, ..Resource::default() };
        let judgement = Case::new(&resource, &json!({"status": status}), criteria).judge();
        assert!(matches!(&judgement, Judgement::Verdict(it) if it.state == expected), "{kind} {status} {judgement:?}");
    }
}

#[test]
fn daemon_sets() {
    let status = |desired: Value, updated: i64, available: i64| {
        json!({"observedGeneration": 2, "desiredNumberScheduled": desired,
            "updatedNumberScheduled": updated, "numberAvailable": available})
    };
    check(vec![
        ("ds/a", json!({}), status(json!(1), 1, 1), Ready),
        ("ds/a", json!({}), status(json!(1), 1, 0), Pending),
        ("ds/a", json!({}), status(json!(2), 1, 2), Pending),
        ("ds/a", json!({"updateStrategy": {"type": "OnDelete"}}), status(json!(2), 0, 2), Ready),
        ("ds/a", json!({}), status(json!(0), 0, 0), Ready),
        ("ds/a", json!({}), status(json!("many"), 0, 0), Pending),
        ("ds/a", json!({}), json!({"desiredNumberScheduled": 0}), Pending),
    ]);
}

#[test]
fn kinds_that_run_once() {
    let running = || with(conditions(&[("Ready", "True")]), "phase", json!("Running"));
    let never = || json!({"restartPolicy": "Never"});
    check(vec![
        ("pod/a", json!({}), running(), Ready),
        ("pod/a", never(), running(), Pending),
        ("pod/a --for=condition=ready", never(), running(), Ready),
        ("pod/a", never(), json!({"phase": "Succeeded"}), Ready),
        ("pod/a", json!({"restartPolicy": "Always"}), json!({"phase": "Succeeded", "reason": "Terminated"}), Failed),
        ("pod/a", json!({}), json!({"phase": "Failed"}), Failed),
        ("pod/a --for=finished", json!({}), json!({"phase": "Failed"}), Ready),
        ("pod/a --for=exists", json!({}), json!({"phase": "Failed"}), Ready),
        ("job/a", json!({}), with(conditions(&[("Complete", "True")]), "failed", json!(2)), Ready),
        ("job/a", json!({}), json!({"succeeded": 1}), Pending),
        ("job/a", json!({}), json!({"failed": 9}), Pending),
        ("job/a", json!({}), conditions(&[("SuccessCriteriaMet", "True"), ("Failed", "False")]), Pending),
        ("job/a", json!({}), conditions(&[("FailureTarget", "True")]), Failed),
        ("job/a --for=finished", json!({}), conditions(&[("FailureTarget", "True")]), Pending),
        ("job/a --for=condition=Failed", json!({}), conditions(&[("FailureTarget", "True")]), Pending),
        ("job/a --for=condition=Failed", json!({}), conditions(&[("Failed", "True")]), Ready),
        ("job/a --for=condition=Complete", json!({}), conditions(&[("Failed", "True")]), Failed),
    ]);
}

#[test]
fn other_built_in_kinds() {
    let budget = |healthy: i64| json!({"observedGeneration": 2, "currentHealthy": healthy, "desiredHealthy": 2});
    let disabled = json!([{"type": "AbleToScale", "status": "True"},
        {"type": "ScalingActive", "status": "False", "reason": "ScalingDisabled"}]);
    let table = [
        ("ing/a", json!({"loadBalancer": {"ingress": [{"ip": "192.0.2.1"}]}}), Ready),
        ("ing/a", json!({"loadBalancer": {}}), Pending),
        ("pvc/a", json!({"phase": "Bound"}), Ready),
        ("pvc/a", json!({"phase": "Lost"}), Failed),
        ("pv/a", json!({"phase": "Available"}), Ready),
        ("pv/a", json!({"phase": "Released"}), Pending),
        ("pdb/a", budget(2), Ready),
        ("pdb/a", budget(1), Pending),
        ("pdb/a", json!({}), Pending),
        (
            "pdb/a",
            with(budget(2), "conditions", json!([{"type": "DisruptionAllowed", "reason": "SyncFailed"}])),
            Pending,
        ),
        ("hpa/a", conditions(&[("AbleToScale", "True"), ("ScalingActive", "False")]), Pending),
        ("hpa/a", json!({"conditions": disabled}), Ready),
        ("node/a", conditions(&[("Ready", "Unknown")]), Pending),
        ("ns/a", json!({"phase": "Active"}), Ready),
        ("apiservice/a", conditions(&[("Available", "True")]), Ready),
        ("crd/a", conditions(&[("NamesAccepted", "True")]), Pending),
        ("crd/a", conditions(&[("NamesAccepted", "False")]), Failed),
        ("cronjob/a", json!({}), Ready),
    ];
    check(table.into_iter().map(|(target, status, expected)| (target, json!({}), status, expected)).collect());
}

#[test]
fn checks_on_fields() {
    let table = [
        ("cj/a --for=jsonpath={.status.x}", json!({"x": false}), Ready),
        ("cj/a --for=jsonpath={.status.x}", json!({"x": []}), Pending),
        ("cj/a --for=jsonpath={.status.x[*]}=1", json!({"x": [1, 1.0, "1"]}), Ready),
        ("cj/a --for=jsonpath={.status.x[*]}=1", json!({"x": [1, 2]}), Pending),
        ("cj/a --for=jsonpath={.status.x[*]}=1", json!({"x": []}), Pending),
        ("cj/a --for=jsonpath={.status.x}=1", json!({"x": 1, "observedGeneration": 1}), Pending),
        ("cj/a --for=exists", json!({"observedGeneration": 1}), Ready),
        ("cj/a --for=condition=A=false", conditions(&[("A", "False")]), Ready),
        ("cj/a --for=condition=A=false", conditions(&[]), Pending),
        (
            "cj/a --for=condition=A",
            json!({"conditions": [{"type": "A", "status": true, "observedGeneration": 1}]}),
            Pending,
        ),
        ("cj/a --for=condition=A --for=condition=B", conditions(&[("A", "True")]), Pending),
        ("cj/a --for=condition=A --fail-on=condition=B", conditions(&[("A", "True"), ("B", "True")]), Failed),
        ("cj/a --fail-on=condition=B", with(conditions(&[("B", "True")]), "observedGeneration", json!(1)), Pending),
    ];
    check(table.into_iter().map(|(target, status, expected)| (target, json!({}), status, expected)).collect());
}

#[test]
fn endpoints_count_once_and_only_if_they_serve() {
    let slice = |address: &str, pod: Value, conditions: Value| {
        super::endpoints::read(
            &json!({"endpoints": [{"addresses": [address], "targetRef": {"name": pod}, "conditions": conditions}]}),
        )
    };
    let two = plan_of("svc/a --min-replicas=2").targets[0].criteria.min_replicas;
    for (slices, minimum, expected) in [
        (vec![slice("10.0.0.1", json!("a"), json!({}))], None, Ready),
        (vec![slice("10.0.0.1", json!("a"), json!({"ready": true, "serving": false}))], None, Pending),
        (vec![slice("10.0.0.1", json!("a"), json!({"ready": true, "terminating": true}))], None, Pending),
        (vec![slice("10.0.0.1", json!("a"), json!({})), slice("fd00::1", json!("a"), json!({}))], two, Pending),
        (vec![slice("10.0.0.1", Value::Null, json!({})), slice("fd00::1", Value::Null, json!({}))], two, Pending),
        (vec![slice("10.0.0.1", json!("a"), json!({})), slice("fd00::2", json!("b"), json!({}))], two, Ready),
    ] {
        assert_eq!(super::endpoints::verdict(&Vec::from_iter(&slices), &[], minimum).state, expected, "{slices:?}");
    }
}
