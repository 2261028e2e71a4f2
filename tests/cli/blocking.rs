//! Pipes that nobody reads or writes hold up neither the deadline nor a signal, and slow ones lose nothing.

use std::os::unix::fs::symlink;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::support::*;

/// Descriptor 4 is a pipe that is full, and whose reader never reads.
const FULL_PIPE: &str = "mkfifo pipe && exec 3<>pipe 4>pipe && head -c 65536 /dev/zero >&4";
/// Generous: without the bounds, these runs never end.
const SOON: Duration = Duration::from_secs(9);

fn bash(script: &str) -> Gate {
    Gate::program(["bash", "-c", script]).env("GATE", binary())
}

fn mkfifo(path: impl AsRef<std::ffi::OsStr>) {
    assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
}

fn kubeconfig(port: u16, cluster: &str, user: &str) -> String {
    format!(
        "{{current-context: a, contexts: [{{name: a, context: {{cluster: a, user: a}}}}], users: [{{name: a, user: {{{user}}}}}], \
         clusters: [{{name: a, cluster: {{server: 'http://127.0.0.1:{port}', {cluster}}}}}]}}"
    )
}

#[track_caller]
fn assert_ends_soon(gate: RunningGate) -> Outcome {
    let since = Instant::now();
    let outcome = gate.finish();
    assert!(since.elapsed() < SOON, "it took {:?}: {outcome}", since.elapsed());
    outcome
}

/// Once the gate catches SIGTERM, which is bit 15 of the mask. bash catches it only with a trap.
fn terminate(gate: &RunningGate) {
    eventually("a handler for SIGTERM", || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", gate.pid())).ok()?;
        let caught = status.lines().find_map(|line| line.strip_prefix("SigCgt:"))?;
        let is_gate = status.starts_with("Name:\treadygate");
        (is_gate && u64::from_str_radix(caught.trim(), 16).ok()? & 1 << 14 != 0).then_some(())
    });
    gate.signal("TERM");
}

