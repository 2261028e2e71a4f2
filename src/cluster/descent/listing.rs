//! Lists and judges the workloads that may be below a root.

use super::candidate::{Candidate, Link};
use super::claims::{Claims, Place};
use super::{AT_ONCE, Descendant, Descent};
use crate::cluster::{api::Api, error::Error, reader::Selection};
use crate::k8s::{object::Fields, owners, owners::Owner, resource::Resource};
use crate::model::criteria::Criteria;
use crate::model::custom::Reference;
use crate::model::fact::{Entry, Judgement, Template};
use crate::model::update::Seen;
use crate::model::verdict::{State, Verdict};
use crate::plan::permission::Permission;
use crate::readiness::own_pod::OwnPod;
use crate::readiness::{Case, gitops, pod, reduce, settling, trouble};
use crate::{input::too_large, text::abridge};
use futures_util::{StreamExt, stream};
use serde_json::Value;
use std::{collections::BTreeMap, rc::Rc};

/// What one list gave.
#[derive(Default)]
struct Listed {
    candidates: Vec<Candidate>,
    /// The awaited ones that are there, whether or not they are candidates.
    present: Vec<Reference>,
    missing_rule: Option<Permission>,
}

impl<A: Api> Descent<'_, A> {
    pub(super) async fn candidates(&self, claims: &mut Claims<'_>) -> Result<Vec<Candidate>, Error> {
        let lists = stream::iter(claims.places.keys()).map(|place| self.list_place(place, claims));
        let lists: Vec<Result<Listed, Error>> = lists.buffered(AT_ONCE).collect().await;
        // A namespace may have been listed both by itself and with all the others.
        let mut by_uid: BTreeMap<Box<str>, Candidate> = BTreeMap::new();
        for (((kind, namespace), roots), listed) in claims.places.iter().zip(lists) {
            let Listed { candidates, present, missing_rule } = listed?;
            by_uid.extend(candidates.into_iter().map(|it| (it.descendant.entry.fact.uid.clone(), it)));
            present.iter().for_each(|reference| drop(claims.awaited.remove(reference)));
            if let Some(rule) = missing_rule {
                claims.awaited.retain(|it, _| (&*it.kind, Some(it.key.namespace())) != (kind, namespace.as_deref()));
                roots.iter().for_each(|root| _ = claims.findings[*root].missing_rules.insert(rule.clone()));
            }
        }
        let mut candidates: Vec<Candidate> = by_uid.into_values().collect();
        candidates.sort_by(|one, other| one.reference.cmp(&other.reference));
        self.leave_out_our_own(&mut candidates).await?;
        Ok(candidates)
    }

    async fn list_place(&self, (kind, namespace): &Place, claims: &Claims<'_>) -> Result<Listed, Error> {
        let (resource, criteria) = (Rc::new(Resource::builtin(kind)), self.criteria());
        let fields = if *kind == "Pod" { "status.phase!=Succeeded,status.phase!=Failed" } else { "" };
        let unread: &[&str] =
            if criteria.rules.find(&resource).is_some() { &["fieldsV1"] } else { &["fieldsV1", "template"] };
        let selection = Selection { fields, unread, ..Selection::of(&resource, namespace.as_deref()) };
        let mut listed = Listed::default();
        let mut each = |seen: Seen| {
            let reference = Reference::new(&resource.group, kind, seen.object.namespace(), seen.object.name());
            if seen.object.is_terminating() {
                return;
            }
            listed.present.extend(claims.awaited.contains_key(&reference).then(|| reference.clone()));
            let is_related = claims.names(&reference) || gitops::helm_release_of(&seen.object).is_some();
            if is_related || owners::all(&seen.object).next().is_some() {
                listed.candidates.extend(self.candidate(&resource, reference, &seen, &criteria));
            }
        };
        let missing_rule = self.list(selection, &mut each).await?;
        Ok(Listed { missing_rule, ..listed })
    }

    /// `None` for what can neither hold a root back nor be in trouble.
    fn candidate(
        &self,
        resource: &Rc<Resource>,
        reference: Reference,
        seen: &Seen,
        criteria: &Criteria,
    ) -> Option<Candidate> {
        let (object, settle) = (&seen.object, self.plan.patience.settle);
        let (fact, case) = (reduce::identify(resource, object), Case::new(resource, object, criteria));
        let mut verdict = match case.judge() {
            _ if seen.is_too_large => Verdict::pending(too_large("it")),
            Judgement::Verdict(verdict) => verdict,
            _ => return None,
        };
        verdict.reason = abridge(&verdict.reason, reduce::MAX_REASON_BYTES).into();
        let mut owners: Vec<Owner> = owners::all(object).collect();
        let is_of_interest = match (resource.kind.as_str(), &fact.pods) {
            ("Pod", _) => {
                owners.extend(owners::workload(object).filter(|workload| workload.uid.is_empty()));
                is_bare(object) && (pod::is_unready(object) || trouble::crashes(object) > 0)
            }
            ("Job", _) if object.is_true("spec.suspend") => false,
            ("Job", _) => verdict.state != State::Ready && owners::controller_of_kind(object, "CronJob").is_none(),
            // A new DaemonSet wants no Pods until its controller has counted the nodes.
            ("DaemonSet", Some(pods)) => pods.desired > 0 || pods.template == Template::Unobserved,
            (_, pods) => pods.as_ref().is_none_or(|pods| pods.desired > 0),
        };
        let links = owners.into_iter().map(|owner| Link::to(owner, object.namespace()));
        is_of_interest.then(|| Candidate {
            reference,
            owners: links.chain(Link::to_helm_release(object)).collect(),
            is_ignored: gitops::is_ignored(object),
            descendant: Descendant {
                counts: false,
                settles: verdict.is_ready() && !settle.is_zero() && case.rests_on_own_rule(),
                since_ready: settling::since_ready(object, settle, seen.server_time),
                since_created: settling::since_created(object, settle, seen.server_time),
                entry: Entry { resource: resource.clone(), fact: Rc::new(fact), verdict },
            },
        })
    }

    /// A gate may run in a workload that the root has deployed, and which is not ready until the gate has passed.
    async fn leave_out_our_own(&self, candidates: &mut Vec<Candidate>) -> Result<(), Error> {
        let Some(name) = self.own_pod else { return Ok(()) };
        let is_beside_us = |it: &Candidate| it.reference.key.namespace() == name.namespace;
        if !candidates.iter().any(|it| is_beside_us(it) && !it.descendant.entry.verdict.is_ready()) {
            return Ok(());
        }
        // By a list, which is the verb that a Role for such a target has.
        let (pods, mut pod) = (Resource::builtin("Pod"), Value::Null);
        let all = Selection::of(&pods, Some(&name.namespace));
        self.list(Selection { name: Some(&name.name), only_metadata: true, ..all }, &mut |seen| pod = seen.object)
            .await?;
        let own = OwnPod::new(name.clone(), &pod);
        candidates.retain(|it| !is_beside_us(it) || !own.is_or_belongs_to(&it.reference.kind, it.reference.key.name()));
        Ok(())
    }
}

/// Whether no Deployment, StatefulSet, DaemonSet or Job speaks for `pod`.
fn is_bare(pod: &Value) -> bool {
    let workload = owners::workload(pod);
    workload.is_none_or(|it| {
        !matches!((it.group, it.kind), ("apps", "Deployment" | "StatefulSet" | "DaemonSet") | ("batch", "Job"))
    })
}
