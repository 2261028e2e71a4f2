//! What real charts share between their gates: global defaults, registries and pull secrets.

use crate::helm::Chart;
use crate::objects::*;
use crate::support::{Value, assert_contains, assert_lacks, json};

fn hook(gate: &str) -> String {
    format!("- {{template: hook, name: up, hooks: post-install, gate: {{targets: [job/a], {gate}}}}}\n")
}

fn job(global: &str, gate: &str) -> Value {
    only(&Chart::calling(&hook(gate)).values(&format!("global: {{{global}}}")).render(), "Job").clone()
}

#[test]
fn a_gates_own_keys_win_over_the_global_ones() {
    let job = job("readygate: {timeout: 1m, stableFor: 5s, tolerations: [{key: a}]}", "timeout: 2m, stableFor: ''");
    assert_eq!(["WAIT_TIMEOUT", "WAIT_STABLE_FOR"].map(|name| environment(&job)[name].clone()), ["2m", "5s"]);
    assert_eq!(pod_spec(&job)["tolerations"], json!([{"key": "a"}]));
    let job = self::job("readygate: {stableFor: 5s}", "env: {WAIT_STABLE_FOR: 2s}");
    assert_eq!(environment(&job)["WAIT_STABLE_FOR"], "2s");
}

#[test]
fn global_keys_for_jobs_pass_an_init_container_by() {
    let calls = "- {template: initContainer, gate: {targets: [job/a]}}\n\
                 - {template: rbac, serviceAccount: app, gate: {targets: [job/a]}}";
    let global = "global: {readygate: {image: a/b, priorityClassName: high, serviceAccount: ci, extraRules: [{verbs: [delete]}]}}";
    let objects = Chart::calling(calls).values(global).render();
    assert_eq!(gate_container(only(&objects, "Pod")).unwrap()["image"], "a/b");
    assert_lacks(&Value::from(objects).to_string(), &["high", "delete", "events"]);
}

#[test]
fn a_global_switch_turns_off_all_but_the_gates_that_insist() {
    let chart = |gate: &str| Chart::calling(&hook(gate)).values("global: {readygate: {enabled: false}}");
    assert_eq!([chart("").render().len(), chart("enabled: true").render().len()], [0, 4]);
    let error = Chart::calling(&hook("")).values("global: {readygate: {targets: [job/a]}}").template("helm4");
    assert_contains(&error.unwrap_err(), &["global.readygate: unknown key \"targets\""]);
}

#[test]
fn an_image_is_a_string_a_template_or_a_map() {
    let version = env!("CARGO_PKG_VERSION");
    for (global, image, expected) in [
        ("imageRegistry: mirror", "'r.example/{{ .Values.app }}:1'", "r.example/db:1".to_owned()),
        ("", "{registry: r.example, repository: a/b, tag: '1.10'}", "r.example/a/b:1.10".into()),
        ("imageRegistry: 'mirror:5000/'", "{registry: r.example, repository: b, tag: 2}", "mirror:5000/b:2".into()),
        (
            "imageRegistry: ''",
            "{registry: r.example, repository: b, tag: '', digest: ''}",
            format!("r.example/b:{version}"),
        ),
        ("", "{repository: b, digest: 'sha256:ab'}", "b@sha256:ab".into()),
        ("", "{repository: b, tag: v1, digest: 'sha256:ab'}", "b:v1@sha256:ab".into()),
    ] {
        assert_eq!(gate_container(&job(global, &format!("image: {image}"))).unwrap()["image"], expected);
    }
}

#[test]
fn global_pull_secrets_are_added_to_a_jobs_own() {
    for global in ["[{name: shared}, own, {name: ''}]", "shared", "{name: shared}"] {
        let job = job(&format!("imagePullSecrets: {global}"), "imagePullSecrets: [own]");
        assert_eq!(pod_spec(&job)["imagePullSecrets"], json!([{"name": "own"}, {"name": "shared"}]));
    }
}

#[test]
fn a_job_takes_labels_annotations_a_priority_a_ttl_and_variables_from_a_secret() {
    let keys = "labels: {team: shop}, annotations: {note: 1}, priorityClassName: high, ttlSecondsAfterFinished: 0,
         envFrom: [{secretRef: {name: db}}], failStuckAfter: 1m";
    let job = job("", keys);
    assert_eq!((&job["metadata"]["labels"]["team"], annotation(&job, "note")), (&json!("shop"), Some("1")));
    assert_eq!(
        (&job["spec"]["ttlSecondsAfterFinished"], &pod_spec(&job)["priorityClassName"]),
        (&json!(0), &json!("high"))
    );
    assert_eq!(gate_container(&job).unwrap()["envFrom"], json!([{"secretRef": {"name": "db"}}]));
    assert_eq!(environment(&job)["WAIT_FAIL_STUCK_AFTER"], "1m");
}
