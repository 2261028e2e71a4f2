//! A wrong gate fails at `helm template`, or else at `readygate lint`, and the message says where and why.

use std::collections::BTreeMap;

use crate::helm::{Chart, HELMS};
use crate::support::{Gate, assert_contains, assert_lacks};

/// One section of refusals.yaml: a wrong input, and words from the error.
fn cases(section: &str) -> Vec<(String, String)> {
    let mut sections: BTreeMap<String, _> = serde_yaml::from_str(include_str!("refusals.yaml")).unwrap();
    sections.remove(section).unwrap()
}

fn hook_with_gate(gate: &str) -> String {
    format!("{{template: hook, name: up, hooks: post-install, gate: {gate}}}")
}

fn hook_with_target(target: &str) -> String {
    hook_with_gate(&format!("{{targets: [{target}]}}"))
}

fn assert_refused(section: &str, into_call: fn(&str) -> String) {
    let mut wrong = Vec::new();
    for (input, words) in cases(section) {
        let chart = Chart::calling(&format!("- {}", into_call(&input).replace("*ok", "[{kind: Job, name: migrate}]")));
        for helm in HELMS {
            match chart.template(helm) {
                // Helm words a template's own `fail` so; a crash inside the library reads differently.
                Err(error) if error.contains("execution error at") && error.contains(&words) => {}
                Err(error) => wrong.push(format!("{helm}: {input}: {words:?} is missing from: {error}")),
                Ok(_) => wrong.push(format!("{helm}: {input} was rendered")),
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn wrong_targets() {
    assert_refused("both", hook_with_target);
}

#[test]
fn the_program_refuses_those_targets_too() {
    let is_accepted = |target: &String| {
        Gate::command(&["rbac", "--service-account", "gate"]).env("WAIT_FOR", format!("[{target}]")).run().code == 0
    };
    let accepted: Vec<_> = cases("both").into_iter().map(|(target, _)| target).filter(is_accepted).collect();
    assert!(accepted.is_empty(), "only the library refuses {accepted:#?}");
}

/// The library leaves the grammar to the program. One chart has them all, and each must get its own line.
#[test]
fn what_the_library_renders_lint_refuses() {
    let targets =
        cases("linted targets").into_iter().map(|(target, words)| (format!("{{targets: [{target}]}}"), words));
    let gates: Vec<(String, String)> = targets.chain(cases("linted gates")).collect();
    let call = |(index, (gate, _)): (usize, &(String, String))| {
        format!(
            "- {}\n",
            hook_with_gate(&gate.replace("*ok", "[job/a]")).replace("name: up", &format!("name: g{index}"))
        )
    };
    let rendered = Chart::calling(&gates.iter().enumerate().map(call).collect::<String>()).template("helm4").unwrap();
    let shown = Gate::command(&["lint", "-f", "-"]).stdin(rendered).run().assert_code(1).stdout;
    let is_missed = |(index, (_, words)): &(usize, &(String, String))| {
        !shown.lines().any(|line| line.starts_with(&format!("job/rel-g{index}, ")) && line.contains(words.as_str()))
    };
    let missed: Vec<_> = gates.iter().enumerate().filter(is_missed).collect();
    assert!(missed.is_empty(), "{missed:#?} are missing from:\n{shown}");
}

#[test]
fn missing_values_and_scalars_that_helm_has_changed() {
    assert_refused("targets", hook_with_target);
}

#[test]
fn wrong_gates() {
    assert_refused("gates", hook_with_gate);
}

#[test]
fn wrong_arguments() {
    assert_refused("calls", str::to_owned);
}

#[test]
fn a_call_without_the_root_shows_the_right_form() {
    for argument in [".", r#"(dict "gate" (dict))"#, r#"(dict "root" .Values "gate" (dict))"#, r#""text""#] {
        let chart = Chart::with_template(&format!(r#"{{{{ include "readygate.initContainer" {argument} }}}}"#));
        for helm in HELMS {
            assert_contains(&chart.template(helm).unwrap_err(), &[r#"(dict "root" $ "gate""#]);
        }
    }
}

#[test]
fn more_text_than_a_variable_can_hold() {
    let target = format!("{{kind: Pod, selector: {{a: {}}}}}", "b".repeat(700));
    let chart = Chart::calling(&format!("- {}", hook_with_target(&vec![target; 190].join(","))));
    for helm in HELMS {
        assert_contains(&chart.template(helm).unwrap_err(), &["WAIT_FOR would take", "128 KiB"]);
    }
}

#[test]
fn a_refused_url_keeps_its_password_out_of_the_message() {
    for target in ["'postgres://user:hunter2@$(DB)'", "'postgres:/user:hunter2@db'"] {
        let error = Chart::calling(&format!("- {}", hook_with_target(target))).template("helm4").unwrap_err();
        assert_contains(&error, &["targets[0]"]);
        assert_lacks(&error, &["hunter2"]);
    }
}

#[test]
fn a_template_that_fails_does_not_show_the_password_beside_it() {
    for target in [
        r#""postgres://app:hunter2{{x@db""#,
        r#""postgres://app:a{{hunter2}}@db""#,
        r#""postgres://app:hunter2@{{ .Values.absent.host }}/shop""#,
        r#"{url: "host=db password={{hunter2}}"}"#,
        r#"{url: "http://db", headers: {Authorization: "Bearer {{hunter2}}"}}"#,
    ] {
        let chart = Chart::calling(&format!("- {}", hook_with_target(target)));
        for helm in HELMS {
            assert_lacks(&chart.template(helm).unwrap_err(), &["hunter2"]);
        }
    }
}

#[test]
fn text_around_templates_and_connection_strings_are_rendered_as_written() {
    let targets = r#"'postgres://app:a{{ "{{" }}b}}@{{ if true -}} db {{- else }}x{{end}}{{/* " */}}/shop',
        "jdbc:mysql://db/shop", "app:pw@tcp(db:3306)/shop", "host=db port=5432", {url: "mysql://app@db", for: query=select 1}"#;
    let chart = Chart::calling(&format!("- {}", hook_with_target(targets)));
    for helm in HELMS {
        let rendered = chart.template(helm).unwrap();
        assert_contains(&rendered, &["postgres://app:a{{b}}@db/shop", "host=db port=5432", "query=select 1"]);
        Gate::command(&["lint", "-f", "-"]).stdin(&rendered).run().assert_code(0);
    }
}
