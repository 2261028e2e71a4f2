//! Builds a `Value`, passing over bulky fields that nothing will read.

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use std::fmt;

/// In an object, anything deeper reads as null. The decoder would refuse the whole at 128.
const MAX_DEPTH: usize = 100;

/// Where in a document a value is, and what to pass over.
#[derive(Clone, Copy)]
pub struct Pruned<'a> {
    unread: &'a [&'a str],
    /// The object itself is at 1.
    depth: usize,
    max_depth: usize,
    prunes: bool,
}

impl<'a> Pruned<'a> {
    pub const DOCUMENT: Self = Pruned { unread: &[], depth: 1, max_depth: usize::MAX, prunes: false };

    pub fn object(unread: &'a [&'a str], is_wrapped: bool) -> Self {
        Pruned { unread, depth: usize::from(!is_wrapped), max_depth: MAX_DEPTH, prunes: false }
    }

    pub fn decode(self, text: &str) -> serde_json::Result<Value> {
        let mut source = serde_json::Deserializer::from_str(text);
        let value = self.deserialize(&mut source)?;
        source.end().map(|()| value)
    }

    /// Whether this is the object, or one of its own fields.
    pub fn is_near_the_top(self) -> bool {
        self.depth <= 2
    }

    pub fn drops(self, name: &str) -> bool {
        self.prunes && self.unread.contains(&name)
    }

    pub fn field(self, name: &str) -> Self {
        Pruned { depth: self.depth + 1, prunes: self.depth == 1 && (name == "metadata" || name == "spec"), ..self }
    }
}

impl<'de> DeserializeSeed<'de> for Pruned<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<Value, D::Error> {
        if self.depth > self.max_depth {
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
        let mut items = Vec::new();
        while let Some(item) = source.next_element_seed(item)? {
            items.push(item);
        }
        items.shrink_to_fit();
        Ok(Value::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let mut entries = Map::new();
        while let Some(key) = source.next_key::<String>()? {
            if self.drops(&key) {
                source.next_value::<IgnoredAny>()?;
            } else {
                let value = source.next_value_seed(self.field(&key))?;
                entries.insert(key, value);
            }
        }
        Ok(Value::Object(entries))
    }
}
