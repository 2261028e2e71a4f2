//! What the guarantees say of a target in a state of the cluster. It uses nothing from outside the simulation.
//!
//! Live objects are judged by their true state. The record is consulted only where they speak of what the
//! gate saw: removed Jobs, `assumeDoneAfter`, and a kind that was served earlier in the run.

use crate::history::{Health, History, Kind, Ms, Object, Query, Target, Wish};
use crate::record::Record;
use crate::server::News;
use std::collections::BTreeMap;

/// The guarantees leave a little room between what may pass and what must.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    May,
    /// As `May`, and an object that the server never showed does not block.
    MayUnseen,
    Must,
}

pub struct Model<'a> {
    history: &'a History,
    target: Target,
    /// By stay.
    shown: BTreeMap<usize, Shown>,
    /// Places among the news.
    lists: Vec<usize>,
    /// The place among the news, and the time.
    last_break: Option<(usize, Ms)>,
    was_struck: bool,
    ended: Ms,
}

/// What the client was shown of one object. Numbers are places among the news.
struct Shown {
    last: Object,
    first_at: usize,
    last_at: usize,
    last_whole_at: usize,
    was_running: bool,
}

impl<'a> Model<'a> {
    pub fn new(history: &'a History, target: Target, record: &Record, ended: Ms) -> Self {
        let was_struck = record.was_struck_by(ended) || history.stalled(0, ended) > 0;
        let mut model =
            Model { history, target, shown: BTreeMap::new(), lists: Vec::new(), last_break: None, was_struck, ended };
        for (place, (at, news)) in record.news(target.query).into_iter().enumerate() {
            match news {
                News::Listed(writes) => {
                    model.lists.push(place);
                    writes.iter().for_each(|write| model.show(*write, place));
                }
                News::Event { write: Some(write), .. } => model.show(*write, place),
                News::Broke => model.last_break = Some((place, *at)),
                News::Event { write: None, .. } | News::Forbidden => {}
            }
        }
        model
    }

    fn show(&mut self, write: usize, at: usize) {
        let last = self.history.writes[write].object;
        if self.target.query.matches(&last) {
            let first = Shown { last, first_at: at, last_at: at, last_whole_at: at, was_running: false };
            let shown = self.shown.entry(last.stay).or_insert(first);
            (shown.last, shown.last_at) = (last, at);
            if !last.terminating {
                shown.last_whole_at = at;
                shown.was_running |= last.health == Health::Pending;
            }
        }
    }

    /// A Service and its slices come by two connections, so each has its moment.
    pub fn holds(&self, moment: usize, slices_moment: usize, reading: Reading) -> bool {
        let Target { query, wish, min_objects, .. } = self.target;
        let is_excused = |object: &Object| reading == Reading::MayUnseen && !self.shown.contains_key(&object.stay);
        let present = self.objects(query, moment);
        if present.iter().all(is_excused) && self.is_assumed(moment, reading) {
            return true;
        }
        if wish == Wish::Deleted {
            let is_served_for_good = reading == Reading::Must && self.history.serves(query.kind, Ms::MAX - 1);
            return present.iter().all(is_excused) && (!self.lists.is_empty() || is_served_for_good);
        }
        let is_ready = |object: &Object| match (wish, object.kind) {
            (Wish::Ready, Kind::Service) => self.has_endpoint(object, slices_moment),
            (Wish::Ready, _) => object.health == Health::Ready,
            _ => true,
        };
        let counted = present.iter().filter(|object| self.counts(object));
        let mut states: Vec<bool> =
            counted.filter(|object| is_ready(object) || !is_excused(object)).map(is_ready).collect();
        if (query.kind, wish) == (Kind::Job, Wish::Ready) {
            states.extend(self.removed_jobs(moment, reading).filter_map(|job| self.legacy(job, reading)));
        }
        let ready = states.iter().filter(|is_ready| **is_ready).count();
        ready >= min_objects.unwrap_or(states.len().max(usize::from(!self.target.among_all)))
    }

    /// Whether anything counts, be it only the result of a removed Job.
    pub fn has_any(&self, moment: usize, reading: Reading) -> bool {
        self.objects(self.target.query, moment).iter().any(|object| self.counts(object))
            || self.removed_jobs(moment, reading).any(|job| self.legacy(job, reading).is_some())
    }

