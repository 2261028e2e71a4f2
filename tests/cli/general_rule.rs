//! The rule that is offered for a status that we cannot read.

use crate::support::*;

fn judge(status: &Value) -> Gate {
    let widget =
        json!({"apiVersion": "example.com/v1", "kind": "BigWidget", "metadata": {"name": "a"}, "status": status});
    Gate::command(&["judge"]).stdin(widget.to_string())
}

fn conditions(conditions: &[(&str, &str)]) -> Value {
    json!({"conditions": conditions.iter().map(|(kind, status)| json!({"type": kind, "status": status})).collect::<Value>()})
}

/// What a shell makes of the assignment at the end of the message.
fn offered_rule(status: &Value) -> String {
    let outcome = judge(status).run();
    assert_eq!(outcome.code, 1, "{outcome}");
    let (_, assignment) = outcome.stdout.split_once(", set ").unwrap_or_else(|| panic!("{outcome}"));
    let script = format!("{assignment}printf %s \"$WAIT_RULES\"");
    String::from_utf8(std::process::Command::new("sh").args(["-c", &script]).output().unwrap().stdout).unwrap()
}

#[test]
fn the_offered_rule_passes_the_object_when_pasted() {
    let long = "Polished".repeat(6);
    for status in [
        conditions(&[("Wired", "False"), ("Polished", "True")]),
        conditions(&[("example.com/Polished", "True"), ("Two words", "True"), (&long, "True"), ("Oiled", "True")]),
        conditions(&[("FailedResize", "False")]),
        conditions(&[("It's \"odd\"", "True")]),
        json!({"state": "Shiny and new"}),
        json!({"phase": "1.0", "health": {"status": "true"}, "widgetState": "null"}),
        json!({"state": "a: [b], #c"}),
        json!({"current state": "Shiny"}),
        json!({"address": "10.0.0.1"}),
    ] {
        let outcome = judge(&status).env("WAIT_RULES", offered_rule(&status)).run();
        assert_eq!(outcome.code, 0, "{status}: {outcome}");
    }
}

#[test]
fn the_offered_rule_waits_for_what_the_object_showed() {
    let rule = offered_rule(&conditions(&[("Polished", "True")]));
    let outcome = judge(&conditions(&[("Polished", "False")])).env("WAIT_RULES", rule).run();
    assert!(outcome.code == 1 && outcome.stdout.contains("Polished is False"), "{outcome}");
}
