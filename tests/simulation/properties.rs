//! What must be true of every run. The figures are the documented ones, not imported from the code under test.

use crate::history::{CROWD, Effect, Health, History, Kind, Ms, Query, Role, SECOND, Target, Wish};
use crate::model::{Model, Reading};
use crate::run::Run;
use crate::server::News;
use anyhow::{Result, bail, ensure};
use readygate::gate::waiter::Outcome;

/// A view that was heard from this recently is believed.
const BELIEVED_FOR: Ms = SECOND;
const POLL: Ms = 2 * SECOND;
const LONGEST_BACKOFF: Ms = 5 * SECOND;
const SILENCE_PAST_BOUND: Ms = 5 * SECOND;
const OVERDUE_FOR: Ms = 10 * SECOND;
const OVERRUN: Ms = 2 * SECOND;
/// After broken watches, lists stand in for this long, and none of them starts the stable clock.
const RESPITE: Ms = 6 * SECOND;
/// A shorter pause of the process can go unnoticed.
const NOTICED_PAUSE: Ms = 400;
/// A longer one starts the stable clock again.
const LONG_PAUSE: Ms = SECOND;
/// Where many watchers fail together, one of them tries again within this time.
const CROWD_RETRY: Ms = 10 * SECOND;
/// A view may make this many requests at once, and then one for each `REQUEST_EVERY`.
const REQUEST_BURST: u64 = 12;
const REQUEST_EVERY: Ms = SECOND / 2;

pub struct Judge<'a> {
    history: &'a History,
    run: &'a Run,
    models: Vec<(Target, Model<'a>)>,
}

impl<'a> Judge<'a> {
    pub fn new(history: &'a History, run: &'a Run) -> Self {
        let model = |target: &Target| (*target, Model::new(history, *target, &run.record, run.ended));
        Judge { history, run, models: history.targets.iter().map(model).collect() }
    }

    pub fn check(&self) -> Result<()> {
        self.asks_little()?;
        match self.run.outcome {
            Some(Outcome::Ready) => {
                self.held_at_the_end()?;
                self.knew_at_the_end()?;
                self.held_throughout()?
            }
            Some(Outcome::Failed) => self.truly_failed()?,
            Some(Outcome::Timeout) => {
                ensure!(self.history.timeout.is_some_and(|at| at <= self.run.ended), "deadline: it gave up early")
            }
            Some(Outcome::Error) => {
                let was_rejected = self.history.faults.iter().any(|fault| fault.effect == Effect::Status(400));
                ensure!(was_rejected, "needless error: every fault could heal")
            }
            Some(Outcome::Interrupted) => bail!("interrupted, with no signal"),
            None => {}
        }
        self.kept_the_deadline()?;
        self.ended_when_due()
    }

    fn is_disturbed(&self) -> bool {
        self.run.record.was_struck_by(self.run.ended) || self.history.stalled(0, self.run.ended) > 0
    }

    fn was_polled(&self, target: Target) -> bool {
        let slices = Query { kind: Kind::Slice, labelled: false, ..target.query };
        let queries = [Some(target.query), (target.query.kind == Kind::Service).then_some(slices)];
        let mut news = queries.into_iter().flatten().flat_map(|query| self.run.record.news(query));
        target.query.kind == Kind::Url
            || self.history.connections.is_some()
            || news.any(|(_, news)| matches!(news, News::Forbidden))
    }

    /// Whether every view has a watch, and nothing happens to it.
    fn is_watching(&self) -> bool {
        let History { role, unserved, targets, .. } = self.history;
        let has_url = targets.iter().any(|target| target.query.kind == Kind::Url);
        !self.is_disturbed() && *role == Role::Full && unserved.is_empty() && !has_url
    }

    /// How many lists, one after another, it takes to read every view. Watches may keep 3/4 of the connections.
    fn turns(&self) -> Ms {
        self.history.connections.map_or(1, |open| (self.run.record.connections.len()).div_ceil(open / 4) as Ms)
    }

    fn poll_interval(&self) -> Ms {
        POLL.max(10 * self.run.record.connections.len() as Ms)
    }

    /// For how much of `from..until` the process stood still, in pauses of at most `longest`.
    fn stalled_briefly(&self, longest: Ms, from: Ms, until: Ms) -> Ms {
        let brief = self.history.stalls.iter().filter(|stall| stall.until - stall.from <= longest);
        brief.map(|stall| stall.until.min(until).saturating_sub(stall.from.max(from))).sum()
    }

