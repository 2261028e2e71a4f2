//! Cuts the text of a document down to what some paths may look at. They select the same from both.

use crate::{input::json::take_part, k8s::jsonpath::Reach};
use serde::de::IgnoredAny;
use std::borrow::Cow;

pub fn excerpt<'a>(text: &'a str, reach: &Reach) -> serde_json::Result<Cow<'a, str>> {
    if reach.is_everything() {
        return Ok(text.into());
    }
    // `parts` counts on valid JSON.
    serde_json::from_str::<IgnoredAny>(text)?;
    let mut kept = String::new();
    copy(text.trim_start(), reach, &mut kept);
    Ok(kept.into())
}

/// A map stays a map and a list a list, and one that a path enters keeps its length.
fn copy(value: &str, reach: &Reach, kept: &mut String) {
    let separate = |kept: &mut String| kept.extend((!kept.ends_with(['{', '['])).then_some(','));
    if reach.is_everything() || !value.starts_with(['{', '[']) {
        kept.push_str(value);
    } else if value.starts_with('{') {
        kept.push('{');
        let mut parts = parts(value);
        while let (Some(name), Some(field)) = (parts.next(), parts.next()) {
            let within = reach.field(&serde_json::from_str::<String>(name).unwrap_or_default());
            if !within.is_nothing() {
                separate(kept);
                kept.extend([name, ":"]);
                copy(field, &within, kept);
            }
        }
        kept.push('}');
    } else {
        kept.push('[');
        let within = reach.item();
        for item in parts(value).take_while(|_| !within.is_nothing()) {
            separate(kept);
            copy(item, &within, kept);
        }
        kept.push(']');
    }
}

/// The text of each item of a list, or of a map's names and values in turn.
fn parts(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || take_part(&mut rest))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::k8s::jsonpath::JsonPath;
    use fastrand::Rng;
    use serde_json::Value;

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
            _ => {
                (0..dice.u32(0..5)).map(|_| (["a", "b", "a.b"][dice.usize(..3)], any_value(dice, depth - 1))).collect()
            }
        }
    }

    #[test]
    fn paths_select_the_same_from_their_excerpt_as_from_the_whole() {
        let steps =
            ".a .b .a .b .* [*] [0] [-1] [1:] [0:2] [0,1] ['a','b'] ['a.b'] ..a [?(@.a)] [?(@.b==1)] [?(@.a!=@.b)]";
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
}
