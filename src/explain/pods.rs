//! From Pods to what holds them back, told once for all Pods with the same trouble.

use super::{events::Occurrence, search::Search};
use crate::cluster::reader::Selection;
use crate::config::settings::Explain;
use crate::gate::Entry;
use crate::model::fact::Judgement;
use crate::model::kind::KindRef;
use crate::model::object::Fields;
use crate::model::resource::Resource;
use crate::model::text::shorten;
use crate::readiness;
use crate::readiness::bystander::Bystander;
use crate::readiness::trouble::{Sort, trouble};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

const MAX_PAGES: usize = 10;
const MAX_GROUPS: usize = 20;
const GROUPS_TOLD: usize = 3;
const LOG_LINES: usize = 10;

/// What a list of some Pods showed.
#[derive(Default)]
pub struct PodSurvey {
    /// Pods that are not terminating.
    pub seen: usize,
    pub has_own_pod: bool,
    is_partial: bool,
    has_told_trouble: bool,
    /// A count and the newest example, for each trouble.
    groups: BTreeMap<(Sort, String), (usize, Value)>,
}

impl PodSurvey {
    pub fn has_trouble(&self) -> bool {
        self.has_told_trouble || !self.groups.is_empty()
    }

    fn add(&mut self, pod: Value, told: &mut BTreeSet<String>) {
        if !told.insert(pod.uid().to_owned()) {
            self.has_told_trouble = true;
            return;
        }
        let found = trouble(&pod);
        let key = (found.sort, found.likeness);
        if self.groups.len() < MAX_GROUPS || self.groups.contains_key(&key) {
            let (count, example) = self.groups.entry(key).or_default();
            *count += 1;
            if example.is_null() || pod.text("metadata.creationTimestamp") > example.text("metadata.creationTimestamp")
            {
                *example = pod;
            }
        }
    }
}

/// Which of the listed Pods are of interest, and which of those are in the way.
pub struct Interest<'a> {
    pub belongs: &'a dyn Fn(&Value) -> bool,
    pub blocks: &'a dyn Fn(&Value) -> bool,
}

/// A Pod that must serve is in the way until it is Ready, and one that must finish until it has succeeded.
pub fn is_unready(pod: &Value) -> bool {
    pod.text("status.phase") != "Succeeded" && !pod.condition("Ready").is_some_and(|ready| ready.is_true())
}

