//! A target as a mapping or a short form gives it, and the rules on which keys go together.

use super::{check, kind, scalar, suitability};
use crate::model::check::{Check, Criteria, MinReplicas};
use crate::model::kind::{Kind, KindRef};
use crate::model::probe::{Header, Options, Probe};
use crate::model::selector::{MAX_BYTES as MAX_SELECTOR_BYTES, Selector};
use crate::model::target::{Namespace, Query, Subject, Target};
use anyhow::{Result, bail, ensure};
use std::time::Duration;

/// Bounds the work that one target can ask for.
const MAX_LIST_LENGTH: usize = 50;

#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    Kind,
    ApiVersion,
    Name,
    Selector,
    FieldSelector,
    Namespace,
    For,
    ForAny,
    FailOn,
    SameNode,
    MinObjects,
    MinReplicas,
    AssumeDoneAfter,
    ClusterScoped,
    Url,
    Header,
    FollowRedirects,
    CaFile,
    CertFile,
    PrivateKeyFile,
    Insecure,
    Manifest,
    Recursive,
}

#[derive(Clone, Default, PartialEq)]
pub struct Draft {
    pub kinds: Vec<String>,
    pub api_version: Option<String>,
    pub name: Option<String>,
    pub selector: Selector,
    pub field_selector: Option<String>,
    pub namespace: Option<Namespace>,
    pub checks: Vec<Check>,
    pub any_of: Vec<Check>,
    pub fail_on: Vec<Check>,
    pub same_node: bool,
    pub min_objects: Option<usize>,
    pub min_replicas: Option<MinReplicas>,
    pub assume_done_after: Option<Duration>,
    pub cluster_scoped: bool,
    pub url: Option<Probe>,
    pub url_options: Options,
    pub manifests: Vec<String>,
    pub recursive: bool,
}

impl Key {
    pub fn takes_several(self) -> bool {
        matches!(self, Key::Kind | Key::For | Key::ForAny | Key::FailOn | Key::Manifest | Key::Header)
    }
}

impl Draft {
    pub fn set(&mut self, key: Key, value: &str) -> Result<()> {
        let value = value.trim();
        ensure!(!value.is_empty(), "it is empty");
        // A selector may be wrapped over lines, and is not printed as it was written.
        ensure!(
            key == Key::Selector || !value.contains(char::is_control),
            "it must be one line, with no control characters"
        );
        match key {
            Key::Kind => self.kinds.extend(value.split(',').map(str::to_owned)),
            Key::ApiVersion => self.api_version = Some(value.to_owned()),
            Key::Name => self.name = Some(value.to_owned()),
            Key::Selector => self.selector = Selector::parse(value)?,
            Key::FieldSelector => self.field_selector = Some(scalar::field_selector(value)?),
            Key::Namespace if value == "*" => self.namespace = Some(Namespace::All),
            Key::Namespace => self.namespace = Some(Namespace::Named(scalar::namespace(value)?)),
            Key::For => self.checks.push(check::parse(value)?),
            Key::ForAny => match check::parse(value)? {
                Check::Deleted => bail!("deleted cannot be one of several checks"),
                check => self.any_of.push(check),
            },
            Key::FailOn => match check::parse(value)? {
                check @ (Check::Condition { .. } | Check::JsonPath { .. } | Check::Http(_)) => self.fail_on.push(check),
                _ => bail!("it takes only condition= and jsonpath= checks, and for HTTP status=, body= and header="),
            },
            Key::SameNode => self.same_node = scalar::boolean(value)?,
            Key::MinObjects => self.min_objects = Some(scalar::positive(value)? as usize),
            Key::MinReplicas => self.min_replicas = Some(scalar::min_replicas(value)?),
            Key::AssumeDoneAfter => self.assume_done_after = Some(scalar::duration(value)?),
            Key::ClusterScoped => self.cluster_scoped = scalar::boolean(value)?,
            Key::Manifest => self.manifests.push(value.to_owned()),
            Key::Recursive => self.recursive = scalar::boolean(value)?,
            Key::Url => self.url = Some(Probe::parse(value)?),
            Key::Header => self.url_options.headers.push(Header::parse(value)?),
            Key::FollowRedirects => self.url_options.follow_redirects = scalar::boolean(value)?,
            Key::CaFile => self.url_options.tls.ca_file = Some(value.to_owned()),
            Key::CertFile => self.url_options.tls.cert_file = Some(value.to_owned()),
            Key::PrivateKeyFile => self.url_options.tls.key_file = Some(value.to_owned()),
            Key::Insecure => self.url_options.tls.insecure = scalar::boolean(value)?,
        }
        let checks = self.checks.len().max(self.any_of.len()).max(self.fail_on.len());
        let longest = checks.max(self.kinds.len()).max(self.url_options.headers.len());
        ensure!(longest <= MAX_LIST_LENGTH, "it has more entries than the limit of {MAX_LIST_LENGTH}");
        Ok(())
    }

    /// Otherwise `ready` is implied.
    pub fn has_checks(&self) -> bool {
        !self.checks.is_empty() || !self.any_of.is_empty()
    }

