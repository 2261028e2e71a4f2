//! Finds the containers that are gates, and reads their configuration with the gate's own code.

use super::object::Object;
use super::variables::{ConfigMaps, Variables};
use crate::cluster::config::service_account;
use crate::config::command_line::{self, Command, CommandLine};
use crate::config::sources::Item;
use crate::config::{document, entrypoint::Entrypoint, limits, rules, settings, warnings};
use crate::model::object::Fields;
use crate::model::password::parse_discreetly;
use crate::model::probe::Reference;
use crate::model::rule::Rules;
use crate::model::target::{Namespace, Subject, Target};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::{ffi::OsString, fmt};

/// Linux starts no program with a longer variable or argument: MAX_ARG_STRLEN.
const MAX_STRING_BYTES: usize = 128 << 10;
const DEVELOPMENT_IMAGE: &str = "localhost/readygate:dev";

pub struct Gate<'a> {
    pub object: &'a Object,
    container: &'a Value,
    pub is_init_container: bool,
    /// An earlier container may delete what this one waits to see gone.
    pub follows_another: bool,
}

fn program(container: &Value) -> Option<&str> {
    container.items("command").first()?.as_str()?.rsplit('/').next()
}

fn has_our_image(container: &Value) -> bool {
    container.text("image").rsplit('/').next().is_some_and(|name| name.starts_with("readygate"))
}

/// Whether the container's command line is ours, and not that of an image which only holds the binary.
fn runs_us(container: &Value) -> bool {
    match program(container) {
        Some(program) => program == "readygate" || program == "kubernetes-entrypoint" && has_our_image(container),
        None => has_our_image(container),
    }
}

pub fn is_gate(container: &Value) -> bool {
    runs_us(container)
        || container.items("env").iter().any(|it| matches!(it.text("name"), "WAIT_FOR" | "WAIT_FOR_FILE"))
}

pub fn gates(object: &Object) -> impl Iterator<Item = Gate<'_>> {
    let init_containers = object.pod_spec.items("initContainers");
    let all = init_containers.iter().chain(object.pod_spec.items("containers")).enumerate();
    all.filter(|(_, container)| is_gate(container)).map(move |(at, container)| Gate {
        object,
        container,
        is_init_container: at < init_containers.len(),
        follows_another: init_containers.iter().take(at).any(|earlier| !is_gate(earlier)),
    })
}

