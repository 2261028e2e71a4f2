//! Tokens that rotate, plugins that hang, and a kubeconfig that is broken.

use std::fs;
use std::path::Path;

use crate::proxy::*;
use crate::scene::*;
use crate::support::*;

fn with_token(token: &str) -> Filter {
    let header = format!("Bearer {token}");
    any().and(move |request| request.headers.get("authorization") == Some(&header))
}

/// A gate whose exec plugin runs the shell script `prelude` in the gate's folder, and then gives a good token.
fn gate_with_plugin(scene: &Scene, prelude: &str, targets: &str) -> Gate {
    let version = "client.authentication.k8s.io/v1";
    let status = json!({"token": scene.ns.cluster.admin_token});
    let exec = json!({
        "apiVersion": version, "interactiveMode": "Never",
        "command": "sh", "args": ["-c", format!("{prelude}\ncat credential")],
    });
    let credential = json!({"apiVersion": version, "kind": "ExecCredential", "status": status});
    scene.gate_as(json!({"exec": exec}), targets).file("credential", credential.to_string())
}

#[test]
fn a_token_that_is_rotated_mid_wait_is_picked_up_newline_and_all() {
    let scene = Scene::new();
    let db = scene.unready_db();
    let [old, new] = [(); 2].map(|()| scene.ns.account(&[read_everything()]).token);
    let mut gate = scene.gate_as(json!({"tokenFile": "token"}), DB).file("token", format!("{old}\n")).start();
    gate.assert_waits(DB);
    scene.proxy.inject(with_token(&old), Fault::status(401));
    scene.proxy.disturb_watch("deployments", Mishap::End);
    gate.wait_for_reason(DB, "unknown", "401");
    fs::remove_file(gate.folder().join("token")).unwrap();
    gate.wait_for_reason(DB, "unknown", "token");
    fs::write(gate.folder().join("token"), format!("{new}\n")).unwrap();
    gate.assert_passes_on(&db.set_status(up()));
    assert!(scene.proxy.count(&with_token(&new)) > 0);
    scene.proxy.assert_no_storm();
}

#[test]
fn an_inline_token_may_end_in_a_newline() {
    let scene = Scene::new();
    scene.ready_db();
    scene.gate_as(json!({"token": format!("{}\n", scene.ns.cluster.admin_token)}), DB).run().assert_ready();
}

#[test]
fn a_hanging_plugin_is_named_at_the_deadline_and_does_not_outlive_the_gate() {
    let scene = Scene::new();
    let notes = tempfile::tempdir().unwrap();
    let pid_file = notes.path().join("pid");
    let outcome = run_out(
        gate_with_plugin(&scene, &format!("echo $$ >{}; exec sleep 90", pid_file.display()), DB),
        TIME_TO_ANSWER,
    );
    assert_contains(&outcome.reasons(), &["plugin"]);
    let process = Path::new("/proc").join(fs::read_to_string(pid_file).unwrap().trim());
    eventually("the plugin is gone", || fs::read(process.join("cmdline")).unwrap_or_default().is_empty().then_some(()));
    assert_eq!(scene.proxy.count(&any()), 0);
}

#[test]
fn a_plugin_that_hangs_once_is_run_again() {
    let scene = Scene::new();
    let db = scene.ready_db();
    gate_with_plugin(&scene, "[ -e ran ] || { touch ran; exec sleep 90; }", DB).start().assert_passes_on(&db);
}

/// As ssh does with ControlPersist. kubectl accepts this, since it leaves a plugin's standard error alone.
#[test]
fn a_plugin_may_leave_an_agent_behind_that_holds_its_standard_error() {
    let scene = Scene::new();
    scene.ready_db();
    let agent = r#"(while [ -e "$HOME/credential" ]; do sleep 1; done) >/dev/null &"#;
    gate_with_plugin(&scene, agent, DB).timeout("15s").run().assert_ready();
}

#[test]
fn a_refused_credential_is_renewed_without_a_storm_of_plugins() {
    let scene = Scene::new();
    scene.proxy.inject(any(), Fault::status(401));
    let targets: Vec<_> = (0..10).map(|number| format!("configmap -l old={number} --for=deleted")).collect();
    let gate = gate_with_plugin(&scene, "echo >>runs", &targets.join("\n")).start();
    let first = scene.proxy.wait_for(40, &any()).remove(0);
    let runs = || fs::read(gate.folder().join("runs")).unwrap().len() as u64;
    eventually("the plugin runs again", || (runs() >= 2).then_some(()));
    assert!(runs() <= 3 + first.at.elapsed().as_secs(), "{} runs in {:?}", runs(), first.at.elapsed());
    scene.proxy.heal();
    gate.assert_passes();
}

#[test]
fn a_broken_kubeconfig_never_falls_back_to_the_pods_account() {
    let scene = Scene::new();
    scene.ready_db();
    let root = EmptyRoot::new();
    for content in ["clusters: [", "current-context: missing", "\0\0"] {
        root.write("/kubeconfig", content);
        let outcome = scene.gate_in_pod(&root, DB).env("KUBECONFIG", "/kubeconfig").run().assert_code(1);
        assert_contains(&outcome.stderr, &["KUBECONFIG"]);
    }
    assert_eq!(scene.proxy.count(&any()), 0);
    scene.gate_in_pod(&root, DB).run().assert_code(0);
}