impl Search<'_> {
    /// Reads pages of Pods until one shows trouble. `None` if none could be read.
    pub async fn survey(
        &mut self,
        namespace: Option<&str>,
        labels: &str,
        fields: &str,
        interest: Interest<'_>,
    ) -> Option<PodSurvey> {
        let pods = Resource::builtin("Pod");
        let unread = &["managedFields", "containers", "tolerations"];
        let selection = Selection { labels, fields, unread, ..Selection::of(&pods, namespace) };
        let own = self.explainer.own_pod.as_ref();
        let (mut survey, mut token) = (PodSurvey::default(), String::new());
        for _ in 0..MAX_PAGES {
            let mut told = self.told.clone();
            let mut each = |pod: Value| {
                if (interest.belongs)(&pod) && !pod.is_terminating() {
                    survey.seen += 1;
                    if own.is_some_and(|own| own.name == pod.name() && own.namespace == pod.namespace()) {
                        survey.has_own_pod = true;
                    } else if (interest.blocks)(&pod) {
                        survey.add(pod, &mut told);
                    }
                }
            };
            token = self.page(selection, &token, &mut each).await?;
            self.told = told;
            if token.is_empty() || survey.has_trouble() {
                break;
            }
        }
        Some(PodSurvey { is_partial: !token.is_empty(), ..survey })
    }

    pub async fn follow_named_pods(&mut self, entries: &[&Entry]) {
        let mut survey = PodSurvey::default();
        for entry in entries {
            if self
                .explainer
                .own_pod
                .as_ref()
                .is_some_and(|own| own.name == entry.fact.key.name() && own.namespace == entry.fact.key.namespace())
            {
                self.say_own_workload(&entry.resource.label(entry.fact.key.name()), "is our own Pod");
            } else if let Some(pod) = self.read_again(entry).await.filter(is_unready) {
                survey.add(pod, &mut self.told);
            }
        }
        self.tell_of_pods(survey).await;
    }

    pub async fn follow_matching_pods(&mut self) {
        let Some(read) = self.read_of("Pod") else { return };
        let (pods, target) = (Resource::builtin("Pod"), self.target());
        let blocks = |pod: &Value| {
            is_unready(pod)
                && matches!(readiness::judge(&pods, pod, &target.criteria, true), Judgement::Verdict(verdict) if !verdict.is_ready())
        };
        let among_all = target.query().is_some_and(|query| query.kinds.contains(&KindRef::All));
        let is_left_out = |pod: &Value| Bystander::of(&pods, pod).is_some_and(|it| it.why_left_out(target).is_some());
        let belongs =
            |pod: &Value| read.name.as_ref().is_none_or(|name| name == pod.name()) && !(among_all && is_left_out(pod));
        let interest = Interest { belongs: &belongs, blocks: &blocks };
        let fields = read.fields.as_deref().unwrap_or_default();
        if let Some(survey) = self.survey(read.namespace.as_deref(), &read.selector.to_string(), fields, interest).await
        {
            self.tell_of_pods(survey).await;
        }
    }

    pub async fn tell_of_pods(&mut self, survey: PodSurvey) {
        let untold: usize = survey.groups.values().skip(GROUPS_TOLD).map(|(count, _)| count).sum();
        let examples: Vec<(usize, Value)> = survey.groups.into_values().take(GROUPS_TOLD).collect();
        let at_least = if survey.is_partial { "at least " } else { "" };
        let line = |(count, pod): &(usize, Value)| match count {
            1 => format!("pod/{}: {}", pod.name(), trouble(pod)),
            _ => format!("{at_least}{count} Pods, such as pod/{}: {}", pod.name(), trouble(pod)),
        };
        examples.iter().for_each(|example| self.say(line(example)));
        if untold > 0 {
            self.say_aside(format!("{} with other troubles", crate::model::text::count(untold, "more Pod")));
        }
        for example in &examples {
            self.dig_into(&example.1, &line(example)).await;
        }
    }

    /// What the Pod's status leaves out: its Events, its claims and its log. `line` is what has been said of it.
    async fn dig_into(&mut self, pod: &Value, line: &str) {
        let found = trouble(pod);
        if found.sort == Sort::Unschedulable {
            let is_about_volumes = found.detail.to_lowercase().contains("volume");
            for claim in claims(pod).filter(|_| is_about_volumes).take(2) {
                let events = self.events("PersistentVolumeClaim", pod.namespace(), claim, "").await;
                match events.iter().find(|event| event.is_warning).or(events.first()) {
                    Some(event) if event.reason != "ProvisioningSucceeded" => {
                        self.say(format!("persistentvolumeclaim/{claim}: {event}"))
                    }
                    Some(_) => {}
                    None => self.say(format!("pod/{} uses persistentvolumeclaim/{claim}", pod.name())),
                }
            }
            return;
        }
        if let Some(container) = found
            .container
            .as_deref()
            .filter(|_| found.sort <= Sort::Restarted && self.explainer.level == Explain::Logs)
        {
            let log =
                self.log_tail(pod.namespace(), pod.name(), container, found.sort == Sort::Restarted, LOG_LINES).await;
            // The kubelet answers 200 with this when the container has just been replaced.
            let is_output =
                |line: &&str| !line.trim().is_empty() && !line.starts_with("unable to retrieve container logs for");
            let lines: Vec<&str> = log.iter().flat_map(|log| log.lines()).filter(is_output).collect();
            for line in &lines[lines.len().saturating_sub(LOG_LINES)..] {
                self.say(format!("log of {container}: {}", shorten(line, 300)));
            }
        }
        let events = self.events("Pod", pod.namespace(), pod.name(), pod.uid()).await;
        let telling = events.iter().filter(|event| adds_to(event, found.sort, &found.detail));
        // A liveness probe that kills a container matters more than the readiness probe that fails beside it.
        let mut telling: Vec<&Occurrence> = telling.collect();
        telling.sort_by_key(|event| event.message.starts_with("Readiness"));
        let news: Vec<String> = telling.iter().take(2).map(ToString::to_string).collect();
        if !news.is_empty() {
            self.say_more(line, &news.join("; "));
        }
    }
}

/// Whether an Event says something that a trouble of this sort, with this detail, does not.
fn adds_to(event: &Occurrence, sort: Sort, detail: &str) -> bool {
    let root = event.message.rsplit(": ").next().unwrap_or_default();
    let is_past = event.reason == "FailedScheduling" || event.reason == "FailedMount" && sort != Sort::Unclear;
    let is_echo = event.reason == "BackOff" || event.message.starts_with("Error: ") || detail.contains(root);
    let is_symptom = sort <= Sort::Restarted && event.message.starts_with("Readiness");
    event.is_warning && !is_past && !is_echo && !is_symptom
}

pub fn claims(pod: &Value) -> impl Iterator<Item = &str> {
    pod.items("spec.volumes").iter().filter_map(|volume| volume.at("persistentVolumeClaim.claimName").as_str())
}
