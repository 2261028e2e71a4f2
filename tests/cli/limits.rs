//! Oversized and runaway input fits the chart's memory, or is refused cheaply.

use crate::support::*;

/// A run that allocates more is killed. It is the chart's 64 MiB and the threads' stacks, which are barely touched.
const LITTLE_MEMORY: &str = "ulimit -d 81920";

/// Validates a file in little memory and a few seconds of processor time. Exceeding either kills it.
fn validate_within_bounds(content: &str) -> Outcome {
    let gate = Gate::program(["sh", "-c", &format!(r#"{LITTLE_MEMORY} && ulimit -t 5 && exec "$0" validate"#)]);
    gate.args(&[binary().to_str().unwrap()]).env_file("WAIT_FOR_FILE", content).run()
}

fn jobs(count: usize) -> String {
    (0..count).map(|number| format!("- job/step-{number}\n")).collect()
}

#[test]
fn five_hundred_targets_are_the_most() {
    assert_eq!(validate_within_bounds(&jobs(500)).assert_code(0).stdout.lines().count(), 500);
    let on_one_line = format!("job {}", (0..501).map(|number| format!("step-{number} ")).collect::<String>());
    for too_many in [jobs(501), jobs(50_000), on_one_line] {
        assert_contains(&validate_within_bounds(&too_many).assert_code(1).stderr, &["500"]);
    }
}

#[test]
fn one_mebibyte_is_the_most() {
    let padded_to = |size: usize| format!("- job/a\n#{}", "x".repeat(size - "- job/a\n#".len()));
    validate_within_bounds(&padded_to(1 << 20)).assert_code(0);
    assert_contains(&validate_within_bounds(&padded_to((1 << 20) + 1)).assert_code(1).stderr, &["1 MiB"]);
}

#[test]
fn a_file_with_no_end_is_refused() {
    let gate = Gate::program(["sh", "-c", r#"ulimit -v 524288 && yes job/a | "$0" validate"#]);
    let outcome = gate.args(&[binary().to_str().unwrap()]).env("WAIT_FOR_FILE", "/dev/stdin").run();
    assert_contains(&outcome.assert_code(1).stderr, &["1 MiB"]);
}

#[test]
fn runaway_aliases_are_refused() {
    let level = |number: usize| format!("- &a{number} [{}]\n", vec![format!("*a{}", number - 1); 9].join(", "));
    let exponential = format!("- &a0 [job/a]\n{}", (1..30).map(level).collect::<String>());
    let wide = format!("- &big {}\n- [{}]", "x".repeat(500_000), "*big,".repeat(100_000));
    for content in [exponential.as_str(), &wide, "&loop [*loop]"] {
        let outcome = validate_within_bounds(content).assert_code(1);
        assert!(outcome.stderr.len() < 2000, "{} bytes of error", outcome.stderr.len());
    }
}

#[test]
fn runaway_nesting_is_refused() {
    let depth = 200_000;
    for content in [
        "[".repeat(depth) + &"]".repeat(depth),
        "{a: ".repeat(depth),
        "- ".repeat(depth) + "job/a",
        format!("pod -l 'a in {}'", "(".repeat(depth)),
        format!("pod/a --for='jsonpath={{.a{}}}'", "[?(@.a".repeat(depth / 2)),
    ] {
        let outcome = validate_within_bounds(&content).assert_code(1);
        assert!(outcome.stderr.len() < 2000, "{} bytes of error", outcome.stderr.len());
    }
}

#[test]
fn a_selector_is_shared_by_its_names() {
    let selector = (256..1600).map(|key| format!("{key:x}=b")).collect::<Vec<String>>().join(",");
    let names: String = (0..500).map(|number| format!("step-{number} ")).collect();
    let outcome = validate_within_bounds(&format!("job {names} -l {selector}")).assert_code(0);
    assert_eq!(outcome.stdout.lines().count(), 500);
    let aliased =
        format!("- {{kind: job, selector: &s '{selector}'}}\n") + &"- {kind: job, selector: *s}\n".repeat(499);
    let long_paths: String = (0..50).map(|key| format!(" --for=jsonpath={{.b{key}{}}}", ".a".repeat(400))).collect();
    let long_value = format!("--for=jsonpath={{.a}}={}", "x".repeat(500_000));
    for too_large in [aliased, format!("job {names} {long_paths}"), format!("job {names} {long_value}")] {
        assert_contains(&validate_within_bounds(&too_large).assert_code(1).stderr, &["limit of 40 MiB"]);
    }
}

#[test]
fn a_mebibyte_of_tiny_parts_is_refused_before_they_are_built() {
    let labels = |separator: &str| (0..45_000).map(|key| format!("{key:x}{separator}b,")).collect::<String>();
    for (content, limit) in [
        (format!("[{}]", "{a},".repeat(260_000)), "limit of 100000"),
        ("- a: b\n".repeat(149_000), "limit of 100000"),
        (format!("[{}]", "{a},".repeat(49_000)), "unknown key"),
        (format!("pod -l {}a", labels("=")), "over 8192 bytes"),
        (format!("{{kind: pod, selector: {{{}}}}}", labels(": ")), "over 8192 bytes"),
        (format!("pod/a --for=jsonpath={{{}}}", ".a".repeat(500_000)), "longer than 1024 bytes"),
    ] {
        assert_contains(&validate_within_bounds(&content).assert_code(1).stderr, &[limit]);
    }
}

/// Of 4 MB, with its bulk in `items`. Decoded whole, it takes 340 MiB.
fn body_of_small_maps() -> String {
    format!(r#"{{"items":[{}{{"bad":1}}],"status":"ok"}}"#, r#"{"a":0},"#.repeat(500_000))
}

#[test]
fn a_large_body_is_judged_unless_a_check_needs_its_bulk() {
    let server = HttpServer::start(200, &body_of_small_maps());
    let gate = |flags: &str| {
        let gate = Gate::program(["sh", "-c", &format!(r#"{LITTLE_MEMORY} && exec "$0""#)]);
        let gate = gate.args(&[binary().to_str().unwrap()]).env("WAIT_LOG_FORMAT", "json");
        gate.env("WAIT_FOR", format!("{} {flags}", server.url("/"))).start()
    };
    gate("--for=jsonpath={.status}=ok --fail-on=jsonpath={.error}").finish().assert_code(0);
    gate("--fail-on=jsonpath={.items[*].bad}").finish().assert_code(1);
    for flags in ["--for=jsonpath={.items[0].a}=0", "--fail-on=jsonpath={..bad}"] {
        let mut gate = gate(flags);
        gate.wait_for_reason("http", "pending", "it would take more than the limit of 48 MiB");
        gate.assert_still_running();
    }
    server.answer(200, &format!(r#"{{"items":[{}{{}}]}}"#, r#"{"a":0},"#.repeat(60_000)));
    gate("--for=jsonpath={.items[0].a}=0").finish().assert_code(0);
    server.answer(200, &format!("[{}]", body_of_small_maps()));
    gate("--for=jsonpath={[0].status}=ok").finish().assert_code(0);
    gate("--for=jsonpath={[0].items[0].a}=0").wait_for_reason("http", "pending", "limit of 48 MiB");
}

#[test]
fn many_large_bodies_are_not_held_at_once() {
    let server = HttpServer::start(200, &json!({"status": "ok", "padding": "x".repeat(4_000_000)}).to_string());
    let urls: String = (0..40).map(|path| server.url(&format!("/{path} --for=jsonpath={{.status}}=ok\n"))).collect();
    let gate = Gate::program(["sh", "-c", &format!(r#"{LITTLE_MEMORY} && exec "$0""#)]);
    let gate = gate.args(&[binary().to_str().unwrap()]).env("WAIT_FOR", urls).env("WAIT_STABLE_FOR", "200s");
    let mut gate = gate.start();
    (0..40).for_each(|path| drop(gate.wait_for_log(&["ready", &format!("/{path}: ")])));
}

#[test]
fn hundreds_of_urls_take_turns_for_their_bodies() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let urls = String::from_iter((0..200).map(|path| format!("http://{address}/{path} --for=body=up\n")));
    let gate = Gate::waiting_for(&urls).start();
    // None of these is answered, so the next can come only once a try has been given up.
    let _held = Vec::from_iter(listener.incoming().take(129));
    assert!(gate.interrupt().report["elapsedSeconds"].as_f64() > Some(4.0));
}

#[test]
fn judge_refuses_an_object_that_is_too_large() {
    let object =
        format!(r#"{{"apiVersion":"example.com/v1","kind":"Blob","spec":[{}{{}}]}}"#, r#"{"a":0},"#.repeat(150_000));
    let gate = Gate::program(["sh", "-c", &format!(r#"{LITTLE_MEMORY} && exec "$0" judge"#)]);
    let outcome = gate.args(&[binary().to_str().unwrap()]).stdin(object).run();
    assert_contains(&outcome.assert_code(1).stderr, &["limit of 48 MiB"]);
}
