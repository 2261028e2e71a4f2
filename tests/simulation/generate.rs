//! Draws a history from a seed: a spell of churn and faults, after which the cluster usually comes right.

use crate::history::*;
use fastrand::Rng;
use std::collections::BTreeMap;

/// Those that any target may meet. A crowd has more. Service `n` has the slices `2n` and `2n + 1`.
const NAMES: [Name; 3] = [0, 1, 2];
const HUNDREDS: usize = 100;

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
    let targets = targets(&mut dice);
    let mut kinds: Vec<Kind> = targets.iter().map(|target| target.query.kind).collect();
    kinds.dedup();
    if kinds.contains(&Kind::Service) {
        kinds.extend([Kind::Slice; 2]);
    }
    let timeout = match dice.0.u8(..10) {
        0 => Some(0),
        1 | 2 => Some(dice.0.u64(SECOND..spell + 10 * SECOND)),
        3 | 4 if targets.len() < HUNDREDS => None,
        _ => Some(spell + 80 * SECOND),
    };
    let stable_for = dice.maybe(40, &[1, 3, 5, 8, 15]).unwrap_or(0) * SECOND;
    let are_named = targets.iter().all(|target| target.query.name.is_some());
    let can_get = are_named && !kinds.contains(&Kind::Slice);
    let role = dice.maybe(15, &[Role::NoWatch, if can_get { Role::OnlyGet } else { Role::NoWatch }]);
    let is_split = are_named && targets.len() >= CROWD && dice.chance(50);
    let role = role.or(is_split.then(|| dice.pick(&[Role::OnlyNames, Role::OnlyNames, Role::WatchesNames])));
    let connections = (is_split && dice.chance(30)).then_some(targets.len() * 2 / 3);
    let mut faults: Vec<Fault> =
        (0..dice.pick(&[0, 1, 2, 2, 3, 4, 6])).map(|_| fault(&mut dice, spell, &kinds)).collect();
    // Lists that hang take up scarce connections, and then no bound holds for the others.
    let hangs =
        |fault: &Fault| matches!(fault.effect, Effect::Hang | Effect::Silence) && fault.verb != Some(Verb::Watch);
    faults.retain(|fault| connections.is_none() || !hangs(fault));
    let stalls = stalls(&mut dice, spell);
    let mut cluster = Cluster::new(dice);
    let is_still = cluster.dice.chance(if timeout == Some(0) { 60 } else { 3 });
    cluster.live_through(if is_still { 0 } else { spell }, &kinds, &targets);
    let Cluster { mut dice, writes, unserved, .. } = cluster;
    let is_large = targets.len() >= HUNDREDS;
    History {
        targets,
        timeout,
        watch_timeout: if is_large { 30 } else { dice.pick(&[3, 10, 30, 30]) } * SECOND,
        stable_for: if timeout.is_some_and(|timeout| timeout <= stable_for) { 0 } else { stable_for },
        fail_fast: dice.chance(65),
        role: role.unwrap_or(Role::Full),
        connections,
        latency: if is_large { dice.pick(&[20, 150]) } else { dice.pick(&[0, 1, 5, 20, 120]) },
        page_size: if is_large { 500 } else { dice.pick(&[1, 2, 500]) },
        writes,
        unserved,
        faults,
        stalls,
    }
}

fn targets(dice: &mut Dice) -> Vec<Target> {
    let mut targets = match dice.0.u8(..100) {
        0..12 => crowd(dice),
        12..17 => all(),
        _ => Vec::new(),
    };
    let fixed = targets.len();
    for _ in 0..if fixed == 0 { dice.pick(&[1, 2, 2, 2, 3, 3]) } else { dice.pick(&[0, 1]) } {
        let target = target(dice);
        // Targets on one kind share views, but often contradict each other.
        let is_new_kind = targets.iter().all(|other| other.query.kind != target.query.kind);
        if is_new_kind || fixed == 0 && (target.query.kind == Kind::Url || dice.chance(40)) {
            targets.push(target);
        }
    }
    targets
}

fn plain(kind: Kind, name: Option<Name>, labelled: bool) -> Target {
    let (query, wish) = (Query { kind, name, labelled }, Wish::Ready);
    Target { query, wish, min_objects: None, assume_done_after: None, names_group: false, among_all: false }
}

