//! Whether an object in the cluster runs what its manifest says.
//!
//! Both are reduced to the same kind of traits, and the object must have each of the manifest's. So order never matters,
//! and nor does anything that the cluster has added.

use crate::k8s::{builtins::split_api_version, object::Fields};
use crate::manifest::pod_template;
use crate::model::target::{Trait, TraitValue, Version};
use crate::text::abridge;
use serde_json::Value;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// The ends of the names of the fields in a custom resource that say what it runs.
const RELEASE_WORDS: [&str; 5] = ["image", "imagename", "version", "tag", "revision"];

/// What is kept of a manifest's object. `None` if there is nothing in it to compare.
pub fn version_of(object: &Value, is_builtin: bool) -> Option<Version> {
    let traits = traits(object, is_builtin);
    // Which of two variables of one name survives an apply depends on the tool.
    let mut times: BTreeMap<(&str, &str), usize> = BTreeMap::new();
    traits.iter().for_each(|it| *times.entry((&it.place, &it.what)).or_default() += 1);
    let is_repeated = |it: &Trait| it.what.starts_with("variable ") && times[&(&*it.place, &*it.what)] > 1;
    let traits: Box<[Trait]> = traits.iter().filter(|it| !is_repeated(it)).cloned().collect();
    let api_version = if is_builtin { "" } else { object.text("apiVersion") };
    (!traits.is_empty()).then(|| Version { api_version: api_version.into(), traits })
}

/// The first, in the manifest's order. Only images and versions are quoted, as any other value may be a secret.
pub fn difference(wanted: &Version, object: &Value) -> Option<String> {
    let is_builtin = wanted.api_version.is_empty();
    // A custom kind may keep a field elsewhere in the version that we read it in.
    let is_converted = !is_builtin && *wanted.api_version != *object.text("apiVersion");
    let traits = traits(object, is_builtin);
    let mut found: BTreeMap<(&str, &str), Vec<&TraitValue>> = BTreeMap::new();
    traits.iter().for_each(|it| found.entry((&it.place, &it.what)).or_default().push(&it.value));
    for Trait { place, what, value } in &wanted.traits {
        let difference = match (found.get(&(place, what)).map(Vec::as_slice), value) {
            (Some(values), _) if values.iter().any(|actual| is_alike(value, actual)) => continue,
            (None, TraitValue::Empty) => continue,
            (None, _) if is_converted => continue,
            (
                Some([TraitValue::Image(actual) | TraitValue::Text(actual), ..]),
                TraitValue::Image(wanted) | TraitValue::Text(wanted),
            ) => format!("{place} has {what} {actual}, and the manifest {wanted}"),
            (Some(_), _) if what.starts_with("annotation checksum/secret") => format!(
                "{place} differs from the manifest in its {what}; if the chart makes up passwords, use helm get manifest"
            ),
            (Some(_), _) => format!("{place} differs from the manifest in its {what}"),
            (None, _) => format!("{place} has no {what}, which the manifest has"),
        };
        return Some(abridge(&difference, 600));
    }
    None
}

fn is_alike(wanted: &TraitValue, actual: &TraitValue) -> bool {
    match (wanted, actual) {
        (TraitValue::Image(wanted), TraitValue::Image(actual)) => is_same_image(wanted, actual),
        // Some operators' webhooks put a v before a version.
        (TraitValue::Text(wanted), TraitValue::Text(actual)) => {
            wanted.trim_start_matches('v') == actual.trim_start_matches('v')
        }
        _ => wanted == actual,
    }
}

/// Mirrors rewrite all before the last name, and policies pin a tag to a digest.
pub fn is_same_image(wanted: &str, actual: &str) -> bool {
    let ((name, tag, digest), (actual_name, actual_tag, actual_digest)) = (image_parts(wanted), image_parts(actual));
    match (digest, actual_digest, actual_tag) {
        _ if name != actual_name => false,
        (Some(_), ..) => digest == actual_digest,
        (None, Some(_), None) => true,
        (None, ..) => tag.unwrap_or("latest") == actual_tag.unwrap_or("latest"),
    }
}

/// Its last name, its tag and its digest.
fn image_parts(image: &str) -> (&str, Option<&str>, Option<&str>) {
    let (image, digest) = image.split_once('@').map_or((image, None), |(image, digest)| (image, Some(digest)));
    let last = image.rsplit('/').next().unwrap_or(image);
    last.split_once(':').map_or((last, None, digest), |(name, tag)| (name, Some(tag), digest))
}

fn traits(object: &Value, is_builtin: bool) -> Vec<Trait> {
    let mut traits = Traits::default();
    match (split_api_version(object.text("apiVersion")).0, object.text("kind")) {
        _ if !is_builtin => traits.custom_fields("spec", object.at("spec")),
        ("", "ConfigMap") => traits.data(object),
        // Helm and Argo CD write their own labels over an object's, though not over a template's.
        ("", "Pod") => traits.pod_spec("", object.at("spec")),
        ("", "PodTemplate") => traits.template("", object.at("template")),
        _ => traits.template("", pod_template(object)),
    }
    traits.0
}

#[derive(Default)]
struct Traits(Vec<Trait>);

impl Traits {
    fn add(&mut self, place: &str, what: &str, value: TraitValue) {
        self.0.push(Trait { place: place.into(), what: what.into(), value });
    }

    fn data(&mut self, config_map: &Value) {
        for (key, value) in entries(config_map.at("data")) {
            self.add("it", &format!("key {key}"), digest([value]));
        }
        for (key, value) in entries(config_map.at("binaryData")) {
            let base64: String = value.as_str().unwrap_or_default().split_whitespace().collect();
            self.add("it", &format!("key {key}"), digest([&base64.into()]));
        }
    }

