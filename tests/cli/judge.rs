//! `readygate judge`.

use crate::support::*;

fn judge(args: &[&str], input: impl AsRef<[u8]>) -> Outcome {
    Gate::command(&["judge"]).args(args).stdin(input).run()
}

fn verdicts(outcome: &Outcome) -> Vec<Value> {
    outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn states(args: &[&str], input: impl AsRef<[u8]>) -> Vec<Value> {
    let outcome = judge(&[args, &["-o", "json"]].concat(), input);
    let states: Vec<_> = verdicts(&outcome).iter().map(|verdict| verdict["state"].clone()).collect();
    assert_eq!(outcome.code == 0, states.iter().all(|state| state == "ready"), "{outcome}");
    states
}

fn objects() -> [Value; 3] {
    let in_state =
        |manifest: Value, status: Value| manifest.with(json!({"metadata": {"namespace": "shop"}, "status": status}));
    [
        in_state(pod("web"), pod_ready()),
        in_state(job("migrate"), job_failed("BackoffLimitExceeded")),
        in_state(pod("db"), pod_unready()),
    ]
}

#[test]
fn reads_streams_and_lists_in_yaml_and_json() {
    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects(), "metadata": {"resourceVersion": ""}});
    let yaml = |value: &Value| serde_yaml::to_string(value).unwrap();
    for input in [
        yaml(&list),
        format!("{list:#}"),
        objects().map(|object| format!("---\n{}", yaml(&object))).concat() + "---\n# nothing more\n",
        objects().map(|object| format!("{object}\n")).concat(),
        objects().map(|object| format!("{object:#}")).concat(),
        format!("\u{feff}{}", yaml(&list).replace('\n', "\r\n")),
    ] {
        assert_eq!(states(&[], &input), ["ready", "failed", "pending"], "{input}");
    }
}

#[test]
fn prints_one_line_an_object_in_order() {
    let input = objects().map(|object| object.to_string()).join("\n");
    let text = judge(&[], &input).assert_code(1).stdout;
    let lines: Vec<_> = text.lines().collect();
    assert_eq!(lines.len(), 3);
    assert_contains(lines[0], &["web", "ready"]);
    assert_contains(lines[1], &["migrate", "failed", "BackoffLimitExceeded"]);
    assert_contains(lines[2], &["db", "pending"]);

    let verdict = &verdicts(&judge(&["-o", "json"], &input))[1];
    let reason = verdict["reason"].as_str().unwrap();
    assert_eq!(
        *verdict,
        json!({"kind": "Job", "namespace": "shop", "name": "migrate", "state": "failed", "reason": reason})
    );
}

#[test]
fn takes_a_check() {
    let input = objects().map(|object| object.to_string()).join("\n");
    assert_eq!(states(&["--for", "exists"], &input), ["ready"; 3]);
    assert_eq!(states(&["--for=finished"], &input), ["pending", "ready", "pending"]);
    assert_eq!(states(&["--for=condition=Ready=False"], &input), ["pending", "failed", "ready"]);
}

#[test]
fn input_with_nothing_to_judge_does_not_pass() {
    for input in ["", "---\n", "{\"kind\": \"List\", \"items\": []}", "just words", "{\"a\": ", "[1, 2]", "a: b"] {
        judge(&[], input).assert_code(1);
    }
    judge(&[], format!("{}\n{{\"kind\": \"Pod\", ", objects()[0])).assert_code(1);
}

#[test]
fn no_shape_of_status_crashes_it_or_passes() {
    let shapes =
        [json!(null), json!(true), json!(-1), json!(1e300), json!("x\ny"), json!([]), json!([null, 1, []]), json!({})];
    let kinds = [
        ("v1", "Pod"),
        ("v1", "PersistentVolumeClaim"),
        ("v1", "Node"),
        ("batch/v1", "Job"),
        ("apps/v1", "Deployment"),
        ("apps/v1", "StatefulSet"),
        ("flinkoperator.k8s.io/v1beta1", "FlinkCluster"),
        ("argoproj.io/v1alpha1", "Application"),
        ("example.com/v1", "Widget"),
    ];
    let mut input = Vec::new();
    for (api_version, kind) in kinds {
        for shape in &shapes {
            let in_fields =
                json!({"conditions": shape, "phase": shape, "replicas": shape, "components": shape, "health": shape});
            let in_condition = json!({"conditions": [{"type": shape, "status": shape, "observedGeneration": shape}]});
            for status in [shape, &in_fields, &in_condition] {
                let fields = json!({"metadata": {"generation": 1}, "spec": {"replicas": 1}, "status": status});
                input.push(manifest(api_version, kind, "odd", fields).to_string());
            }
        }
    }
    let states = states(&[], input.join("\n"));
    assert_eq!(states.len(), input.len());
    for (state, object) in states.iter().zip(&input) {
        assert_ne!(state, "ready", "{object}");
    }
    assert_eq!(judge(&[], input.join("\n")).stdout.lines().count(), input.len());
}

#[test]
fn a_secrets_data_is_not_printed() {
    let secret = manifest("v1", "Secret", "db", json!({"data": {"password": "b3BlbnNlc2FtZQ=="}})).to_string();
    for (check, input) in [("jsonpath={.data.password}=x", &secret[..]), ("ready", &secret[..secret.len() - 1])] {
        assert_lacks(&judge(&["--for", check], input).assert_code(1).everything(), &["b3BlbnNlc2FtZQ"]);
    }
}

#[test]
fn a_named_object_is_no_list_whatever_its_kind_is_called() {
    let status = json!({"conditions": [{"type": "Ready", "status": "False"}]});
    let object = json!({"apiVersion": "example.com/v1", "kind": "AllowList", "metadata": {"name": "a"}, "items": []});
    assert_eq!(states(&[], object.with(json!({"status": status})).to_string()), ["pending"]);
}

#[test]
fn a_list_whose_items_cannot_be_read_is_not_passed_over() {
    let [ready, failed, _] = objects();
    let list = json!({"apiVersion": "v1", "kind": "List", "items": failed});
    assert_eq!(states(&[], format!("{ready}\n{list}")), ["ready", "pending"]);
}

#[test]
fn each_service_is_judged_by_its_own_slices_and_ports() {
    let slice = |service: &str| endpoint_slice(service, service, &[endpoint(1, true)]);
    let input = json!([service("a"), service("b"), service("c"), slice("a"), slice("b").with(json!({"ports": []}))]);
    assert_eq!(states(&[], input.to_string())[..3], ["ready", "pending", "pending"]);
}
