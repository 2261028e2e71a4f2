//! `--exec`: the command after the wait.

use std::os::unix::process::ExitStatusExt;
use std::process::Command;

use crate::support::*;

fn run(target: &str, exec: &[&str]) -> Outcome {
    Gate::waiting_for(target).args(&["--timeout=0"]).args(exec).run()
}

#[test]
fn the_process_becomes_the_command_once_the_report_is_written() {
    let script = r#"echo $$ "$@"; cat report.json -; grep SigIgn /proc/$$/status; ls -l /proc/$$/fd"#;
    let gate = Gate::waiting_for("file:///etc").args(&["--exec", "sh", "-c", script, "sh", "--help", "--exec", "a b"]);
    let gate = gate.stdin("input\n").start();
    let pid = gate.pid();
    let shown = gate.assert_passes().stdout;
    assert_contains(&shown, &[&format!("{pid} --help --exec a b\n"), r#""outcome":"ready""#, "input\n"]);
    assert_lacks(&shown, &["socket:", "anon_inode:"]);
    let ignored = u64::from_str_radix(&shown.split("SigIgn:\t").nth(1).unwrap()[..16], 16).unwrap();
    assert_eq!(ignored & 1 << 12, 0, "SIGPIPE is still ignored");
}

#[test]
fn the_command_keeps_its_ignored_signals_and_its_limit_on_descriptors() {
    let urls: String = (0..100).map(|at| format!("file:///etc/{}\n", "./".repeat(at))).collect();
    let show = "grep SigIgn /proc/self/status; ulimit -n";
    let script = format!(r#"trap '' HUP USR1; ulimit -Sn 64; {show}; exec "$0" -- sh -c '{show}'"#);
    let gate = Gate::program(["sh", "-c", &script]).args(&[binary().to_str().unwrap()]).env("WAIT_FOR", urls);
    let shown = gate.run().assert_code(0).stdout;
    let (before, after) = shown.split_at(shown.len() / 2);
    assert_eq!(before, after);
}

#[test]
fn under_nohup_a_hang_up_does_not_end_the_wait() {
    let gate = Gate::waiting_for("file:///never").under(&["nohup"]);
    let mut waiting = gate.start();
    waiting.assert_waits("file");
    waiting.signal("HUP");
    waiting.assert_still_running();
    assert_contains(&waiting.interrupt().stderr, &["SIGTERM"]);
}

#[test]
fn what_follows_two_dashes_is_never_ours() {
    assert_eq!(run("file:///never", &["--", "echo", "--version"]).assert_code(1).stdout, "");
    assert_eq!(run("file:///etc", &["--", "echo", "-h", "--exec", "--"]).assert_ready().stdout, "-h --exec --\n");
}

#[test]
fn the_exit_code_and_signals_are_the_commands_own() {
    let status =
        |script| Command::new(binary()).args(["file:///etc", "--exec", "sh", "-c", script]).output().unwrap().status;
    assert_eq!(status("exit 42").code(), Some(42));
    assert_eq!(status("kill -TERM $$; sleep 9").signal(), Some(15));
}

#[test]
fn it_may_be_spelt_as_other_wrappers_have_it() {
    for exec in [&["--exec=echo", "ran"][..], &["--exec", "--", "echo", "ran"], &["--", "echo", "ran"]] {
        assert_eq!(run("file:///etc", exec).assert_ready().stdout, "ran\n");
    }
    assert_eq!(crate::validate("job/a").args(&["--exec", "echo", "ran"]).run().assert_code(0).stdout, "job/a\n");
}

#[test]
fn the_command_never_runs_unless_the_gate_passes() {
    for target in ["file:///never", "nonsense", ""] {
        assert_eq!(run(target, &["--exec", "echo", "ran"]).assert_code(1).stdout, "");
    }
    let mut gate = Gate::waiting_for("file:///never").args(&["--exec", "echo", "ran"]).start();
    gate.assert_waits("file");
    assert_eq!(gate.interrupt().stdout, "");
}

#[test]
fn a_command_that_cannot_start_is_exit_1() {
    for (exec, cause) in [
        (&["--exec", "/no/such", "hunter2"][..], "cannot run /no/such: No such file"),
        (&["--exec", "/etc/passwd"], "Permission denied"),
        (&["--exec", "echo hunter2"], "a word of its own"),
        (&["--exec"], "--exec needs a command"),
    ] {
        let outcome = run("file:///etc", exec).assert_code(1);
        assert_contains(&outcome.stderr, &[cause]);
        assert_lacks(&outcome.stderr, &["hunter2"]);
    }
}
