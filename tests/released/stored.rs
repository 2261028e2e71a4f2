//! Reads the stored files, and compares with them in a way that allows additions.

use std::mem::discriminant;
use std::path::PathBuf;

use crate::helm::project_file;
use crate::support::Value;

pub fn path(name: &str) -> PathBuf {
    project_file("tests/released/0.1.0").join(name)
}

#[track_caller]
pub fn read(name: &str) -> String {
    std::fs::read_to_string(path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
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
