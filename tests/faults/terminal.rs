//! Colour and live lines on a terminal, which util-linux's `script` provides, and plain lines anywhere else.

use crate::scene::*;
use crate::support::*;

const ESCAPE: &str = "\x1b";
const GREEN: &str = "\x1b[32m";
const YELLOW: &str = "\x1b[33m";
const ERASE_BELOW: &str = "\x1b[J";

/// `command` is for the shell, with the binary in `$GATE`.
fn on_a_terminal(command: &str) -> Gate {
    Gate::program(["script", "--quiet", "--flush", "--return", "--command", command, "/dev/null"])
        .env("GATE", binary())
        .env("TERM", "xterm")
}

/// All that the terminal is sent while a Deployment is pending and then comes up.
fn transcript(gate: Gate) -> String {
    let scene = Scene::new();
    let db = scene.unready_db();
    let gate = gate.kubeconfig(&scene.kubeconfig()).env("WAIT_FOR", DB).start();
    eventually("the target is shown as pending", || {
        std::fs::read_to_string(gate.folder().join("stdout")).ok().filter(|shown| shown.contains("pending"))
    });
    db.set_status(up());
    gate.finish().assert_code(0).stdout
}

/// The lines left on the screen. Of the escape sequences, only "cursor up" changes them, since an erase follows it.
fn screen(transcript: &str) -> Vec<String> {
    let mut pieces = transcript.split("\x1b[");
    let mut shown = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let (parameter, rest) = piece.split_at(piece.find(|letter: char| letter.is_ascii_alphabetic()).unwrap());
        if rest.starts_with('A') {
            let rows: Vec<_> = shown.split_inclusive('\n').filter(|row| row.ends_with('\n')).collect();
            shown = rows[..rows.len() - parameter.parse::<usize>().unwrap()].concat();
        }
        shown += &rest[1..];
    }
    shown.lines().map(|line| line.replace('\r', "")).collect()
}

#[test]
fn a_terminal_gets_colour_and_live_lines_that_give_way_to_the_summary() {
    let transcript = transcript(on_a_terminal(r#"exec "$GATE""#));
    assert_contains(&transcript, &[&format!("{YELLOW}pending"), &format!("{GREEN}ready"), ERASE_BELOW]);
    let screen = screen(&transcript);
    let about_target: Vec<_> = screen.iter().filter(|line| line.contains(DB)).collect();
    assert!(about_target.len() == 1 && about_target[0].contains("ready"), "{screen:#?}");
    assert_eq!(transcript.matches("\x1b[?7l").count(), transcript.matches("\x1b[?7h").count(), "wrapping is left off");
}

#[test]
fn no_color_keeps_the_live_lines() {
    let transcript = transcript(on_a_terminal(r#"exec "$GATE""#).env("NO_COLOR", "1"));
    assert_contains(&transcript, &[ERASE_BELOW]);
    assert_lacks(&transcript, &[GREEN, YELLOW, "\x1b[0m"]);
}

#[test]
fn a_pipe_gets_plain_lines() {
    let transcript = transcript(on_a_terminal(r#""$GATE" 2>&1 | cat"#));
    assert_contains(&transcript, &["pending", "passed"]);
    assert_lacks(&transcript, &[ESCAPE]);
}

#[test]
fn a_dumb_terminal_and_json_logs_get_plain_lines() {
    for (name, value) in [("TERM", "dumb"), ("WAIT_LOG_FORMAT", "json")] {
        assert_lacks(&transcript(on_a_terminal(r#"exec "$GATE""#).env(name, value)), &[ESCAPE]);
    }
}

/// `count` Deployments whose Pods cannot pull their image, and a gate on them in a window of 80 by 24.
fn watching_deployments(count: usize) -> (Gate, Terminal) {
    let ns = Namespace::new();
    let mut targets = String::new();
    for name in (0..count).map(|number| format!("checkout-frontend-{number}")) {
        ns.create_with_status(deployment(&name, 1), deployment_status(1, 0, 0));
        let message = "failed to pull and unpack image registry.example/shop/checkout:2.4: no such tag";
        ns.create_with_status(pod(&name).labelled(&format!("app={name}")), pod_waiting("ErrImagePull", message));
        targets += &format!(" deploy/{name}");
    }
    let files = ns.gate("");
    let terminal =
        Terminal::run(&format!("readygate --kubeconfig {}{targets}", files.path("KUBECONFIG").display()), (80, 24));
    (files, terminal)
}

#[test]
fn a_narrow_terminal_wraps_between_words_and_shows_causes_early() {
    let (_files, terminal) = watching_deployments(2);
    let shown = terminal.wait_for("checkout-frontend-1: container main");
    let words = shown.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_contains(
        &words,
        &["deployment/checkout-frontend-1: 0 of 1 replica available, 0 of 1 updated", "2.4: no such tag"],
    );
    assert_eq!(shown.matches("still waiting").count(), 1, "{shown}");
}

#[test]
fn more_targets_than_rows_are_counted_and_nothing_scrolls() {
    let (_files, terminal) = watching_deployments(40);
    // Past two searches for causes, and dozens of redraws.
    let shown = terminal.wait_for("[  8.");
    assert!(shown.lines().count() <= 24, "{shown}");
    assert_contains(&shown, &["waiting on 40 of 40 targets", "and 21 more pending", " ..."]);
}