    pub fn criteria(&self) -> Result<Criteria> {
        let criteria = Criteria {
            checks: if self.has_checks() { without_repeats(&self.checks) } else { vec![Check::Ready] },
            any_of: without_repeats(&self.any_of),
            fail_on: without_repeats(&self.fail_on),
            min_replicas: self.min_replicas,
            ..Criteria::default()
        };
        ensure!(
            !criteria.is_deletion() || criteria.all_checks().count() == 1 && self.min_objects.is_none(),
            "deleted cannot be combined with another check, failOn or minObjects"
        );
        ensure!(criteria.min_replicas.is_none() || criteria.wants(&Check::Ready), "minReplicas needs the check ready");
        Ok(criteria)
    }

    pub fn finish(mut self) -> Result<Target> {
        self.expand_wait_for_alias()?;
        let criteria = self.criteria()?;
        let subject = match self.url.take() {
            Some(probe) => Subject::Url(Box::new(self.checked_probe(probe, &criteria)?)),
            None => Subject::Objects(self.checked_query(&criteria)?),
        };
        let Draft { min_objects, assume_done_after, .. } = self;
        Ok(Target { subject, criteria, min_objects, assume_done_after, from_manifest: None })
    }

    /// The kinds that a rule with these `criteria` is for.
    pub fn kinds_of_rule(&self, criteria: &Criteria) -> Result<Vec<Kind>> {
        if let Some((alias, kind, _)) = self.wait_for_alias() {
            bail!("{alias} already says what to wait for: write the rule for {kind}");
        }
        Ok(self.checked_kinds(criteria)?.1)
    }

    /// k8s-wait-for says in the kind how errors count.
    fn wait_for_alias(&self) -> Option<(&'static str, &'static str, Check)> {
        const ALIASES: [(&str, &str, Check); 4] = [
            ("job-we", "job", Check::Finished),
            ("job-wr", "job", Check::Ready),
            ("pod-we", "pod", Check::ReadyOrFinished),
            ("pod-wr", "pod", Check::Ready),
        ];
        ALIASES.into_iter().find(|(alias, ..)| self.kinds.iter().any(|kind| kind.trim().to_lowercase() == *alias))
    }

    fn expand_wait_for_alias(&mut self) -> Result<()> {
        let Some((alias, kind, check)) = self.wait_for_alias() else { return Ok(()) };
        ensure!(self.kinds.len() == 1 && self.api_version.is_none(), "{alias} takes no other kind and no apiVersion");
        ensure!(
            self.checks.is_empty() && self.any_of.is_empty(),
            "{alias} already says what to wait for: use {kind} with --for"
        );
        (self.kinds, self.checks) = (vec![kind.to_owned()], vec![check]);
        self.min_objects = self.min_objects.or((alias == "pod-wr").then_some(1));
        Ok(())
    }

    /// Takes the keys that are the probe's.
    fn checked_probe(&mut self, mut probe: Probe, criteria: &Criteria) -> Result<Probe> {
        probe.options = Options { min_addresses: self.min_objects.take(), ..std::mem::take(&mut self.url_options) };
        let rest = Draft { checks: Vec::new(), any_of: Vec::new(), fail_on: Vec::new(), ..self.clone() };
        ensure!(rest == Draft::default(), "a url takes no kind, name, selector, namespace or other key of objects");
        probe.check_suits(criteria)?;
        Ok(probe)
    }

    /// The kinds as they were written, and with `all` expanded.
    fn checked_kinds(&self, criteria: &Criteria) -> Result<(Vec<KindRef>, Vec<Kind>)> {
        let kinds = self.kinds.iter().map(|text| kind::parse(text, self.api_version.as_deref()));
        let kinds = without_repeats(&kinds.collect::<Result<Vec<KindRef>>>()?);
        let expanded: Vec<Kind> = kinds.iter().flat_map(KindRef::expand).collect();
        if let Some(twice) = expanded.iter().find(|kind| expanded.iter().filter(|other| other == kind).count() > 1) {
            bail!("all already includes {twice}");
        }
        expanded.iter().try_for_each(|kind| suitability::check(self, kind, criteria, kinds.contains(&KindRef::All)))?;
        Ok((kinds, expanded))
    }

    fn checked_query(&self, criteria: &Criteria) -> Result<Query> {
        ensure!(!self.kinds.is_empty(), "a target needs a kind or a url");
        ensure!(
            self.url_options == Options::default(),
            "headers, followRedirects, caFile, certFile, keyFile and insecure are only for a url"
        );
        let (kinds, expanded) = self.checked_kinds(criteria)?;
        ensure!(
            self.selector.to_string().len() <= MAX_SELECTOR_BYTES,
            "the selector is over {MAX_SELECTOR_BYTES} bytes"
        );
        let namespace = self.namespace.clone().unwrap_or(Namespace::Default);
        if let (Some(_), Some(wanted)) = (&self.name, self.min_objects) {
            ensure!(
                wanted <= expanded.len() || namespace == Namespace::All,
                "one name cannot make up minObjects {wanted}"
            );
        }
        Ok(Query {
            kinds,
            name: self.name.clone(),
            selector: self.selector.clone(),
            field_selector: self.field_selector.clone(),
            namespace,
            same_node: self.same_node,
            cluster_scoped: self.cluster_scoped,
            daemon_set: None,
        })
    }
}

fn without_repeats<T: Clone + PartialEq>(items: &[T]) -> Vec<T> {
    items
        .iter()
        .enumerate()
        .filter(|(index, item)| !items[..*index].contains(item))
        .map(|(_, item)| item.clone())
        .collect()
}
