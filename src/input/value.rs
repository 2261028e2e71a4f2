//! Builds a `Value` from JSON or YAML, within a budget.
//!
//! A value can take a hundred times its text: `{"a":0}` is 7 bytes, and a map of 700. YAML's aliases multiply that. So
//! what is built is counted as it is built. The sizes are those of serde_json's `Value` under glibc's allocator.

use crate::text::quote;
use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, IgnoredAny, MapAccess, SeqAccess, VariantAccess};
use serde_json::{Map, Value};
use std::{collections::BTreeSet, fmt};

/// The rest of the chart's 64 MiB is for the program and its connections.
const MAX_BYTES: usize = 48 << 20;
/// The parsers themselves give up at 128.
const MAX_DEPTH: usize = 100;
const VALUE_BYTES: usize = 48;
const KEY_BYTES: usize = 64;
/// A map is a B-tree, whose first node has room for eleven entries.
const MAP_BYTES: usize = 704;
/// A List is as long as a cluster makes it, so its budget grows by this much for each byte of its text.
const LIST_BYTES_FOR_A_BYTE: usize = 64;

pub fn too_large(what: &str) -> String {
    format!("{what} would take more than the limit of {} MiB in memory", MAX_BYTES >> 20)
}

/// Whether to pass over a key, given its depth, where an object's own are at 1, and the key that it is under.
pub type Skip<'a> = &'a dyn Fn(usize, &str, &str) -> bool;

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// What is nested too deeply reads as null, so that one odd object cannot spoil a list.
    ApiServer,
    /// A probe's body.
    OtherServer,
    /// What kubectl reads. The last of a repeated key wins.
    Objects,
    /// Our own files, where a repeated key or a tag is a slip.
    Ours,
}

pub struct Builder<'a> {
    source: Source,
    skip: Skip<'a>,
    pub bytes_left: usize,
    /// Added to the budget if the document proves to be a List.
    list_bytes: usize,
    /// Why it gave up. The parser's own words for that would quote the text.
    pub refusal: Option<String>,
    /// The values so far, and which of them were numbers or booleans. A second reading takes those as text.
    count: usize,
    pub not_text: BTreeSet<usize>,
}

impl<'a> Builder<'a> {
    pub fn new(source: Source, skip: Skip<'a>, text_length: usize) -> Self {
        let list_bytes = if source == Source::Objects { text_length * LIST_BYTES_FOR_A_BYTE } else { 0 };
        Builder { source, skip, bytes_left: MAX_BYTES, list_bytes, refusal: None, count: 0, not_text: BTreeSet::new() }
    }

    pub fn build<'de, D: Deserializer<'de>>(&mut self, document: D) -> Result<Value, D::Error> {
        Node { builder: self, depth: 0, key: "" }.deserialize(document)
    }

    fn refuse<E: de::Error>(&mut self, why: String) -> E {
        self.refusal = Some(why);
        E::custom("refused")
    }

    fn spend<E: de::Error>(&mut self, bytes: usize) -> Result<(), E> {
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or_else(|| self.refuse(too_large("it")))?;
        Ok(())
    }
}

/// One value, and where in its document it is.
struct Node<'a, 'b> {
    builder: &'b mut Builder<'a>,
    depth: usize,
    key: &'b str,
}

impl<'de> DeserializeSeed<'de> for Node<'_, '_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, source: D) -> Result<Value, D::Error> {
        self.builder.spend(VALUE_BYTES)?;
        self.builder.count += 1;
        if self.depth >= MAX_DEPTH && self.builder.source == Source::ApiServer {
            source.deserialize_ignored_any(IgnoredAny).map(|_| Value::Null)
        } else if self.depth >= MAX_DEPTH {
            Err(self.builder.refuse(format!("the nesting is deeper than the limit of {MAX_DEPTH} levels")))
        } else if self.builder.not_text.contains(&self.builder.count) {
            source.deserialize_str(self)
        } else {
            source.deserialize_any(self)
        }
    }
}

macro_rules! visit_scalars {
    ($($visit:ident: $type:ty as $kept:ty),*) => {$(
        fn $visit<E>(self, scalar: $type) -> Result<Value, E> {
            if self.builder.source == Source::Ours {
                self.builder.not_text.insert(self.builder.count);
            }
            Ok((scalar as $kept).into())
        }
    )*};
}

impl<'de> de::Visitor<'de> for Node<'_, '_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value")
    }

    visit_scalars!(visit_bool: bool as bool, visit_i64: i64 as i64, visit_u64: u64 as u64, visit_f64: f64 as f64);
    visit_scalars!(visit_i128: i128 as f64, visit_u128: u128 as f64);

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        self.builder.spend(text.len())?;
        Ok(text.into())
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    /// A value with a YAML tag, which kubectl passes over.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Value, A::Error> {
        if self.builder.source == Source::Ours {
            return Err(self.builder.refuse("expected plain YAML (put a value that starts with ! in quotes)".into()));
        }
        tagged.variant::<IgnoredAny>()?.1.newtype_variant_seed(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let Node { builder, depth, key } = self;
        if matches!((depth, key), (0, _) | (1, "items")) {
            builder.bytes_left += std::mem::take(&mut builder.list_bytes);
        }
        let mut items = Vec::new();
        while let Some(item) = source.next_element_seed(Node { builder, depth: depth + 1, key: "" })? {
            items.push(item);
        }
        items.shrink_to_fit();
        Ok(Value::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let Node { builder, depth, key: parent } = self;
        let mut entries = Map::new();
        while let Some(key) = source.next_key::<String>()? {
            if (builder.skip)(depth + 1, parent, &key) {
                source.next_value::<IgnoredAny>()?;
                continue;
            }
            builder.spend(key.len() + if entries.is_empty() { MAP_BYTES } else { KEY_BYTES })?;
            match builder.source {
                Source::Ours if entries.contains_key(&key) => {
                    return Err(builder.refuse(format!("the key {} is given twice (is a dash missing?)", quote(&key))));
                }
                // Two objects have run together, and the first would be lost.
                Source::Objects if depth == 0 && key == "kind" && entries.contains_key(&key) => {
                    return Err(builder.refuse("kind is given twice (is a --- missing?)".into()));
                }
                _ => {}
            }
            match source.next_value_seed(Node { builder, depth: depth + 1, key: &key })? {
                // kubectl merges as it goes, over the keys above.
                base if key == "<<" && builder.source == Source::Objects => entries.extend(merged(base)),
                value => _ = entries.insert(key, value),
            }
        }
        if builder.source == Source::Ours {
            for (key, value) in entries.remove("<<").map(merged).unwrap_or_default() {
                entries.entry(key).or_insert(value);
            }
        }
        Ok(Value::Object(entries))
    }
}

/// The entries that YAML's merge key brings, from one mapping or from a list in which the first wins.
fn merged(base: Value) -> Map<String, Value> {
    match base {
        Value::Object(entries) => entries,
        Value::Array(bases) => bases.into_iter().rev().flat_map(merged).collect(),
        // What cannot be merged stays, to be refused as an unknown key.
        other => Map::from_iter([("<<".to_owned(), other)]),
    }
}
