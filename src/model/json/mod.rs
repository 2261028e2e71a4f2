//! Decodes JSON within a limit on memory.
//!
//! What is too large for that usually has its bulk in one field, which nobody asks about. Such a field is left out,
//! and a mark takes its place. Whatever decides on a document must first see that it needs none of [`left_out`].

mod excerpt;
#[cfg(test)]
mod tests;
mod visitor;
mod weight;

pub use excerpt::excerpt;

use serde::de::IgnoredAny;
use serde_json::{Deserializer, Map, Value};
use visitor::Pruned;

/// For a text and its values together. The rest of 64 MiB is for the program, its connections and other bodies.
pub const MAX_BYTES: usize = 48 << 20;
/// A map with more fields than this is kept or left out as a whole.
const MAX_FIELDS: usize = 10_000;
/// No real text is like it. Should one be, it only keeps a check pending.
pub const MARK: &str = "\0left out";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Its text names a place, and quotes nothing.
    #[error(transparent)]
    Invalid(#[from] serde_json::Error),
    #[error("{}", too_large("it"))]
    TooLarge,
}

pub fn too_large(what: &str) -> String {
    format!("{what} would take more than the limit of {} MiB in memory", MAX_BYTES >> 20)
}

/// A Kubernetes object, which may be wrapped, as in a watch event. `unread` names fields directly within `metadata`
/// or `spec` to pass over. What is nested too deeply reads as null.
pub fn object(text: &str, unread: &[&str], is_wrapped: bool) -> Result<Value, Error> {
    whole(text, Pruned::object(unread, is_wrapped), MAX_BYTES.saturating_sub(text.len()))
}

/// Any document, whose values may take `limit` bytes.
pub fn document(text: &str, limit: usize) -> Result<Value, Error> {
    whole(text, Pruned::DOCUMENT, limit)
}

/// Objects and lists of objects that follow one another. The limit is for each object.
pub fn stream(mut text: &str) -> Result<Vec<Value>, Error> {
    // Once over all of it, so that an error names its place in the whole.
    Deserializer::from_str(text).into_iter::<IgnoredAny>().try_for_each(|next| next.map(drop))?;
    let each_of = |list: &str| parts(list).map(|item| document(item, MAX_BYTES)).collect::<Result<Value, Error>>();
    let read = |next: &str| {
        if next.starts_with('[') {
            return each_of(next);
        }
        let mut read = document(next, MAX_BYTES)?;
        // A List has no name.
        if read["items"] == MARK
            && read["metadata"]["name"].is_null()
            && let Some((_, items)) = fields(next).find(|(name, items)| name == "items" && items.starts_with('['))
        {
            read["items"] = each_of(items)?;
        }
        Ok(read)
    };
    std::iter::from_fn(|| take_value(&mut text)).map(read).collect()
}

/// The path of each field that was left out of `document`. It has one name or two.
pub fn left_out(document: &Value) -> Vec<Vec<&str>> {
    let mut paths = Vec::new();
    for (name, field) in document.as_object().into_iter().flatten() {
        paths.extend((field == MARK).then(|| vec![name.as_str()]));
        let within = field.as_object().into_iter().flatten().filter(|(_, inner)| *inner == MARK);
        paths.extend(within.map(|(inner, _)| vec![name.as_str(), inner]));
    }
    paths
}

fn whole(text: &str, pruned: Pruned, mut room: usize) -> Result<Value, Error> {
    if text.len() < room / weight::MOST_FOR_A_BYTE {
        return Ok(pruned.decode(text)?);
    }
    validate(text)?;
    fit(text.trim_start(), weight::of(text), pruned, &mut room)?.ok_or(Error::TooLarge)
}

/// [`parts`] counts on valid JSON.
fn validate(text: &str) -> serde_json::Result<()> {
    serde_json::from_str::<IgnoredAny>(text).map(drop)
}

/// `text` or, if that is a map near the top, as many of its fields as there is room for. `None` if neither.
fn fit(text: &str, weight: usize, pruned: Pruned, room: &mut usize) -> Result<Option<Value>, Error> {
    if weight <= *room {
        *room -= weight;
        return Ok(Some(pruned.decode(text)?));
    }
    if !text.starts_with('{') || !pruned.is_near_the_top() {
        return Ok(None);
    }
    let fields = fields(text).filter(|(name, _)| !pruned.drops(name)).take(MAX_FIELDS + 1);
    let mut fields: Vec<_> = fields.map(|(name, field)| (weight::of(field), name, field)).collect();
    // Each needs room for its name, and for a mark at least.
    let own_weight: usize = fields.iter().map(|(_, name, _)| name.len() + weight::MARKED_ENTRY).sum();
    if fields.len() > MAX_FIELDS || own_weight > *room {
        return Ok(None);
    }
    *room -= own_weight;
    // The lightest first, so that it is the bulk which finds no room.
    fields.sort_by_key(|(weight, ..)| *weight);
    let mut kept = Map::new();
    for (weight, name, field) in fields {
        let value = fit(field, weight, pruned.field(&name), room)?;
        kept.insert(name, value.unwrap_or_else(|| MARK.into()));
    }
    Ok(Some(kept.into()))
}

/// The names in the text of a map, each with the text of its value.
fn fields(map: &str) -> impl Iterator<Item = (String, &str)> {
    let mut parts = parts(map);
    std::iter::from_fn(move || Some((serde_json::from_str(parts.next()?).unwrap_or_default(), parts.next()?)))
}

/// The text of each item of a list, or of a map's names and values in turn.
fn parts(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start().strip_prefix(['[', '{', ',', ':'])?;
        take_value(&mut rest)
    })
}

fn take_value<'a>(text: &mut &'a str) -> Option<&'a str> {
    let mut values = Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    let (value, rest) = text.split_at_checked(values.byte_offset())?;
    *text = rest;
    Some(value.trim_start())
}
