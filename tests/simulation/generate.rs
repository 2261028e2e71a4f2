//! Draws a history from a seed: a spell of churn and faults, after which the cluster usually comes right.

use crate::history::*;
use fastrand::Rng;
use std::collections::BTreeMap;

const NAMES: [char; 3] = ['a', 'b', 'c'];
/// Two for each Service, in the order of `NAMES`.
const SLICE_NAMES: [char; 6] = ['p', 'q', 'r', 's', 't', 'u'];

struct Dice(Rng);

impl Dice {
    fn chance(&mut self, percent: u8) -> bool {
        self.0.u8(..100) < percent
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())]
    }

    fn maybe<T: Copy>(&mut self, percent: u8, choices: &[T]) -> Option<T> {
        self.chance(percent).then(|| self.pick(choices))
    }

    fn span(&mut self, begins_before: Ms, longest: Ms) -> Span {
        let from = if self.chance(15) { 0 } else { self.0.u64(..begins_before) };
        Span { from, until: from + self.0.u64(1..=longest) }
    }
}

pub fn history(seed: u64) -> History {
    let mut dice = Dice(Rng::with_seed(seed));
    let spell = dice.pick(&[4, 10, 20, 40, 60]) * SECOND;
    let mut targets: Vec<Target> = Vec::new();
    for _ in 0..dice.pick(&[1, 2, 2, 2, 3, 3]) {
        let target = target(&mut dice);
        // Targets on one kind share views, but often contradict each other.
        if targets.iter().all(|other| other.query.kind != target.query.kind) || dice.chance(40) {
            targets.push(target);
        }
    }
    let mut kinds: Vec<Kind> = targets.iter().map(|target| target.query.kind).collect();
    if kinds.contains(&Kind::Service) {
        kinds.extend([Kind::Slice; 2]);
    }
    let timeout = match dice.0.u8(..10) {
        0 => Some(0),
        1 | 2 => Some(dice.0.u64(SECOND..spell + 10 * SECOND)),
        3 | 4 => None,
        _ => Some(spell + 80 * SECOND),
    };
    let stable_for = dice.maybe(40, &[1, 3, 5, 8, 15]).unwrap_or(0) * SECOND;
    let can_get = targets.iter().all(|target| target.query.name.is_some()) && !kinds.contains(&Kind::Slice);
    let role = dice.maybe(15, &[Role::NoWatch, if can_get { Role::OnlyGet } else { Role::NoWatch }]);
    let faults = (0..dice.pick(&[0, 1, 2, 2, 3, 4, 6])).map(|_| fault(&mut dice, spell, &kinds)).collect();
    let stall = dice.chance(15).then(|| dice.span(spell, 12 * SECOND));
    let mut cluster = Cluster::new(dice);
    let is_still = cluster.dice.chance(if timeout == Some(0) { 60 } else { 3 });
    cluster.live_through(if is_still { 0 } else { spell }, &kinds, &targets);
    let Cluster { mut dice, writes, unserved, .. } = cluster;
    History {
        targets,
        timeout,
        watch_timeout: dice.pick(&[3, 10, 30, 30]) * SECOND,
        stable_for: if timeout.is_some_and(|timeout| timeout <= stable_for) { 0 } else { stable_for },
        fail_fast: dice.chance(65),
        role: role.unwrap_or(Role::Full),
        latency: dice.pick(&[0, 1, 5, 20, 120]),
        page_size: dice.pick(&[1, 2, 500]),
        writes,
        unserved,
        faults,
        stalls: stall.into_iter().collect(),
    }
}

fn target(dice: &mut Dice) -> Target {
    let kind = dice.pick(&[Kind::Pod, Kind::Deployment, Kind::Job, Kind::Job, Kind::Service, Kind::Widget]);
    let name = dice.maybe(50, &NAMES[..2]);
    let labelled = dice.chance(if name.is_some() { 15 } else { 75 });
    let wish = match kind {
        Kind::Widget if dice.chance(40) => Wish::Deleted,
        _ => dice.maybe(20, &[Wish::Deleted, Wish::Deleted, Wish::Exists]).unwrap_or(Wish::Ready),
    };
    let may_assume = matches!((kind, wish), (Kind::Job, Wish::Ready) | (Kind::Widget, Wish::Deleted));
    Target {
        query: Query { kind, name, labelled },
        wish,
        min_objects: dice.maybe(30, &[1, 2]).filter(|_| name.is_none() && wish != Wish::Deleted),
        assume_done_after: dice.maybe(30, &[2 * SECOND, 6 * SECOND, 15 * SECOND]).filter(|_| may_assume),
        names_group: dice.chance(50),
    }
}

