//! From Pods to what holds them back, told once for all of an owner's Pods that have the same trouble.

use super::search::{Search, ToldPod};
use crate::cluster::reader::Selection;
use crate::k8s::{kind::KindRef, object::Fields, resource::Resource};
use crate::model::fact::Entry;
use crate::model::fact::Judgement;
use crate::readiness::trouble::{Sort, Trouble, restarts, trouble};
use crate::readiness::{bystander::Bystander, pod::is_outstanding};
use crate::text::{count, duration};
use crate::{k8s::owners, readiness::Case};
use k8s_openapi::jiff::Timestamp;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

const MAX_PAGES: usize = 10;
const MAX_GROUPS: usize = 20;

/// What a list of some Pods showed.
#[derive(Default)]
pub struct PodSurvey {
    /// The Pods of interest, in trouble or not.
    pub seen: usize,
    pub has_own_pod: bool,
    is_partial: bool,
    has_told_trouble: bool,
    /// A count and the newest example, for each trouble of each controller.
    groups: BTreeMap<(Sort, String), (usize, ToldPod)>,
    /// The Pods whose troubles are beyond `MAX_GROUPS`.
    ungrouped: usize,
}

impl PodSurvey {
    pub fn has_trouble(&self) -> bool {
        self.has_told_trouble || !self.groups.is_empty()
    }

    fn add(&mut self, pod: &Value, told: &mut BTreeSet<String>) {
        if !told.insert(pod.uid().to_owned()) {
            self.has_told_trouble = true;
            return;
        }
        let example = ToldPod {
            namespace: pod.namespace().into(),
            name: pod.name().into(),
            uid: pod.uid().into(),
            created: pod.text("metadata.creationTimestamp").into(),
            claims: claims(pod).map(str::to_owned).collect(),
            trouble: trouble(pod),
            told: Default::default(),
        };
        // The same exit code or the same wait for a volume has another cause in each workload.
        let controller = owners::controller(pod).map_or("", |owner| owner.name);
        let key = (example.trouble.sort, format!("{controller} {}", example.trouble.likeness));
        if let Some((count, newest)) = self.groups.get_mut(&key) {
            *count += 1;
            if example.created > newest.created {
                *newest = example;
            }
        } else if self.groups.len() < MAX_GROUPS {
            self.groups.insert(key, (1, example));
        } else {
            self.ungrouped += 1;
        }
    }
}

/// Which of the listed Pods are of interest, and which of those are in the way.
#[derive(Clone, Copy)]
pub struct Interest<'a> {
    pub belongs: &'a dyn Fn(&Value) -> bool,
    pub blocks: &'a dyn Fn(&Value) -> bool,
    pub has_terminating: bool,
}

pub const EVERY_POD: Interest = Interest { belongs: &|_| true, blocks: &is_outstanding, has_terminating: false };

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
                if (interest.belongs)(&pod) && (interest.has_terminating || !pod.is_terminating()) {
                    survey.seen += 1;
                    if own.is_some_and(|own| own.is(pod.namespace(), pod.name())) {
                        survey.has_own_pod = true;
                    } else if (interest.blocks)(&pod) {
                        survey.add(&pod, &mut told);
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
            let (key, own) = (&entry.fact.key, self.explainer.own_pod.as_ref());
            if own.is_some_and(|own| own.is(key.namespace(), key.name())) {
                self.say_own_workload(&entry.resource.label(key.name()), "is our own Pod");
            } else if let Some(pod) = self.read_again(entry).await
                && (is_outstanding(&pod) || entry.fact.unsettled.is_some() && restarts(&pod).is_some())
            {
                survey.add(&pod, &mut self.told);
            }
        }
        self.tell_of_pods(survey);
    }

    pub async fn follow_matching_pods(&mut self) {
        let Some(read) = self.read_of("Pod") else { return };
        let (pods, target) = (Resource::builtin("Pod"), self.target());
        let blocks = |pod: &Value| {
            let mut case = Case::new(&pods, pod, &target.criteria);
            case.is_under_selector = true;
            is_outstanding(pod) && matches!(case.judge(), Judgement::Verdict(verdict) if !verdict.is_ready())
        };
        let among_all = target.query().is_some_and(|query| query.kinds.contains(&KindRef::All));
        let is_left_out = |pod: &Value| Bystander::of(&pods, pod).is_some_and(|it| it.why_left_out(target).is_some());
        let belongs =
            |pod: &Value| read.name.as_ref().is_none_or(|name| name == pod.name()) && !(among_all && is_left_out(pod));
        let interest = Interest { belongs: &belongs, blocks: &blocks, ..EVERY_POD };
        let fields = read.fields.as_deref().unwrap_or_default();
        if let Some(survey) = self.survey(read.namespace.as_deref(), &read.selector.to_string(), fields, interest).await
        {
            self.tell_of_pods(survey);
        }
    }

    pub fn tell_of_pods(&mut self, survey: PodSurvey) {
        let at_least = if survey.is_partial { "at least " } else { "" };
        for (count, pod) in survey.groups.into_values() {
            let many = if count > 1 { format!("{at_least}{count} Pods, such as ") } else { String::new() };
            let line = format!("{many}pod/{}: {}", pod.name, describe(&pod.trouble));
            self.say(line.clone());
            self.examples.push(ToldPod { told: (self.place, line), ..pod });
        }
        if survey.ungrouped > 0 {
            self.say(format!("{at_least}{} with other troubles", count(survey.ungrouped, "more Pod")));
        }
    }
}

/// A message of many lines is left for the lines below.
fn describe(trouble: &Trouble) -> String {
    // Our clock may be behind the node's.
    let running_for =
        trouble.running_since.and_then(|since| u64::try_from(Timestamp::now().duration_since(since).as_secs()).ok());
    match running_for {
        Some(seconds) if trouble.sort == Sort::Running => {
            format!("{trouble} after {}", duration(Duration::from_secs(seconds)))
        }
        _ if trouble.detail.trim().contains('\n') => trouble.summary.clone(),
        _ => trouble.to_string(),
    }
}

pub fn claims(pod: &Value) -> impl Iterator<Item = &str> {
    pod.items("spec.volumes").iter().filter_map(|volume| volume.at("persistentVolumeClaim.claimName").as_str())
}
