//! The variables of kubernetes-entrypoint, so that its users need change only the image.
//!
//! They are read as in github.com/airshipit/kubernetes-entrypoint, util/env and dependencies/. What that tool skips
//! with a warning is an error here.

use super::draft::{Draft, Key};
use super::settings::is_injected_for_a_service;
use crate::model::check::Check;
use crate::model::comparison::Comparison;
use crate::model::jsonpath::JsonPath;
use crate::model::names::is_dns_subdomain;
use crate::model::selector::Selector;
use crate::model::target::{Subject, Target};
use crate::model::text::{quote, suggest};
use anyhow::{Context, Result, bail, ensure};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use std::{collections::BTreeMap, ffi::OsString, path::Path};

type Reader = fn(&Entrypoint, &str) -> Result<Vec<Target>>;

const DEPENDENCIES: [(&str, Reader); 9] = [
    ("DEPENDENCY_SERVICE", |it, text| each_name(text, |name| it.named("Service", name)?.finish())),
    ("DEPENDENCY_JOBS", |it, text| each_name(text, |name| it.named("Job", name)?.finish())),
    ("DEPENDENCY_JOBS_JSON", |it, text| each_item(text, |item| it.job(item))),
    ("DEPENDENCY_POD_JSON", |it, text| each_item(text, |item| it.pod(item))),
    ("DEPENDENCY_DAEMONSET", |it, text| each_name(text, |name| it.daemon_set(name))),
    ("DEPENDENCY_CUSTOM_RESOURCE", |it, text| each_item(text, |item| it.custom_resource(item))),
    ("DEPENDENCY_CONTAINER", |it, text| each_name(text, |name| it.container(name))),
    ("DEPENDENCY_SOCKET", |_, text| each_name(text, socket)),
    ("DEPENDENCY_CONFIG", |_, _| bail!("it writes files, and readygate only reads")),
];

#[derive(Default)]
pub struct Entrypoint {
    /// Without the empty ones, which charts render for every kind of dependency that a Pod lacks.
    variables: BTreeMap<String, String>,
    is_our_name: bool,
}

impl Entrypoint {
    pub fn read() -> Option<Self> {
        let text = |text: OsString| text.to_string_lossy().into_owned();
        let variables = std::env::vars_os().map(|(name, value)| (text(name), text(value)));
        Entrypoint::of(variables, std::env::args_os().next().unwrap_or_default().as_ref())
    }

    /// `None` unless a dependency is set, or `program` has that tool's name.
    pub fn of(variables: impl IntoIterator<Item = (String, String)>, program: &Path) -> Option<Self> {
        let is_read =
            |name: &str| name.starts_with("DEPENDENCY_") || ["NAMESPACE", "POD_NAME", "COMMAND"].contains(&name);
        let variables = variables.into_iter().filter(|(name, _)| is_read(name)).collect();
        let mut entrypoint = Entrypoint { variables, is_our_name: program.ends_with("kubernetes-entrypoint") };
        entrypoint.variables.retain(|_, value| !value.trim().is_empty());
        let has_dependencies = DEPENDENCIES.iter().any(|(name, _)| entrypoint.variables.contains_key(*name));
        (has_dependencies || entrypoint.is_our_name).then_some(entrypoint)
    }

    /// There may be none if we were started by that tool's name: charts keep it in Pods that depend on nothing.
    pub fn targets(&self) -> Result<Vec<Target>> {
        let known = DEPENDENCIES.map(|(name, _)| name);
        for name in self.variables.keys().filter(|name| !known.contains(&name.as_str())) {
            // A slip would drop a requirement.
            if name.strip_prefix("DEPENDENCY_").is_some_and(|short| !is_injected_for_a_service(short)) {
                bail!("{name} is not known: {}", suggest(name, &known));
            }
        }
        let mut targets = Vec::new();
        for (name, read) in DEPENDENCIES {
            let Some(text) = self.variables.get(name) else { continue };
            if name == "DEPENDENCY_JOBS" && self.variables.contains_key("DEPENDENCY_JOBS_JSON") {
                tracing::warn!("DEPENDENCY_JOBS is ignored, as DEPENDENCY_JOBS_JSON is set");
                continue;
            }
            targets.extend(read(self, text).context(name)?);
        }
        ensure!(self.is_our_name || !targets.is_empty(), "no targets: the DEPENDENCY_ variables list nothing");
        super::limits::refuse_too_many(targets.len())?;
        Ok(targets)
    }

    /// That tool splits it at spaces, and knows no quotes.
    pub fn command(&self) -> Vec<OsString> {
        self.variables.get("COMMAND").iter().flat_map(|line| line.trim().split(' ')).map(OsString::from).collect()
    }

    fn draft(&self, kind: &str, namespace: Option<&str>) -> Result<Draft> {
        let mut draft = Draft::default();
        draft.set(Key::Kind, kind).context("kind")?;
        let namespace = namespace.or(self.variables.get("NAMESPACE").map(String::as_str)).unwrap_or("default");
        draft.set(Key::Namespace, namespace).context("namespace")?;
        Ok(draft)
    }

    /// `[NAMESPACE:]NAME`.
    fn named(&self, kind: &str, text: &str) -> Result<Draft> {
        let (namespace, name) = text.split_once(':').map_or((None, text), |(namespace, name)| (Some(namespace), name));
        let mut draft = self.draft(kind, namespace)?;
        draft.set(Key::Name, name).context("name")?;
        Ok(draft)
    }

