use super::{document, properties, scalar, settings::Settings, variables::Variables, warnings};
use crate::k8s::kind::{Kind, KindRef};
use crate::model::target::Target;
use std::time::Duration;

fn canonical(text: &str) -> Vec<String> {
    document::parse_targets(text).unwrap().iter().map(Target::to_string).collect()
}

fn error(text: &str) -> String {
    format!("{:#}", document::parse_targets(text).unwrap_err())
}

#[test]
fn a_mapping_and_its_short_form_are_one_target() {
    for (mapping, short_form) in [
        ("{kind: Deployment, selector: {app: db, v: 1.10}}", "deployment -l app=db,v=1.10"),
        ("{KIND: deployments.v1.apps, Name: db, for: Delete}", "deployment/db --for=deleted"),
        ("{kind: [sts, DS], namespace: '*'}", "statefulset,daemonset --all -A"),
        ("{kind: hpa, apiVersion: autoscaling/v1, name: a}", "horizontalpodautoscaler.v1.autoscaling/a"),
        ("{kind: pod, sameNode: yes, fieldSelector: 'a == b'}", "pod --field-selector=a=b --same-node"),
        ("{kind: job, name: m, assumeDoneAfter: 1.5m}", "job/m --assume-done-after=1m30s"),
        ("{kind: rs, minObjects: 2, minReplicas: 50%}", "replicaset --all --min-objects=2 --min-replicas=50%"),
        ("{kind: x, name: a, failOn: condition=Bad=true}", "x/a --fail-on=condition=Bad"),
        ("{kind: x, name: a, forAny: [ready, create]}", "x/a --for-any=ready --for-any=exists"),
        ("{kind: x, name: a, for: ready, forAny: condition=A}", "x/a --for=ready --for-any=condition=A"),
        ("{kind: x, name: a, for: 'jsonpath=.a >= 3'}", "x/a --for='jsonpath={.a}>=3'"),
        (r#"{url: 'http://a', forAny: "jsonpath='{.a}'!='{ .b }'"}"#, "http://a --for-any='jsonpath={.a}!={.b}'"),
        (r#"{url: 'http://a', for: "jsonpath='{.b}'='c d'"}"#, "http://a --for='jsonpath={.b}=c d'"),
    ] {
        assert_eq!(canonical(mapping), [short_form]);
        assert_eq!(document::parse_targets(mapping).unwrap(), document::parse_targets(short_form).unwrap());
    }
}

#[test]
fn a_group_that_may_begin_like_a_version_is_read_both_ways_unless_an_api_version_settles_it() {
    for (text, spelling, other_group) in [
        ("clients.v1.shop.example.com/a", "clients.v1.shop.example.com/a", Some("v1.shop.example.com")),
        ("{kind: Service, apiVersion: serving.knative.dev/v1, name: a}", "service.v1.serving.knative.dev/a", None),
        ("{kind: clients.v1.shop.io, apiVersion: shop.io/v1, name: a}", "clients.v1.shop.io/a", None),
        ("{kind: clients.v1.shop.io, apiVersion: v1.shop.io/v2, name: a}", "clients.v2.v1.shop.io/a", None),
        ("events.v1.events.k8s.io/a", "events.v1.events.k8s.io/a", None),
    ] {
        let target = document::parse_targets(text).unwrap().remove(0);
        let KindRef::One(Kind::Custom(kind)) = &target.query().unwrap().kinds[0] else { panic!("{text}") };
        assert_eq!(target.to_string(), spelling);
        assert_eq!(kind.with_version_as_group().and_then(|other| other.group).as_deref(), other_group, "{text}");
    }
}

#[test]
fn switches_take_a_value_as_in_kubectl() {
    assert_eq!(canonical("pod --all=true --all-namespaces=false"), ["pod --all"]);
}

#[test]
fn a_value_compared_with_data_is_never_printed() {
    assert_eq!(canonical("secret/a --for=jsonpath={.data.k}=aHVudGVy"), ["secret/a --for='jsonpath={.data.k}=***'"]);
    assert_eq!(
        canonical("cm/a --for-any=jsonpath={.data.k}!=aHVudGVy"),
        ["configmap/a --for-any='jsonpath={.data.k}!=***'"]
    );
    for rest in ["}>aHVudGVy", "}=={aHVudGVy", "}!==aHVudGVy", ">aHVudGVy", "}~aHVudGVy"] {
        assert!(!error(&format!("secret/a --for=jsonpath={{.data.k{rest}")).contains("aHVudGVy"), "{rest}");
    }
    for text in ["secret/a --for=jsonpath={.data.k=aHVudGVy", "- {kind: secret, for: 'jsonpath={.data[}=aHVudGVy'}"] {
        assert!(!error(text).contains("aHVudGVy"), "{}", error(text));
    }
}

#[test]
fn what_could_never_hold_or_would_pass_by_a_slip_is_refused() {
    for (text, cause) in [
        ("- kind: pod\n  selector:", "selector: it is empty"),
        ("- kind: pod\n  selctor: a", "did you mean selector?"),
        ("- kind: pod\n  name: a\n  kind: job", "given twice"),
        ("job/migrate- --for=delete", "not a job's name"),
        ("pod --field-selector=a==b=c", "write field=value"),
        ("cm/a -o name", "set WAIT_OUTPUT"),
        ("pod/Web --for=delete", "did you mean web?"),
        ("widget/W --for=delete", "did you mean w?"),
        ("widget/$(NAME) --for=delete", "not an object's name"),
        ("pod", "needs a name"),
        ("pod a job/b", "either KIND NAME"),
        ("pod/a --for=delete --for=ready", "cannot be combined"),
        ("pod/a --for=delete --for-any=ready", "cannot be combined"),
        ("pod/a --for-any=delete --for-any=ready", "one of several"),
        ("pod-we/a --for-any=ready", "already says"),
        ("deploy/a --for-any=exists --min-replicas=1", "needs the check ready"),
        ("x/a --fail-on=jsonpath={.a}>1Gi", "not a number"),
        ("x/a --for=jsonpath=.a!=.spec.a", "needs its braces"),
        ("x/a --for=jsonpath={.a}===b", "one = too many"),
        ("x/a --for=jsonpath={.a}>=", "is empty"),
        ("x/a --for=jsonpath={.a}=={.b}c", "only a single ="),
        ("deploy/a --for=finished", "never finishes"),
        ("svc/a --min-replicas=50%", "not a percentage"),
        ("pod/a --min-objects=2", "one name"),
        ("{kind: Deployment, apiVersion: v1}", "did you mean Deployment in apps/v1?"),
        ("job/a\n- job/b", "line 2"),
        ("[]", "empty"),
    ] {
        assert!(error(text).contains(cause), "{text}: {}", error(text));
    }
}

#[test]
fn durations_read_as_documented() {
    for (text, seconds) in [("90", 90.0), ("0.5", 0.5), ("90S", 90.0), ("1.5m", 90.0), ("5M", 300.0), ("1h30m", 5400.0)]
    {
        assert_eq!(scalar::parse::<Duration>(text).unwrap(), Duration::from_secs_f64(seconds), "{text}");
    }
    for text in ["", "-1", "1e3", "s", "1..5", "99999999999999999999999", "9999999999h"] {
        assert!(scalar::parse::<Duration>(text).is_err(), "{text}");
    }
}

#[test]
fn only_unknown_names_that_kubernetes_did_not_inject_are_warned_of() {
    let names = ["WAIT_TIMOUT", "WAIT_PORT_80_TCP", "WAIT_SERVICE_HOST", "WAIT_DB_SERVICE_PORT", "WAITING"];
    let variables = Variables { values: names.map(|name| (name.into(), "1".into())).into(), ..Variables::default() };
    assert_eq!(
        warnings::about_settings(&Settings::default(), &variables),
        ["WAIT_TIMOUT is not a setting and is ignored: did you mean WAIT_TIMEOUT?"]
    );
}

/// Checks `property` on texts strung together from `pieces`, of which a fair share must be valid.
fn check_on_random_texts(property: fn(&str) -> bool, starts: &[&str], pieces: &[&str]) {
    let mut random = fastrand::Rng::with_seed(7);
    let mut text = || {
        let start = *random.choice(starts).unwrap();
        (0..random.usize(..7)).fold(start.to_owned(), |text, _| text + random.choice(pieces).unwrap())
    };
    let valid = (0..10_000).filter(|_| property(&text())).count();
    assert!(valid > 500, "only {valid} texts were valid");
}

#[test]
fn any_selector_is_refused_or_reads_back() {
    let pieces =
        ["a", "b.c/d", "=", "==", "!=", "!", ",", " ", " in ", " notin ", "(", ")", "(a,b)", ">7", "é", ",x=y"];
    check_on_random_texts(properties::selector, &["a", "!", ""], &pieces);
}

#[test]
fn any_jsonpath_is_refused_or_reads_back() {
    let pieces =
        [".a", ".b", "..", "*", "[0]", "[-9]", "[1:]", "['a']", "[?(@.a==1)]", "[", "]", "\\", "'", "=x", "}", "é"];
    check_on_random_texts(properties::jsonpath, &[".a", "{.a", "$"], &pieces);
}

#[test]
fn any_comparison_is_refused_or_reads_back() {
    let pieces = ["=", "==", "!=", ">", "<=", "1", "1e3", "x", " ", "'", "{.b}", "{", "[?(.a>1)]", "['a.b']"];
    check_on_random_texts(properties::jsonpath, &[".a", "{.a}", "{.a}==", "{.a}>"], &pieces);
}

#[test]
fn any_two_numbers_are_refused_or_ordered() {
    check_on_random_texts(properties::numbers, &["", "-", "1 ", "-.5 -"], &["0", "1", "9", "00", ".", "e", "-", " "]);
}

#[test]
fn any_rules_are_refused_or_ask_for_something() {
    let pieces = [
        "\n  for: exists",
        "\n  for: delete",
        "\n  forAny: [ready, finished]",
        "\n  failOn: jsonpath={.a}>1",
        "\n- kind: all",
        "\n  apiVersion: v1",
        ",job",
        " #",
        "\r",
        "]",
    ];
    check_on_random_texts(properties::rules, &["- kind: svc", "- kind: Widget.v1.example.com"], &pieces);
}

#[test]
fn any_short_form_is_refused_or_reads_back() {
    let pieces = [
        " a",
        " job/b",
        " -l a=b",
        " -n x",
        " -A",
        " --all",
        " --for=delete",
        " --for=condition=A",
        " --for-any=ready",
        " --for-any=jsonpath={.a}>1",
        " --min-objects=2",
        " '--for=jsonpath={.a}=b c'",
        " --field-selector a!=b",
        "'",
        "#",
        ",",
        "\n",
        "é",
        "/",
    ];
    check_on_random_texts(properties::targets, &["pod", "job/a", "- deploy,sts", "pod-we", "http://u:p@h"], &pieces);
}

#[test]
fn what_the_fuzzer_found_reads_back() {
    for text in ["yjobe MM:", "http://a/b:", "\u{b}job-we a b", "kind: pod-we"] {
        assert!(properties::targets(text), "{text}");
    }
}

#[test]
fn a_control_character_in_any_value_is_refused() {
    assert!(error("https://u?\u{8f}@[:").contains("control characters"));
    assert!(error("pod/a '--fail-on=jsonpath={DDD\u{11}\0a}=b'").contains("control characters"));
}