    /// The objects that have failed, if the rest cannot make up `minObjects`.
    pub fn fatal(&self, moment: usize, reading: Reading) -> Vec<Object> {
        let Target { query, wish, min_objects, .. } = self.target;
        if wish != Wish::Ready || matches!(query.kind, Kind::Service | Kind::Url) {
            return Vec::new();
        }
        let counted = self.objects(query, moment).into_iter().filter(|object| self.counts(object));
        let (mut failed, others): (Vec<_>, Vec<_>) = counted.partition(|object| object.health == Health::Failed);
        let removed: Vec<Object> = self.removed_jobs(moment, Reading::MayUnseen).map(|job| job.last).collect();
        let mut hopes = others.len();
        match reading {
            Reading::Must => hopes += removed.len(),
            _ => failed.extend(removed.iter().filter(|job| job.health == Health::Failed)),
        }
        if min_objects.is_none_or(|needed| hopes < needed) { failed } else { Vec::new() }
    }

    pub fn has_failed(&self, uid: usize, moment: usize) -> bool {
        let objects = self.objects(self.target.query, moment);
        objects.iter().any(|object| object.uid == uid && object.health == Health::Failed && self.counts(object))
    }

    fn objects(&self, query: Query, moment: usize) -> Vec<Object> {
        self.history.matching(query, moment).into_iter().map(|write| self.history.writes[write].object).collect()
    }

    fn counts(&self, object: &Object) -> bool {
        let is_replaceable = (object.kind, object.health, object.managed) == (Kind::Pod, Health::Failed, true);
        !(object.terminating || is_replaceable && self.target.query.name.is_none() && self.target.wish == Wish::Ready)
    }

    fn has_endpoint(&self, service: &Object, moment: usize) -> bool {
        let slices = self.objects(Query { kind: Kind::Slice, name: Some(service.name), labelled: false }, moment);
        slices.iter().any(|slice| {
            let owner = slice.service.and_then(|(_, owner)| owner);
            slice.health == Health::Ready && !slice.terminating && owner.is_none_or(|owner| owner == service.uid)
        })
    }

    fn is_assumed(&self, moment: usize, reading: Reading) -> bool {
        let unbroken_for = self.ended - self.last_break.map_or(0, |(_, at)| at);
        let has_run_out = |after| reading == Reading::Must || unbroken_for >= after + self.history.stable_for;
        self.shown.keys().all(|stay| *stay >= moment) && self.target.assume_done_after.is_some_and(has_run_out)
    }

    /// The Jobs that were shown, have been removed or are terminating, and whose name no new Job has taken.
    fn removed_jobs(&self, moment: usize, reading: Reading) -> impl Iterator<Item = &Shown> {
        let present = self.objects(self.target.query, moment);
        let written = &self.history.writes[..moment];
        self.shown.values().filter(move |Shown { last: job, .. }| {
            let is_successor = |other: &Object| {
                let was_shown = self.shown.contains_key(&other.stay);
                (other.kind, other.name) == (job.kind, job.name)
                    && other.uid > job.uid
                    && (was_shown || reading != Reading::MayUnseen && present.iter().any(|live| live.uid == other.uid))
            };
            job.kind == Kind::Job
                && job.uid < moment
                && !present.iter().any(|live| live.uid == job.uid && !live.terminating)
                && !written.iter().any(|write| is_successor(&write.object))
        })
    }

    /// Whether a removed Job counts as ready, blocks, or neither.
    fn legacy(&self, job: &Shown, reading: Reading) -> Option<bool> {
        if job.last.health == Health::Ready {
            let is_unbroken = match reading {
                Reading::Must => !self.was_struck,
                _ => self.last_break.is_none_or(|(place, _)| place < job.last_at),
            };
            return (is_unbroken && (job.was_running || job.last.managed)).then_some(true);
        }
        let is_followed_since = |place: usize, only_whole: bool| {
            let others = self.shown.values().filter(|other| other.last.uid != job.last.uid);
            others.filter(|other| !(only_whole && other.last.terminating)).any(|other| other.first_at > place)
        };
        // Its removal may have shown only in the next list.
        let known_gone = self.lists.iter().find(|list| **list > job.last_at).map_or(job.last_at, |list| list - 1);
        let blocks = match reading {
            Reading::Must => !is_followed_since(known_gone, true),
            _ => job.was_running && !is_followed_since(job.last_whole_at, false),
        };
        blocks.then_some(false)
    }
}
