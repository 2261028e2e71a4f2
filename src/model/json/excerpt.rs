//! Cuts the text of a document down to what some paths may look at. They select the same from both.

use super::{Error, parts, validate};
use crate::model::jsonpath::Reach;
use std::borrow::Cow;

pub fn excerpt<'a>(text: &'a str, reach: &Reach) -> Result<Cow<'a, str>, Error> {
    if reach.is_everything() {
        return Ok(text.into());
    }
    validate(text)?;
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
