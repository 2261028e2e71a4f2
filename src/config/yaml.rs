//! Reads YAML into JSON values, within a limit on memory.

use super::slips;
use crate::model::text::quote;
use anyhow::{Context, Result, bail, ensure};
use granit_parser::{ErrorKind, Event, Marker, Options, Parser, ScalarStyle, StrInput, Tag};
use serde_json::{Map, Value};
use std::collections::BTreeMap;

const MAX_DEPTH: usize = 100;
/// What the documents, or any one object among them, may take in memory with their aliases expanded.
const MAX_BYTES: usize = 40 << 20;
/// Near what a node takes besides its text, and what a mapping takes besides its entries.
const NODE_BYTES: usize = 64;
const MAPPING_BYTES: usize = 640;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// Each scalar but null is the text that was typed, so `1.10` stays "1.10".
    Targets,
    /// As `Targets`, but the last of a repeated key wins, as in kubectl.
    Kubeconfig,
    /// Numbers and booleans are such.
    Objects,
    /// As `Kubeconfig`, less the fields in [`BULK`]. Its errors quote nothing, since the text may be a Secret's.
    Manifest { keeps_data: bool },
}

/// The maps and lists in a manifest that are large or secret, and say nothing about waiting. A CRD's schema can take tens
/// of MiB once it is parsed.
const BULK: [&str; 6] = ["openAPIV3Schema", "managedFields", "data", "stringData", "binaryData", "status"];

impl Dialect {
    fn leaves_out(self, key: &str) -> bool {
        matches!(self, Dialect::Manifest { keeps_data } if BULK.contains(&key) && !(keeps_data && key == "data"))
    }
}

/// The documents in `text`. Of a kubeconfig, as in kubectl, only the first is read.
pub fn documents(text: &str, dialect: Dialect) -> Result<Vec<Value>> {
    documents_after(0, text, dialect)
}

/// As [`documents`], for a part of a file. Errors count the `lines_before` it.
pub fn documents_after(lines_before: usize, text: &str, dialect: Dialect) -> Result<Vec<Value>> {
    let read = |text: &str| {
        let mut reader = Reader::new(text, dialect);
        let wanted = if dialect == Dialect::Kubeconfig { 1 } else { usize::MAX };
        let documents: Result<_> = std::iter::from_fn(|| reader.document(dialect).transpose()).take(wanted).collect();
        documents.map_err(|error| (error, reader.at))
    };
    let documents = match read(text) {
        Err((error, _)) if error.downcast_ref().is_some_and(slips::is_slip) => read(&slips::mended(text, options())?),
        documents => documents,
    };
    documents.or_else(|(error, at)| {
        let cause = match error.downcast_ref() {
            Some(ErrorKind::RecursionLimitExceeded) => bail!(too_deep()),
            Some(ErrorKind::UnexpectedCharacter { .. }) if matches!(dialect, Dialect::Manifest { .. }) => {
                "a value needs quotes".into()
            }
            _ => error.to_string(),
        };
        bail!("{cause} at line {} column {}", lines_before + at.line(), at.col() + 1)
    })
}

fn options() -> Options {
    // The last two make it read what libyaml does, as kubectl and Helm have it.
    granit_parser::options! {
        emit_comments: false,
        flow_nesting_limit: MAX_DEPTH,
        block_nesting_limit: MAX_DEPTH,
        bom_inside_document_as_content: true,
        block_scalar_eof_without_line_feed: true,
    }
}

