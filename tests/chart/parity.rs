//! The library, the example and the plain manifests grant what `readygate rbac` prints, and wait for what was written.

use std::collections::{BTreeMap, BTreeSet};

use readygate::k8s::builtins::{BUILTINS, Builtin};

use crate::grants::{Grant, grants};
use crate::helm::Chart;
use crate::objects::*;
use crate::support::{Manifest, Value, json};

/// The program's built-in kinds, a row each: apiVersion, kind, plural, then any short names.
fn builtins() -> Vec<Vec<String>> {
    let row =
        |builtin: &Builtin| [builtin.api_version].into_iter().chain(builtin.spellings()).map(String::from).collect();
    BUILTINS.iter().map(row).collect()
}

fn printed_grants(account: &str, environment: &BTreeMap<String, String>) -> BTreeSet<Grant> {
    let printed = readygate(&["rbac", "--service-account", &format!("shop/{account}")], environment);
    grants(&parse_documents(&printed), "shop", account)
}

/// Renders each gate as a hook, and compares it with what the program makes of the same gate as it was written.
fn assert_parity(gates: &[Value]) {
    let call = |(index, gate)| json!({"template": "hook", "name": format!("g{index}"), "hooks": "test", "gate": gate});
    let calls: String = gates.iter().enumerate().map(|gate| format!("- {}\n", call(gate))).collect();
    let objects = Chart::calling(&calls).render();
    let jobs = of_kind(&objects, "Job");
    for (index, gate) in gates.iter().enumerate() {
        let account = format!("rel-g{index}");
        let written = BTreeMap::from([
            ("WAIT_FOR".into(), gate["targets"].to_string()),
            ("WAIT_RULES".into(), gate.get("rules").map(Value::to_string).unwrap_or_default()),
            ("WAIT_EXPLAIN".into(), gate["explain"].as_str().unwrap_or_default().into()),
            ("WAIT_FOLLOW_LOGS".into(), gate["followLogs"].as_bool().unwrap_or_default().to_string()),
            ("WAIT_SETTLE".into(), gate["settle"].as_str().unwrap_or_default().into()),
            ("WAIT_FAIL_STUCK_AFTER".into(), gate["failStuckAfter"].as_str().unwrap_or_default().into()),
            ("WAIT_NAMESPACE".into(), gate["env"]["WAIT_NAMESPACE"].as_str().unwrap_or_default().into()),
        ]);
        assert_eq!(grants(&objects, "shop", &account), printed_grants(&account, &written), "{gate}");
        let rendered = environment(jobs.iter().find(|job| name(job) == account).unwrap());
        assert_eq!(rendered.contains_key("WAIT_FOLLOW_LOGS"), gate["followLogs"] == true, "{gate}");
        assert_eq!(readygate(&["validate"], &rendered), readygate(&["validate"], &written), "{gate}");
    }
}

#[test]
fn every_spelling_of_every_builtin_kind() {
    let gate = |row: &Vec<String>| {
        let (group, version) = row[0].split_once('/').unwrap_or(("", &row[0]));
        let mut targets = vec![
            json!({"kind": row[1], "apiVersion": row[0]}),
            json!({"kind": format!("{}.{group}", row[2])}),
            json!({"kind": format!("{}.{version}.{group}", row[2])}),
        ];
        targets.extend(row[1..].iter().flat_map(|word| [json!({"kind": word}), json!({"kind": word.to_uppercase()})]));
        // With a name each, every spelling leaves its own mark on the Role.
        let named =
            targets.into_iter().enumerate().map(|(index, target)| target.with(json!({"name": format!("n{index}")})));
        json!({"targets": Value::from_iter(named), "explain": "off"})
    };
    assert_parity(&builtins().iter().map(gate).collect::<Vec<_>>());
}

fn every_kind_in_every_shape(settings: Value) {
    let mut kinds: Vec<Value> = builtins().iter().map(|row| json!({"kind": row[1]})).collect();
    kinds.extend([
        json!({"kind": "all"}),
        json!({"kind": "certificates.cert-manager.io"}),
        json!({"kind": "clusterissuers.cert-manager.io", "clusterScoped": true}),
    ]);
    let shapes = [
        json!({"name": "db"}),
        json!({"selector": "app=db"}),
        json!({"namespace": "*"}),
        json!({"namespace": "data", "for": "exists"}),
        json!({"namespace": "shop", "for": "deleted"}),
    ];
    let gate =
        |kind: &Value, shape: &Value| json!({"targets": [kind.clone().with(shape.clone())]}).with(settings.clone());
    assert_parity(&kinds.iter().flat_map(|kind| shapes.iter().map(|shape| gate(kind, shape))).collect::<Vec<_>>());
}

