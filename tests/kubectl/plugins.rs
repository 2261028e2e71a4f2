//! Credential plugins.

use crate::*;

const V1BETA1: &str = "client.authentication.k8s.io/v1beta1";
const PROMPT: &str = "To sign in, enter the code WDJB-MJHT";

fn gate_with_plugin(ns: &Namespace, user: Value, status: Value) -> Gate {
    let answer: Value = exec_answer(json!({"token": ns.cluster.admin_token}).with(status)).parse().unwrap();
    let answer = answer.with(json!({"apiVersion": user["exec"]["apiVersion"]}));
    gate(&ns.kubeconfig().user(user)).file("answer.json", answer.to_string())
}

/// Signs in once `program` has shown the prompt, which must be during the plugin's first run.
#[track_caller]
fn sign_in(program: Gate) -> Outcome {
    // The clone keeps the folder until the end.
    let mut running = program.clone().file("runs", "").timeout("15s").start();
    let folder = running.folder().to_owned();
    eventually("the prompt or the end", || (running.stderr().contains(PROMPT) || !running.is_running()).then_some(()));
    assert!(running.is_running(), "the prompt was not shown in time:\n{}", running.stderr());
    std::fs::write(folder.join("signed-in"), "").unwrap();
    let outcome = running.finish().assert_code(0);
    assert_eq!(std::fs::read_to_string(folder.join("runs")).unwrap(), "run\n", "{outcome}");
    outcome
}

#[test]
fn a_device_code_prompt_is_shown_while_the_plugin_waits_with_no_terminal() {
    let ns = ready_namespace();
    let script = "echo run >>runs; cat prompt >&2
        while [ -e KUBECONFIG ] && [ ! -e signed-in ]; do sleep 0.1; done; cat answer.json";
    let cases = [
        ("Never", "\n", "text"),
        ("IfAvailable", ": ", "text"),
        ("IfAvailable", "\n", "json"),
        ("Never", ": ", "json"),
    ];
    side_by_side(cases, |(mode, end, format)| {
        let gate = || {
            let user = exec_plugin(script).with(json!({"exec": {"interactiveMode": mode}}));
            gate_with_plugin(&ns, user, json!({}))
                .file("prompt", format!("{PROMPT}{end}"))
                .env("WAIT_LOG_FORMAT", format)
        };
        sign_in(gate().kubectl(&["get", TARGET]));
        let outcome = sign_in(gate());
        assert_lacks(&outcome.everything(), &[&ns.cluster.admin_token]);
        if format == "json" {
            assert!(outcome.log().iter().any(|line| line.to_string().contains(PROMPT)), "{outcome}");
        }
    });
}

#[test]
fn a_plugins_fields_may_be_null_or_empty() {
    let ns = ready_namespace();
    let cases = [
        json!({"apiVersion": V1BETA1, "interactiveMode": ""}),
        json!({"apiVersion": V1BETA1, "interactiveMode": null}),
        json!({"env": null, "installHint": null, "provideClusterInfo": null}),
        json!({"env": [{"name": "EMPTY", "value": ""}, {"name": "NULL", "value": null}, {"name": "BARE"}]}),
    ];
    each(cases.map(|fields| (fields.to_string(), fields)), |fields| {
        let user = exec_plugin("cat answer.json").with(json!({"exec": fields}));
        assert_both_pass(gate_with_plugin(&ns, user, json!({})));
    });
}

#[test]
fn a_plugins_answer_may_have_empty_fields_or_be_yaml() {
    let (ns, user) = (ready_namespace(), exec_plugin("cat answer.json"));
    let answering = |status| gate_with_plugin(&ns, user.clone(), status);
    let Identity { certificate, key } = front::clusters_identity("admin");
    let yaml = format!(
        "apiVersion: {}\nkind: ExecCredential\nstatus:\n  token: '{}'\n",
        user["exec"]["apiVersion"], ns.cluster.admin_token
    );
    let cases = [
        (
            "no certificate",
            answering(json!({"clientCertificateData": "", "clientKeyData": "", "expirationTimestamp": null})),
        ),
        ("no token", answering(json!({"token": "", "clientCertificateData": certificate, "clientKeyData": key}))),
        ("YAML", answering(json!({})).file("answer.json", yaml)),
    ];
    each(cases, assert_both_pass);
}

#[test]
fn a_plugin_is_not_run_beside_a_token_or_a_certificate() {
    let ns = ready_namespace();
    let cases = [
        ("token", json!({"token": ns.cluster.admin_token})),
        (
            "certificate",
            json!({"client-certificate": ns.cluster.file("admin.crt"), "client-key": ns.cluster.file("admin.key")}),
        ),
    ];
    each(cases, |fields| assert_both_pass(gate(&ns.kubeconfig().user(exec_plugin("exit 1").with(fields)))));
}