struct Reader<'a> {
    parser: Parser<'a, StrInput<'a>>,
    /// Where the last event began.
    at: Marker,
    /// Each anchored value, with its size in bytes.
    anchors: BTreeMap<usize, (Value, usize)>,
    used: usize,
    limit: usize,
    /// What was used before the Kubernetes object that is being read.
    used_by_others: usize,
    /// Whether the next node is a document or its `items`, and so may be a list of objects.
    is_at_top: bool,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, dialect: Dialect) -> Self {
        let limit = match dialect {
            // A list of objects is as long as a cluster makes it, so the limit grows with it.
            Dialect::Objects => MAX_BYTES + NODE_BYTES * text.len(),
            // Its text, and the targets so far, need room too.
            Dialect::Manifest { .. } => MAX_BYTES / 2,
            Dialect::Targets | Dialect::Kubeconfig => MAX_BYTES,
        };
        let parser = Parser::new_from_str_with_options(text, options());
        Reader {
            parser,
            at: Marker::default(),
            anchors: BTreeMap::new(),
            used: 0,
            limit,
            used_by_others: 0,
            is_at_top: false,
        }
    }

    fn document(&mut self, dialect: Dialect) -> Result<Option<Value>> {
        self.anchors.clear();
        (self.used_by_others, self.is_at_top) = (self.used, true);
        loop {
            match self.event()? {
                Event::StreamEnd => return Ok(None),
                event if event.is_node() => return self.value(event, dialect).map(Some),
                _ => {}
            }
        }
    }

    fn event(&mut self) -> Result<Event<'a>> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => {
                self.at = span.start;
                Ok(event)
            }
            Some(Err(error)) => {
                self.at = *error.marker();
                Err(anyhow::Error::msg(error.kind().clone()))
            }
            None => Ok(Event::StreamEnd),
        }
    }

    fn spend(&mut self, bytes: usize) -> Result<()> {
        self.used += bytes;
        for (used, limit) in [(self.used, self.limit), (self.used - self.used_by_others, MAX_BYTES)] {
            ensure!(used <= limit, "its nodes and aliases take more than the limit of {} MiB", limit >> 20);
        }
        Ok(())
    }

    /// The node that `event` begins.
    fn value(&mut self, event: Event<'a>, dialect: Dialect) -> Result<Value> {
        let is_plain_yaml =
            matches!(dialect, Dialect::Manifest { .. }) || event.tag().is_none_or(Tag::is_yaml_core_schema);
        ensure!(is_plain_yaml, "expected plain YAML (put a value that starts with ! in quotes)");
        let (anchor, used_before) = (event.anchor_id(), self.used);
        let is_at_top = std::mem::take(&mut self.is_at_top);
        self.spend(NODE_BYTES)?;
        let value = match event {
            Event::Scalar(text, style, _, tag) => {
                self.spend(text.len())?;
                scalar(&text, style, tag.as_deref(), dialect)?
            }
            Event::SequenceStart(..) => self.sequence(dialect, is_at_top)?,
            Event::MappingStart(..) => self.mapping(dialect, is_at_top)?,
            Event::Alias(anchor) => {
                let (_, bytes) = self.anchors.get(&anchor).context("an alias is within its own anchor")?;
                self.spend(*bytes)?;
                self.anchors[&anchor].0.clone()
            }
            _ => bail!("expected a value"),
        };
        if let Some(anchor) = anchor {
            let bytes = self.used - used_before;
            self.spend(bytes)?;
            // Aliases within anchors nest deeper than the parser can see.
            ensure!(depth(&value) <= MAX_DEPTH, too_deep());
            self.anchors.insert(anchor, (value.clone(), bytes));
        }
        Ok(value)
    }

    /// Passes over the node that `event` begins, but for the anchors in it.
    fn skip(&mut self, event: Event<'a>) -> Result<()> {
        match event {
            _ if event.anchor_id().is_some() => self.value(event, Dialect::Manifest { keeps_data: false }).map(drop),
            Event::SequenceStart(..) | Event::MappingStart(..) => loop {
                match self.event()? {
                    Event::SequenceEnd | Event::MappingEnd | Event::StreamEnd => return Ok(()),
                    event => self.skip(event)?,
                }
            },
            _ => Ok(()),
        }
    }

    fn sequence(&mut self, dialect: Dialect, is_at_top: bool) -> Result<Value> {
        let mut items = Vec::new();
        loop {
            match self.event()? {
                Event::SequenceEnd => break,
                event => items.push(self.value(event, dialect)?),
            }
            if is_at_top {
                self.used_by_others = self.used;
            }
        }
        items.shrink_to_fit();
        Ok(Value::Array(items))
    }

    fn mapping(&mut self, dialect: Dialect, is_at_top: bool) -> Result<Value> {
        self.spend(MAPPING_BYTES)?;
        let mut entries = Map::new();
        loop {
            let key = match self.event()? {
                Event::MappingEnd => break,
                Event::Scalar(text, ScalarStyle::Plain, 0, None) => text.into_owned(),
                event => self.value(event, Dialect::Targets)?.as_str().context("a key is not a string")?.to_owned(),
            };
            self.spend(NODE_BYTES + key.len())?;
            match dialect {
                _ if !entries.contains_key(&key) => {}
                // Two objects have run together, and the first would be lost.
                Dialect::Manifest { .. } if is_at_top && key == "kind" => {
                    bail!("kind is given twice (is a --- missing?)")
                }
                Dialect::Manifest { .. } | Dialect::Kubeconfig => {}
                _ => bail!("the key {} is given twice (is a dash missing?)", quote(&key)),
            }
            // A kubeconfig's extension goes to its plugin as JSON.
            let dialect = if dialect == Dialect::Kubeconfig && key == "extension" { Dialect::Objects } else { dialect };
            self.is_at_top = is_at_top && key == "items";
            let event = self.event()?;
            let is_collection = matches!(event, Event::MappingStart(..) | Event::SequenceStart(..));
            if is_collection && dialect.leaves_out(&key) {
                self.skip(event)?;
                continue;
            }
            match self.value(event, dialect)? {
                // kubectl merges as it goes, over the keys above.
                base if matches!(dialect, Dialect::Kubeconfig | Dialect::Manifest { .. }) && key == "<<" => {
                    entries.extend(merged_bases(base))
                }
                value => _ = entries.insert(key, value),
            }
        }
        for (key, value) in entries.remove("<<").map(merged_bases).unwrap_or_default() {
            entries.entry(key).or_insert(value);
        }
        Ok(Value::Object(entries))
    }
}

