//! Users' rules, as `judge`, `validate` and `rbac` read them.

use crate::checks::judged;
use crate::support::*;
use crate::validate;

const RULES: &str = r#"# Größe
- kind: widgets.example.com
  forAny: ["jsonpath={.status.health}=green", "jsonpath={.status.health}=yellow"]
  failOn: condition=Broken
- {kind: Service, for: exists}
"#;

fn widget(status: Value) -> Value {
    manifest("example.com/v1", "Widget", "w", json!({"metadata": {"generation": 2}, "status": status}))
}

fn judge(rules: &str) -> Gate {
    Gate::command(&["judge"]).env("WAIT_RULES", rules)
}

#[track_caller]
fn assert_judged(gate: Gate, object: &Value, start: &str) {
    let verdict = judged(gate, object);
    assert!(verdict.starts_with(start), "{verdict}");
}

#[test]
fn a_rule_says_what_ready_means() {
    let yellow = widget(json!({"health": "yellow"}));
    assert_judged(judge(RULES), &yellow, "ready: {.status.health} is yellow (by the rule for widgets.example.com)");
    assert_judged(judge(RULES), &widget(conditions(&[("Ready", "True")])), "pending: {.status.health} is not set");
    assert_judged(judge(RULES), &widget(json!({"health": "green", "observedGeneration": 1})), "pending");
    assert_judged(judge(RULES), &service("db"), "ready");
    let broken = yellow.with(json!({"status": conditions(&[("Broken", "True")])}));
    assert_judged(judge(RULES), &broken, "failed");
    assert_judged(judge(RULES).args(&["--for=condition=Done"]), &broken, "failed");
    assert_judged(judge(RULES).args(&["--for=exists"]), &broken, "ready");
}

#[test]
fn our_own_rule_counts_only_where_a_rule_keeps_it() {
    let failed = job("j").with(json!({"status": job_failed("BackoffLimitExceeded")}));
    let complete = job("j").with(json!({"status": job_complete()}));
    for (rule, on_failed, on_complete) in [
        ("for: condition=Checked", "pending", "pending"),
        ("for: [ready, condition=Checked]", "failed", "pending"),
        ("forAny: [ready, condition=Checked]", "failed", "ready"),
        ("failOn: condition=Checked", "failed", "ready"),
        ("for: finished", "ready", "ready"),
    ] {
        let rules = format!("kind: Job\n{rule}");
        assert_judged(judge(&rules), &failed, on_failed);
        assert_judged(judge(&rules), &complete, on_complete);
    }
}

#[test]
fn a_rule_does_not_cancel_min_replicas() {
    let (rules, db) = ("{kind: deploy, for: exists}", deployment("db", 3).with(json!({"metadata": {"generation": 1}})));
    assert_judged(judge(rules), &db, "ready");
    let one_up = db.with(json!({"status": deployment_status(3, 3, 1).with(json!({"observedGeneration": 1}))}));
    assert_judged(judge(rules).args(&["--min-replicas=2"]), &one_up, "pending");
    assert_judged(judge(rules).args(&["--min-replicas=1"]), &one_up, "ready");
}

#[test]
fn judge_matches_kinds_with_no_cluster_and_names_the_rules_that_it_did_not_use() {
    let policy = manifest("example.com/v1", "Policy", "p", json!({}));
    for kind in [
        "Policy",
        "policies",
        "Policy.example.com",
        "policies.v1.example.com",
        "[svc, Policy]",
        "policy, apiVersion: example.com/v1",
    ] {
        assert_judged(judge(&format!("{{kind: {kind}, for: exists}}")), &policy, "ready");
    }
    let outcome = judge("{kind: Policy.example.org, for: exists}").stdin(policy.to_string()).run().assert_code(1);
    assert_contains(&outcome.stderr, &["no object matches", "policy.example.org"]);
    let twice = judge("[{kind: Policy, for: exists}, {kind: policies.example.com, for: exists}]");
    assert_contains(&twice.stdin(policy.to_string()).run().assert_code(1).stderr, &["two rules"]);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let utf16 = format!("\u{feff}{RULES}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let json = serde_yaml::from_str::<Value>(RULES).unwrap();
    let texts = [
        format!("\u{feff}{}", RULES.replace('\n', "\r\n")),
        format!("---\n{}", RULES.replace("\n- {", "\n---\n- {")),
        format!("\t{}", RULES.replace('\n', "\n\t")),
        format!("{json:#}").replace("  ", "\t"),
    ];
    for content in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let gate = Gate::command(&["judge", "--rules", "rules.yaml"]).file("rules.yaml", content);
        assert_judged(gate, &widget(json!({"health": "yellow"})), "ready");
    }
}