#[test]
fn every_kind_with_explain_off() {
    every_kind_in_every_shape(json!({"explain": "off"}));
}

#[test]
fn every_kind_with_explain_pods() {
    every_kind_in_every_shape(json!({"explain": "pods"}));
}

#[test]
fn every_kind_with_explain_logs() {
    every_kind_in_every_shape(json!({"explain": "logs"}));
}

#[test]
fn every_kind_when_failing_early() {
    every_kind_in_every_shape(json!({"explain": "off", "failStuckAfter": "1m"}));
}

#[test]
fn every_kind_when_following_logs() {
    every_kind_in_every_shape(json!({"explain": "off", "followLogs": true}));
}

#[test]
fn settling_and_draining_need_pods() {
    let gate = |settle: &str, check: &str| json!({"targets": [{"kind": "deploy", "name": "web", "for": check}], "explain": "off", "settle": settle});
    let gates = ["0", "0s", "0.5", "1m"].map(|settle| ["ready", "drained", "exists"].map(|check| gate(settle, check)));
    assert_parity(gates.as_flattened());
}

#[test]
fn mixed_configurations() {
    let lists = parse_documents(include_str!("configurations.yaml"));
    let variants = [
        json!({}),
        json!({"explain": "off"}),
        json!({"explain": "logs"}),
        json!({"env": {"WAIT_NAMESPACE": "elsewhere"}}),
    ];
    let gates =
        lists.iter().flat_map(|list| variants.iter().map(move |more| json!({"targets": list}).with(more.clone())));
    assert_parity(&gates.collect::<Vec<_>>());
}

#[test]
fn rules_reach_the_gate_and_change_its_role() {
    let rules = [
        json!([{"kind": "Service", "for": "exists"}]),
        json!([{"KIND": "all", "forAny": ["exists", "condition=Up"]}]),
        json!([{"kind": ["svc", "Widget"], "forAny": ["ready", "condition=Up"]}]),
        json!([{"kind": "ValidatingWebhookConfiguration", "for": "serving"}]),
        json!([{"kind": "services.v1.", "failOn": "jsonpath={.a}>1"}]),
        json!([{"kind": "Service", "apiVersion": "serving.knative.dev/v1", "for": "exists"}]),
        json!([{"kind": "Service.serving.knative.dev", "for": "exists"}, {"kind": "wd", "for": "finished"}]),
    ];
    let targets = [
        json!({"kind": "svc", "name": "db"}),
        json!({"kind": "svc", "minReplicas": 2}),
        json!({"kind": "all"}),
        json!({"kind": "validatingwebhookconfigurations"}),
        json!({"kind": "validatingwebhookconfigurations", "for": "exists"}),
    ];
    let gates =
        rules.iter().flat_map(|rules| targets.iter().map(move |target| json!({"targets": [target], "rules": rules})));
    assert_parity(&gates.collect::<Vec<_>>());

    let rule = r#"{kind: Widget.example.com, for: "jsonpath={$.status.app}=={{ .Values.app }}"}"#;
    let call = format!("- {{template: initContainer, gate: {{targets: [{{kind: Pod}}], rules: [{rule}]}}}}");
    let rendered = environment(&Chart::calling(&call).render()[0]);
    let expected = json!([{"kind": "Widget.example.com", "for": "jsonpath={$.status.app}==db"}]);
    assert_eq!(serde_yaml::from_str::<Value>(&rendered["WAIT_RULES"]).unwrap(), expected);
}

/// Returns how many gates `objects` holds.
fn assert_gates_have_their_rules(source: &str, objects: &[Value]) -> usize {
    let workloads: Vec<_> = objects.iter().filter(|object| gate_container(object).is_some()).collect();
    for workload in &workloads {
        let (account, environment) = (text(&pod_spec(workload)["serviceAccountName"]), environment(workload));
        assert!(of_kind(objects, "ServiceAccount").iter().any(|object| name(object) == account), "{source}: {account}");
        assert!(!readygate(&["validate"], &environment).is_empty(), "{source}");
        assert_eq!(grants(objects, "shop", account), printed_grants(account, &environment), "{source}: {account}");
    }
    workloads.len()
}

#[test]
fn each_plain_manifest_has_a_valid_gate_and_just_its_rules() {
    for (file, content) in plain_manifests() {
        assert_eq!(assert_gates_have_their_rules(&file, &parse_documents(&content)), 1, "{file}");
    }
}

#[test]
fn the_example_has_valid_gates_and_just_their_rules() {
    assert_eq!(assert_gates_have_their_rules("example", &Chart::example().render()), 4);
}