fn too_deep() -> String {
    format!("the nesting is deeper than the limit of {MAX_DEPTH} levels")
}

fn depth(value: &Value) -> usize {
    let children = value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(Map::values));
    children.map(|child| 1 + depth(child)).max().unwrap_or(0)
}

fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>, dialect: Dialect) -> Result<Value> {
    let typed = match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "true" | "True" | "TRUE" => Some(true.into()),
        "false" | "False" | "FALSE" => Some(false.into()),
        _ => text.parse().ok().map(Value::Number),
    };
    let typed = match tag.and_then(Tag::core_suffix) {
        Some("null" | "bool" | "int" | "float") => Some(typed.context("a value does not suit its tag")?),
        None if style == ScalarStyle::Plain => typed,
        _ => None,
    };
    Ok(typed.filter(|typed| typed.is_null() || dialect == Dialect::Objects).unwrap_or_else(|| text.into()))
}

/// The entries that a merge key brings, from one mapping or from a list in which the first wins.
fn merged_bases(base: Value) -> Map<String, Value> {
    match base {
        Value::Object(entries) => entries,
        Value::Array(bases) => bases.into_iter().rev().flat_map(merged_bases).collect(),
        // What cannot be merged stays, for the caller to refuse as an unknown key.
        other => Map::from_iter([("<<".to_owned(), other)]),
    }
}

#[cfg(test)]
mod tests {
    use super::Dialect::{Kubeconfig, Objects, Targets};
    use super::*;
    use serde_json::json;

    #[test]
    fn scalars_stay_as_typed() {
        let read = documents("{a: 1.10, b: [007, 0x1F, True, .inf, 1e3], 1.50: no, d: ~}", Targets).unwrap();
        assert_eq!(read, [json!({"a": "1.10", "b": ["007", "0x1F", "True", ".inf", "1e3"], "1.50": "no", "d": null})]);
    }

    #[test]
    fn an_object_has_numbers_and_booleans() {
        let read = documents("[-1, 1.5, True, '1', !!str 1, 007, no]", Objects).unwrap();
        assert_eq!(read, [json!([-1, 1.5, true, "1", "1", "007", "no"])]);
    }

