//! From a target's matched sets to its state and reason.

use super::evidence::Topic;
use super::member::{Member, Presence};
use super::tracker::{Part, Tracker};
use super::view::{ViewState, ViewStatus};
use crate::model::target::{Namespace, Target};
use crate::model::verdict::{Caveat, State, Verdict};
use crate::model::{check::Check, fact::Key};
use crate::plan::{Plan, Source};
use crate::text;
use std::{borrow::Cow, time::Duration};

pub const UNANSWERED: Verdict = Verdict { state: State::Unknown, reason: Cow::Borrowed("no answer yet"), caveat: None };

pub struct Assessor<'a> {
    pub plan: &'a Plan,
    pub target: &'a Target,
    pub tracker: &'a Tracker,
    pub views: &'a [ViewState],
}

impl Assessor<'_> {
    pub fn verdict(&self, now: Duration) -> Verdict {
        let unknown = self.why_unknown();
        let failed = self.sum(|part| if self.views[part.view].is_known() { part.matched.failed() } else { 0 });
        let is_hopeless = match self.target.min_objects {
            Some(needed) => unknown.is_none() && self.counted() - failed < needed,
            None => true,
        };
        if failed > 0 && is_hopeless {
            return self.tally(State::Failed);
        }
        if let Some(unknown) = unknown {
            return unknown;
        }
        if self.target.may_be_absent()
            && self.counted() == 0
            && self.tracker.needed_views().all(|view| self.shows_absence(view))
        {
            return Verdict::ready("not there, which is enough for a hook");
        }
        if let Some((after, _)) = self.assumption().filter(|(_, due)| *due <= now) {
            return Verdict::ready(format!("assumed done: nothing has matched for {}", text::duration(after)))
                .with(Caveat::Warning);
        }
        if let Some(reason) = self.unserved() {
            return Verdict::pending(reason.to_owned());
        }
        if self.target.criteria.is_deletion() {
            return self.deletion();
        }
        if let Some(part) = self.unmatched() {
            return Verdict::pending(self.why_unmatched(part));
        }
        let holds = self.ready() >= self.target.min_objects.unwrap_or(self.counted());
        self.tally(if holds { State::Ready } else { State::Pending })
    }

    /// A named Job whose result only its Events can tell, with its uid if we have seen it.
    pub fn removed_job(&self) -> Option<(Topic, Box<str>)> {
        let [part] = &self.tracker.parts[..] else { return None };
        let (view, criteria) = (&self.views[part.view], &self.target.criteria);
        let (Source::Cluster(read), Some(resource)) = (&self.plan.views[part.view].source, &view.resource) else {
            return None;
        };
        let asks_no_more = criteria.all_checks().eq([&Check::Ready]) && criteria.rules.find(resource).is_none();
        if !resource.is("Job") || !view.is_known() || !asks_no_more {
            return None;
        }
        let key = Key::new(read.namespace.as_ref()?, read.name.as_ref()?);
        let has_ttl = self.target.from_manifest.as_ref().is_some_and(|job| job.has_ttl && !job.may_be_absent);
        match part.matched.get(&key) {
            Some(member) if member.presence == Presence::Unseen => Some((part.topic(&key), member.fact.uid.clone())),
            None if has_ttl && !part.matched.ever_matched => Some((part.topic(&key), Box::default())),
            _ => None,
        }
    }

    /// A view that was lost says more than one that has yet to answer.
    fn why_unknown(&self) -> Option<Verdict> {
        let views = || self.tracker.needed_views().map(|view| &self.views[view]);
        let lost = views().find_map(|view| match &view.status {
            ViewStatus::Broken(reason) => Some(Verdict::unknown(reason.clone()).with(Caveat::Warning)),
            _ => None,
        });
        lost.or_else(|| views().any(|view| !view.is_known()).then_some(UNANSWERED))
    }

    /// The target's `assumeDoneAfter` and when it runs out, while it applies.
    pub fn assumption(&self) -> Option<(Duration, Duration)> {
        let after = self.target.assume_done_after.filter(|_| !self.ever_matched())?;
        let is_deletion = self.target.criteria.is_deletion();
        let is_needed = !is_deletion || self.unserved().is_some();
        (is_needed && self.tracker.needed_views().all(|view| self.shows_absence(view)))
            .then_some((after, self.tracker.known_since? + after))
    }

    /// A kind that is not served may be mistyped, or on its way. Only for a deletion or a hook is that as good as no match.
    fn shows_absence(&self, view: usize) -> bool {
        match self.views[view].status {
            ViewStatus::Unserved { certain, .. } => {
                certain && (self.target.criteria.is_deletion() || self.target.may_be_absent())
            }
            _ => true,
        }
    }

    fn sum(&self, of: impl Fn(&Part) -> usize) -> usize {
        self.tracker.distinct_parts().map(of).sum()
    }

    fn counted(&self) -> usize {
        self.sum(|part| part.matched.counted())
    }

    fn ready(&self) -> usize {
        self.sum(|part| part.matched.ready())
    }

    fn ever_matched(&self) -> bool {
        self.tracker.parts.iter().any(|part| part.matched.ever_matched)
    }

    /// A kind that was served and has surely gone took its objects with it, which is all that `deleted` asks.
    fn unserved(&self) -> Option<&str> {
        self.tracker.needed_views().map(|view| &self.views[view]).find_map(|view| match &view.status {
            ViewStatus::Unserved { certain: true, .. }
                if view.resource.is_some() && self.target.criteria.is_deletion() =>
            {
                None
            }
            ViewStatus::Unserved { reason, .. } => Some(reason.as_str()),
            _ => None,
        })
    }

    /// A part of an entry in the list of kinds that has no match.
    pub fn unmatched(&self) -> Option<&Part> {
        let parts = &self.tracker.parts;
        parts.iter().find(|part| parts.iter().all(|other| other.entry != part.entry || other.matched.counted() == 0))
    }

    fn why_unmatched(&self, part: &Part) -> String {
        let entry = || self.tracker.parts.iter().filter(|other| other.entry == part.entry);
        let left_out = entry().find_map(|part| Some((part, part.matched.members().next()?)));
        let kind = self.views[part.view].resource.as_ref().filter(|_| entry().count() == 1);
        let kind = kind.map_or("object", |resource| &resource.kind);
        let place = self.place(part);
        if let Some(name) = self.target.query().and_then(|query| query.daemon_set.as_ref()) {
            return format!("daemonset/{name} has no Pod on our node{place}");
        }
        match left_out {
            Some((_, member)) if self.is_single() => member.verdict().reason.to_string(),
            Some((part, member)) => {
                format!(
                    "no {kind} that counts{place}: {} is left out, as {}",
                    self.label(part, member),
                    member.verdict().reason
                )
            }
            None if self.is_single() && part.matched.ever_matched => {
                format!("not found{place} any more: it was removed")
            }
            None if self.is_single() => format!("not found{place}"),
            None => format!("no {kind} matches{place}"),
        }
    }

    fn place(&self, part: &Part) -> String {
        let (Source::Cluster(read), Some(resource)) =
            (&self.plan.views[part.view].source, &self.views[part.view].resource)
        else {
            return String::new();
        };
        read.namespace_for(resource).map(|namespace| format!(" in namespace {namespace}")).unwrap_or_default()
    }

    fn deletion(&self) -> Verdict {
        match self.example() {
            Some((_, member)) if self.is_single() => member.verdict(),
            Some((part, member)) => Verdict::pending(format!(
                "{} left; {}: {}",
                self.counted(),
                self.label(part, member),
                member.verdict().reason
            )),
            None if self
                .tracker
                .needed_views()
                .any(|view| matches!(self.views[view].status, ViewStatus::Unserved { .. })) =>
            {
                Verdict::ready("deleted, in that its kind is no longer served").with(Caveat::Warning)
            }
            None if self.ever_matched() => Verdict::ready("deleted"),
            None => {
                let place = self.tracker.parts.first().map(|part| self.place(part)).unwrap_or_default();
                let reason = format!(
                    "deleted, but nothing ever matched{place}; a mistyped name, label or namespace looks the same"
                );
                Verdict::ready(reason).with(Caveat::Warning)
            }
        }
    }

    /// Whether the target is one object or URL, so that its reason is the target's.
    fn is_single(&self) -> bool {
        self.target.query().is_none_or(|query| query.name.is_some() && query.namespace != Namespace::All)
            && self.tracker.parts.len() == 1
    }

    /// The worst blocker. Where a workload and its Pods are equally blocked, the workload tells more.
    fn example(&self) -> Option<(&Part, &Member)> {
        let known = self.tracker.distinct_parts().filter(|part| self.views[part.view].is_known());
        known.filter_map(|part| Some((part, part.matched.blockers().next()?))).min_by_key(|(_, member)| member.state)
    }

    fn tally(&self, state: State) -> Verdict {
        let mut ready = self.tracker.distinct_parts().filter_map(|part| Some((part, part.matched.first_ready()?)));
        let example = match state {
            State::Ready => ready.find(|(_, member)| self.counted() == 1 || member.caveat().is_some()),
            _ => self.example(),
        };
        let mut reason = format!("{} of {} ready", self.ready(), self.counted());
        if let Some(needed) = self.target.min_objects {
            reason += &format!(", {needed} needed");
        }
        match example {
            Some((_, member)) if self.is_single() => reason = member.verdict().reason.to_string(),
            Some((part, member)) => reason += &format!("; {}: {}", self.label(part, member), member.verdict().reason),
            None => {}
        }
        Verdict { caveat: example.and_then(|(_, member)| member.caveat()), ..Verdict::new(state, reason) }
    }

    fn label(&self, part: &Part, member: &Member) -> String {
        let key = &member.fact.key;
        let label =
            self.views[part.view].resource.as_ref().map(|resource| resource.label(key.name())).unwrap_or_default();
        let spans_namespaces = self.target.query().is_some_and(|query| query.namespace == Namespace::All);
        if spans_namespaces && !key.namespace().is_empty() { format!("{label} in {}", key.namespace()) } else { label }
    }
}
