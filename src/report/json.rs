//! The JSON report. Its fields are a promise: add to them, but never change or drop one.

use super::{Ending, destination};
use crate::gate::{Gate, waiter::Outcome};
use crate::model::fact::Entry;
use crate::text::printable;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};
use std::io::{self, BufWriter, Write};
use std::time::Duration;

const FORMAT_VERSION: u32 = 1;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report<'a> {
    version: u32,
    outcome: &'a str,
    elapsed_seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    targets: Vec<TargetReport<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TargetReport<'a> {
    target: String,
    state: &'a str,
    reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    ready_seconds: Option<f64>,
    objects: Inventory<'a>,
    causes: Vec<String>,
}

/// Written as it is walked, since there may be many thousands.
struct Inventory<'a>(&'a Gate, usize);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ObjectReport<'a> {
    group: &'a str,
    version: &'a str,
    kind: &'a str,
    namespace: &'a str,
    name: &'a str,
    uid: &'a str,
    resource_version: &'a str,
    labels: Value,
    state: &'a str,
    reason: String,
}

impl Serialize for Inventory<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.inventory(self.1))
    }
}

impl Serialize for Entry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Entry { resource, fact, verdict, .. } = self;
        let labels = fact.labels.as_deref().and_then(|labels| serde_json::from_str(labels).ok());
        ObjectReport {
            group: &resource.group,
            version: &resource.version,
            kind: &resource.kind,
            namespace: fact.key.namespace(),
            name: fact.key.name(),
            uid: &fact.uid,
            resource_version: &fact.version,
            labels: labels.filter(Value::is_object).unwrap_or(Value::Object(Map::new())),
            state: verdict.state.as_str(),
            reason: printable(&verdict.reason),
        }
        .serialize(serializer)
    }
}

pub fn write(path: &str, ending: &Ending, elapsed: Duration) -> io::Result<()> {
    let mut output = BufWriter::new(destination::open(path)?);
    report(ending, elapsed).serialize(&mut serde_json::Serializer::with_formatter(&mut output, WithoutCommands))?;
    output.write_all(b"\n")?;
    output.into_inner()?.close()
}

/// The same JSON, in which GitHub's runner finds no workflow command.
pub fn without_commands(json: &str) -> String {
    json.replace("##[", "#\\u0023[")
}

struct WithoutCommands;

impl serde_json::ser::Formatter for WithoutCommands {
    fn write_string_fragment<W: Write + ?Sized>(&mut self, output: &mut W, fragment: &str) -> io::Result<()> {
        output.write_all(without_commands(fragment).as_bytes())
    }
}

fn seconds(duration: Duration) -> f64 {
    duration.as_millis() as f64 / 1000.0
}

fn report<'a>(ending: &'a Ending, elapsed: Duration) -> Report<'a> {
    let targets = ending.gate.into_iter().flat_map(|gate| {
        gate.verdicts().iter().enumerate().map(move |(index, verdict)| TargetReport {
            target: printable(&gate.plan().targets[index].to_string()),
            state: verdict.state.as_str(),
            reason: printable(&verdict.reason),
            ready_seconds: gate.ready_since(index).map(seconds),
            objects: Inventory(gate, index),
            causes: ending.causes.of(index),
        })
    });
    Report {
        version: FORMAT_VERSION,
        outcome: ending.outcome.as_str(),
        elapsed_seconds: seconds(elapsed),
        error: (ending.outcome == Outcome::Error).then(|| printable(&ending.headline)),
        targets: targets.collect(),
    }
}
