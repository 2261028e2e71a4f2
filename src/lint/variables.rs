//! A container's variables and mounted files, as far as the manifest shows them.

use super::{index::Index, object::Object};
use crate::k8s::object::Fields;
use serde_json::Value;
use std::collections::BTreeMap;

/// For `$(NAME)` where only the cluster knows the value. It is a valid name, host, port, number and duration.
const STAND_IN: &str = "1";

#[derive(Default)]
pub struct Variables {
    /// `None` is a value that only the cluster knows.
    pub values: BTreeMap<String, Option<String>>,
    /// A Secret, or a ConfigMap from elsewhere, may set any other.
    pub may_have_more: bool,
    /// Whether a stand-in has been used, so that a refusal may be our doing.
    pub has_guessed: bool,
}

/// The ConfigMaps that a Pod in `namespace` can see.
#[derive(Clone, Copy)]
pub struct ConfigMaps<'a> {
    pub objects: &'a Index<'a>,
    pub namespace: &'a Option<String>,
}

impl<'a> ConfigMaps<'a> {
    fn data(self, name: &str) -> Option<&'a Value> {
        let is_beside = |other: &Object| {
            other.namespace.is_none() || self.namespace.is_none() || other.namespace == *self.namespace
        };
        self.objects.named(name).into_iter().find(|it| it.is("ConfigMap") && is_beside(it)).map(|it| &it.data)
    }

    /// The text at `path` in a container of this Pod.
    pub fn file(self, pod_spec: &Value, container: &Value, path: &str) -> Option<&'a str> {
        container.items("volumeMounts").iter().find_map(|mount| {
            let within = path.strip_prefix(mount.text("mountPath").trim_end_matches('/'))?;
            let file = within.strip_prefix('/').unwrap_or(mount.text("subPath"));
            let volume = pod_spec.items("volumes").iter().find(|volume| volume["name"] == mount["name"])?;
            let item = volume.items("configMap.items").iter().find(|item| item["path"] == file);
            self.data(volume.text("configMap.name"))?[item.map_or(file, |item| item.text("key"))].as_str()
        })
    }
}

fn is_ours(name: &str) -> bool {
    name.starts_with("WAIT_") || name.starts_with("DEPENDENCY_")
}

impl Variables {
    /// pkg/kubelet/kubelet_pods.go, makeEnvironmentVariables.
    pub fn of(container: &Value, config_maps: ConfigMaps) -> Self {
        let mut variables = Variables::default();
        for source in container.items("envFrom") {
            let data = config_maps.data(source.text("configMapRef.name"));
            variables.may_have_more |= data.is_none();
            for (key, value) in data.and_then(Value::as_object).into_iter().flatten() {
                variables.values.insert(format!("{}{key}", source.text("prefix")), value.as_str().map(str::to_owned));
            }
        }
        for entry in container.items("env") {
            let value = match &entry["valueFrom"] {
                Value::Null if is_ours(entry.text("name")) => Some(variables.expand(entry.text("value"))),
                // A guess here matters only if one of ours refers to it.
                Value::Null => {
                    let had_guessed = std::mem::take(&mut variables.has_guessed);
                    let value = variables.expand(entry.text("value"));
                    (!std::mem::replace(&mut variables.has_guessed, had_guessed)).then_some(value)
                }
                from if from.text("fieldRef.fieldPath") == "metadata.namespace" => config_maps.namespace.clone(),
                from => config_maps
                    .data(from.text("configMapKeyRef.name"))
                    .and_then(|data| data[from.text("configMapKeyRef.key")].as_str().map(str::to_owned)),
            };
            variables.values.insert(entry.text("name").to_owned(), value);
        }
        variables
    }

    /// As the kubelet does: `$$` is `$`, and `$(NAME)` stays as it is unless that variable is set.
    pub fn expand(&mut self, text: &str) -> String {
        let mut expand_part = |part: &str| {
            let mut pieces = part.split("$(");
            let mut expanded = pieces.next().unwrap_or_default().to_owned();
            for piece in pieces {
                expanded += &match piece.split_once(')').and_then(|(name, rest)| Some((self.get(name)?, rest))) {
                    Some((value, rest)) => value + rest,
                    None => format!("$({piece}"),
                };
            }
            expanded
        };
        text.split("$$").map(&mut expand_part).collect::<Vec<String>>().join("$")
    }

    fn get(&mut self, name: &str) -> Option<String> {
        let is_of_a_service = name.contains("_SERVICE_") || name.contains("_PORT_");
        match self.values.get(name) {
            Some(Some(value)) => Some(value.clone()),
            None if !self.may_have_more && !is_of_a_service => None,
            _ => {
                self.has_guessed = true;
                Some(STAND_IN.into())
            }
        }
    }

    /// Those of ours whose value only the cluster knows.
    pub fn unknown_settings(&self) -> impl Iterator<Item = &String> {
        self.values.iter().filter(|(name, value)| is_ours(name) && value.is_none()).map(|(name, _)| name)
    }

    /// Less our unknown settings, and with a stand-in for each other unknown value.
    pub fn guessed(&self) -> Vec<(String, String)> {
        let known = self.values.iter().filter(|(name, _)| self.unknown_settings().all(|unknown| unknown != *name));
        known.map(|(name, value)| (name.clone(), value.clone().unwrap_or(STAND_IN.into()))).collect()
    }
}
