//! Gates under `--atomic` and `helm test --logs`.

use serde_json::{Value, json};

use crate::harness::gate::TEST_CHART;
use crate::harness::helm::{Helm, RELEASE, Release, with_each_helm};
use crate::harness::objects::*;
use crate::harness::{GATE_IMAGE, assert_mentions};

with_each_helm!(a_rollback_is_diagnosed_first_and_still_happens, helm_test_shows_the_log_of_a_gate_that_passed);

fn values(template: &str, container: Value) -> Value {
    let gate = json!({"image": GATE_IMAGE, "targets": ["deployment/web"]});
    json!({"objects": [deployment("web", pod_spec(container))], "calls": [{"template": template, "name": "why", "gate": gate}]})
}

fn a_rollback_is_diagnosed_first_and_still_happens(helm: Helm) {
    let namespace = helm.namespace("atomic");
    let release = Release::of(TEST_CHART, helm, &namespace);
    let atomic = if helm.program() == "helm3" { "--atomic" } else { "--rollback-on-failure" };
    let deploy = |command: &str, container: Value| {
        let arguments = [command, RELEASE, "./chart", "--values=-", atomic, "--timeout=25s"];
        release.helm(&arguments, &values("diagnosis", container).to_string()).finish()
    };
    let cause = ["deployment/web", UNPULLABLE_IMAGE];
    assert_mentions(
        &deploy("install", unpullable()).expect_failure(),
        &[&cause[..], &["has been uninstalled"]].concat(),
    );

    release.install(&values("diagnosis", json!({}))).finish().expect_success();
    assert_mentions(
        &deploy("upgrade", unpullable()).expect_failure(),
        &[&cause[..], &["has been rolled back"]].concat(),
    );
    assert_ne!(namespace.get("deployment/web")["spec"]["template"]["spec"]["containers"][0]["image"], UNPULLABLE_IMAGE);
}

fn helm_test_shows_the_log_of_a_gate_that_passed(helm: Helm) {
    let namespace = helm.namespace("test-logs");
    let release = Release::of(TEST_CHART, helm, &namespace);
    release.install(&values("test", json!({}))).finish().expect_success();
    for _ in 0..2 {
        let shown = release.helm(&["test", RELEASE, "--logs"], "").finish().expect_success();
        assert_mentions(&shown, &["1 of 1 target ready"]);
    }
}
