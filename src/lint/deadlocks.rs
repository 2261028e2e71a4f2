//! Targets that can never hold, because of the order in which Helm or Argo CD applies and deletes things.

use super::container::Gate;
use super::{index::Index, object::Object};
use crate::k8s::kind::{Kind, KindRef};
use crate::k8s::{builtins, resource::Resource};
use crate::manifest::hook::Phase;
use crate::model::check::Check;
use crate::model::target::{Namespace, Query, Target};

pub fn find(gate: &Gate, target: &Target, objects: &Index) -> Option<String> {
    let query = target.query()?;
    // Each entry in a list of kinds needs a match of its own.
    let why = query.kinds.iter().find_map(|kinds| {
        let matched = objects.candidates(query).into_iter().filter(|object| matches(query, kinds, object, gate.object));
        if target.criteria.is_deletion() {
            // An object can cease to match a field selector without being deleted.
            let stays = |it: &&Object| !it.hook.is_hook() && query.field_selector.is_none();
            return matched.filter(stays).find_map(|it| outlives(gate, it));
        }
        // A selector leaves our own out. It can hold on any one match, as it does not know of those to come.
        let mut others = matched.filter(|it| target.is_named() || !std::ptr::eq(*it, gate.object)).peekable();
        let first = why_never(gate, target, others.peek()?, objects)?;
        others.all(|object| why_never(gate, target, object, objects).is_some()).then_some(first)
    })?;
    Some(format!("deadlock: {target}: {why}"))
}

fn outlives(gate: &Gate, object: &Object) -> Option<String> {
    (gate.object.hook.runs_on(&["predelete"]) && !gate.follows_another)
        .then(|| format!("{object} is deleted only after this hook; wait in post-delete, or in the pipeline"))
}

fn why_never(gate: &Gate, target: &Target, object: &Object, objects: &Index) -> Option<String> {
    if gate.is_init_container
        && target.is_named()
        && target.criteria.checks.iter().any(|it| matches!(it, Check::Ready | Check::Drained))
    {
        let own = gate.object;
        let selected = || object.selector.iter().flat_map(|selector| objects.labelled(selector));
        let is_only_ours = || selected().filter(|it| selects(object, it)).all(|it| std::ptr::eq(it, own));
        if std::ptr::eq(object, own) || selects(object, own) && is_only_ours() {
            return Some(format!("{object} is not ready until this very Pod has started"));
        }
    }
    // That passes without the object.
    if target.assume_done_after.is_some() {
        return None;
    }
    comes_later(gate, object).or_else(|| is_removed(gate, object))
}

fn comes_later(gate: &Gate, object: &Object) -> Option<String> {
    let (ours, theirs) = (&gate.object.hook, &object.hook);
    // Helm runs the hooks of an event one at a time, by weight and then by name.
    let shares_an_event = ours.is_of_helm() && ours.events().iter().any(|event| theirs.events().contains(event));
    if shares_an_event && (theirs.rank, &object.name) > (ours.rank, &gate.object.name) {
        return Some(format!("{object} is a hook that runs after this one; give it a lower weight"));
    }
    let (our_phase, their_phase) = (ours.phase()?, theirs.phase()?);
    // Nothing waits for a CronJob's Pods. And before an upgrade, the last release's objects are there.
    if gate.object.is("CronJob") || our_phase == Phase::Before && !ours.runs_on(&["preinstall", "presync"]) {
        return None;
    }
    match (our_phase, their_phase) {
        (Phase::Before, Phase::Main | Phase::After) => {
            Some(format!("{object} is made only after this hook; wait in post-install, or in a later wave"))
        }
        (Phase::Main, Phase::After) => Some(format!(
            "{object} is a hook that, under --wait or Argo CD, runs only once this is ready; make it a plain object"
        )),
        _ if our_phase != their_phase || ours.is_of_helm() && theirs.is_of_helm() => None,
        _ => (theirs.rank > ours.rank).then(|| format!("{object} is in a later wave; move it to an earlier one")),
    }
}

/// A Pod may start at any time, long after the deployment.
fn is_removed(gate: &Gate, job: &Object) -> Option<String> {
    let starts_again = !gate.object.hook.is_hook() && !gate.object.is("Job");
    let remover = match (job.has_ttl, job.hook.is_deleted_on_success && job.hook.is_hook()) {
        (true, _) => "its TTL",
        (_, true) => "its hook's delete policy",
        _ => return None,
    };
    (starts_again && job.is("Job"))
        .then(|| format!("{remover} removes {job}, and a Pod that starts later waits in vain"))
}

fn selects(service: &Object, workload: &Object) -> bool {
    service
        .selector
        .as_ref()
        .zip(workload.pod_labels.as_ref())
        .is_some_and(|(selector, labels)| selector.matches_pairs(labels))
}

/// A workload stands for its Pods too.
fn matches(query: &Query, kinds: &KindRef, object: &Object, home: &Object) -> bool {
    let is_namespaced =
        builtins::find(&object.kind, Some(&object.group)).map_or(!query.cluster_scoped, |it| it.namespaced);
    let namespace = object.namespace.as_ref().or(home.namespace.as_ref());
    let is_in_scope = match &query.namespace {
        Namespace::Default => home.namespace.is_none() || namespace == home.namespace.as_ref(),
        Namespace::Named(wanted) => namespace == Some(wanted),
        Namespace::All => true,
    };
    let is_match = |kind: &Kind| {
        let is_named = query.name.as_ref().is_none_or(|name| *name == object.name);
        let pod_labels = object.pod_labels.as_ref().filter(|_| kind.is("Pod") && query.name.is_none());
        is_of(kind, object) && is_named && query.selector.matches_pairs(&object.labels)
            || pod_labels.is_some_and(|labels| query.selector.matches_pairs(labels))
    };
    (is_in_scope || !is_namespaced) && kinds.expand().iter().any(is_match)
}

fn is_of(kind: &Kind, object: &Object) -> bool {
    match kind {
        Kind::Builtin(builtin, _) => (builtin.group(), builtin.kind) == (&object.group, &object.kind),
        Kind::Custom(custom) => {
            custom.group.as_ref().is_none_or(|group| *group == object.group)
                && [object.kind.to_lowercase(), Resource::usual_plural(&object.kind)].contains(&custom.name)
        }
    }
}
