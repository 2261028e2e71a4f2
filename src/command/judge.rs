//! `readygate judge`: the readiness rules on objects from standard input, with no cluster.

use crate::config::{self, Files, command_line::Judge, settings::Settings};
use crate::k8s::builtins::{self, split_api_version};
use crate::k8s::{object::Fields, resource::Resource};
use crate::model::criteria::{Criteria, Rules};
use crate::model::fact::{Judgement, Key, Slice};
use crate::model::{check::Check, verdict::Verdict};
use crate::readiness::{self, Case, endpoints, reduce};
use crate::{manifest, report, text};
use anyhow::{Result, ensure};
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

/// Returns what to print, and whether every object is ready.
pub fn run(judge: &Judge, settings: &Settings) -> Result<(String, bool)> {
    let rules = config::load_rules(settings, Files::OnThisMachine, &|warning| tracing::warn!("{warning}"))?;
    let criteria = &Criteria { rules, ..judge.checks.criteria(judge.min_replicas)? };
    let needs_network =
        criteria.all_checks().any(|check| check.is_only_for_urls() || matches!(check, Check::Serving | Check::Drained));
    ensure!(
        !needs_network,
        "judge has no network, so it takes no drained, serving, alive, status=, body=, header= or query="
    );
    let mut objects = Vec::new();
    manifest::Reader::of_live_objects().read("-", false, &mut |object| {
        objects.push(object);
        Ok(())
    })?;
    check_rules(&criteria.rules, &objects)?;
    let is_slice = |object: &&Value| resource_of(object).is("EndpointSlice");
    let mut slices: BTreeMap<Key, Vec<Slice>> = BTreeMap::new();
    for slice in objects.iter().filter(is_slice).filter_map(reduce::slice) {
        slices.entry(slice.service.clone()).or_default().push(slice);
    }
    let (mut output, mut all_ready) = (String::new(), true);
    for object in &objects {
        let verdict = verdict(object, criteria, &slices);
        let (state, reason) = (verdict.state.as_str(), text::printable(&verdict.reason));
        let (kind, namespace, name) = (object.text("kind"), object.namespace(), object.name());
        output += &if judge.as_json == Some(true) {
            report::json_line(&Line { kind, namespace, name, state, reason: &reason })
        } else {
            let place = if namespace.is_empty() { String::new() } else { format!(" -n {namespace}") };
            text::printable(&format!("{state:7}  {}{place}: {reason}", resource_of(object).label(name))) + "\n"
        };
        all_ready &= verdict.is_ready();
    }
    Ok((output, all_ready))
}

/// An object does not show its kind's short names or an irregular plural, so a rule spelt so would be lost in silence.
fn check_rules(rules: &Rules, objects: &[Value]) -> Result<()> {
    let mut unused: Vec<_> = rules.iter().collect();
    for resource in objects.iter().map(resource_of) {
        readiness::rules::refuse_two_for(rules, &resource)?;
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
    // Such as the Status that the API server sends in place of an object.
    if builtin.is_none() && ["", "apps", "batch", "extensions"].contains(&resource.group.as_str()) {
        return Verdict::pending(format!("{} has no kind {} to wait on", object.text("apiVersion"), resource.kind));
    }
    if object.is_terminating() {
        return Verdict::pending(readiness::why_still_there(object));
    }
    match Case::new(&resource, object, criteria).judge() {
        Judgement::Verdict(verdict) | Judgement::AskPods(verdict) | Judgement::AskWorkloads(verdict) => verdict,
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
