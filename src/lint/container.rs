//! Finds the containers that are gates, and reads their configuration with the gate's own code.

use super::recognise::{has_our_image, is_gate, program, runs_us};
use super::variables::{ConfigMaps, Variables};
use super::{index::Index, object::Object};
use crate::config::command_line::{self, Command};
use crate::config::{self, Files, NoTargets, settings::Settings, warnings};
use crate::model::probe::Reference;
use crate::model::target::{Namespace, Subject, Target};
use crate::{cluster::config::service_account, k8s::object::Fields};
use anyhow::{Result, bail, ensure};
use serde_json::Value;
use std::{ffi::OsString, fmt};

/// Linux starts no program with a longer variable or argument: MAX_ARG_STRLEN.
const MAX_STRING_BYTES: usize = 128 << 10;

pub struct Gate<'a> {
    pub object: &'a Object,
    pod_spec: &'a Value,
    container: &'a Value,
    pub is_init_container: bool,
    /// An earlier container may delete what this one waits to see gone.
    pub follows_another: bool,
}

pub fn gates<'a>(object: &'a Object, pod_spec: &'a Value) -> impl Iterator<Item = Gate<'a>> {
    let init_containers = pod_spec.items("initContainers");
    let all = init_containers.iter().chain(pod_spec.items("containers")).enumerate();
    all.filter(|(_, container)| is_gate(container)).map(move |(at, container)| Gate {
        object,
        pod_spec,
        container,
        is_init_container: at < init_containers.len(),
        follows_another: init_containers.iter().take(at).any(|earlier| !is_gate(earlier)),
    })
}

impl Gate<'_> {
    /// The targets that it waits for, and its mistakes.
    pub fn read(&self, objects: &Index) -> (Vec<Target>, Vec<String>) {
        let config_maps = ConfigMaps { objects, namespace: &self.object.namespace };
        let mut variables = Variables::of(self.container, config_maps);
        variables
            .unknown_settings()
            .for_each(|name| self.warn(format!("{name} is not in the manifest, so it is not checked")));
        if !self.object.hook.is_of_helm() && self.object.hook.runs_on(&["predelete", "postdelete"]) {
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

    /// Settings that are refused go to `refusals`, and do not hide the targets.
    fn targets(
        &self,
        variables: &mut Variables,
        config_maps: ConfigMaps,
        refusals: &mut Vec<anyhow::Error>,
    ) -> Result<Vec<Target>> {
        let command = self.command(variables)?;
        let given = config::variables::Variables {
            values: variables.guessed().into_iter().map(|(name, value)| (name.into(), value.into())).collect(),
            program: program(self.container).unwrap_or_default().into(),
        };
        let (settings, mistake) = Settings::read(&given, command.setting_flags());
        warnings::about_settings(&settings, &given).iter().for_each(|warning| self.warn(warning));
        refusals.extend(mistake.err());
        let gate = match &command {
            Command::Wait(gate) | Command::Diagnose(gate) | Command::Validate(gate) => gate,
            Command::Print(_) if settings.targets.is_some() => {
                bail!("it prints help or the version, and waits for nothing")
            }
            _ => return Ok(Vec::new()),
        };
        let mounted = |path: &str| {
            let text = config_maps.file(self.pod_spec, self.container, path);
            if text.is_none() {
                self.warn(format!("{path} is not in the manifest, so it is not checked"));
            }
            text.map(str::to_owned)
        };
        // Another image may set variables of its own.
        let has_all_variables =
            !variables.may_have_more && has_our_image(self.container) && variables.unknown_settings().next().is_none();
        let mut targets = match config::load(gate, &settings, &given, Files::Mounted(&mounted), &|it| self.warn(it)) {
            Err(error) if error.is::<NoTargets>() && !has_all_variables => Vec::new(),
            loaded => loaded?.targets,
        };
        for target in &mut targets {
            self.warn_of_unset_references(target, variables);
            if let (Subject::Objects(query), Some(namespace)) = (&mut target.subject, &settings.namespace)
                && query.namespace == Namespace::Default
            {
                query.namespace = Namespace::Named(namespace.clone());
            }
        }
        // Only a wait can be in a deadlock.
        Ok(if matches!(command, Command::Wait(_)) { targets } else { Vec::new() })
    }

    fn command(&self, variables: &mut Variables) -> Result<Command> {
        let words = self.container.items("command").iter().skip(1).chain(self.container.items("args"));
        // The library's `diagnose` is ours under any image's name.
        let is_ours = runs_us(self.container) || self.container.items("args") == ["diagnose"];
        let expanded = words
            .filter(|_| is_ours)
            .map(|word| variables.expand(&word.as_str().map_or_else(|| word.to_string(), str::to_owned)));
        let arguments: Vec<OsString> = expanded.map(OsString::from).collect();
        ensure!(arguments.iter().all(|it| it.len() < MAX_STRING_BYTES), "an argument is over 128 KiB");
        match command_line::read(&arguments) {
            Command::Refused { error, .. } => Err(error),
            command => Ok(command),
        }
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
        self.pod_spec["automountServiceAccountToken"] == false
            && !variables.may_have_more
            && !variables.values.contains_key("KUBECONFIG")
            && !self
                .container
                .items("args")
                .iter()
                .any(|word| word.as_str().is_some_and(|it| it.starts_with("--kubeconfig") || it.starts_with("--token")))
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
