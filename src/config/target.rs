//! From keys to a target, if they go together.

use super::keys::{Checks, Keys, Objects, Thresholds, UrlKeys};
use super::{kind, suitability};
use crate::k8s::kind::{Kind, KindRef};
use crate::k8s::selector::MAX_BYTES as MAX_SELECTOR_BYTES;
use crate::model::criteria::{Criteria, MinReplicas};
use crate::model::probe::{Options, Probe, TlsOptions};
use crate::model::target::{Namespace, Query, Subject, Target};
use crate::{model::check::Check, text::quote};
use anyhow::{Context, Result, bail, ensure};

/// Bounds the work that one target can ask for.
const MAX_LIST_LENGTH: usize = 50;

/// k8s-wait-for says in the kind how errors count.
const WAIT_FOR_ALIASES: [(&str, &str, Check); 4] = [
    ("job-we", "job", Check::Finished),
    ("job-wr", "job", Check::Ready),
    ("pod-we", "pod", Check::ReadyOrFinished),
    ("pod-wr", "pod", Check::Ready),
];

impl Checks {
    /// Then `ready` is implied.
    pub fn asks_nothing(&self) -> bool {
        self.for_all.is_empty() && self.for_any.is_empty()
    }

    pub fn criteria(&self, min_replicas: Option<MinReplicas>) -> Result<Criteria> {
        refuse_too_long(self.for_all.len().max(self.for_any.len()).max(self.fail_on.len()))?;
        ensure!(!self.for_any.contains(&Check::Deleted), "forAny: deleted cannot be one of several checks");
        ensure!(
            self.fail_on
                .iter()
                .all(|it| matches!(it, Check::Condition { .. } | Check::JsonPath { .. } | Check::Http(_))),
            "failOn takes only condition= and jsonpath= checks, and for HTTP status=, body= and header="
        );
        let criteria = Criteria {
            checks: if self.asks_nothing() { vec![Check::Ready] } else { without_repeats(&self.for_all) },
            any_of: without_repeats(&self.for_any),
            fail_on: without_repeats(&self.fail_on),
            min_replicas,
            ..Criteria::default()
        };
        let is_alone = criteria.all_checks().count() == 1;
        ensure!(is_alone || !criteria.is_deletion(), "deleted cannot be combined with another check or failOn");
        ensure!(min_replicas.is_none() || criteria.wants_ready(), "minReplicas needs the check ready");
        Ok(criteria)
    }
}

impl Keys {
    pub fn into_target(mut self) -> Result<Target> {
        self.expand_wait_for_alias()?;
        let Thresholds { mut revision, min_objects, min_replicas, assume_done_after } = self.thresholds;
        if revision.is_some() && !self.checks.for_all.iter().any(|it| matches!(it, Check::Ready | Check::Drained)) {
            ensure!(!self.checks.for_all.contains(&Check::Deleted), "deleted cannot be combined with revision");
            self.checks.for_all.insert(0, Check::Ready);
        }
        let (criteria, min_objects) = (self.checks.criteria(min_replicas)?, min_objects.map(|count| count as usize));
        if let Some(probe) = self.url.url.take() {
            ensure!(
                self.objects == Objects::default()
                    && min_replicas.is_none()
                    && assume_done_after.is_none()
                    && revision.is_none(),
                "a url takes no kind, name, selector, namespace or other key of objects"
            );
            let subject = Subject::Url(Box::new(probe_of(probe, self.url, min_objects, &criteria)?));
            return Ok(Target {
                subject,
                criteria,
                min_objects: None,
                assume_done_after,
                revision,
                from_manifest: None,
            });
        }
        ensure!(!self.objects.kind.is_empty(), "a target needs a kind or a url");
        ensure!(
            self.url == UrlKeys::default(),
            "headers, followRedirects, caFile, certFile, keyFile and insecure are only for a url"
        );
        let query = self.objects.into_query(&criteria)?;
        if let Some(wanted) = &revision {
            suitability::check_revision(&query, wanted).context("revision")?;
        }
        // To kubectl, revision 0 is the latest.
        revision.take_if(|wanted| {
            wanted == "0" && query.kinds.iter().flat_map(KindRef::expand).all(|it| it.builtin().is_some())
        });
        if let Some(wanted) = min_objects {
            ensure!(!criteria.is_deletion(), "deleted cannot be combined with minObjects");
            let is_bounded = query.name.is_some() && query.namespace != Namespace::All;
            let kinds = query.kinds.iter().flat_map(KindRef::expand).count();
            ensure!(!is_bounded || wanted <= kinds, "one name cannot make up minObjects {wanted}");
        }
        Ok(Target {
            subject: Subject::Objects(query),
            criteria,
            min_objects,
            assume_done_after,
            revision,
            from_manifest: None,
        })
    }

