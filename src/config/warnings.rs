//! What is allowed in a target, but looks like a slip.

use crate::model::kind::{Kind, KindRef};
use crate::model::{builtins, target::Target};
use std::time::Duration;

pub fn about(target: &Target, timeout: Option<Duration>) -> Vec<String> {
    let Some(query) = target.query() else { return Vec::new() };
    let misspelt = query.kinds.iter().filter_map(|kind| match kind {
        KindRef::One(Kind::Custom(custom)) if custom.group.is_none() => builtins::nearest(&custom.name)
            .map(|builtin| format!("{target}: {custom} is taken for a custom kind; did you mean {builtin}?")),
        _ => None,
    });
    let labels = query.selector.requirements().filter(|requirement| requirement.values().any(String::is_empty));
    let fields =
        query.field_selector.iter().flat_map(|fields| fields.split(',')).filter_map(|term| term.strip_suffix('='));
    let blank = labels.map(|label| label.key.as_str()).chain(fields.map(|field| field.trim_end_matches('!')));
    let is_too_late = target.assume_done_after.zip(timeout).is_some_and(|(after, timeout)| after > timeout);
    let too_late =
        is_too_late.then(|| format!("{target}: assumeDoneAfter is longer than the timeout, so it can never apply"));
    misspelt
        .chain(blank.map(|key| format!("{target}: {key} is compared with an empty value")))
        .chain(too_late)
        .collect()
}
