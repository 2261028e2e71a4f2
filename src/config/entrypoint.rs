//! The variables of kubernetes-entrypoint, so that its users need change only the image.
//!
//! They are read as in github.com/airshipit/kubernetes-entrypoint, util/env and dependencies/. What that tool skips
//! with a warning is an error here.

use super::{item::Items, keys::Keys, scalar::parse, variables::Variables};
use crate::input::mapping;
use crate::k8s::{jsonpath::JsonPath, names::is_dns_subdomain, selector::Selector};
use crate::model::check::{Check, Comparison};
use crate::model::target::{Subject, Target};
use crate::text::{nearest, quote, suggest};
use anyhow::{Context, Result, bail, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use std::ffi::OsString;

const PREFIX: &str = "DEPENDENCY_";
#[rustfmt::skip]
const DEPENDENCIES: [&str; 9] =
    ["SERVICE", "JOBS", "JOBS_JSON", "POD_JSON", "DAEMONSET", "CUSTOM_RESOURCE", "CONTAINER", "SOCKET", "CONFIG"];

pub struct Entrypoint<'a> {
    variables: &'a Variables,
    pub is_our_name: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Job {
    name: Option<String>,
    labels: Option<Value>,
    namespace: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Pod {
    labels: Value,
    namespace: Option<String>,
    require_same_node: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CustomResource {
    api_version: String,
    kind: String,
    name: String,
    namespace: Option<String>,
    fields: Value,
    conditions: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Field {
    key: String,
    value: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Condition {
    r#type: String,
    status: Option<String>,
}

impl<'a> Entrypoint<'a> {
    /// `None` unless we have that tool's name, or one of its dependencies is set or misspelt. CI services have variables
    /// of their own that begin so.
    pub fn of(variables: &'a Variables) -> Option<Self> {
        let is_our_name = variables.program.ends_with("kubernetes-entrypoint");
        let has_dependencies = variables.names_after(PREFIX).any(|name| nearest(name, DEPENDENCIES).is_some());
        (has_dependencies || is_our_name).then_some(Entrypoint { variables, is_our_name })
    }

    pub fn add_to(&self, items: &mut Items, warn: &dyn Fn(&str)) -> Result<()> {
        // A slip would drop a requirement.
        if let Some(name) = self.variables.names_after(PREFIX).find(|name| !DEPENDENCIES.contains(name)) {
            let known = DEPENDENCIES.map(|name| format!("{PREFIX}{name}"));
            bail!(
                "{PREFIX}{name} is not known: {}",
                suggest(&format!("{PREFIX}{name}"), &known.each_ref().map(String::as_str))
            );
        }
        for name in DEPENDENCIES {
            let variable = format!("{PREFIX}{name}");
            let Some(text) = self.variables.get(&variable)? else { continue };
            if name == "JOBS" && self.variables.get("DEPENDENCY_JOBS_JSON")?.is_some() {
                warn("DEPENDENCY_JOBS is ignored, as DEPENDENCY_JOBS_JSON is set");
                continue;
            }
            for target in self.targets(name, text).context(variable)? {
                items.add_target(target)?;
            }
        }
        Ok(())
    }

    fn targets(&self, dependency: &str, text: &str) -> Result<Vec<Target>> {
        let json = || serde_json::from_str::<Value>(text).context("it is not JSON");
        match dependency {
            "SERVICE" => each_name(text, |name| self.named("Service", name)?.into_target()),
            "JOBS" => each_name(text, |name| self.named("Job", name)?.into_target()),
            "JOBS_JSON" => each_item(&json()?, |job| self.job(job)),
            "POD_JSON" => each_item(&json()?, |pod| self.pod(pod)),
            "DAEMONSET" => each_name(text, |name| self.daemon_set(name)),
            "CUSTOM_RESOURCE" => each_item(&json()?, |resource| self.custom_resource(resource)),
            "CONTAINER" => each_name(text, |name| self.container(name)),
            "SOCKET" => each_name(text, socket),
            _ => bail!("it writes files, and readygate only reads"),
        }
    }

    /// That tool splits it at spaces, and knows no quotes.
    pub fn command(&self) -> Result<Vec<OsString>> {
        Ok(self.variables.get("COMMAND")?.iter().flat_map(|line| line.trim().split(' ')).map(OsString::from).collect())
    }

    fn keys(&self, kind: &str, namespace: Option<&str>) -> Result<Keys> {
        let mut keys = Keys::default();
        keys.objects.kind = vec![parse(kind).context("kind")?];
        let namespace = namespace.or(self.variables.get("NAMESPACE")?).unwrap_or("default");
        keys.objects.namespace = Some(parse(namespace).context("namespace")?);
        Ok(keys)
    }

    /// `[NAMESPACE:]NAME`.
    fn named(&self, kind: &str, text: &str) -> Result<Keys> {
        let (namespace, name) = text.split_once(':').map_or((None, text), |(namespace, name)| (Some(namespace), name));
        let mut keys = self.keys(kind, namespace)?;
        keys.objects.name = Some(parse(name).context("name")?);
        Ok(keys)
    }

    fn job(&self, job: Job) -> Result<Target> {
        let mut keys = self.keys("Job", unless_empty(&job.namespace))?;
        match (unless_empty(&job.name), &job.labels) {
            (Some(name), None) => keys.objects.name = Some(parse(name).context("name")?),
            (None, Some(labels)) => keys.objects.selector = Some(Selector::from_mapping(labels).context("labels")?),
            _ => bail!("a Job has either a name or labels"),
        }
        keys.into_target()
    }

    fn pod(&self, pod: Pod) -> Result<Target> {
        let mut keys = self.one_ready_pod(unless_empty(&pod.namespace))?;
        keys.objects.selector = Some(Selector::from_mapping(&pod.labels).context("labels")?);
        keys.objects.same_node = pod.require_same_node == Some(true);
        keys.into_target()
    }

    fn one_ready_pod(&self, namespace: Option<&str>) -> Result<Keys> {
        let mut keys = self.keys("Pod", namespace)?;
        (keys.checks.for_all, keys.thresholds.min_objects) = (vec![parse("condition=Ready")?], Some(1));
        Ok(keys)
    }

    /// That tool passes while the DaemonSet has no Pod on the node yet. We wait for one.
    fn daemon_set(&self, text: &str) -> Result<Target> {
        let (named, mut keys) = (self.named("DaemonSet", text)?, self.one_ready_pod(None)?);
        let name = named.objects.name.clone().unwrap_or_default();
        (keys.objects.namespace, keys.objects.same_node) = (named.objects.namespace.clone(), true);
        named.into_target()?;
        // This makes the printed target say what it waits for. `daemon_set` keeps other Pods out of its reason.
        keys.checks.for_all.push(parse(&format!("jsonpath={{.metadata.ownerReferences[0].name}}={name}"))?);
        let mut target = keys.into_target()?;
        if let Subject::Objects(query) = &mut target.subject {
            query.daemon_set = Some(name);
        }
        Ok(target)
    }

    fn custom_resource(&self, resource: CustomResource) -> Result<Target> {
        let mut keys = self.keys(&resource.kind, unless_empty(&resource.namespace))?;
        keys.objects.api_version = Some(parse(&resource.api_version).context("apiVersion")?);
        keys.objects.name = Some(parse(&resource.name).context("name")?);
        let condition =
            |it: Condition| parse(&format!("condition={}={}", it.r#type, unless_empty(&it.status).unwrap_or("True")));
        keys.checks.for_all = each_item(&resource.fields, field).context("fields")?;
        keys.checks.for_all.extend(each_item::<_, Check>(&resource.conditions, condition).context("conditions")?);
        if keys.checks.asks_nothing() {
            keys.checks.for_all.push(Check::Exists);
        }
        keys.into_target()
    }

    fn container(&self, name: &str) -> Result<Target> {
        ensure!(is_dns_subdomain(name), "{} is not a container's name", quote(name));
        let mut keys = self.named("Pod", self.variables.get("POD_NAME")?.context("it needs POD_NAME")?)?;
        let is_ready = format!("jsonpath={{.status.containerStatuses[?(@.name==\"{name}\")].ready}}=true");
        keys.checks.for_all.push(parse(&is_ready)?);
        keys.into_target()
    }
}

fn field(Field { key, value }: Field) -> Result<Check> {
    let is_plain = key.split('.').all(|it| !it.is_empty() && !it.contains(|c| "[]{}*'\"\\ ".contains(c)));
    ensure!(is_plain, "the key {} is not names with dots between", quote(&key));
    let (path, _) = JsonPath::parse_prefix(&format!("{{.{key}}}"))?;
    Ok(Check::JsonPath { path, comparison: Some(Comparison::Is(value.context("it has no value")?)) })
}

fn socket(path: &str) -> Result<Target> {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let (path, mut keys) = (std::path::absolute(path)?, Keys::default());
    keys.url.url = Some(parse(&format!("file://{}", utf8_percent_encode(&path.to_string_lossy(), ESCAPED)))?);
    keys.into_target()
}

fn each_name(text: &str, target: impl Fn(&str) -> Result<Target>) -> Result<Vec<Target>> {
    (1..).zip(text.split(',')).map(|(at, name)| target(name.trim()).with_context(|| format!("item {at}"))).collect()
}

fn each_item<T: DeserializeOwned, R>(list: &Value, read: impl Fn(T) -> Result<R>) -> Result<Vec<R>> {
    ensure!(list.is_array() || list.is_null(), "it is not a list");
    let items = (1..).zip(mapping::one_or_many(list));
    items.map(|(at, item)| mapping::read(item).and_then(&read).with_context(|| format!("item {at}"))).collect()
}

fn unless_empty(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}
