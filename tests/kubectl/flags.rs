//! kubectl's flags for the way to the cluster.

use crate::*;

/// Runs both with `flags`, and asserts that both find the target or that neither does.
#[track_caller]
fn assert_both(find: bool, gate: &Gate, flags: &[&str]) {
    let theirs = gate.kubectl(&[&["get", TARGET], flags].concat()).run();
    assert!((theirs.code == 0) == find, "kubectl {flags:?}: {theirs}");
    let ours = gate.clone().args(flags).look();
    assert!((ours.code == 0) == find, "{flags:?}: {ours}");
}

#[test]
fn flags_alone_reach_a_cluster() {
    let ns = ready_namespace();
    let account = ns.account(&[read_everything()]);
    let Kubeconfig { cluster, user, .. } = account.kubeconfig();
    let (server, token) = (cluster["server"].as_str().unwrap(), user["token"].as_str().unwrap());
    let gate = Gate::waiting_for(TARGET).file("ca.crt", ns.cluster.read("ca.crt"));
    let with = |more: &[&'static str]| [&["--server", server, "--token", token, "-n", &ns.name], more].concat();
    assert_both(true, &gate, &with(&["--certificate-authority=ca.crt", "--request-timeout=20s"]));
    assert_both(true, &gate, &with(&["--insecure-skip-tls-verify", "--context=", "--kubeconfig="]));
    assert_both(false, &gate, &with(&[]));
    assert_both(false, &gate, &with(&["--certificate-authority=ca.crt", "--insecure-skip-tls-verify"]));
    let refused = gate.args(&with(&["--insecure-skip-tls-verify", "--token=hunter2"])).look().assert_code(1);
    assert_contains(&refused.stderr, &["401"]);
    assert_lacks(&refused.everything(), &["hunter2"]);
}

#[test]
fn flags_pick_among_a_kubeconfigs_entries_and_win_over_them() {
    let ns = ready_namespace();
    let (reader, nobody) = (ns.account(&[read_everything()]).kubeconfig(), ns.account(&[]).kubeconfig());
    let context = |cluster: &str, user: &str| json!({"cluster": cluster, "user": user, "namespace": ns.name});
    let config = json!({
        "current-context": "bad",
        "contexts": [{"name": "bad", "context": context("dead", "nobody")}, {"name": "good", "context": context("live", "reader")}],
        "clusters": [{"name": "live", "cluster": reader.cluster}, {"name": "dead", "cluster": {"server": "https://127.0.0.1:1"}}],
        "users": [{"name": "reader", "user": reader.user}, {"name": "nobody", "user": nobody.user}],
    });
    let gate = Gate::waiting_for(TARGET).env_file("KUBECONFIG", config.to_string());
    let (server, token) = (reader.cluster["server"].as_str().unwrap(), reader.user["token"].as_str().unwrap());
    for (finds, flags) in [
        (false, &["--context="][..]),
        (false, &["--cluster=live"]),
        (true, &["--cluster=live", "--user=reader"]),
        (true, &["--cluster=live", "--token", token]),
        (true, &["-s", server, "--insecure-skip-tls-verify=true", "--user=reader"]),
        (false, &["--context=good", "--user=absent"]),
        (false, &["--context=good", "--cluster=absent"]),
    ] {
        assert_both(finds, &gate, flags);
    }
    let first_line = gate.args(&["--kube-context", "good"]).look().assert_code(0).log().remove(0);
    assert_contains(
        first_line["message"].as_str().unwrap(),
        &[server, "context good", &format!("namespace {}", ns.name)],
    );
}

#[test]
fn a_user_and_groups_are_impersonated() {
    let ns = ready_namespace();
    let (reader, gate) = (ns.account_named("reader"), gate(&ns.kubeconfig()));
    reader.grant_in(Some(&ns.name), &[read_everything()]);
    assert_both(true, &gate, &["--as", &format!("system:serviceaccount:{}:reader", ns.name)]);
    assert_both(false, &gate, &["--as=nobody"]);
    assert_both(true, &gate, &["--as=nobody", "--as-group=none", "--as-group=system:masters"]);
    assert_both(false, &gate, &["--as-group=system:masters"]);
}

#[test]
fn a_request_that_takes_too_long_is_given_up_and_tried_again() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let flags = ["--server", &format!("http://{}", silent.local_addr().unwrap()), "--request-timeout=1s"];
    let mut waiting = Gate::waiting_for(TARGET).args(&flags).start();
    waiting.wait_for_reason(TARGET, "unknown", "silent for 1s");
    waiting.assert_still_running();
}
