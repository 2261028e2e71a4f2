//! Bad targets are refused before any request, naming the item, the cause and the nearest valid spelling.

use crate::support::*;
use crate::{validate, validate_file};

#[track_caller]
fn assert_refused(cases: &[(&str, &[&str])]) {
    for (targets, words) in cases {
        let outcome = validate(targets).run();
        assert!(outcome.code == 1 && outcome.stdout.is_empty(), "{targets}\n{outcome}");
        assert_contains(&outcome.stderr, words);
    }
}

#[test]
fn a_misspelling_names_the_item_and_the_nearest_word() {
    assert_refused(&[
        ("- job/a\n- job/b\n- {kind: Pod, selecter: a=b}", &["3", "selecter", "selector"]),
        ("{kind: Pod, name: a, nmespace: b}", &["nmespace", "namespace"]),
        ("{kind: Pod, minObject: 2}", &["minObjects"]),
        ("job/a\njob/b --for=finshed", &["2", "finshed", "finished"]),
        ("pod -l a=b --namespce x", &["--namespce", "--namespace"]),
        ("{kind: Pod, selector: {matchExpressions: [{key: a, operator: Exsts}]}}", &["Exsts", "Exists"]),
        ("htps://db/health", &["htps", "https"]),
    ]);
}

#[test]
fn what_a_missing_helm_value_renders_is_refused() {
    assert_refused(&[
        ("- kind: Pod\n  selector:", &["selector", "empty"]),
        ("- kind: Pod\n  name: ''", &["name", "empty"]),
        ("- kind: Pod\n  name: a\n  namespace:", &["namespace", "empty"]),
        ("- kind: Pod\n  selector: {}", &["selector"]),
        ("- kind: Pod\n  selector: {matchLabels: {}}", &["selector"]),
        ("- kind: Pod\n  selector:\n    app:", &["app"]),
        ("- kind: Pod\n  name: a\n  for: []", &["for"]),
        ("- kind:\n  name: a", &["kind"]),
        ("- job/a\n-", &["2"]),
        ("job/", &["name"]),
        ("pod -l ''", &["-l"]),
        ("[]", &["WAIT_FOR"]),
        ("# nothing", &["WAIT_FOR"]),
        ("", &["WAIT_FOR"]),
    ]);
}

#[test]
fn a_malformed_selector_or_name_is_refused() {
    assert_refused(&[
        ("pod -l 'app in (a'", &["app in (a"]),
        ("pod -l 'app=a b'", &["a b", "label value"]),
        ("pod -l 'app=db", &["quote"]),
        ("pod --field-selector nonsense", &["nonsense"]),
        ("{kind: Pod, name: ../secrets/db}", &["../secrets/db"]),
        ("pod/a -n Not_A_Namespace", &["Not_A_Namespace"]),
        ("pod", &["--all"]),
    ]);
}

#[test]
fn a_malformed_check_is_refused() {
    assert_refused(&[
        ("pod/a --for=condition=", &["condition"]),
        ("pod/a --for=jsonpath=", &["jsonpath"]),
        ("pod/a --for=jsonpath={.status.phase", &["jsonpath"]),
        ("pod/a --for='jsonpath={.status.conditions[?(@.type==}'", &["jsonpath"]),
        ("pod/a --for=jsonpath={.status.phase}Running", &["jsonpath"]),
        ("{kind: Pod, name: a, failOn: ready}", &["failOn"]),
        ("pod/a --for=ready --for=delete", &["deleted"]),
    ]);
}

#[test]
fn keys_that_make_no_sense_together_are_refused() {
    assert_refused(&[
        ("{name: db}", &["kind"]),
        ("{kind: Pod, url: 'tcp://db:1'}", &["url"]),
        ("{kind: Pod, name: a, name: b}", &["name"]),
        ("{kind: Pod, minObjects: 0}", &["minObjects"]),
        ("{kind: Deployment, name: a, minReplicas: 150%}", &["minReplicas"]),
        ("{kind: Service, name: a, minReplicas: 50%}", &["minReplicas"]),
        ("{kind: Deployment, name: a, sameNode: true}", &["sameNode"]),
        ("{kind: Job, name: a, assumeDoneAfter: soon}", &["assumeDoneAfter", "soon"]),
        ("tcp://db", &["port"]),
        ("tcp://db:1 --for=jsonpath={.a}", &["jsonpath"]),
    ]);
}

#[test]
fn an_unreadable_file_is_named() {
    let missing = Gate::command(&["validate"]).env("WAIT_FOR_FILE", "absent.yaml").run().assert_code(1);
    assert_contains(&missing.stderr, &["absent.yaml"]);
    assert_contains(&validate_file(b"job/\xff\xfe").run().assert_code(1).stderr, &["WAIT_FOR_FILE"]);
}

#[test]
fn a_run_with_one_bad_target_sends_nothing_and_reports_the_error() {
    let server = HttpServer::start(200, "{}");
    let kubeconfig = Kubeconfig { cluster: json!({"server": server.url("")}), user: json!({}), namespace: "x".into() };
    let targets = format!("- {}\n- job/a\n- {{kind: Pod, selecter: a=b}}", server.url("/"));
    let outcome = Gate::waiting_for(&targets).kubeconfig(&kubeconfig).run().assert_outcome("error");
    assert_contains(outcome.report["error"].as_str().unwrap(), &["selecter"]);
    assert_contains(&outcome.log().last().unwrap().to_string(), &["selecter"]);
    assert_eq!(server.requests(), [""; 0]);
}
