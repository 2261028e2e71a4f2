//! The limit on pairs of a target and an object.

use crate::support::*;

#[test]
fn half_a_million_pairs_are_the_most_in_one_view_in_several_and_by_events() {
    let ns = Namespace::new();
    side_by_side(0..4, |quarter| {
        (0..250).for_each(|number| drop(ns.create(config_map(&format!("c{quarter}-{number}")).labelled("a=1,b=1"))));
    });
    // Each target has a check of its own, or they would be one. A report of every pair would be huge.
    let gate = |selectors: [&str; 2]| {
        let target =
            |number: usize| format!("cm -l {} --for=jsonpath={{.metadata.labels.x{number}}}\n", selectors[number % 2]);
        ns.gate(&(0..500).map(target).collect::<String>()).without_env("WAIT_REPORT").env("WAIT_EXPLAIN", "off")
    };
    let assert_refused = |outcome: Outcome| assert_contains(&outcome.assert_code(1).stderr, &["limit of 500000"]);

    let mut at_the_limit = gate(["a=1", "a=1"]).start();
    at_the_limit.wait_for_log(&["x499", "0 of 1000 ready"]);
    at_the_limit.assert_still_running();
    ns.create(config_map("one-more").labelled("a=1,b=1")).patch(json!({"data": {"changed": "yes"}}));
    assert_refused(at_the_limit.finish());
    assert_refused(gate(["a=1", "a=1"]).run());
    assert_refused(gate(["a=1", "b=1"]).run());
}
