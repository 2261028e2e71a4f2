//! Answers for custom resources: their workloads, and the Pods of those.

use super::Inquiry;
use crate::cluster::descent::{self, Below, Descendant, Descent};
use crate::cluster::{api::Api, error::Error};
use crate::model::evidence::{Answer, Question, Root, Suspect, WorkloadState};
use crate::model::fact::Entry;
use crate::model::verdict::State;
use crate::{readiness::custom, text::some_of};
use std::collections::{BTreeMap, BTreeSet};

impl<A: Api> Inquiry<'_, A> {
    pub(super) async fn workloads(&self, roots: &[Root]) -> Result<Vec<Answer>, Error> {
        let descent = Descent {
            reader: &self.reader,
            discovery: &self.shared.discovery,
            plan: self.plan,
            own_pod: self.shared.options.own_pod.as_ref(),
            seeks_trouble: self.plan.patience.fail_stuck_after.is_some(),
        };
        let findings = descent.below(roots).await.inspect_err(|error| self.heed(error))?;
        self.warn_of_gaps(&findings);
        let pods = self.pods_below(&findings).await?;
        Ok(roots.iter().zip(&findings).map(|(root, below)| answer(root, below, &pods)).collect())
    }

    fn warn_of_gaps(&self, findings: &[Below]) {
        let rules: BTreeSet<String> =
            findings.iter().flat_map(|it| &it.missing_rules).map(ToString::to_string).collect();
        let rules: Vec<String> =
            rules.into_iter().filter(|rule| self.warned_of.borrow_mut().insert(rule.clone())).collect();
        if !rules.is_empty() {
            let rules = some_of(&rules, 6);
            tracing::warn!(
                "cannot see all that a custom resource may own or deploy, so a broken one may pass: missing {rules}"
            );
        }
        for error in findings.iter().flat_map(|it| &it.errors) {
            if self.warned_of.borrow_mut().insert(error.clone()) {
                tracing::warn!(
                    "a workload that is not ready is taken for a neighbour's, as its owner cannot be read: {error}"
                );
            }
        }
    }

    /// The answer for each descendant whose Pods matter, by its uid.
    async fn pods_below<'a>(&self, findings: &'a [Below]) -> Result<BTreeMap<&'a str, Answer>, Error> {
        let mut by_namespace: BTreeMap<&str, BTreeMap<&str, Question>> = BTreeMap::new();
        for Below { found, .. } in findings {
            let all_hold = found.iter().all(|it| !it.counts || it.entry.verdict.is_ready());
            for Descendant { entry: Entry { resource, fact, verdict }, counts, settles, .. } in found {
                let has_ended = resource.is("Job") && verdict.state == State::Failed;
                let may_be_stuck = self.plan.patience.fail_stuck_after.is_some() && !has_ended;
                if (fact.pods.is_some() || resource.is("Pod")) && (may_be_stuck || all_hold && *counts && *settles) {
                    let question = Question::Pods { resource: resource.clone(), fact: fact.clone() };
                    by_namespace.entry(fact.key.namespace()).or_default().insert(&fact.uid, question);
                }
            }
        }
        let mut answers = BTreeMap::new();
        for questions in by_namespace.values() {
            let found = super::unless_forbidden(self.pods(&Vec::from_iter(questions.values()), true).await)?;
            answers.extend(questions.keys().copied().zip(found));
        }
        Ok(answers)
    }
}

fn answer(root: &Root, below: &Below, pods_by_uid: &BTreeMap<&str, Answer>) -> Answer {
    let (mut pods, mut suspects, mut workloads) = (Vec::new(), Vec::new(), Vec::new());
    for Descendant { entry, counts, settles, since_ready, since_created } in &below.found {
        let pods_before = pods.len();
        let (uid, label) = (&entry.fact.uid, descent::label(entry, root));
        if let Some(trouble) = entry.fact.custom().and_then(|custom| custom.stuck.as_ref()) {
            let (who, trouble) = ((*uid != root.fact.uid).then(|| label.as_str().into()), trouble.to_string());
            suspects.push(Suspect { id: uid.clone(), who, trouble, is_stuck: true, crashes: 0, replicas: 0 });
        }
        if let Some(Answer::Pods { pods: own, suspects: troubled, .. }) = pods_by_uid.get(&**uid) {
            pods.extend(own.iter().filter(|_| *counts && *settles).cloned());
            for suspect in troubled.iter().cloned() {
                suspects.push(match suspect.who {
                    Some(pod) => Suspect { who: Some(format!("{pod} of {label}").into()), ..suspect },
                    // Only a Pod's id is unique among workloads.
                    None => Suspect {
                        id: format!("{uid} {}", suspect.id).into(),
                        who: Some(label.as_str().into()),
                        ..suspect
                    },
                });
            }
        }
        if *counts {
            let desired = entry.fact.pods.as_ref().map_or(0, |pods| pods.desired);
            // An operator that records no generation may say ready before it has made all its workloads. So there,
            // settling also takes in the age of the workload.
            let may_be_the_first =
                pods.len() > pods_before && root.fact.custom().is_some_and(|it| it.undated.is_some());
            let unproven = match root.says_ready {
                _ if entry.fact.custom().is_some() => custom::doubt(&entry.fact),
                true => since_created.clone().filter(|_| may_be_the_first),
                false => since_ready.clone(),
            };
            let verdict = entry.verdict.clone();
            workloads.push(WorkloadState { label: label.into(), uid: uid.clone(), verdict, desired, unproven });
        }
    }
    // A Pod says more than the Degraded that it leads to.
    suspects.sort_by_key(|suspect| suspect.replicas == 0);
    Answer::Pods { pods, suspects, workloads }
}