    /// `within` is where in a custom resource it is, as the end of a place.
    fn template(&mut self, within: &str, template: &Value) {
        self.pod_spec(within, template.at("spec"));
        for (field, word) in [("metadata.labels", "label"), ("metadata.annotations", "annotation")] {
            for (key, value) in entries(template.at(field)) {
                self.add(&format!("the Pod template{within}"), &format!("{word} {key}"), digest([value]));
            }
        }
    }

    fn pod_spec(&mut self, within: &str, spec: &Value) {
        let containers = || spec.items("containers").iter().chain(spec.items("initContainers"));
        let place_of = |container: &Value| format!("container {}{within}", container.text("name"));
        let template = format!("the Pod template{within}");
        // Images come first, as they tell a reader most.
        for container in containers() {
            self.add(&template, &format!("container {}", container.text("name")), TraitValue::Present);
            let image = container.text("image").trim();
            if !image.is_empty() {
                self.add(&place_of(container), "image", TraitValue::Image(image.into()));
            }
        }
        containers().for_each(|container| self.container(&place_of(container), container));
        for volume in spec.items("volumes") {
            for source in volume.items("projected.sources").iter().chain([volume]) {
                let secret = [source.text("secret.secretName"), source.text("secret.name")].concat();
                self.references(&template, "volume of", source.text("configMap.name"), &secret);
            }
        }
        for secret in spec.items("imagePullSecrets") {
            self.references(&template, "pull", "", secret.text("name"));
        }
    }

    fn container(&mut self, place: &str, container: &Value) {
        for field in ["command", "args"].into_iter().filter(|field| !container.items(field).is_empty()) {
            self.add(place, field, digest(container.items(field)));
        }
        for variable in container.items("env") {
            // The server adds defaults beside these.
            #[rustfmt::skip]
            const PARTS: [&str; 7] = [
                "value", "valueFrom.configMapKeyRef.name", "valueFrom.configMapKeyRef.key", "valueFrom.secretKeyRef.name",
                "valueFrom.secretKeyRef.key", "valueFrom.fieldRef.fieldPath", "valueFrom.resourceFieldRef.resource",
            ];
            self.add(
                place,
                &format!("variable {}", variable.text("name")),
                digest(PARTS.map(|part| variable.at(part))),
            );
        }
        for source in container.items("envFrom") {
            self.references(place, "variables from", source.text("configMapRef.name"), source.text("secretRef.name"));
        }
    }

    fn references(&mut self, place: &str, how: &str, config_map: &str, secret: &str) {
        for (kind, name) in [("ConfigMap", config_map), ("Secret", secret)] {
            if !name.is_empty() {
                self.add(place, &format!("{how} {kind} {name}"), TraitValue::Present);
            }
        }
    }

    /// The items of a list go by their names if they have any, and otherwise any item may stand for another.
    fn custom_fields(&mut self, path: &str, value: &Value) {
        let has_containers = |spec: &Value| spec.items("containers").iter().any(|it| !it.text("name").is_empty());
        let is_template = path != "spec" && has_containers(value.at("spec"));
        let is_pod_spec = has_containers(value);
        if is_template {
            return self.template(&format!(" in {path}"), value);
        } else if is_pod_spec {
            self.pod_spec(&format!(" in {path}"), value);
        }
        for (key, field) in entries(value) {
            match field {
                _ if is_pod_spec && matches!(key.as_str(), "containers" | "initContainers") => {}
                Value::Object(_) => self.custom_fields(&format!("{path}.{key}"), field),
                // As in Kustomize, where each may be `OLD=NEW`.
                Value::Array(images) if key == "images" && images.iter().all(Value::is_string) => {
                    for image in images.iter().filter_map(|it| it.as_str()?.rsplit('=').next()) {
                        let what = format!("image for {}", image_parts(image).0);
                        self.add(&format!("{path}.{key}"), &what, TraitValue::Image(image.into()));
                    }
                }
                Value::Array(items) => {
                    items.iter().for_each(|it| self.custom_fields(&format!("{path}.{key}[{}]", it.text("name")), it))
                }
                Value::String(text) if names_a_release(path, key) && !text.trim().is_empty() => {
                    let is_image = key.to_lowercase().trim_end_matches("name").ends_with("image");
                    let text = text.trim().into();
                    self.add(path, key, if is_image { TraitValue::Image(text) } else { TraitValue::Text(text) });
                }
                _ => {}
            }
        }
    }
}

fn names_a_release(path: &str, key: &str) -> bool {
    let key = key.to_lowercase();
    // Under these, a key is the user's own, and its value may be anything.
    let is_data = [".env", ".data", ".stringData"].iter().any(|end| path.ends_with(end));
    !is_data && key != "apiversion" && RELEASE_WORDS.iter().any(|word| key.ends_with(word))
}

/// Those with a value: `kubectl apply` takes a null for a key to delete.
fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null())
}

/// Tools differ in whether a block of text at the end of a file keeps its last newline.
fn digest<'a>(values: impl IntoIterator<Item = &'a Value>) -> TraitValue {
    let (mut hasher, mut is_empty) = (DefaultHasher::new(), true);
    for value in values {
        let other = if value.is_null() || value.is_string() { String::new() } else { value.to_string() };
        let text = value.as_str().unwrap_or(&other).trim_end_matches('\n');
        is_empty &= text.is_empty();
        text.hash(&mut hasher);
    }
    if is_empty { TraitValue::Empty } else { TraitValue::Digest(hasher.finish()) }
}
