//! Decodes one object, passing over bulky fields that nothing will read.

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use std::fmt;

/// Anything deeper reads as null. The decoder would refuse the whole object at 128.
const MAX_DEPTH: usize = 100;

/// `unread` names fields directly within `metadata` or `spec`. The object may be wrapped, as in a watch event.
/// There is no error text, since it could quote a Secret.
pub fn decode(bytes: &[u8], unread: &[&str], is_wrapped: bool) -> Option<Value> {
    let mut source = serde_json::Deserializer::from_str(str::from_utf8(bytes).ok()?);
    let seed = Pruned { unread, depth: usize::from(!is_wrapped), prunes: false };
    seed.deserialize(&mut source).ok().filter(|_| source.end().is_ok())
}

#[derive(Clone, Copy)]
struct Pruned<'a> {
    unread: &'a [&'a str],
    /// The object itself is at 1.
    depth: usize,
    prunes: bool,
}

impl<'de> DeserializeSeed<'de> for Pruned<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<Value, D::Error> {
        if self.depth > MAX_DEPTH {
            source.deserialize_ignored_any(IgnoredAny).map(|_| Value::Null)
        } else {
            source.deserialize_any(self)
        }
    }
}

macro_rules! scalars {
    ($($visit:ident: $type:ty),*) => {$(
        fn $visit<E>(self, scalar: $type) -> Result<Value, E> {
            Ok(scalar.into())
        }
    )*};
}

impl<'de> Visitor<'de> for Pruned<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let item = Pruned { depth: self.depth + 1, prunes: false, ..self };
        std::iter::from_fn(|| source.next_element_seed(item).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let mut entries = Map::new();
        while let Some(key) = source.next_key::<String>()? {
            if self.prunes && self.unread.contains(&key.as_str()) {
                source.next_value::<IgnoredAny>()?;
            } else {
                let prunes = self.depth == 1 && (key == "metadata" || key == "spec");
                entries.insert(key, source.next_value_seed(Pruned { depth: self.depth + 1, prunes, ..self })?);
            }
        }
        Ok(Value::Object(entries))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn only_the_named_fields_of_metadata_and_spec_are_dropped() {
        let object =
            json!({"metadata": {"bulk": 1, "labels": {"bulk": "x"}}, "spec": {"bulk": 2}, "status": {"bulk": 3}});
        let pruned = json!({"metadata": {"labels": {"bulk": "x"}}, "spec": {}, "status": {"bulk": 3}});
        assert_eq!(decode(object.to_string().as_bytes(), &["bulk"], false), Some(pruned.clone()));
        assert_eq!(
            decode(json!({"object": object}).to_string().as_bytes(), &["bulk"], true),
            Some(json!({"object": pruned}))
        );
    }

    #[test]
    fn deep_nesting_does_not_spoil_the_rest() {
        let text = format!(r#"{{"deep":{}{},"name":"a"}}"#, "[".repeat(5000), "]".repeat(5000));
        assert_eq!(decode(text.as_bytes(), &[], false).unwrap()["name"], "a");
    }
}