fn fault(dice: &mut Dice, spell: Ms, kinds: &[Kind]) -> Fault {
    let effect = match dice.0.u8(..40) {
        0..4 => Effect::Down,
        4..7 => Effect::Hang,
        7..14 => Effect::Silence,
        14..18 => Effect::Slow(dice.0.u64(100..4 * SECOND)),
        18..23 => Effect::Status(dice.pick(&[401, 403, 403, 403, 404, 404, 429, 500, 503])),
        23..25 => Effect::RetryAfter(dice.pick(&[1, 3, 8]) * SECOND),
        25..30 => Effect::Compaction { as_event: dice.chance(50) },
        30..33 => Effect::Close,
        33..35 => Effect::Cut,
        35..38 => Effect::Garbage,
        38 => Effect::StaleDiscovery,
        _ => Effect::Status(400),
    };
    let longest = dice.pick(&[SECOND / 2, 5 * SECOND, spell]);
    Fault {
        span: dice.span(spell, longest),
        effect,
        kind: dice.maybe(60, kinds),
        verb: dice.maybe(40, &[Verb::List, Verb::List, Verb::Watch, Verb::Watch, Verb::Watch, Verb::Discover]),
        percent: dice.pick(&[100, 100, 100, 50]),
    }
}

/// Writes only what a real cluster could: a Job's result is final, and nothing comes back from terminating.
struct Cluster {
    dice: Dice,
    now: Ms,
    objects: BTreeMap<(Kind, char), Object>,
    writes: Vec<Write>,
    unserved: Vec<Span>,
    fails_percent: u8,
}

impl Cluster {
    fn new(mut dice: Dice) -> Self {
        let fails_percent = dice.pick(&[0, 0, 10, 30]);
        Cluster { dice, now: 0, objects: BTreeMap::new(), writes: Vec::new(), unserved: Vec::new(), fails_percent }
    }

    fn live_through(&mut self, spell: Ms, kinds: &[Kind], targets: &[Target]) {
        if kinds.contains(&Kind::Widget) && self.dice.chance(35) {
            self.toggle_custom_kind();
        }
        for _ in 0..self.dice.0.usize(..4 * kinds.len()) {
            self.churn(kinds);
        }
        let steps = if spell == 0 { 0 } else { self.dice.0.u64(3..30) };
        for _ in 0..steps {
            let longest = if self.dice.chance(20) { 30 } else { 5 * spell / steps / 2 };
            self.now += self.dice.0.u64(..longest).max(u64::from(self.now == 0));
            // Near misses are what tempts a gate: one target comes right while another goes wrong.
            let target = self.dice.pick(targets);
            match self.dice.0.u8(..10) {
                0..2 => self.satisfy(target),
                2..5 => self.churn_one(target.query.kind, target.query.name),
                _ => self.churn(kinds),
            }
        }
        if self.dice.chance(75) {
            for target in targets {
                self.now += self.dice.0.u64(..=spell / 10);
                self.satisfy(*target);
            }
        }
    }

    fn churn(&mut self, kinds: &[Kind]) {
        match self.dice.pick(kinds) {
            Kind::Widget if self.dice.chance(20) => self.toggle_custom_kind(),
            kind => self.churn_one(kind, None),
        }
    }