/// Enough names of one kind to share a read, and now and then hundreds.
fn crowd(dice: &mut Dice) -> Vec<Target> {
    let kind = dice.pick(&[Kind::Pod, Kind::Pod, Kind::Deployment, Kind::Job, Kind::Service, Kind::Widget]);
    let count = if dice.chance(3) { dice.0.usize(HUNDREDS..=3 * HUNDREDS) } else { dice.0.usize(CROWD..2 * CROWD) };
    let labelled = dice.chance(15);
    let mut wish = || dice.maybe(10, &[Wish::Deleted, Wish::Exists]).unwrap_or(Wish::Ready);
    (0..count).map(|name| Target { wish: wish(), ..plain(kind, Some(name), labelled) }).collect()
}

fn all() -> Vec<Target> {
    let kinds = [Kind::Pod, Kind::Deployment, Kind::Job, Kind::Service];
    kinds.into_iter().map(|kind| Target { among_all: true, ..plain(kind, None, true) }).collect()
}

fn stalls(dice: &mut Dice, spell: Ms) -> Vec<Span> {
    let mut stalls: Vec<Span> = Vec::new();
    for _ in 0..dice.maybe(25, &[1, 1, 2]).unwrap_or(0) {
        let longest = dice.pick(&[SECOND, 12 * SECOND, 12 * SECOND]);
        let (span, after) = (dice.span(spell, longest), stalls.last().map_or(0, |last| last.until + 1));
        stalls.push(Span { from: after + span.from, until: after + span.until });
    }
    stalls
}

fn target(dice: &mut Dice) -> Target {
    if dice.chance(18) {
        return plain(Kind::Url, Some(dice.pick(&NAMES)), false);
    }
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
        among_all: false,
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
    objects: BTreeMap<(Kind, Name), Object>,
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
        // Most of a crowd holds from the start, or it would never come near to passing.
        targets.iter().skip(NAMES.len() + 1).for_each(|target| self.satisfy(*target));
        for _ in 0..self.dice.0.usize(..4 * kinds.len()) {
            self.churn(kinds);
        }
        let steps = if spell == 0 { 0 } else { self.dice.0.u64(3..30) };
        for _ in 0..steps {
            let longest = if self.dice.chance(20) { 30 } else { 5 * spell / steps / 2 };
            self.now += self.dice.0.u64(..longest).max(u64::from(self.now == 0));
            // Near misses are what tempts a gate: one target comes right while another goes wrong.
            let among = if self.dice.chance(60) { targets.len().min(NAMES.len() + 1) } else { targets.len() };
            let target = self.dice.pick(&targets[..among]);
            match self.dice.0.u8(..10) {
                0..2 => self.satisfy(target),
                2..5 => self.churn_one(target.query.kind, target.query.name),
                _ => self.churn(kinds),
            }
        }
        if self.dice.chance(75) {
            for target in targets {
                self.now += self.dice.0.u64(..=spell / 10.max(2 * targets.len() as Ms));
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

    fn churn_one(&mut self, kind: Kind, name: Option<Name>) {
        let name = name.unwrap_or_else(|| self.dice.0.usize(..NAMES.len() * if kind == Kind::Slice { 2 } else { 1 }));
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
            2 if kind == Kind::Slice => {
                let service = Some((self.dice.0.usize(..CROWD), None));
                self.write(Object { service, ..object })
            }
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
        for (index, name) in query.name.map_or(NAMES.to_vec(), |name| vec![name]).into_iter().enumerate() {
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
                self.create(Kind::Slice, 2 * name, Health::Ready, true);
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

    fn create(&mut self, kind: Kind, name: Name, health: Health, labelled: bool) {
        if kind == Kind::Widget && self.is_unserved() {
            return;
        }
        self.remove(kind, name);
        let service = (kind == Kind::Slice).then(|| {
            let owner = self.objects.get(&(Kind::Service, name / 2)).map(|service| service.uid);
            (name / 2, owner.filter(|_| self.dice.chance(80)))
        });
        let (uid, managed) = (self.writes.len(), self.dice.chance(50));
        self.write(Object { kind, name, uid, stay: uid, labelled, health, terminating: false, managed, service });
    }

    fn write(&mut self, object: Object) {
        self.objects.insert((object.kind, object.name), object);
        self.writes.push(Write { at: self.now, object, removes: false });
    }

    fn remove(&mut self, kind: Kind, name: Name) {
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
                (0..=3 * HUNDREDS).for_each(|name| self.remove(Kind::Widget, name));
                self.unserved.push(Span { from: self.now, until: Ms::MAX });
            }
        }
    }
}
