//! JSON from a server or in a manifest.

use super::value::{Builder, Skip, Source};
use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Its text names a place, and quotes nothing.
    #[error(transparent)]
    Invalid(#[from] serde_json::Error),
    /// It is JSON, but past a limit.
    #[error("{0}")]
    Refused(String),
}

pub fn from_api_server(text: &str, skip: Skip) -> Result<Value, Error> {
    decode(text, Builder::new(Source::ApiServer, skip, text.len()))
}

pub fn body(text: &str) -> Result<Value, Error> {
    decode(text, Builder::new(Source::OtherServer, &|_, _, _| false, text.len()))
}

/// An object or a List, as kubectl reads it.
pub fn object(text: &str, skip: Skip) -> Result<Value, Error> {
    decode(text, Builder::new(Source::Objects, skip, text.len()))
}

fn decode(text: &str, mut builder: Builder) -> Result<Value, Error> {
    let mut document = Deserializer::from_str(text);
    let value = builder.build(&mut document);
    match builder.refusal {
        Some(why) => Err(Error::Refused(why)),
        None => Ok(value.and_then(|value| document.end().map(|()| value))?),
    }
}

/// Takes the text of the first value off `text`, without building it. `None` if it begins with none.
pub fn take_value<'a>(text: &mut &'a str) -> Option<&'a str> {
    let mut values = Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok()?;
    let (value, rest) = text.split_at_checked(values.byte_offset())?;
    *text = rest;
    Some(value.trim_start())
}

/// Takes the next item of a list, or the next name or value of a map, with the mark before it.
pub fn take_part<'a>(text: &mut &'a str) -> Option<&'a str> {
    *text = text.trim_start().strip_prefix(['[', '{', ',', ':'])?;
    take_value(text)
}

/// The text from the value of `name` on, if `map` is the start of a map and has it.
pub fn field_at_start<'a>(mut map: &'a str, name: &str) -> Option<&'a str> {
    while take_part(&mut map)?.trim_matches('"') != name {
        take_part(&mut map)?;
    }
    Some(map.trim_start().strip_prefix(':')?.trim_start())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deep_nesting_does_not_spoil_the_rest_of_an_object() {
        let text = format!(r#"{{"deep":{}{},"name":"a"}}"#, "[".repeat(5000), "]".repeat(5000));
        assert_eq!(from_api_server(&text, &|_, _, _| false).unwrap()["name"], "a");
        assert!(body(&text).unwrap_err().to_string().contains("nesting"));
    }

    #[test]
    fn only_a_list_may_outgrow_the_budget() {
        let item = format!(r#"{{"spec":[{}{{}}]}}"#, r#"{"a":"some more text"},"#.repeat(40_000));
        let read = |key: &str| object(&format!(r#"{{"{key}":[{item},{item}]}}"#), &|_, _, _| false);
        assert!(read("items").is_ok());
        assert!(read("parts").unwrap_err().to_string().contains("limit of 48 MiB"));
    }
}
