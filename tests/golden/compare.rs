//! Two ways to compare: exactly, or so that additions are allowed.

use std::mem::discriminant;

use crate::files;
use crate::support::Value;

/// Only for Roles and renderings, which a new feature may change. `UPDATE_GOLDEN=1` rewrites the file first.
#[track_caller]
pub fn assert_same_or_update(name: &str, current: &str) {
    if std::env::var_os("UPDATE_GOLDEN").is_some_and(|value| value == "1") {
        std::fs::write(files::path(name), current).unwrap();
    }
    let stored = files::read(name);
    let same = stored.lines().zip(current.lines()).take_while(|(old, new)| old == new).count();
    let [old, new] = [&stored, current].map(|text| text.lines().nth(same).unwrap_or("(the end)"));
    assert!(
        stored == current,
        "{name}:{}:\n- {old}\n+ {new}\nIf that is meant, run with UPDATE_GOLDEN=1 and read the diff.",
        same + 1
    );
}

pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// What `judge -o json` printed keeps the stored lines' fields. Only a reason may be worded anew.
#[track_caller]
pub fn assert_judged_as(name: &str, printed: &str) {
    assert_kept(name, &json_lines(&files::read(name)).into(), &json_lines(printed).into(), &["reason"]);
}

/// Each field of `stored` that `current` has dropped or changed. Those named in `loose` may change their value.
pub fn losses(place: &str, stored: &Value, current: &Value, loose: &[&str]) -> Vec<String> {
    match (stored, current) {
        (Value::Object(stored), Value::Object(current)) => {
            let of_field = |(key, old): (&String, &Value)| match current.get(key) {
                None => vec![format!("{place}.{key} is gone")],
                Some(new) if loose.contains(&key.as_str()) && is_like(old, new) => Vec::new(),
                Some(new) => losses(&format!("{place}.{key}"), old, new, loose),
            };
            stored.iter().flat_map(of_field).collect()
        }
        (Value::Array(stored), Value::Array(current)) if stored.len() == current.len() => {
            let of_item = |index| losses(&format!("{place}[{index}]"), &stored[index], &current[index], loose);
            (0..stored.len()).flat_map(of_item).collect()
        }
        _ if stored == current => Vec::new(),
        _ => vec![format!("{place} was {stored}, and is {current}")],
    }
}

/// Of the same type, and not emptied.
fn is_like(stored: &Value, current: &Value) -> bool {
    match (stored, current) {
        (Value::String(stored), Value::String(current)) => stored.is_empty() || !current.is_empty(),
        (Value::Array(stored), Value::Array(current)) => {
            stored.first().is_none_or(|old| !current.is_empty() && current.iter().all(|new| is_like(old, new)))
        }
        _ => discriminant(stored) == discriminant(current),
    }
}

#[track_caller]
pub fn assert_kept(place: &str, stored: &Value, current: &Value, loose: &[&str]) {
    let losses = losses(place, stored, current, loose);
    assert!(losses.is_empty(), "{}", losses.join("\n"));
}
