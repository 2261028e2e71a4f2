//! `--skip`, `-o`, `rbac --name` and `install`, as far as they need no cluster.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::*;

fn with_manifest(line: &str) -> Gate {
    let widget = manifest("example.com/v1", "Widget", "web", json!({}));
    let objects = [deployment("web", 1), config_map("web"), job("migrate"), widget];
    Gate::command(&Vec::from_iter(line.split(' '))).file("app.json", objects.map(|it| it.to_string()).concat())
}

#[test]
fn skip_leaves_objects_out_however_their_kinds_are_spelt() {
    let left = |gate: Gate| gate.run().assert_code(0).stdout;
    let flags = "--skip deploy/web --skip widgets.example.com/web --skip=ConfigMap/web";
    assert_eq!(
        left(with_manifest(&format!("validate -f app.json {flags} --for=finished"))),
        "job/migrate --for=finished\n"
    );
    let key = "{manifest: app.json, skip: [jobs.batch/migrate, Widget/web]}";
    assert_eq!(left(with_manifest("validate").env("WAIT_FOR", key)), "deployment/web\nconfigmap/web\n");
    let roles = left(with_manifest(&format!("rbac --service-account a/b -f app.json {flags} --explain=off")));
    assert!(roles.contains("jobs") && !roles.contains("web"), "{roles}");
}

#[test]
fn a_mistake_is_refused_before_any_request() {
    for (flags, advice) in [
        ("-f app.json --skip job/migrat", "did you mean job/migrate?"),
        ("-f app.json --skip pod/migrate", "did you mean job/migrate?"),
        ("-f app.json --skip widget.other.io/web", "matches no object"),
        ("-f app.json --skip migrate", "is not KIND/NAME"),
        ("-f app.json --skip all/web", "name one"),
        ("job/a -f app.json --skip job/a", "skip \"job/a\" matches no object"),
        ("-f app.json --skip job/migrate --skip cm/web --skip deploy/web --skip widget/web", "leaves nothing"),
        ("job/a --skip job/b", "skip is for a manifest"),
        ("job/a -o yaml", "not name or jsonpath=TEMPLATE"),
        ("job/a -o jsonpath=.metadata.name", "has no path"),
        ("job/a -o jsonpath={metadata.name}", "begins with a dot"),
        ("job/a -o jsonpath={.a", "expected }"),
        ("job/a -o jsonpath={.a}{end}", "no {range}"),
        ("job/a -o jsonpath={.a}{\"\\q\"}", "not an escape"),
        ("job/a -o jsonpath={.a}{\"\\u00", "not an escape"),
        ("job/a -o jsonpath={.a}{\"", "not closed"),
        ("job/a --output-file a", "needs -o"),
        ("job/a -o name --report -", "the same place"),
        ("job/a -o name --report x --output-file ./x", "the same place"),
        ("secret/a -o jsonpath={.data}", "never printed"),
        ("job/a --follow-logs=maybe", "--follow-logs"),
    ] {
        let said = with_manifest(&format!("validate {flags}")).run().assert_code(1).stderr;
        assert!(said.contains(advice) && said.lines().count() == 1, "{flags}: {said}");
    }
    let nested = |depth: usize| format!("jsonpath={}{{.a}}{}", "{range @}".repeat(depth), "{end}".repeat(depth));
    assert_contains(
        &Gate::command(&["validate", "job/a", "-o", "jsonpath={range .a}{.b}"]).run().stderr,
        &["no {end}"],
    );
    Gate::command(&["validate", "job/a", "-o", &nested(290)]).run().assert_code(0);
    assert_contains(&Gate::command(&["validate", "job/a", "-o", &nested(5000)]).run().stderr, &["longer than 4096"]);
}

#[test]
fn rbac_refuses_a_name_that_would_do_harm() {
    for (name, advice) in [("view", "Kubernetes' own"), ("a\nb: c", "is not a name"), ("", "is not a name")] {
        let refused = Gate::command(&["rbac", "--service-account=a/b", "node/a", "--name", name]).run().assert_code(1);
        assert_contains(&refused.stderr, &[advice]);
    }
}

#[test]
fn install_makes_a_copy_that_anyone_can_run_even_over_one_that_is_running() {
    let gate =
        Gate::program(["sh", "-c", r#"umask 077 && exec "$0" install "$@""#]).args(&[binary().to_str().unwrap()]);
    let copy = gate.path("readygate");
    gate.clone().args(&["."]).run().assert_code(0);
    let mut running = Gate::program([&copy]).args(&["file:///no/such/file"]).start();
    running.wait_for_log(&["pending"]);
    gate.clone().args(&["readygate"]).run().assert_code(0);
    assert_eq!(fs::metadata(&copy).unwrap().permissions().mode() & 0o7777, 0o755);
    assert!(fs::read(&copy).unwrap() == fs::read(binary()).unwrap());

    assert_contains(&gate.clone().args(&["no/folder"]).run().assert_code(1).stderr, &["cannot write no/folder"]);
    assert_contains(&gate.run().assert_code(1).stderr, &["needs a path"]);
}