    fn job(&self, item: &Value) -> Result<Target> {
        let [name, labels, namespace] = fields(item, ["name", "labels", "namespace"])?;
        let mut draft = self.draft("Job", text(namespace)?)?;
        match (text(name)?, labels) {
            (Some(name), Value::Null) => draft.set(Key::Name, name).context("name")?,
            (None, Value::Object(_)) => draft.selector = Selector::from_mapping(labels).context("labels")?,
            _ => bail!("a Job has either a name or labels"),
        }
        draft.finish()
    }

    fn pod(&self, item: &Value) -> Result<Target> {
        let [labels, namespace, same_node] = fields(item, ["labels", "namespace", "requireSameNode"])?;
        let mut draft = self.one_ready_pod(text(namespace)?)?;
        draft.selector = Selector::from_mapping(labels).context("labels")?;
        ensure!(same_node.is_boolean() || same_node.is_null(), "requireSameNode is true or false");
        draft.same_node = same_node == true;
        draft.finish()
    }

    fn one_ready_pod(&self, namespace: Option<&str>) -> Result<Draft> {
        let mut draft = self.draft("Pod", namespace)?;
        draft.set(Key::For, "condition=Ready")?;
        Ok(Draft { min_objects: Some(1), ..draft })
    }

    /// That tool passes while the DaemonSet has no Pod on the node yet. We wait for one.
    fn daemon_set(&self, text: &str) -> Result<Target> {
        let named = self.named("DaemonSet", text)?;
        let name = named.name.clone().unwrap_or_default();
        let mut draft = Draft { namespace: named.namespace.clone(), same_node: true, ..self.one_ready_pod(None)? };
        named.finish()?;
        // This makes the printed target say what it waits for. `daemon_set` keeps other Pods out of its reason.
        draft.set(Key::For, &format!("jsonpath={{.metadata.ownerReferences[0].name}}={name}"))?;
        let mut target = draft.finish()?;
        if let Subject::Objects(query) = &mut target.subject {
            query.daemon_set = Some(name);
        }
        Ok(target)
    }

    fn custom_resource(&self, item: &Value) -> Result<Target> {
        let [api_version, kind, name, namespace, wanted_fields, conditions] =
            fields(item, ["apiVersion", "kind", "name", "namespace", "fields", "conditions"])?;
        let mut draft = self.draft(text(kind)?.context("it has no kind")?, text(namespace)?)?;
        draft.set(Key::ApiVersion, text(api_version)?.unwrap_or_default()).context("apiVersion")?;
        draft.set(Key::Name, text(name)?.unwrap_or_default()).context("name")?;
        for field in list(wanted_fields).context("fields")? {
            let [key, value] = fields(field, ["key", "value"])?;
            let key = text(key)?.context("a field has no key")?;
            let is_plain = key.split('.').all(|it| !it.is_empty() && !it.contains(|c| "[]{}*'\"\\ ".contains(c)));
            ensure!(is_plain, "the key {} is not names with dots between", quote(key));
            let (path, _) = JsonPath::parse_prefix(&format!("{{.{key}}}"))?;
            let value = value.as_str().with_context(|| format!("the value of {key} is not text"))?;
            draft.checks.push(Check::JsonPath { path, comparison: Some(Comparison::Is(value.to_owned())) });
        }
        for condition in list(conditions).context("conditions")? {
            let [kind, status] = fields(condition, ["type", "status"])?;
            let (kind, status) = (text(kind)?.unwrap_or_default(), text(status)?.unwrap_or("True"));
            draft.set(Key::For, &format!("condition={kind}={status}"))?;
        }
        if draft.checks.is_empty() {
            draft.checks.push(Check::Exists);
        }
        draft.finish()
    }

    fn container(&self, name: &str) -> Result<Target> {
        ensure!(is_dns_subdomain(name), "{} is not a container's name", quote(name));
        let mut draft = self.named("Pod", self.variables.get("POD_NAME").context("it needs POD_NAME")?)?;
        draft.set(Key::For, &format!("jsonpath={{.status.containerStatuses[?(@.name==\"{name}\")].ready}}=true"))?;
        draft.finish()
    }
}

fn socket(path: &str) -> Result<Target> {
    let path = std::path::absolute(path)?.to_string_lossy().into_owned();
    const ESCAPED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let mut draft = Draft::default();
    draft.set(Key::Url, &format!("file://{}", utf8_percent_encode(&path, ESCAPED)))?;
    draft.finish()
}

fn each_name(text: &str, target: impl Fn(&str) -> Result<Target>) -> Result<Vec<Target>> {
    (1..).zip(text.split(',')).map(|(at, name)| target(name.trim()).with_context(|| format!("item {at}"))).collect()
}

fn each_item(text: &str, target: impl Fn(&Value) -> Result<Target>) -> Result<Vec<Target>> {
    let items: Value = serde_json::from_str(text).context("it is not JSON")?;
    (1..).zip(list(&items)?).map(|(at, item)| target(item).with_context(|| format!("item {at}"))).collect()
}

fn list(value: &Value) -> Result<&[Value]> {
    if value.is_null() { Ok(&[]) } else { value.as_array().map(Vec::as_slice).context("it is not a list") }
}

/// The values of `names`, in any letter case as Go has it. Another key may be a slip that would drop a requirement.
fn fields<'a, const N: usize>(item: &'a Value, names: [&str; N]) -> Result<[&'a Value; N]> {
    let mut values = [&Value::Null; N];
    for (key, value) in item.as_object().context("it is not an object")? {
        let at = names.iter().position(|name| name.eq_ignore_ascii_case(key));
        values[at.with_context(|| format!("unknown key {}: {}", quote(key), suggest(key, &names)))?] = value;
    }
    Ok(values)
}

fn text(value: &Value) -> Result<Option<&str>> {
    ensure!(value.is_string() || value.is_null(), "{} is not text", quote(&value.to_string()));
    Ok(value.as_str().filter(|text| !text.is_empty()))
}