    fn churn_one(&mut self, kind: Kind, name: Option<char>) {
        let name = name.unwrap_or_else(|| self.dice.pick(if kind == Kind::Slice { &SLICE_NAMES } else { &NAMES }));
        let health = match kind {
            _ if self.dice.chance(self.fails_percent) => Health::Failed,
            Kind::Deployment | Kind::Widget if self.dice.chance(15) => Health::Outdated,
            _ => self.dice.pick(&[Health::Pending, Health::Ready]),
        };
        let Some(object) = self.objects.get(&(kind, name)).copied() else {
            let labelled = self.dice.chance(80);
            return self.create(kind, name, health, labelled);
        };
        let has_ended = kind == Kind::Job && object.health != Health::Pending;
        match self.dice.0.u8(..10) {
            _ if object.terminating => self.remove(kind, name),
            0 => self.remove(kind, name),
            1 => self.write(Object { terminating: true, ..object }),
            2 if kind != Kind::Job => {
                self.write(Object { labelled: !object.labelled, stay: self.writes.len(), ..object })
            }
            _ if has_ended => self.remove(kind, name),
            _ if object.health == Health::Ready && health == Health::Ready => {
                self.write(Object { health: Health::Pending, ..object })
            }
            _ => self.set_health(object, health),
        }
    }

    fn satisfy(&mut self, Target { query, wish, min_objects, assume_done_after, .. }: Target) {
        if assume_done_after.is_some() && self.dice.chance(60) {
            return;
        }
        if query.kind == Kind::Widget && self.is_unserved() && (wish != Wish::Deleted || self.dice.chance(50)) {
            self.toggle_custom_kind();
        }
        for (index, name) in NAMES.into_iter().filter(|name| query.name.is_none_or(|only| only == *name)).enumerate() {
            let is_needed = index < min_objects.unwrap_or(1);
            match self.objects.get(&(query.kind, name)).copied().filter(|object| query.matches(object)) {
                Some(_) if wish == Wish::Deleted => self.remove(query.kind, name),
                None if wish == Wish::Deleted || !is_needed => continue,
                Some(object) if !object.terminating && (object.kind, object.health) != (Kind::Job, Health::Failed) => {
                    self.set_health(object, Health::Ready)
                }
                _ => self.create(query.kind, name, Health::Ready, true),
            }
            if query.kind == Kind::Service && wish == Wish::Ready {
                self.create(Kind::Slice, SLICE_NAMES[2 * (name as usize - 'a' as usize)], Health::Ready, true);
            }
        }
    }

    /// Half of the Jobs that have a TTL go the moment that they end.
    fn set_health(&mut self, object: Object, health: Health) {
        self.write(Object { health, ..object });
        if object.kind == Kind::Job && object.managed && health != Health::Pending && self.dice.chance(50) {
            self.write(Object { health, terminating: true, ..object });
            self.remove(Kind::Job, object.name);
        }
    }

    fn create(&mut self, kind: Kind, name: char, health: Health, labelled: bool) {
        if kind == Kind::Widget && self.is_unserved() {
            return;
        }
        self.remove(kind, name);
        let service = SLICE_NAMES.iter().position(|slice| *slice == name).map(|index| {
            let owner = self.objects.get(&(Kind::Service, NAMES[index / 2])).map(|service| service.uid);
            (NAMES[index / 2], owner.filter(|_| self.dice.chance(80)))
        });
        let (uid, managed) = (self.writes.len(), self.dice.chance(50));
        self.write(Object { kind, name, uid, stay: uid, labelled, health, terminating: false, managed, service });
    }

    fn write(&mut self, object: Object) {
        self.objects.insert((object.kind, object.name), object);
        self.writes.push(Write { at: self.now, object, removes: false });
    }

    fn remove(&mut self, kind: Kind, name: char) {
        if let Some(object) = self.objects.remove(&(kind, name)) {
            self.writes.push(Write { at: self.now, object, removes: true });
        }
    }

    fn is_unserved(&self) -> bool {
        self.unserved.last().is_some_and(|span| span.until == Ms::MAX)
    }

    /// A definition takes its objects with it.
    fn toggle_custom_kind(&mut self) {
        match self.unserved.last_mut().filter(|span| span.until == Ms::MAX) {
            Some(span) => span.until = self.now,
            None => {
                NAMES.into_iter().for_each(|name| self.remove(Kind::Widget, name));
                self.unserved.push(Span { from: self.now, until: Ms::MAX });
            }
        }
    }
}
