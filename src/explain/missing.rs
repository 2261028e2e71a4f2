//! When nothing matches: what nearly does.

use super::search::Search;
use crate::cluster::reader::Selection;
use crate::k8s::owners;
use crate::k8s::selector::{Requirement, Selector};
use crate::k8s::{object::Fields, resource::Resource};
use crate::plan::{Read, permission::Permission};
use crate::text::{nearest, some_of};
use serde_json::Value;
use std::collections::BTreeSet;

const WORKLOADS: [&str; 4] = ["Deployment", "StatefulSet", "DaemonSet", "Job"];

fn metadata_of<'a>(resource: &'a Resource, namespace: Option<&'a str>) -> Selection<'a> {
    Selection { only_metadata: true, unread: &["managedFields", "annotations"], ..Selection::of(resource, namespace) }
}

/// A misspelling, else a name that differs by a prefix or suffix, as a release's name or revision adds.
fn near_miss<'a>(wanted: &str, found: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let has_part = |whole: &str, part: &str| format!("-{whole}-").contains(&format!("-{part}-"));
    nearest(wanted, found.clone())
        .or_else(|| found.filter(|name| has_part(name, wanted) || has_part(wanted, name)).min_by_key(|name| name.len()))
}

impl Search<'_> {
    pub async fn look_for_near_misses(&mut self, read: &Read, resource: &Resource) {
        let namespace = read.namespace_for(resource);
        match &read.name {
            Some(name) => self.look_for_near_names(read, resource, name).await,
            None if read.selector.is_empty() => {}
            None => {
                self.near_labels(resource, namespace, &read.selector).await.into_iter().for_each(|hint| self.say(hint))
            }
        }
    }

    async fn look_for_near_names(&mut self, read: &Read, resource: &Resource, name: &str) {
        let namespace = read.namespace_for(resource);
        let (mut names, mut namesake) = (BTreeSet::new(), None);
        let mut each = |object: Value| match object.name() {
            found if found == name => namesake = Some(object),
            found => drop(names.insert(found.to_owned())),
        };
        let listed = self.try_page(metadata_of(resource, namespace), "", &mut each).await;
        if let Some(namesake) = namesake {
            let unmet = read.selector.requirements().find(|wanted| !wanted.matches(namesake.at("metadata.labels")));
            let why = unmet.map(|wanted| format!("has {}, not {wanted}", label_shown(&namesake, wanted)));
            let why = why.or(read.fields.as_ref().map(|fields| format!("does not match {fields}")));
            return why.into_iter().for_each(|why| self.say(format!("{} exists, but {why}", resource.label(name))));
        }
        let is_workload = resource.is_builtin() && WORKLOADS.contains(&resource.kind.as_str());
        let is_forbidden = matches!(listed, Some(Err(error)) if error.is_forbidden());
        let mut others = BTreeSet::new();
        for other in WORKLOADS
            .map(Resource::builtin)
            .iter()
            .filter(|other| is_workload && !is_forbidden && other.kind != resource.kind)
        {
            let selection = Selection { name: Some(name), ..metadata_of(other, namespace) };
            self.try_page(selection, "", &mut |_| others.extend([other.label(name)])).await;
        }
        // A Role that names its objects allows none of that, but Pods name their owners.
        if is_workload && others.is_empty() {
            let mut each = |pod: Value| match owners::workload(&pod).map(|owner| (owner.kind, owner.name)) {
                Some((kind, found)) if kind == resource.kind => drop(names.insert(found.to_owned())),
                Some((kind, found)) if found == name => drop(others.insert(format!("{}/{name}", kind.to_lowercase()))),
                _ => {}
            };
            self.page(metadata_of(&Resource::builtin("Pod"), namespace), "", &mut each).await;
        }
        // What another target names is no misspelling of this one.
        for query in self.explainer.plan.targets.iter().filter_map(|target| target.query()) {
            if let Some(other) =
                query.name.as_ref().filter(|_| self.target().query().is_some_and(|own| own.kinds == query.kinds))
            {
                names.remove(other);
            }
        }
        let near = near_miss(name, names.iter().map(String::as_str).filter(|found| *found != name));
        match others.pop_first().or(near.map(|near| resource.label(near))) {
            Some(meant) => self.say(format!("there is no {}: did you mean {meant}?", resource.label(name))),
            None if is_forbidden => self.say_aside(format!(
                "to look for a similar name, add {}",
                Permission::new(resource, namespace, &["list"])
            )),
            None => {}
        }
    }

    /// What `selector` may have been meant to say.
    pub async fn near_labels(
        &mut self,
        resource: &Resource,
        namespace: Option<&str>,
        selector: &Selector,
    ) -> Option<String> {
        // Of the objects that miss the fewest requirements, each one's name and labels.
        let (mut closest, mut fewest): (Vec<Value>, usize) = (Vec::new(), usize::MAX);
        let unmet = |object: &Value| {
            selector.requirements().filter(|wanted| !wanted.matches(object.at("metadata.labels"))).count()
        };
        let own = self.explainer.own_pod.as_ref().filter(|_| resource.is("Pod"));
        let mut each = |object: Value| {
            let missed = unmet(&object);
            if missed > 0 && missed <= fewest && own.is_none_or(|own| own.name != object.name()) {
                if missed < fewest {
                    closest.clear();
                }
                closest.push(object);
                fewest = missed;
            }
        };
        self.page(metadata_of(resource, namespace), "", &mut each).await;
        selector.requirements().find_map(|wanted| {
            let missing_it = closest.iter().filter(|object| !wanted.matches(object.at("metadata.labels")));
            label_hint(wanted, &missing_it.collect::<Vec<&Value>>(), resource)
        })
    }
}

fn label_shown(object: &Value, wanted: &Requirement) -> String {
    object.label(&wanted.key).map_or(format!("no label {}", wanted.key), |value| format!("{}={value}", wanted.key))
}

/// A near value under the same key, else the same value under another key, else the values that there are.
fn label_hint(wanted: &Requirement, objects: &[&Value], resource: &Resource) -> Option<String> {
    let labels = objects.iter().flat_map(|object| {
        let labels = object.at("metadata.labels").as_object().into_iter().flatten();
        labels.filter_map(|(key, value)| Some((key.as_str(), value.as_str()?, object.name())))
    });
    let values = labels.clone().filter(|(key, ..)| *key == wanted.key).map(|(_, value, _)| value);
    let near_value = wanted.values().find_map(|value| near_miss(value, values.clone()));
    let near = labels.clone().find(|(key, value, _)| *key == wanted.key && Some(*value) == near_value);
    let near = near.or_else(|| {
        labels.clone().find(|(key, value, _)| *key != wanted.key && wanted.values().any(|wanted| wanted == value))
    });
    if let Some((key, value, name)) = near {
        return Some(format!("did you mean {key}={value}, as on {}?", resource.label(name)));
    }
    let values: Vec<&str> = values.collect::<BTreeSet<&str>>().into_iter().collect();
    (!values.is_empty())
        .then(|| format!("the {} here have other values of {}: {}", resource.plural, wanted.key, some_of(&values, 5)))
}
