//! Trouble in any part of a status, however deep. A summary often says only that the controller has run.
//!
//! A status also holds histories and copies of the spec, and a healthy object's are full of Pending and Failed.

use super::words::{Meaning, has_any, is_in, words};
use super::{conditions, fields, replicas};
use crate::k8s::object::{Fields, join_present};
use serde_json::Value;

/// A field with one of these in its name is about the past, or about what is wanted.
const OF_ANOTHER_TIME: &str = "history histories previous prev last past recent old desired target next";
/// These name runs that come and go, or somebody's data. `atProvider` mirrors a cloud's own words.
const RECORDS: &str = "transitions timestamps events log logs attempt attempts revisions results runs jobs steps builds \
    backup backups snapshots restore restores operations spec template config configuration settings parameters values labels \
    annotations metadata data outputs provider levels snapshot copy executions catalog";
/// These say nothing of what a field is about.
const VAGUE: &str =
    "phase state states status statuses health info list summary entries details record records names schedule";
/// Unlike `failed` or `errors`, these never name a total since the beginning.
const AILING: &str = "unavailable unhealthy unready degraded";
const OUT_OF_SERVICE: &str = "unhealthy notready unready unavailable unreachable down offline";
const DEEPEST: usize = 6;

/// Why some part shows that the object is not ready, if one does.
pub fn objection(kind: &str, object: &Value) -> Option<String> {
    Walk { kind, object }.below(&object["status"], "status", 0)
}

struct Walk<'a> {
    kind: &'a str,
    object: &'a Value,
}

impl Walk<'_> {
    fn below(&self, holder: &Value, path: &str, depth: usize) -> Option<String> {
        let fields = holder.as_object().filter(|_| depth < DEEPEST)?;
        // The keys of `nodePools: {data: …}` are the user's names, and say nothing.
        let is_by_name = depth > 0 && is_plural(path) && fields.values().all(Value::is_object);
        for (field, value) in fields {
            let name = words(field);
            if field == "conditions" || !is_by_name && !is_of_the_present(&name) {
                continue;
            }
            let path = format!("{path}.{field}");
            let trouble = match value {
                _ if is_ailing(&name, value) => Some(format!("{path} is {value}")),
                Value::Object(_) => self.part(value, &path, depth + 1),
                Value::Array(entries) => {
                    let mut parts = entries.iter().enumerate().filter(|(_, entry)| is_known_by_something(entry));
                    parts.find_map(|(index, entry)| self.part(entry, &format!("{path}[{index}]"), depth + 1))
                }
                // As in `components: {api: Ready, worker: Failed}`. Other text may be a name, or a sentence.
                Value::String(text)
                    if is_one_word_of_failure(text)
                        && !has_any(&name, "name id reason type kind policy level severity mode action") =>
                {
                    Some(format!("{path} is {text}"))
                }
                _ => None,
            };
            if trouble.is_some() {
                return trouble;
            }
        }
        None
    }

    fn part(&self, part: &Value, path: &str, depth: usize) -> Option<String> {
        if has_ended(part) {
            return None;
        }
        if let Some(phase) = unsettled_phase(part) {
            return Some(join_present(&format!("{path} is {phase}"), part.text("message")));
        }
        // As in `upgrade: {available: false}`.
        let is_offer = |flag: &str| {
            flag == "available" && Meaning::of(&format!("{} {flag}", path.replace('.', " "))) == Meaning::Unknown
        };
        let unmet = fields::flags(part).find(|(flag, is_set)| !is_set && !is_offer(flag) && part["enabled"] != false);
        let trouble = conditions::objection_of_part(self.kind, part, self.object)
            .or_else(|| fields::error(part))
            .or_else(|| unmet.map(|(flag, _)| format!("{flag} is false")))
            .or_else(|| replicas::shortfall_of_part(part));
        match trouble {
            Some(trouble) => Some(format!("in {path}, {trouble}")),
            None => self.below(part, path, depth),
        }
    }
}

fn is_plural(path: &str) -> bool {
    words(path).last().is_some_and(|noun| noun.ends_with('s') && !is_in(noun, VAGUE))
}

/// The last noun says what a field is: `nodeData` is data, and `dataNodes` are nodes.
fn is_of_the_present(name: &[String]) -> bool {
    let noun = name.iter().take_while(|word| *word != "by").filter(|word| !is_in(word, VAGUE)).last();
    !has_any(name, OF_ANOTHER_TIME) && !noun.is_some_and(|noun| is_in(noun, RECORDS))
}

/// A part may well be stopped or absent, so only a failure or a change counts.
fn unsettled_phase(part: &Value) -> Option<&str> {
    let is_phase = |field: &str| {
        let name = words(field);
        name.last().is_some_and(|last| is_in(last, fields::PHASE_FIELDS)) && is_of_the_present(&name)
    };
    let mut phases = part.as_object()?.iter().filter(|(field, _)| is_phase(field)).filter_map(|(_, it)| it.as_str());
    phases.find(|phase| {
        matches!(Meaning::of(phase), Meaning::Failure | Meaning::Changing)
            || is_in(&words(phase).concat(), OUT_OF_SERVICE)
    })
}

fn is_ailing(name: &[String], value: &Value) -> bool {
    let is_set = match value {
        Value::Bool(false) => return names_readiness(name),
        Value::Bool(true) => true,
        Value::Number(count) => count.as_i64() > Some(0),
        // A list names those that ail now.
        Value::Array(items) => return !items.is_empty() && (has_any(name, AILING) || has_any(name, "failed failing")),
        _ => false,
    };
    is_set && has_any(name, AILING) && !has_any(name, "max allowed threshold seconds")
}

/// As `databaseReady` does, and `notReady` and `backupReady` do not.
fn names_readiness(name: &[String]) -> bool {
    let Some((last, subject)) = name.split_last() else { return false };
    is_in(last, "ready healthy") && !subject.is_empty() && !has_any(subject, "not") && is_of_the_present(subject)
}

fn is_one_word_of_failure(text: &str) -> bool {
    is_in(text, "failed failing error errored degraded crashloopbackoff imagepullbackoff errimagepull")
        || is_in(text, OUT_OF_SERVICE)
}

/// An entry that has only what became of it, and when, is a record.
fn is_known_by_something(entry: &Value) -> bool {
    let is_outcome = |field: &str| {
        let name = words(field);
        has_any(&name, fields::PHASE_FIELDS) || has_any(&name, "reason message time timestamp at")
    };
    let mut fields = entry.as_object().into_iter().flatten();
    fields.any(|(field, value)| {
        value.is_object()
            || has_any(&words(field), "replicas id index ordinal")
            || value.is_string() && !is_outcome(field)
    })
}

fn has_ended(part: &Value) -> bool {
    // Go writes a time that is not set as the year 1.
    let is_set = |text: &str| !matches!(text, "" | "false" | "False") && !text.starts_with("0001-");
    let mut texts = part.as_object().into_iter().flatten().filter(|(_, value)| value.as_str().is_some_and(is_set));
    texts.any(|(field, _)| {
        let name = words(field);
        let is_a_time = name.len() == 1 || has_any(&name, "at on time timestamp date");
        is_a_time && has_any(&name, "end ended finish finished completion completed")
    })
}
