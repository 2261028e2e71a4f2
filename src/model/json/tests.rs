use super::*;
use crate::model::jsonpath::{JsonPath, Reach};
use fastrand::Rng;
use serde_json::json;

fn small_maps(count: usize) -> Value {
    vec![json!({"a": 0}); count].into()
}

/// As text, since as a value it is what must never be built.
fn too_many_maps() -> String {
    format!("[{}{{}}]", r#"{"a":0},"#.repeat(100_000))
}

#[test]
fn only_the_named_fields_of_metadata_and_spec_are_dropped() {
    let whole = json!({"metadata": {"bulk": 1, "labels": {"bulk": "x"}}, "spec": {"bulk": 2}, "status": {"bulk": 3}});
    let pruned = json!({"metadata": {"labels": {"bulk": "x"}}, "spec": {}, "status": {"bulk": 3}});
    assert_eq!(object(&whole.to_string(), &["bulk"], false).unwrap(), pruned);
    assert_eq!(object(&json!({"object": whole}).to_string(), &["bulk"], true).unwrap(), json!({"object": pruned}));
}

#[test]
fn deep_nesting_does_not_spoil_the_rest_of_an_object() {
    let text = format!(r#"{{"deep":{}{},"name":"a"}}"#, "[".repeat(5000), "]".repeat(5000));
    assert_eq!(object(&text, &[], false).unwrap()["name"], "a");
    assert!(matches!(document(&text, MAX_BYTES), Err(Error::Invalid(_))));
}

#[test]
fn the_bulk_is_left_out_and_all_else_is_as_it_was() {
    let spec = json!({"a\"}": [-1.5e3, null, "\\"], "bulk": small_maps(1000), "empty": {}, "n": 1});
    let mut expected = json!({"data": small_maps(2000), "spec": spec, "status": {"few": small_maps(10)}, "z": true});
    let texts = [expected.to_string(), format!("\n {expected:#}\n")];
    (expected["data"], expected["spec"]["bulk"]) = (MARK.into(), MARK.into());
    for text in texts {
        assert_eq!(document(&text, 100_000).unwrap(), expected);
        assert_eq!(left_out(&expected), [vec!["data"], vec!["spec", "bulk"]]);
        assert!(left_out(&document(&text, 3_000_000).unwrap()).is_empty());
        assert!(matches!(document(&format!("{text}x"), 100_000), Err(Error::Invalid(_))));
    }
    assert!(matches!(document(&small_maps(1000).to_string(), 100_000), Err(Error::TooLarge)));
}

#[test]
fn an_event_keeps_the_rest_of_its_objects_spec() {
    let text = format!(r#"{{"object":{{"spec":{{"unread":{0},"bulk":{0},"n":1}}}},"type":"ADDED"}}"#, too_many_maps());
    let event = object(&text, &["unread"], true).unwrap();
    assert_eq!(event, json!({"type": "ADDED", "object": {"spec": {"bulk": MARK, "n": 1}}}));
}

#[test]
fn in_a_list_the_limit_is_for_each_object() {
    let item = format!(r#"{{"bulk":{},"n":1}}"#, too_many_maps());
    let read = stream(&format!(r#"{{"items":[{item}, {{}}],"kind":"List"}} [{item}]{item} []"#)).unwrap();
    let item = json!({"bulk": MARK, "n": 1});
    assert_eq!(read, [json!({"items": [item, {}], "kind": "List"}), json!([item]), item, json!([])]);
}

#[test]
fn text_in_a_string_has_no_weight_but_its_length() {
    let text = json!(r#"\"{"a":0},["#.repeat(1000)).to_string();
    assert!((text.len()..text.len() + 100).contains(&weight::of(&text)));
    let worst = format!("{}0{}", r#"{"":"#.repeat(100), "}".repeat(100));
    assert!((100 * 640..worst.len() * weight::MOST_FOR_A_BYTE).contains(&weight::of(&worst)));
}

fn path(text: &str) -> JsonPath {
    JsonPath::parse_prefix(text).unwrap().0
}

#[test]
fn an_excerpt_has_only_what_its_paths_read() {
    let text = r#" {"\u0061": [{"b": 1, "c": {"d": 2}, "e": 3}, {"e": 4}, 5], "f": [6], "g": {"h": 7}} "#;
    let paths = [path("{.a[?(@.b==1)].c}"), path("{.f.x}")];
    let kept = excerpt(text, &Reach::of(paths.iter())).unwrap();
    assert_eq!(kept, r#"{"\u0061":[{"b":1,"c":{"d": 2}},{},5],"f":[]}"#);
    assert!(excerpt(&text.replace('7', "x"), &Reach::of(paths.iter())).is_err());
}

fn any_value(dice: &mut Rng, depth: u32) -> Value {
    match dice.u32(if depth == 0 { 0..4 } else { 2..12 }) {
        0 => Value::Null,
        1 => "{[".into(),
        2 | 3 => dice.u32(0..2).into(),
        4..8 => (0..dice.u32(0..4)).map(|_| any_value(dice, depth - 1)).collect(),
        _ => (0..dice.u32(0..5)).map(|_| (["a", "b", "a.b"][dice.usize(..3)], any_value(dice, depth - 1))).collect(),
    }
}

#[test]
fn paths_select_the_same_from_their_excerpt_as_from_the_whole() {
    let steps = ".a .b .a .b .* [*] [0] [-1] [1:] [0:2] [0,1] ['a','b'] ['a.b'] ..a [?(@.a)] [?(@.b==1)] [?(@.a!=@.b)]";
    let steps: Vec<&str> = steps.split(' ').collect();
    let mut dice = Rng::with_seed(1);
    let mut found = 0;
    for _ in 0..20_000 {
        let whole = any_value(&mut dice, 4);
        let mut any_path = || (0..dice.u32(1..4)).map(|_| steps[dice.usize(..steps.len())]).collect::<String>();
        let paths = [(); 2].map(|()| path(&format!("{{{}}}", any_path())));
        let text = format!("{whole:#}");
        let kept: Value = serde_json::from_str(&excerpt(&text, &Reach::of(paths.iter())).unwrap()).unwrap();
        for path in &paths {
            assert_eq!(path.select(&kept), path.select(&whole), "{path} in {whole}");
            found += usize::from(path.select(&whole).is_ok_and(|results| !results.is_empty()));
        }
    }
    assert!(found > 4000, "only {found} paths selected anything");
}