    fn slowest_since(&self, from: Ms) -> Ms {
        // A 429 holds back every list, and that counts towards their time.
        let held_back = self.history.faults.iter().filter_map(|fault| match fault.effect {
            Effect::RetryAfter(pause) if fault.span.from <= self.run.ended && fault.span.until + pause >= from => {
                Some(pause)
            }
            _ => None,
        });
        self.run.record.slowest_since(from).max(2 * self.history.latency) * self.turns() + held_back.max().unwrap_or(0)
    }

    /// How old the evidence for a pass may be: a second, twice the slowest answer that arrived within that age,
    /// and any pause that is too short to notice. While every view has a sound watch, the second is not granted.
    pub fn staleness(&self) -> Ms {
        self.staleness_from(if self.is_watching() && !self.history.has_crowd() { 0 } else { BELIEVED_FOR })
    }

    fn staleness_from(&self, granted: Ms) -> Ms {
        let (ended, mut age) = (self.run.ended, 0);
        loop {
            let from = ended.saturating_sub(age);
            let stalled = self.stalled_briefly(NOTICED_PAUSE, from.saturating_sub(1), ended);
            let wider = granted + 2 * self.slowest_since(from) + stalled;
            if wider <= age {
                return age;
            }
            age = wider;
        }
    }

    fn held_at_the_end(&self) -> Result<()> {
        let age = self.staleness();
        let moments = self.history.moment(self.run.ended.saturating_sub(age + 1))..=self.history.moment(self.run.ended);
        for (target, model) in &self.models {
            let holds_at = |moment| moments.clone().any(|slices| model.holds(moment, slices, Reading::May));
            ensure!(moments.clone().any(holds_at), "false pass: at no moment of the last {age} ms did {target} hold");
        }
        let has_match = |model: &Model| moments.clone().any(|moment| model.has_any(moment, Reading::May));
        ensure!(self.all_has_a_match(has_match), "false pass: at no moment of the last {age} ms did `all` match");
        Ok(())
    }

    /// Old evidence is a fault even where, by luck, nothing has changed since.
    fn knew_at_the_end(&self) -> Result<()> {
        let age = self.staleness_from(BELIEVED_FOR);
        // That a kind is not served is learnt from discovery.
        let is_listed = |target: &&Target| target.query.kind != Kind::Widget || self.history.unserved.is_empty();
        for target in self.history.targets.iter().filter(is_listed) {
            let as_of = self.run.record.known_as_of(target.query).unwrap_or(0);
            ensure!(as_of + age + 1 >= self.run.ended, "stale pass: {target} was last known as of {as_of} ms");
            ensure!(!self.rests_on_a_late_answer(*target, as_of), "stale pass: one late answer decided {target}");
        }
        Ok(())
    }

    /// A URL may have stopped holding while its answer was on the way, so beside other reads it takes two late ones.
    fn rests_on_a_late_answer(&self, target: Target, asked: Ms) -> bool {
        let is_ready = |write: &usize| self.history.writes[*write].object.health == Health::Ready;
        match self.run.record.news(target.query)[..] {
            _ if target.query.kind != Kind::Url || self.run.record.connections.len() == 1 => false,
            [.., (arrived, _)] if *arrived <= asked + BELIEVED_FOR => false,
            [.., (_, News::Listed(writes)), _] => !writes.iter().any(is_ready),
            _ => true,
        }
    }

    fn all_has_a_match(&self, has_match: impl Fn(&Model) -> bool) -> bool {
        let mut parts = self.models.iter().filter(|(target, _)| target.among_all).peekable();
        parts.peek().is_none() || parts.any(|(_, model)| has_match(model))
    }

    /// The stable time ends with the run, or before a pause that came while the pass was being confirmed.
    fn held_throughout(&self) -> Result<()> {
        let mut pauses = self.history.stalls.iter().filter(|stall| stall.from < self.run.ended);
        let was_over_before_a_pause = pauses.any(|stall| self.held_until(stall.from).is_ok());
        if was_over_before_a_pause { Ok(()) } else { self.held_until(self.run.ended) }
    }

    fn held_until(&self, ended: Ms) -> Result<()> {
        let history = self.history;
        ensure!(ended >= history.stable_for, "unstable pass: the run was shorter than the stable time");
        let (from, until) = (ended - history.stable_for, ended.saturating_sub(self.staleness() + 1));
        let paused = self.stalled_briefly(LONG_PAUSE, from, ended);
        ensure!(history.stalled(from, ended) == paused, "unstable pass: a pause was counted as held");
        let lag = self.slowest_since(from) + paused;
        for (target, model) in self.models.iter().filter(|_| from < until) {
            // A lapse can fall between two polls, or between what two connections say.
            let unnoticed = match target.query.kind {
                _ if self.was_polled(*target) => Some(self.poll_interval() + 2 * lag),
                Kind::Service => Some(lag),
                _ => None,
            };
            let lapse = self.longest(from, until, |moment| !model.holds(moment, moment, Reading::MayUnseen));
            ensure!(lapse <= unnoticed, "unstable pass: {target} lapsed for {lapse:?} ms between {from} and {until}");
        }
        Ok(())
    }

