use super::{judge, object};
use crate::model::verdict::{Caveat, State};

#[test]
fn an_unreadable_status_warns_and_lists_what_it_shows() {
    let verdict = judge("Widget", &object("status: {phase: Shiny, conditions: [Wired=False, Polished=True]}"));
    assert_eq!((verdict.state, verdict.caveat), (State::Pending, Some(Caveat::Warning)));
    assert!(verdict.reason.contains("(phase=Shiny, Wired=False, Polished=True)"), "{verdict:?}");
}

#[test]
fn the_rule_asks_for_nothing_that_may_be_a_failure() {
    for (checks, status) in [
        (r#"["condition=Polished"]"#, "conditions: [Polished=True, Wired=False]"),
        (r#"["jsonpath={.status.state}=Shiny"]"#, "state: Shiny"),
        ("exists", "conditions: [FailedResize=False]"),
        ("exists", "conditions: [Dented=False]"),
        ("exists", "conditions: [Dented=True/HammerFailed]"),
        ("exists", "ancestors: [{conditions: [Polished=True]}]"),
        ("exists", r#"state: "it's $(here)""#),
    ] {
        let reason = judge("Widget", &object(&format!("status: {{{status}}}"))).reason;
        assert!(reason.ends_with(&format!("WAIT_RULES='[{{kind: Widget.example.com, for: {checks}}}]'")), "{reason}");
    }
}