    #[test]
    fn merge_keys_fill_in_what_is_not_given() {
        let read = documents("- &base {kind: job, name: a}\n- {<<: *base, name: 2.0}", Targets).unwrap();
        assert_eq!(read[0][1], json!({"kind": "job", "name": "2.0"}));
    }

    #[test]
    fn only_a_kubeconfig_may_repeat_a_key() {
        let text = "{a: [1], a: 1.10, extension: {n: 1}}";
        assert_eq!(documents(text, Kubeconfig).unwrap(), [json!({"a": "1.10", "extension": {"n": 1}})]);
        assert!(documents(text, Targets).unwrap_err().to_string().contains("given twice"));
    }

    #[test]
    fn what_only_libyaml_allows_is_read_as_it_reads_it() {
        for text in ["- {é: 'a'}#b\n- \"c\"#d", "- {\n\t\"a\": [\n\t\t'b'\n\t]\n}", "- a:\n  >-\n    b", "-\n|\n  b"] {
            assert_eq!(documents(text, Targets).unwrap(), [serde_yaml::from_str::<Value>(text).unwrap()], "{text}");
        }
    }

    #[test]
    fn each_of_five_hundred_targets_may_have_a_slip() {
        let text = "- {kind: deployment, namespace: payments, name: 'checkout-api'}#the new one\n".repeat(500);
        assert_eq!(documents(&text, Targets).unwrap()[0].as_array().unwrap().len(), 500);
    }

    #[test]
    fn slips_are_mended_in_every_item_and_document() {
        let items = "- &a {a: 'b'}#c\n- d: [*a]#e\n  f: |\n    - 'g'#h\n- {\n\t\"i\": [\n\t\t*a\n\t]\n}\n- 'j'#k\n";
        for text in [items.to_owned(), format!("items:\n{items}kind: 'List'#l\n")] {
            let one = serde_yaml::from_str::<Value>(&text).unwrap();
            assert_eq!(documents(&format!("{text}---\n{text}"), Targets).unwrap(), [one.clone(), one]);
        }
        let error = documents(&format!("{items}- [m"), Targets).unwrap_err().to_string();
        assert!(error.contains("line 11"), "{error}");
    }

    #[test]
    fn an_error_does_not_quote_a_value() {
        assert!(!documents("a: !!int hunter2", Objects).unwrap_err().to_string().contains("hunter2"));
    }

    #[test]
    fn runaway_input_is_refused() {
        let wide = format!("- &a {}\n- [{}]", "x".repeat(400_000), "*a,".repeat(100_000));
        assert!(documents(&wide, Targets).unwrap_err().to_string().contains("aliases"));
        let chained: String = (1..200).map(|n| format!("- &a{n} [*a{}]\n", n - 1)).collect();
        let behind_quotes = "[\"\n]\",".repeat(100_000);
        for deep in ["[".repeat(500_000), behind_quotes, "- ".repeat(300), format!("- &a0 x\n{chained}")] {
            assert!(documents(&deep, Targets).unwrap_err().to_string().contains("nesting"));
        }
    }

    #[test]
    fn the_limit_is_for_each_object_of_a_list() {
        let object = |maps: usize| format!("{{spec: [{}]}}", "{a: 0},".repeat(maps));
        assert!(documents(&object(60_000), Objects).unwrap_err().to_string().contains("limit of 40 MiB"));
        let half = object(30_000);
        for list in [format!("items: [{half}, {half}]"), format!("[{half}, {half}]"), format!("{half}\n---\n{half}")] {
            assert!(documents(&list, Objects).is_ok());
            assert!(documents(&list, Targets).is_err());
        }
    }

    #[test]
    fn brackets_in_text_are_no_nesting() {
        let colours = "echo \\033[0m\n".repeat(2000);
        let text = format!("script: |\n  {}", colours.replace('\n', "\n  "));
        assert_eq!(documents(&text, Objects).unwrap(), [json!({"script": colours})]);
    }
}
