//! Where `-f` reads from, and how much.

use crate::support::*;

fn config_maps(count: usize, bytes_each: usize) -> Vec<Value> {
    let data = json!({"data": {"text": "x".repeat(bytes_each)}});
    (0..count).map(|number| config_map(&format!("part-{number}")).with(data.clone())).collect()
}

fn stream(objects: &[Value]) -> String {
    objects.iter().map(|object| format!("{object}\n---\n")).collect()
}

#[test]
fn manifests_add_up_with_other_targets_in_their_order() {
    let wait_for = "- {manifest: [deploy, more.json], recursive: true, namespace: shop}\n- job/d\n- -f more.json";
    let outcome = Gate::command(&["validate", "--filename=-", "--for=exists"])
        .env("WAIT_FOR", wait_for)
        .file("deploy/a.yaml", job("a").to_string())
        .file("deploy/jobs/b.yml", job("b").to_string())
        .file("more.json", job("c").to_string())
        .stdin(job("e").to_string())
        .run();
    let expected = "job/a -n shop\njob/b -n shop\njob/c -n shop\njob/d\njob/c\njob/e --for=exists\n";
    assert_eq!(outcome.assert_code(0).stdout, expected);
}

#[test]
fn input_with_no_object_is_an_error_even_beside_other_targets() {
    for (path, cause) in [("-", "before the pipe"), ("typo.yaml", "typo.yaml: No such file"), ("https://a/b", "URL")] {
        let outcome = Gate::command(&["validate", "job/a", "-f", path]).run().assert_code(1);
        assert_contains(&outcome.stderr, &[cause]);
    }
}

#[test]
fn a_pipe_that_stays_silent_is_named_at_the_deadline() {
    let gate = Gate::program(["sh", "-c", r#"mkfifo pipe && exec "$0" -f - --timeout=0 <>pipe"#]);
    let outcome = gate.args(&[binary().to_str().unwrap()]).run().assert_code(1);
    assert_contains(&outcome.stderr, &["standard input could not be read before the deadline"]);
}

#[test]
fn five_thousand_objects_are_the_most() {
    let validate = |count| Gate::command(&["validate", "-f", "-"]).stdin(stream(&config_maps(count, 1))).run();
    assert_eq!(validate(5000).assert_code(0).stdout.lines().count(), 5000);
    assert_contains(&validate(5001).assert_code(1).stderr, &["document 5001", "limit of 5000"]);
}

#[test]
fn endless_input_is_refused_in_little_memory() {
    let comment = format!("yes '#{}'", "x".repeat(9999));
    // One document is held whole.
    for (source, kibibytes) in [(comment.as_str(), 81_920), ("yes | tr -d '\\n'", 200_000)] {
        let script = format!(r#"ulimit -d {kibibytes} && {source} | "$0" validate -f -"#);
        let outcome = Gate::program(["sh", "-c", &script]).args(&[binary().to_str().unwrap()]).run();
        assert_contains(&outcome.assert_code(1).stderr, &["limit of 64 MiB"]);
    }
}

#[test]
fn a_schema_too_large_to_keep_is_passed_over() {
    let crd = Crd::new("Widget", "example.com");
    let fields: serde_json::Map<String, Value> =
        (0..60_000).map(|n| (format!("field{n}"), json!({"type": "string"}))).collect();
    let mut definition = crd.definition();
    definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"] = fields.into();
    let outcome = Gate::command(&["validate", "-f", "-"]).stdin(stream(&[definition, crd.object("a")])).run();
    assert_eq!(outcome.assert_code(0).stdout, "customresourcedefinition/widgets.example.com\nwidgets.example.com/a\n");
}