    /// The longest unbroken stretch of `from..=until` in which `is_so`, if there is one.
    fn longest(&self, from: Ms, until: Ms, is_so: impl Fn(usize) -> bool) -> Option<Ms> {
        let (writes, first) = (&self.history.writes, self.history.moment(from));
        let (mut since, mut longest) = (None, None);
        for moment in first..=self.history.moment(until) {
            let begins = if moment == first { from } else { writes[moment - 1].at };
            let ends = writes.get(moment).map_or(until, |next| next.at.min(until));
            since = is_so(moment).then(|| since.unwrap_or(begins));
            longest = longest.max(since.map(|since| ends - since));
        }
        longest
    }

    fn truly_failed(&self) -> Result<()> {
        let (history, ended) = (self.history, self.run.ended);
        ensure!(history.fail_fast, "needless failure: fail-fast is off");
        let has_failed = |(target, model): &(Target, Model)| {
            let moments = history.moment(0)..=history.moment(ended);
            let mut fatal = moments.flat_map(|moment| model.fatal(moment, Reading::May));
            fatal.any(|object| object.kind != Kind::Deployment || self.stood_overdue(*target, model, object.uid))
        };
        ensure!(self.models.iter().any(has_failed), "needless failure: no target has truly failed");
        Ok(())
    }

    fn stood_overdue(&self, target: Target, model: &Model, uid: usize) -> bool {
        let ended = self.run.ended;
        let blind = if self.is_disturbed() || self.was_polled(target) { BELIEVED_FOR } else { 0 };
        let needed = OVERDUE_FOR.saturating_sub(blind + 2 * self.slowest_since(0) + self.history.stalled(0, ended));
        let moments = 0..=self.history.moment(ended);
        let overdue: Vec<usize> = moments.filter(|moment| model.has_failed(uid, *moment)).collect();
        // Neither polls nor a dead watch can show that it recovered in between.
        let was_silenced =
            self.history.faults.iter().any(|fault| matches!(fault.effect, Effect::Silence | Effect::Hang));
        let is_blind = self.was_polled(target) || was_silenced;
        let is_between = |moment| overdue.first() <= Some(&moment) && Some(&moment) <= overdue.last();
        self.longest(0, ended, |moment| overdue.contains(&moment) || is_blind && is_between(moment)) >= Some(needed)
    }

    fn kept_the_deadline(&self) -> Result<()> {
        let deadline = match self.history.timeout {
            // The only look goes on while the server answers.
            Some(0) => self.run.record.last_byte.max(self.run.record.last_probe).unwrap_or(0),
            Some(deadline) => deadline,
            None => return Ok(()),
        };
        let overrun = self.run.ended.saturating_sub(deadline + self.history.stalled(deadline, self.run.ended));
        ensure!(overrun <= OVERRUN, "deadline: overrun by {overrun} ms");
        Ok(())
    }

    /// When a run must have ended, if the cluster's last state calls for an end.
    pub fn due(&self) -> Option<Ms> {
        let History { writes, faults, stalls, unserved, .. } = self.history;
        let last = writes.len();
        let all_hold = self.models.iter().all(|(_, model)| model.holds(last, last, Reading::Must));
        let wait = if all_hold && self.all_has_a_match(|model| model.has_any(last, Reading::Must)) {
            let assumed = self.history.targets.iter().filter_map(|target| target.assume_done_after).max();
            // The list that confirms may show a change, and start the stable clock again.
            assumed.unwrap_or(0) + self.history.stable_for * if faults.is_empty() && stalls.is_empty() { 1 } else { 2 }
        } else {
            let fatal = self.models.iter().flat_map(|(_, model)| model.fatal(last, Reading::Must));
            let waits = fatal.map(|object| if object.kind == Kind::Deployment { OVERDUE_FOR } else { 0 });
            waits.min().filter(|_| self.history.fail_fast)? + SECOND / 2
        };
        let recoveries = faults.iter().map(|fault| {
            let lingers = match fault.effect {
                Effect::Hang | Effect::Silence => self.history.watch_timeout + SILENCE_PAST_BOUND,
                Effect::Compaction { .. } => self.history.watch_timeout,
                // A watch stays slow until it is renewed.
                Effect::Slow(delay) => self.history.watch_timeout + delay,
                Effect::RetryAfter(pause) => pause,
                _ => 0,
            };
            fault.span.until + lingers + LONGEST_BACKOFF + RESPITE + if self.is_many() { CROWD_RETRY } else { 0 }
        });
        let changes = unserved.iter().map(|span| if span.until == Ms::MAX { span.from } else { span.until });
        let changes = changes.map(|at| at + LONGEST_BACKOFF).chain(writes.last().map(|write| write.at));
        let wakings = stalls.iter().map(|stall| match stall.until - stall.from {
            // Requests run out of time meanwhile, which is one more fault.
            SILENCE_PAST_BOUND.. => stall.until + LONGEST_BACKOFF + RESPITE,
            // An answer from before it may say that the kind is not served.
            _ => stall.until + if unserved.is_empty() { 0 } else { LONGEST_BACKOFF },
        });
        let calm = recoveries.chain(changes).chain(wakings).max().unwrap_or(0);
        let may_poll = !faults.is_empty() || !stalls.is_empty() || !self.is_watching();
        Some(calm + wait + if may_poll { self.poll_interval() } else { 0 } + self.three_lists())
    }