#[test]
fn a_full_pipe_holds_up_neither_the_deadline_nor_a_signal_nor_a_pass() {
    let (open, closed) = (HttpServer::start(200, ""), ClosedPort::new());
    side_by_side([("2>&4", "report.json"), (">&4", "-"), (">&4 2>&4", "-"), ("", "pipe")], |(redirection, report)| {
        let gate = |port: u16| {
            bash(&format!(r#"{FULL_PIPE} && exec "$GATE" tcp://127.0.0.1:{port} {redirection}"#))
                .env("WAIT_REPORT", report)
        };
        let timed_out = assert_ends_soon(gate(closed.number()).timeout("1s").start()).assert_code(1);
        match redirection {
            "2>&4" => drop(timed_out.assert_pending()),
            ">&4 2>&4" => {}
            _ => assert_contains(
                &timed_out.stderr,
                &["cannot write the report", "nothing reads", "timed out", "refused"],
            ),
        }
        let waiting = gate(closed.number()).timeout("never").start();
        terminate(&waiting);
        assert_ends_soon(waiting).assert_code(1);
        gate(open.port).timeout("never").run().assert_code(0);
    });
}

#[test]
fn a_signal_ends_a_command_whose_output_is_not_read() {
    side_by_side(["validate job/a", "rbac job/a -n a --service-account a", "--help"], |command| {
        let gate = bash(&format!(r#"{FULL_PIPE} && exec "$GATE" {command} >&4"#)).start();
        terminate(&gate);
        assert_contains(&assert_ends_soon(gate).assert_code(1).stderr, &["SIGTERM"]);
    });
}

/// 200 targets whose lines are 4 kB each: more than a pipe and our queue hold together.
fn long_targets(server: &HttpServer) -> String {
    (0..200).map(|number| server.url(&format!("/{number}/{}\n", "x".repeat(4000)))).collect()
}

#[test]
fn a_slow_reader_gets_every_line_and_the_whole_report() {
    let server = HttpServer::start(200, "");
    let slowly = "{ sleep 2; for _ in 1 2 3 4 5 6; do head -c 20000; sleep 1; done; cat; }";
    let gate = bash(&format!(r#"set -o pipefail; "$GATE" 2>&1 | {slowly}"#)).env("WAIT_LOG_FORMAT", "json");
    let outcome = gate.env_file("WAIT_FOR_FILE", long_targets(&server)).env("WAIT_REPORT", "-").run();
    assert_eq!(outcome.code, 0);
    let lines: Vec<Value> = outcome.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    // Once as news, and once in the summary.
    assert!(lines.iter().filter(|line| line["state"] == "ready").count() >= 400);
    assert_eq!(lines.iter().find_map(|line| line["targets"].as_array()).unwrap().len(), 200);
    assert_eq!(lines.iter().rev().take_while(|line| line["state"] == "ready").count(), 200);
}

#[test]
fn a_reader_that_trickles_cannot_hold_up_a_signal_or_change_the_verdict() {
    let server = HttpServer::start(200, "");
    let trickle = r#"while [ "$(head -c 4096 | wc -c)" != 0 ]; do sleep 0.1; done"#;
    let gate = bash(&format!(r#"exec "$GATE" 2> >({trickle})"#)).env("WAIT_REPORT", "report.json");
    let gate = gate.env_file("WAIT_FOR_FILE", long_targets(&server)).start();
    eventually("the report", || gate.folder().join("report.json").exists().then_some(()));
    gate.signal("TERM");
    assert_ends_soon(gate).assert_ready();
}

#[test]
fn a_file_that_nobody_writes_holds_up_neither_the_deadline_nor_a_signal() {
    let port = ClosedPort::new();
    let with =
        |cluster, user| Gate::waiting_for("job/a").env_file("KUBECONFIG", kubeconfig(port.number(), cluster, user));
    let url = format!("https://127.0.0.1:{}", port.number());
    let gates = [
        Gate::waiting_for("job/a").env("KUBECONFIG", "pipe"),
        Gate::waiting_for("job/a").env("WAIT_FOR_FILE", "pipe"),
        Gate::waiting_for(&url).env("SSL_CERT_FILE", "pipe"),
        Gate::waiting_for(&url).env("KUBECONFIG", "pipe"),
        with("certificate-authority: pipe", ""),
        with("", "tokenFile: pipe"),
        with("", "client-certificate: pipe, client-key: pipe"),
    ];
    side_by_side(gates, |gate| {
        mkfifo(gate.path("pipe"));
        let outcome = assert_ends_soon(gate.clone().timeout("1s").start()).assert_outcome("error");
        assert_contains(&outcome.stderr, &["pipe could not be read before the deadline"]);
        let mut waiting = gate.timeout("never").start();
        waiting.wait_for_log(&["still reading", "pipe"]);
        waiting.interrupt();
    });
}

#[test]
fn a_kubeconfig_and_a_token_may_come_through_pipes() {
    let server = HttpServer::start(503, "");
    let gate = bash(r#"exec 5< <(echo sesame) 6< <(sleep 0.5; echo "$TEXT"); KUBECONFIG=/dev/fd/6 exec "$GATE" job/a"#);
    let _gate = gate.env("TEXT", kubeconfig(server.port, "", "tokenFile: /dev/fd/5")).start();
    server.wait_for_requests(2);
    server.requests().iter().for_each(|request| assert_contains(request, &["Bearer sesame"]));
}

#[test]
fn a_token_file_that_begins_to_block_is_named() {
    let server = HttpServer::start(503, "");
    let gate = Gate::waiting_for("job/a").env_file("KUBECONFIG", kubeconfig(server.port, "", "tokenFile: token"));
    let mut gate = gate.file("token", "sesame").start();
    server.wait_for_requests(1);
    mkfifo(gate.folder().join("pipe"));
    std::fs::rename(gate.folder().join("pipe"), gate.folder().join("token")).unwrap();
    gate.wait_for_reason("job/a", "unknown", "no answer from the token file");
    gate.interrupt();
}

#[test]
fn a_kubeconfig_with_no_end_is_refused() {
    let outcome = bash(r#"ulimit -v 524288 && KUBECONFIG=/dev/zero exec "$GATE" job/a"#).run().assert_code(1);
    assert_contains(&outcome.stderr, &["/dev/zero", "16 MiB"]);
}

#[test]
fn a_termination_log_that_blocks_does_not_hold_up_the_end() {
    let (root, port) = (EmptyRoot::new(), ClosedPort::new());
    std::fs::create_dir(root.path("/dev")).unwrap();
    mkfifo(root.path("/dev/termination-log"));
    let gate = root.gate().env("WAIT_FOR", format!("tcp://127.0.0.1:{}", port.number())).timeout("1s");
    assert_contains(&assert_ends_soon(gate.start()).assert_code(1).stderr, &["termination message", "timed out"]);
}

#[test]
fn work_with_no_end_holds_up_neither_the_deadline_nor_a_signal() {
    // Each of 25,000 checks walks the whole body.
    let server = HttpServer::start(200, &format!("[{}0]", "0,".repeat(500_000)));
    let checks: String = (0..50).map(|key| format!(" --for=jsonpath={{..a{key}}}")).collect();
    let gate = Gate::waiting_for(&format!("{} {checks}", format!("{} ", server.url("/")).repeat(500)));
    let waiting = gate.clone().start();
    server.wait_for_requests(1);
    waiting.interrupt();
    assert_contains(&gate.timeout("4s").run().assert_outcome("timeout").stderr, &["too busy"]);
}

const EARLIER: &str = r#"{"version":1,"outcome":"ready"}"#;

#[test]
fn an_earlier_report_is_gone_before_the_run_can_be_killed() {
    let port = ClosedPort::new();
    let gate = Gate::waiting_for(&format!("tcp://127.0.0.1:{}", port.number())).file("kept/real.json", EARLIER);
    symlink("kept/real.json", gate.path("report.json")).unwrap();
    let mut gate = gate.start();
    gate.wait_for_state("tcp", "pending");
    let (link, real) = (gate.folder().join("report.json"), gate.folder().join("kept/real.json"));
    assert!(!real.exists());
    gate.signal("TERM");
    eventually("the report, behind its link", || (real.exists() && link.is_symlink()).then_some(()));
    gate.finish().assert_outcome("interrupted");
}

#[test]
fn an_earlier_report_is_gone_when_there_is_no_room_for_the_new_one() {
    let port = ClosedPort::new();
    for arguments in [&format!("tcp://127.0.0.1:{} --timeout=0", port.number()), "--no-such-flag", "job/a --timeout=x"]
    {
        let script = format!(r#"set -o pipefail; (trap '' XFSZ; ulimit -f 0; exec "$GATE" {arguments}) 2>&1 | cat"#);
        let outcome = bash(&script).env("WAIT_REPORT", "report.json").file("report.json", EARLIER).run().assert_code(1);
        assert_contains(&outcome.stdout, &["cannot write the report"]);
        assert_eq!(outcome.report, Value::Null);
    }
}

#[test]
fn a_report_that_is_mounted_on_its_own_is_emptied_and_then_written_in_place() {
    let port = ClosedPort::new();
    let script = format!(r#"mount --bind report.json mounted && exec "$GATE" tcp://127.0.0.1:{}"#, port.number());
    let gate = Gate::program(["unshare", own_mounts_as_root(), "sh", "-c", &script]).env("GATE", binary());
    let mut gate = gate.env("WAIT_REPORT", "mounted").file("mounted", "").file("report.json", EARLIER).start();
    gate.wait_for_log(&["pending"]);
    assert_eq!(std::fs::read(gate.folder().join("report.json")).unwrap(), b"");
    gate.interrupt();
}

#[test]
fn a_command_that_does_not_wait_leaves_the_report() {
    for arguments in [&["--help"][..], &["--version"], &["validate", "job/a"]] {
        let gate = Gate::command(arguments).env("WAIT_REPORT", "report.json").file("report.json", EARLIER);
        assert_eq!(gate.run().assert_code(0).report["outcome"], "ready");
    }
}