    fn expand_wait_for_alias(&mut self) -> Result<()> {
        let Some((alias, kind, check)) = self.objects.wait_for_alias() else { return Ok(()) };
        let is_alone = self.objects.spellings().count() == 1 && self.objects.api_version.is_none();
        ensure!(is_alone, "{alias} takes no other kind and no apiVersion");
        ensure!(self.checks.asks_nothing(), "{alias} already says what to wait for: use {kind} with --for");
        (self.objects.kind, self.checks.for_all) = (vec![kind.to_owned()], vec![check]);
        if alias == "pod-wr" {
            self.thresholds.min_objects.get_or_insert(1);
        }
        Ok(())
    }
}

fn probe_of(probe: Probe, keys: UrlKeys, min_addresses: Option<usize>, criteria: &Criteria) -> Result<Probe> {
    let UrlKeys { headers, follow_redirects, ca_file, cert_file, key_file, insecure, .. } = keys;
    refuse_too_long(headers.len())?;
    let tls = TlsOptions { ca_file, cert_file, key_file, insecure };
    let probe = Probe { options: Options { headers, follow_redirects, tls, min_addresses }, ..probe };
    probe.check_suits(criteria)?;
    Ok(probe)
}

impl Objects {
    fn spellings(&self) -> impl Iterator<Item = &str> {
        self.kind.iter().flat_map(|kinds| kinds.split(','))
    }

    pub fn wait_for_alias(&self) -> Option<(&'static str, &'static str, Check)> {
        WAIT_FOR_ALIASES
            .into_iter()
            .find(|(alias, ..)| self.spellings().any(|it| it.trim().eq_ignore_ascii_case(alias)))
    }

    pub fn into_query(self, criteria: &Criteria) -> Result<Query> {
        refuse_too_long(self.spellings().count())?;
        let kinds = self.spellings().map(|text| kind::parse(text, self.api_version.as_deref()));
        let query = Query {
            kinds: without_repeats(&kinds.collect::<Result<Vec<KindRef>>>()?),
            name: self.name,
            selector: self.selector.unwrap_or_default(),
            field_selector: self.field_selector.as_deref().map(field_selector).transpose().context("fieldSelector")?,
            namespace: self.namespace.unwrap_or(Namespace::Default),
            same_node: self.same_node,
            cluster_scoped: self.cluster_scoped,
            daemon_set: None,
        };
        let kinds: Vec<Kind> = query.kinds.iter().flat_map(KindRef::expand).collect();
        for (at, kind) in kinds.iter().enumerate() {
            ensure!(!kinds[..at].contains(kind), "all already includes {kind}");
            suitability::check(&query, kind, criteria)?;
        }
        let length = query.selector.to_string().len();
        ensure!(length <= MAX_SELECTOR_BYTES, "the selector is over {MAX_SELECTOR_BYTES} bytes");
        Ok(query)
    }
}

/// Which fields can be selected is the server's to say; only the form is checked here.
fn field_selector(text: &str) -> Result<String> {
    ensure!(text.len() <= MAX_SELECTOR_BYTES, "it is over {MAX_SELECTOR_BYTES} bytes");
    let is_field = |field: &str| !field.is_empty() && field.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    let (mut terms, mut escaped) = (Vec::new(), false);
    for term in text.split(|c: char| !std::mem::replace(&mut escaped, c == '\\') && c == ',') {
        let (field, value) = term.split_once('=').unwrap_or_default();
        let (field, operator, value) = match field.strip_suffix('!') {
            Some(field) => (field, "!=", value),
            None => (field, "=", value.strip_prefix('=').unwrap_or(value)),
        };
        // The server takes a further = only after a backslash.
        if !is_field(field.trim()) || value.replace("\\\\", "").replace("\\=", "").contains('=') {
            bail!("cannot read {}: write field=value or field!=value", quote(term));
        }
        terms.push(format!("{}{operator}{}", field.trim(), value.trim()));
    }
    Ok(terms.join(","))
}

fn refuse_too_long(entries: usize) -> Result<()> {
    ensure!(entries <= MAX_LIST_LENGTH, "a list has more entries than the limit of {MAX_LIST_LENGTH}");
    Ok(())
}

fn without_repeats<T: Clone + PartialEq>(items: &[T]) -> Vec<T> {
    let mut distinct = Vec::with_capacity(items.len());
    for item in items {
        if !distinct.contains(item) {
            distinct.push(item.clone());
        }
    }
    distinct
}