impl Gate<'_> {
    /// The targets that it waits for, and its mistakes.
    pub fn read(&self, objects: &[Object]) -> (Vec<Target>, Vec<String>) {
        let config_maps = ConfigMaps { objects, namespace: &self.object.namespace };
        let mut variables = Variables::of(self.container, config_maps);
        variables
            .unknown_settings()
            .for_each(|name| self.warn(format!("{name} is not in the manifest, so it is not checked")));
        if self.container["image"] == DEVELOPMENT_IMAGE {
            self.warn(format!("{DEVELOPMENT_IMAGE} is a development image, which no cluster can pull"));
        }
        if !self.object.order.is_helm_hook && self.object.order.has(&["predelete", "postdelete"]) {
            self.warn("Argo CD may delete the Application whatever this hook finds");
        }
        let mut refusals = Vec::new();
        let targets = self.targets(&mut variables, config_maps, &mut refusals);
        let targets = targets.map_err(|error| refusals.push(error)).unwrap_or_default();
        let mut mistakes: Vec<String> = refusals.iter().map(|error| format!("{error:#}")).collect();
        if variables.has_guessed {
            mistakes
                .drain(..)
                .for_each(|doubt| self.warn(format!("with 1 for each $(NAME) that is not known, {doubt}")));
        }
        let too_long =
            variables.guessed().into_iter().filter(|(name, value)| name.len() + value.len() + 1 >= MAX_STRING_BYTES);
        mistakes.extend(too_long.map(|(name, _)| format!("{name} is over 128 KiB, so the container cannot start")));
        if targets.iter().any(|target| target.query().is_some()) && self.lacks_token(&variables) {
            mistakes.push("automountServiceAccountToken is false, so the gate cannot reach the cluster".into());
        }
        (targets, mistakes)
    }

    /// Settings and rules that are refused go to `refusals`, and do not hide the targets.
    fn targets(
        &self,
        variables: &mut Variables,
        config_maps: ConfigMaps,
        refusals: &mut Vec<anyhow::Error>,
    ) -> Result<Vec<Target>> {
        let line = self.command_line(variables)?;
        if !matches!(line.command, Command::Wait | Command::Diagnose | Command::Validate) {
            return Ok(Vec::new());
        }
        let given = variables.guessed().into_iter().map(|(name, value)| (name.into(), value.into()));
        let given = settings::Variables::from(given).overridden_by(&line.settings);
        given.warnings.iter().for_each(|warning| self.warn(warning));
        let settings = given.settings().map_err(|error| refusals.push(error)).ok();

        // A file is never looked for on this machine.
        let file = |file: Option<(&'static str, String)>| {
            let (setting, path) = file?;
            let text = config_maps.file(&self.object.pod_spec, self.container, &path);
            text.map(|text| (setting, text.to_owned())).or_else(|| {
                self.warn(format!("{path} is not in the manifest, so it is not checked"));
                None
            })
        };
        let rule_sources = given.rule_sources()?;
        let rule_texts =
            rule_sources.inline.map(|text| ("WAIT_RULES", text)).into_iter().chain(file(rule_sources.file));
        let parsed: Result<Vec<_>> =
            rule_texts.map(|(setting, text)| parse_discreetly(&text, rules::parse).context(setting)).collect();
        refusals.extend(parsed.and_then(|rules| Rules::new(rules.concat())).err());

        let sources = given.sources()?;
        let has_none = sources.are_none() && line.targets.is_empty();
        let mut items = line.targets;
        for (setting, text) in sources.inline.map(|text| ("WAIT_FOR", text)).into_iter().chain(file(sources.file)) {
            items.extend(parse_discreetly(&text, document::read).context(setting)?);
        }
        limits::refuse_too_many(items.len())?;
        let mut targets: Vec<Target> = items.into_iter().filter_map(Item::into_target).collect();
        // Another image may set variables of its own.
        let has_all_variables = !variables.may_have_more && has_our_image(self.container);
        if has_none && has_all_variables && variables.unknown_settings().next().is_none() {
            let entrypoint = Entrypoint::of(variables.guessed(), program(self.container).unwrap_or_default().as_ref());
            targets = entrypoint.context("no targets: set WAIT_FOR, or name some in args")?.targets()?;
        }
        let (timeout, namespace) = settings.map(|it| (it.timeout, line.namespace.or(it.namespace))).unwrap_or_default();
        for target in &mut targets {
            warnings::about(target, timeout).iter().for_each(|warning| self.warn(warning));
            self.warn_of_unset_references(target, variables);
            if let (Subject::Objects(query), Some(namespace)) = (&mut target.subject, &namespace)
                && query.namespace == Namespace::Default
            {
                query.namespace = Namespace::Named(namespace.clone());
            }
        }
        // Only a wait can be in a deadlock.
        Ok(if matches!(line.command, Command::Wait) { targets } else { Vec::new() })
    }

    fn command_line(&self, variables: &mut Variables) -> Result<CommandLine> {
        let words = self.container.items("command").iter().skip(1).chain(self.container.items("args"));
        // The library's `diagnose` is ours under any image's name.
        let is_ours = runs_us(self.container) || self.container.items("args") == ["diagnose"];
        let expanded = words.filter(|_| is_ours).map(|word| variables.expand(word.as_str().unwrap_or_default()));
        let arguments: Vec<OsString> = expanded.map(OsString::from).collect();
        ensure!(arguments.iter().all(|it| it.len() < MAX_STRING_BYTES), "an argument is over 128 KiB");
        command_line::parse(&arguments)
    }

    fn warn_of_unset_references(&self, target: &Target, variables: &Variables) {
        for (reference, _) in target.probe().into_iter().flat_map(|probe| probe.references()) {
            if let Reference::Variable(name) = reference
                && !variables.may_have_more
                && !variables.values.contains_key(name)
            {
                self.warn(format!("{target}: it refers to a variable that the container does not set"));
            }
        }
    }

    fn lacks_token(&self, variables: &Variables) -> bool {
        let is_mounted =
            |mount: &Value| service_account::FOLDER.starts_with(mount.text("mountPath").trim_end_matches('/'));
        self.object.pod_spec["automountServiceAccountToken"] == "false"
            && !variables.may_have_more
            && !variables.values.contains_key("KUBECONFIG")
            && !self
                .container
                .items("args")
                .iter()
                .any(|word| word.as_str().is_some_and(|it| it.starts_with("--kubeconfig")))
            && !self.container.items("volumeMounts").iter().any(is_mounted)
    }

    fn warn(&self, doubt: impl fmt::Display) {
        tracing::warn!("{self}: {doubt}");
    }
}

impl fmt::Display for Gate<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}, container {}", self.object, self.container.text("name"))
    }
}