    /// Whether the names of a crowd were asked for one by one.
    pub fn is_split(&self) -> bool {
        let first = Some(self.history.targets[0].query);
        self.history.has_crowd() && self.run.record.connections.iter().any(|line| line.query == first)
    }

    fn is_many(&self) -> bool {
        self.run.record.connections.len() > CROWD
    }

    /// Discovery, three empty pages, the full ones and a watch: once to see, and for two rounds of confirming.
    fn three_lists(&self) -> Ms {
        let History { targets, page_size, latency, .. } = self.history;
        let requests = 6 + (2 * targets.len().max(3)).div_ceil(*page_size) as Ms;
        3 * (requests * 2 * latency * self.turns() + if self.is_many() { SECOND / 2 } else { 0 })
    }

    fn ended_when_due(&self) -> Result<()> {
        let (history, Run { outcome, ended, .. }) = (self.history, self.run);
        let Some(due) = self.due() else { return Ok(()) };
        ensure!(*ended <= due, "no progress: it should have ended by {due} ms");
        let is_still = history.moment(0) == history.writes.len() && !self.is_disturbed();
        let needs_no_time = |target: &Target| {
            target.assume_done_after.is_none() && (target.query.kind, target.wish) != (Kind::Deployment, Wish::Ready)
        };
        if history.timeout == Some(0) && is_still && history.unserved.is_empty() {
            let is_plain = history.targets.iter().all(needs_no_time);
            ensure!(!is_plain || *outcome != Some(Outcome::Timeout), "no progress: one look was enough to decide");
        }
        Ok(())
    }

    fn asks_little(&self) -> Result<()> {
        let is_quiet = self.is_watching();
        for (number, line) in self.run.record.connections.iter().enumerate().filter(|(_, line)| !line.is_trial) {
            // The watchers that a shared read split into all seem to ask for discovery on its connection.
            let askers = if line.is_shared && self.is_split() { self.history.targets.len() as Ms } else { 1 };
            let too_soon = line.too_soon.filter(|_| askers == 1);
            ensure!(too_soon.is_none(), "storm: connection {number} ignored Retry-After at {too_soon:?}");
            let mut paid_until = 0;
            for at in &line.requests {
                paid_until = paid_until.max(*at) + REQUEST_EVERY / askers;
                ensure!(paid_until <= at + REQUEST_BURST * REQUEST_EVERY, "storm: connection {number} at {at} ms");
            }
            // Watches are shortened by up to a sixth. Each write may lead to a confirming list and a new watch.
            let renewals = self.run.ended / (self.history.watch_timeout * 5 / 6);
            let confirmations = self.history.moment(self.run.ended) - self.history.moment(0) + 3;
            let most = 3 + renewals as usize + 2 * confirmations;
            ensure!(!is_quiet || line.requests.len() <= most, "storm: connection {number} made over {most} requests");
        }
        let may_poll = !matches!(self.history.role, Role::Full | Role::OnlyNames | Role::WatchesNames);
        let is_polled = |target: &Target| target.query.kind != Kind::Url && self.was_polled(*target);
        let polls = self.history.connections.is_none() && self.history.targets.iter().any(is_polled);
        let has_waited = self.run.ended > 5 * SECOND + self.three_lists() && self.history.unserved.is_empty();
        ensure!(may_poll || self.is_disturbed() || !(polls && has_waited), "storm: it polled what it may watch");
        ensure!(!is_quiet || !self.is_split(), "storm: many names did not share a read");
        Ok(())
    }
}
