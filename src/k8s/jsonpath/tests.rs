use super::*;
use serde_json::json;

#[test]
fn paths_select_as_in_kubectl() {
    let object = json!({
        "labels": {"a.b/c": "dotted"},
        "list": [{"type": "Ready", "n": 1, "m": 1}, {"type": "a]=}", "n": 2, "on": true}, {"n": 3}],
    });
    for (text, expected) in [
        (r"{.labels.a\.b/c}", json!(["dotted"])),
        (r"{$.labels['a\.b/c']}", json!(["dotted"])),
        ("{labels.*}", json!(["dotted"])),
        (".list[-1].n", json!([3])),
        ("{.list[3].n}", json!([])),
        ("{.list[*].n}", json!([1, 2, 3])),
        ("{.list[0,2].n}", json!([1, 3])),
        ("{.list[0,5].n}", json!([])),
        ("{.list[1:].n}", json!([2, 3])),
        ("{.list[::2].n}", json!([1, 3])),
        ("{.list[0:4].n}", json!([])),
        ("{..on}", json!([true])),
        (r#"{.list[?(@.type=="Ready")].n}"#, json!([1])),
        ("{.list[?(@.type == 'a]=}')].n}", json!([2])),
        ("{.list[?(@.type!='Ready')].n}", json!([2])),
        ("{.list[?(@.n>=2)].n}", json!([2, 3])),
        ("{.list[?(@.on==true)].n}", json!([2])),
        ("{.list[?(@.n==@.m)].n}", json!([1])),
        ("{.list[?(@.on)].n}", json!([2])),
    ] {
        let (path, rest) = JsonPath::parse_prefix(text).unwrap();
        assert_eq!((json!(path.select(&object).unwrap()), rest), (expected, ""), "{text}");
    }
}

#[test]
fn malformed_paths_are_refused() {
    for text in [
        "",
        "{}",
        "{.}",
        "{.a",
        "{.a.}",
        "{.a[}",
        "{.a[x]}",
        "{.a[::0]}",
        "{.a b}",
        "{range .a[*]}",
        "{.a...b}",
        "{.a[?(@.b=Ready)]}",
        "{.a[?(@.b==Ready)]}",
        "{.a[?(@.b=='x' && @.c)]}",
        "{.a[?(@.b[?(@.c)])]}",
        "{.a..}",
    ] {
        assert!(JsonPath::parse_prefix(text).is_err(), "{text}");
    }
}

fn path(text: &str) -> JsonPath {
    JsonPath::parse_prefix(text).unwrap().0
}

#[test]
fn a_quoted_name_is_a_key_where_there_is_one_and_otherwise_a_path() {
    let object = json!({"status": {"phase": "Up"}, "labels": {"a.b/c": "dotted"}, "both": {"a.b": 1, "a": {"b": 2}}});
    for (text, expected) in [
        ("{['status.phase']}", json!(["Up"])),
        (r#"{["status.phase"]}"#, json!(["Up"])),
        ("{.labels['a.b/c']}", json!(["dotted"])),
        (r"{['labels.a\.b/c']}", json!(["dotted"])),
        (r"{['status\.phase']}", json!([])),
        ("{.status['*']}", json!(["Up"])),
        ("{['status.phase','both.a.b']}", json!(["Up", 2])),
        ("{.both['a.b']}", json!([1])),
    ] {
        assert_eq!(json!(path(text).select(&object).unwrap()), expected, "{text}");
    }
}

#[test]
fn a_filter_that_finds_nothing_because_it_cannot_compare_says_so() {
    let object =
        json!({"map": {"a": 1}, "list": [{"port": "http", "up": "True", "ids": [1, 2]}, {"port": 80, "n": null}]});
    for (text, expected) in [
        ("{.list[?(.port==80)]}", Ok(1)),
        ("{.list[?(.port==81)]}", Ok(0)),
        ("{.list[?(.port>79)]}", Ok(1)),
        ("{.list[?(.n>1)]}", Ok(0)),
        ("{..[?(.port==81)]}", Ok(0)),
        ("{.list[?(.port>80)]}", Err(Undecided::Incomparable)),
        ("{.list[?(.port=='80')]}", Err(Undecided::Incomparable)),
        ("{.list[?(.up==true)]}", Err(Undecided::Incomparable)),
        ("{.list[?(.ids[*]==1)]}", Err(Undecided::Incomparable)),
        ("{.map[?(.a==1)]}", Err(Undecided::NotAList)),
        ("{.map[0]}", Err(Undecided::NotAList)),
    ] {
        assert_eq!(path(text).select(&object).map(|results| results.len()), expected, "{text}");
    }
}

#[test]
fn a_path_that_multiplies_its_work_is_stopped() {
    let deep = (0..90).fold(json!(vec![0; 2000]), |inner, _| json!([inner]));
    let long_text = json!([["x".repeat(1 << 20)]]);
    let zeros = ["0"; 100].join(",");
    for (text, object) in [
        ("{..[?(@..*..*..*..x)]}".to_owned(), &deep),
        ("{..*..*..*..x}".to_owned(), &deep),
        (format!("{{[{zeros}][{zeros}][{zeros}][{zeros}].x}}"), &deep),
        (format!("{{[0][{zeros}]}}"), &long_text),
    ] {
        assert_eq!(path(&text).select(object).err(), Some(Undecided::TooManySteps), "{text}");
    }
    assert_eq!(path("{[*]}").select(&json!(vec![0; (1 << 20) + 1])).err(), Some(Undecided::TooManyResults));
}

#[test]
fn ordinary_paths_are_within_the_limit_on_a_large_object() {
    let item = json!({"status": {"conditions": [{"type": "Ready", "status": "True"}]}});
    let object = json!({"items": vec![item; 5000]});
    for text in ["{..type}", "{..status..type}", "{..[?(@.type=='Ready')].status}", "{.items[?(@..type)]}"] {
        assert_eq!(path(text).select(&object).map(|results| results.len()), Ok(5000), "{text}");
    }
}

#[test]
fn a_field_is_kept_for_any_path_that_could_see_it() {
    for text in ["{.spec.volumes[0]}", r"{.spec.vol\umes}", "{.spec}", "{..name}", "{.spec.*}", "{['spec.volumes']}"] {
        assert!(path(text).may_read("volumes"), "{text}");
    }
    for text in ["{.spec.replicas}", "{.status.volumes}", "{.status..volumes}"] {
        assert!(!path(text).may_read("volumes"), "{text}");
    }
}
