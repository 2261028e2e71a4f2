//! action.yml, against a release on loopback.

use std::fs;

use crate::support::*;

#[test]
fn it_fetches_the_binary_waits_and_hands_on_a_value() {
    let (ns, release) = (Namespace::new(), Release::serve());
    let text = "one\nEOF\nother=two\n::add-mask::x";
    ns.create(config_map("settings").with(json!({"data": {"text": text}})));
    let with = json!({"targets": "cm/settings", "namespace": ns.name, "output": "jsonpath={.data.text}"});
    let step = release.action(&with).kubeconfig(&Namespace::new().kubeconfig()).env("WAIT_TIMEOUT", "77s");
    let outcome = step.clone().run().assert_code(0);
    assert_contains(&outcome.stderr, &["for at most 1m17s", "passed"]);
    assert_eq!((value_of(&step), outcome.stdout), (text.into(), String::new()));
    assert_contains(&fs::read_to_string(step.path("summary")).unwrap(), &["| ready |"]);
    let folder = fs::read_to_string(step.path("path")).unwrap();
    Gate::program([format!("{}/readygate", folder.trim())]).args(&["--version"]).run().assert_code(0);
}

#[test]
fn it_fails_with_the_gate_and_no_input_reaches_a_shell() {
    let release = Release::serve();
    let step = release.action(&json!({"targets": "file:///no/such/file", "timeout": "0", "output": "name"}));
    assert_contains(&step.clone().run().assert_code(1).stderr, &["::error title=file%3A///no/such/file::"]);
    assert!(!step.path("output").exists());
    assert_contains(&release.action(&json!({"targets": ""})).run().assert_code(1).stderr, &["no targets"]);

    let hostile = "$(touch ran) `touch ran` \"; touch ran; \" '; touch ran; ' --exec touch ran";
    for input in ["targets", "namespace", "timeout", "fail-stuck-after", "explain", "follow-logs", "output", "sha256"] {
        let step = release.action(&json!({"targets": "file:///etc"}).with(json!({input: hostile})));
        step.clone().run().assert_code(1);
        assert!(!step.path("ran").exists(), "{input}");
    }
}

#[test]
fn a_binary_that_is_not_the_released_one_is_never_run() {
    let release = Release::serve();
    let with = |more: Value| release.action(&json!({"targets": "file:///etc"}).with(more));
    let refuses = |step: Gate, why: &str| {
        assert_contains(&step.clone().run().assert_code(1).stdout, &["::error", why]);
        assert!(!step.path("ran").exists() && !step.path("path").exists());
    };
    let file = |name: &str| release.folder.path().join(name);
    let sum = fs::read_to_string(file("SHA256SUMS")).unwrap()[..64].to_uppercase();
    with(json!({"sha256": sum, "release": release.url() + "/"})).without_env("GITHUB_SERVER_URL").run().assert_code(0);
    refuses(with(json!({"sha256": "0".repeat(64)})), "checksum");
    refuses(with(json!({"release": release.server})), "cannot fetch");
    refuses(with(json!({})).env("RUNNER_OS", "macOS"), "no binary for macOS");

    fs::write(file(RELEASED_BINARY), "#!/bin/sh\ntouch ran\n").unwrap();
    refuses(with(json!({})), "checksum");
    fs::write(file("SHA256SUMS"), "").unwrap();
    refuses(with(json!({})), "checksum");
    fs::remove_file(file(RELEASED_BINARY)).unwrap();
    refuses(with(json!({})).env("RUNNER_ARCH", "ARM64"), "readygate-linux-arm64 does not have");
}