#[test]
fn the_text_and_the_file_add_up_and_the_flag_wins_over_the_variable() {
    let with_file = |rules: &str| validate("job/a").env("WAIT_RULES", rules).env_file("WAIT_RULES_FILE", RULES);
    assert_eq!(with_file("{kind: Job, for: finished}").run().assert_code(0).stdout, "job/a\n");
    let clash = || with_file("{kind: svc, for: ready}");
    assert_contains(&clash().run().assert_code(1).stderr, &["two rules for service"]);
    clash().file("none.yaml", "[]").args(&["--rules=none.yaml"]).run().assert_code(0);
    assert_contains(&clash().args(&["--rules=gone.yaml"]).run().assert_code(1).stderr, &["--rules-file gone.yaml"]);
    assert_contains(&clash().args(&["--rules=a", "--rules=b"]).run().assert_code(1).stderr, &["twice"]);
}

#[test]
fn wrong_rules_are_refused() {
    for (rules, cause) in [
        ("# nothing", "no rules"),
        ("- job/a", "rule 1: a rule is a mapping"),
        ("- {for: exists}", "needs a kind"),
        ("- {kind: Job}", r#"rule 1 ("Job"): a rule needs for, forAny or failOn"#),
        ("- {kind: Job, for: }", "for: it is empty"),
        ("- {kind: Job, for: exists, name: a}", r#"unknown key "name""#),
        ("- {kind: Job, for_any: exists}", "did you mean forAny?"),
        ("- {kind: Job, for: deleted}", "cannot wait for deleted"),
        ("- {kind: Job, failOn: ready}", "only condition= and jsonpath="),
        ("- {kind: deploy, for: finished}", "never finishes"),
        ("- {kind: job-we, for: exists}", "write the rule for job"),
        ("[{kind: all, for: exists}, {kind: po, for: ready}]", "two rules for pod"),
        ("[{kind: hpa, for: exists}, {kind: hpa.v1.autoscaling, for: ready}]", "two rules"),
        ("[{kind: Widget.example.com, for: exists}, {kind: widgets.v1.example.com, for: ready}]", "two rules"),
    ] {
        assert_contains(&validate("job/a").env("WAIT_RULES", rules).run().assert_code(1).stderr, &[cause]);
    }
}

#[test]
fn a_misspelt_builtin_kind_is_warned_of() {
    for (kind, is_warned_of) in [("Servce", true), ("services.core", true), ("Service.serving.knative.dev", false)] {
        let outcome =
            validate("job/a").env("WAIT_RULES", format!("{{kind: {kind}, for: exists}}")).run().assert_code(0);
        assert_eq!(outcome.stderr.contains("did you mean Service?"), is_warned_of, "{outcome}");
    }
}

#[test]
fn a_rules_file_that_never_opens_does_not_outlast_the_deadline() {
    let gate = Gate::waiting_for("job/a").timeout("0");
    let pipe = gate.path("rules");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let outcome = gate.env("WAIT_RULES_FILE", &pipe).run().assert_outcome("error");
    assert_contains(&outcome.stderr, &[pipe.to_str().unwrap(), "deadline"]);
}

#[test]
fn rbac_grants_endpoint_slices_only_where_they_decide() {
    for (target, rule, reads_slices) in [
        ("svc/db", "for: exists", false),
        ("svc/db", "failOn: condition=Broken", true),
        ("svc/db", "forAny: [ready, condition=Up]", true),
        ("svc/db --min-replicas=2", "for: exists", true),
        ("svc/db --for=condition=Up", "for: ready", false),
        ("svc/db --for-any=condition=Up --for-any=ready", "for: ready", true),
    ] {
        let rbac = Gate::command(&["rbac", "--service-account=shop/gate"]).env("WAIT_FOR", target);
        let printed = rbac.env("WAIT_RULES", format!("kind: Service\n{rule}")).run().assert_code(0).stdout;
        assert_eq!(printed.contains("endpointslices"), reads_slices, "{target}, {rule}");
    }
}
