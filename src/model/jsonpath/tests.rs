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
