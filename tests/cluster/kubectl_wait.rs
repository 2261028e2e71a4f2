//! Our checks beside the real `kubectl wait`, on the same objects.

use crate::support::*;

/// Asserts each (check, whether we pass, whether kubectl passes) on one custom object.
fn compare(status: Value, cases: &[(&str, bool, bool)]) {
    let ns = Namespace::new();
    let crd = Crd::unique().installed(&ns.cluster);
    ns.create_with_status(crd.object("subject").labelled("app.kubernetes.io/name=shop"), status);
    let target = format!("{}/subject", crd.full_name());
    // kubectl gets a cache of its own, since the shared one may be older than this kind.
    let cache = tempfile::tempdir().unwrap();
    for &(check, we_pass, kubectl_passes) in cases {
        let flag = format!("--for={check}");
        let ours = ns.gate("").args(&[&target, &flag]).look();
        assert_eq!(ours.report["outcome"], if we_pass { "ready" } else { "timeout" }, "{check}: {ours}");

        let mut kubectl = ns.cluster.kubectl();
        kubectl.args(["wait", "--timeout=0", "--namespace", &ns.name, &target, &flag]);
        let theirs = kubectl.arg("--cache-dir").arg(cache.path()).output().expect("kubectl is on PATH");
        let complaint = String::from_utf8_lossy(&theirs.stderr);
        assert_eq!(theirs.status.success(), kubectl_passes, "kubectl, {check}: {complaint}");
        assert_lacks(&complaint, &["doesn't have a resource type", "NotFound"]);
    }
}

fn assert_agree(status: Value, cases: &[(&str, bool)]) {
    compare(status, &cases.iter().map(|&(check, holds)| (check, holds, holds)).collect::<Vec<_>>());
}

#[test]
fn conditions_agree() {
    let status = json!({"conditions": [
        {"type": "Ready", "status": "True"},
        {"type": "Degraded", "status": "False"},
        {"type": "Synced", "status": "Unknown"},
        {"type": "Current", "status": "True", "observedGeneration": 1},
        {"type": "example.com/Scaled", "status": "True"},
    ]});
    assert_agree(
        status,
        &[
            ("condition=Ready", true),
            ("condition=ready", true),
            ("condition=Ready=true", true),
            ("condition=Ready=False", false),
            ("condition=Degraded", false),
            ("condition=Degraded=false", true),
            ("condition=Synced=Unknown", true),
            ("condition=Synced=False", false),
            ("condition=Current", true),
            ("condition=example.com/Scaled", true),
            ("condition=Absent", false),
            ("condition=Absent=False", false),
            ("delete", false),
        ],
    );
}

#[test]
fn stale_conditions_agree() {
    let stale_condition = json!({"conditions": [{"type": "Ready", "status": "True", "observedGeneration": 0}]});
    assert_agree(stale_condition, &[("condition=Ready", false)]);
    let stale_status = conditions(&[("Ready", "True")]).with(json!({"observedGeneration": 0}));
    assert_agree(stale_status, &[("condition=Ready", false)]);
}

fn rich_status() -> Value {
    conditions(&[("Ready", "True"), ("Degraded", "False")]).with(json!({
        "phase": "Running", "replicas": 3, "failures": 0, "paused": false, "note": "", "message": "all is well",
        "members": [{"name": "a", "up": true, "lag": 0}, {"name": "b", "up": true, "lag": 7}], "errors": [],
    }))
}

#[test]
fn json_paths_agree() {
    assert_agree(
        rich_status(),
        &[
            ("jsonpath={.status.phase}=Running", true),
            ("jsonpath={.status.phase}=running", false),
            ("jsonpath={.status.phase}", true),
            ("jsonpath={.status.absent}", false),
            ("jsonpath={.status.absent}=x", false),
            ("jsonpath={.status.replicas}=3", true),
            ("jsonpath={.status.replicas}=30", false),
            ("jsonpath={.status.failures}=0", true),
            ("jsonpath={.status.paused}=false", true),
            ("jsonpath={.status.message}=all is well", true),
            ("jsonpath={.status['phase']}=Running", true),
            (r"jsonpath={.metadata.labels.app\.kubernetes\.io/name}=shop", true),
            (r"jsonpath={.metadata['labels.app\.kubernetes\.io/name']}=shop", true),
            (r#"jsonpath={.status.conditions[?(.type=="Ready")].status}=True"#, true),
            (r#"jsonpath={.status.conditions[?(.type=="Degraded")].status}=True"#, false),
            ("jsonpath={.status.members[1].name}=b", true),
            ("jsonpath={.status.members[-1].name}=b", true),
            ("jsonpath={.status.members[5].name}", false),
            ("jsonpath={.status.members[?(@.lag>5)].name}=b", true),
            (r#"jsonpath={.status.conditions[?(@.type=="Ready")].status}=True"#, true),
            (r#"jsonpath={.status.conditions[?(@.type=="Degraded")].status}=True"#, false),
            (r#"jsonpath={.status.conditions[?(@.type=="Absent")].status}"#, false),
        ],
    );
}

#[test]
fn json_paths_differ_only_on_empty_values_several_results_and_dotted_keys() {
    compare(
        rich_status(),
        &[
            ("jsonpath={.metadata.labels['app.kubernetes.io/name']}=shop", true, false),
            ("jsonpath={.status.note}", false, true),
            ("jsonpath={.status.errors}", false, true),
            ("jsonpath={.status.members[*].up}=true", true, false),
            ("jsonpath={.status.members[*].lag}=0", false, false),
        ],
    );
}

/// `kubectl wait` puts a dot before these, and then finds nothing.
#[test]
fn a_path_that_starts_with_a_bracket_selects_as_in_kubectl_get() {
    let ns = Namespace::new();
    ns.create_with_status(pod("db"), pod_ready());
    for (path, is_found) in
        [("{['status.phase']}", true), ("{['status']['phase']}", true), (r"{['status\.phase']}", false)]
    {
        let theirs =
            ns.cluster.kubectl().args(["get", "pod/db", "-n", &ns.name, &format!("-ojsonpath={path}")]).output();
        assert_eq!(theirs.unwrap().stdout == b"Running", is_found, "kubectl, {path}");
        let ours = ns.gate("").args(&["pod/db", &format!("--fail-on=jsonpath={path}=Running")]).look();
        assert_eq!(ours.report["outcome"], if is_found { "failed" } else { "ready" }, "{path}: {ours}");
    }
}
