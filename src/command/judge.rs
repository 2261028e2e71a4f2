//! `readygate judge`: the readiness rules on objects from standard input, with no cluster.

use crate::config::yaml::{self, Dialect};
use crate::model::builtins::{self, split_api_version};
use crate::model::check::Criteria;
use crate::model::fact::{Judgement, Key, Slice};
use crate::model::json;
use crate::model::object::Fields;
use crate::model::resource::Resource;
use crate::model::rule::Rules;
use crate::model::text;
use crate::model::verdict::Verdict;
use crate::readiness::{self, endpoints, reduce};
use crate::report;
use anyhow::{Context, Result, ensure};
use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeMap;

#[derive(Serialize)]
struct Line<'a> {
    kind: &'a str,
    namespace: &'a str,
    name: &'a str,
    state: &'a str,
    reason: &'a str,
}

/// Returns whether every object is ready.
pub fn run(criteria: &Criteria, as_json: bool) -> Result<bool> {
    let input = std::io::read_to_string(std::io::stdin()).context("standard input")?;
    let mut objects = Vec::new();
    for document in documents(input.trim_start_matches('\u{feff}')).context("standard input")? {
        unpack(document, &mut objects);
    }
    ensure!(!objects.is_empty(), "there are no objects on standard input");
    check_rules(&criteria.rules, &objects)?;
    let is_slice = |object: &&Value| resource_of(object).is("EndpointSlice");
    let mut slices: BTreeMap<Key, Vec<Slice>> = BTreeMap::new();
    for slice in objects.iter().filter(is_slice).filter_map(reduce::slice) {
        slices.entry(slice.service.clone()).or_default().push(slice);
    }
    let (mut output, mut all_ready) = (String::new(), true);
    for object in &objects {
        let verdict = verdict(object, criteria, &slices);
        let (state, reason) = (verdict.state.as_str(), text::one_line(&verdict.reason));
        let (kind, namespace, name) = (object.text("kind"), object.namespace(), object.name());
        output += &if as_json {
            report::json_line(&Line { kind, namespace, name, state, reason: &reason })
        } else {
            let place = if namespace.is_empty() { String::new() } else { format!(" -n {namespace}") };
            text::one_line(&format!("{state:7}  {}{place}: {reason}", resource_of(object).label(name))) + "\n"
        };
        all_ready &= verdict.is_ready();
    }
    report::print(&output)?;
    Ok(all_ready)
}

/// JSON documents follow one another with no `---`, which YAML does not allow.
fn documents(input: &str) -> Result<Vec<Value>> {
    let as_yaml = || yaml::documents(input, Dialect::Objects);
    match json::stream(input) {
        Ok(documents) => Ok(documents),
        Err(error @ json::Error::TooLarge) => Err(error.into()),
        Err(error) if input.trim_start().starts_with("{\"") => as_yaml().or(Err(error.into())),
        Err(_) => as_yaml(),
    }
}

/// A List has no name, which tells it from an object of a kind such as AllowList.
fn unpack(mut document: Value, objects: &mut Vec<Value>) {
    let has_items = document.get("items").is_some_and(|items| items.is_array() || items.is_null());
    let list_of = document.text("kind").strip_suffix("List").filter(|_| has_items && document.name().is_empty());
    let Some(kind) = list_of.map(str::to_owned) else {
        return match document {
            Value::Null => {}
            Value::Array(documents) => documents.into_iter().for_each(|document| unpack(document, objects)),
            object => objects.push(object),
        };
    };
    for mut item in document["items"].as_array_mut().map(std::mem::take).unwrap_or_default() {
        // The API server leaves these out of the items of a typed list.
        if let Some(item) = item.as_object_mut().filter(|_| !kind.is_empty()) {
            item.entry("kind").or_insert(kind.as_str().into());
            item.entry("apiVersion").or_insert(document["apiVersion"].clone());
        }
        unpack(item, objects);
    }
}

/// An object does not show its kind's short names or an irregular plural, so a rule spelt so would be lost in silence.
fn check_rules(rules: &Rules, objects: &[Value]) -> Result<()> {
    let mut unused: Vec<_> = rules.iter().collect();
    for resource in objects.iter().map(resource_of) {
        rules.refuse_two_for(&resource)?;
        unused.retain(|rule| !rule.is_for(&resource));
    }
    let kinds: Vec<String> =
        unused.iter().filter(|rule| rule.kind.builtin().is_none()).map(|rule| rule.kind.to_string()).collect();
    if !kinds.is_empty() {
        tracing::warn!(
            "no object matches the rules for {}; with no cluster, spell a kind Kind.group",
            text::some_of(&kinds, 5)
        );
    }
    Ok(())
}

fn resource_of(object: &Value) -> Resource {
    let (group, version) = split_api_version(object.text("apiVersion"));
    // With no cluster to ask, a kind is taken to have a status that is still to come.
    Resource {
        group: group.into(),
        version: version.into(),
        kind: object.text("kind").into(),
        plural: Resource::usual_plural(object.text("kind")),
        has_status: true,
        ..Resource::default()
    }
}

fn verdict(object: &Value, criteria: &Criteria, slices: &BTreeMap<Key, Vec<Slice>>) -> Verdict {
    let mut resource = resource_of(object);
    let builtin = builtins::find(&resource.kind, None).filter(|_| resource.is_builtin());
    if let Some(builtin) = builtin {
        resource.kind = builtin.kind.into();
    }
    if resource.kind.is_empty() || resource.version.is_empty() {
        return Verdict::pending(
            "not a Kubernetes object: it has no kind or no apiVersion (with kubectl, use -o yaml)",
        );
    }
    // Such as the Status that the API server sends in place of an object.
    if builtin.is_none() && ["", "apps", "batch", "extensions"].contains(&resource.group.as_str()) {
        return Verdict::pending(format!("{} has no kind {} to wait on", object.text("apiVersion"), resource.kind));
    }
    if object.is_terminating() {
        return Verdict::pending(readiness::why_still_there(object));
    }
    match readiness::judge(&resource, object, criteria, false) {
        Judgement::Verdict(verdict) => verdict,
        Judgement::LeftOut(why) | Judgement::Unrelated(why) => Verdict::pending(why),
        Judgement::AskEndpoints => {
            let key = Key::new(object.namespace(), object.name());
            let own = slices.get(&key).into_iter().flatten().filter(|slice| slice.serves(&key, object.uid()));
            let own: Vec<_> = own.map(|slice| &slice.endpoints).collect();
            if own.is_empty() {
                return Verdict::pending("a Service is judged by its EndpointSlices, and the input has none of them");
            }
            endpoints::verdict(&own, &endpoints::ports_of(object), criteria.min_replicas)
        }
    }
}
