//! A Deployment whose container crashes at random, beside a ConfigMap that comes late. The controller's status lags and
//! misses short gaps, the node's clock is hours off, and lists of Pods fail or are slow.

use bytes::Bytes;
use fastrand::Rng;
use futures_util::{FutureExt, future::join_all};
use readygate::cluster::api::{Api, Request};
use readygate::cluster::{error::Error, inquiry, watcher};
use readygate::gate::waiter::{Outcome, Waiter};
use readygate::gate::{Gate, Policy};
use readygate::net::connections::Connections;
use readygate::plan::{Location, Patience, Plan, feed};
use serde_json::{Value, json};
use std::cell::{Cell, RefCell};
use std::time::{Duration, UNIX_EPOCH};
use std::{collections::VecDeque, rc::Rc};
use tokio::task::{LocalSet, spawn_local};
use tokio::time::{Instant, sleep_until};

use crate::history::{Ms, SECOND};

const SETTLE: Ms = 10 * SECOND;
/// The gate starts this long after the world does.
const START: Ms = 1000 * SECOND;
const DEADLINE: Ms = START + 400 * SECOND;
const SLOW: Ms = 1500;

#[derive(Debug)]
struct World {
    /// When each run of the container begins and ends.
    runs: Vec<(Ms, Ms)>,
    has_probe: bool,
    target: &'static str,
    status_lag: Ms,
    config_map_at: Ms,
    node_skew: i64,
    is_stamped: bool,
    faults_in_100: u8,
}

impl World {
    fn new(dice: &mut Rng) -> Self {
        let (mut runs, mut at) = (Vec::new(), START - dice.u64(..60 * SECOND) + 20 * SECOND);
        for _ in 0..dice.usize(..6) {
            let longest = dice.choice([3, 12, 40]).unwrap() * SECOND;
            let end = at + dice.u64(200..longest);
            runs.push((at, end));
            at = end + dice.choice([100, 900, 10 * SECOND]).unwrap();
        }
        runs.extend((dice.u8(..4) > 0).then_some((at, Ms::MAX / 2)));
        World {
            runs,
            has_probe: dice.u8(..3) == 0,
            target: if dice.u8(..4) == 0 { "pod/web" } else { "deploy/web" },
            status_lag: dice.choice([0, 500, 3 * SECOND]).unwrap(),
            config_map_at: if dice.bool() { 0 } else { START + dice.u64(..60 * SECOND) },
            node_skew: dice.choice([-36_000, 0, 36_000]).unwrap(),
            is_stamped: dice.u8(..4) > 0,
            faults_in_100: dice.choice([0, 0, 30]).unwrap(),
        }
    }

    fn run_at(&self, at: Ms) -> Option<usize> {
        self.runs.iter().position(|(from, until)| (*from..*until).contains(&at))
    }

    /// By the documented rule. Kubernetes gives times in whole seconds.
    fn settles_at(&self, run: usize) -> Ms {
        let last = run.checked_sub(1).map(|last| (self.runs[last].1 / SECOND - self.runs[last].0 / SECOND) * SECOND);
        self.runs[run].0
            + last.map_or(if self.has_probe { 0 } else { SETTLE }, |it| (2 * it).clamp(SETTLE, 120 * SECOND))
    }

    fn pod(&self, at: Ms) -> Value {
        let on_node = |at: Ms| time((at / SECOND) as i64 + self.node_skew);
        let mut status = json!({"name": "app", "state": {"waiting": {"reason": "CrashLoopBackOff"}}});
        let run = self.run_at(at);
        if let Some(run) = run {
            let last = run.checked_sub(1).map(|last| self.runs[last]);
            let last = last
                .map(|(from, until)| json!({"exitCode": 1, "startedAt": on_node(from), "finishedAt": on_node(until)}));
            let state = json!({"running": {"startedAt": on_node(self.runs[run].0)}});
            status = json!({"name": "app", "restartCount": run, "state": state, "lastState": {"terminated": last}});
        }
        let written = run.filter(|_| self.is_stamped).map(|run| time((self.runs[run].0 / SECOND) as i64));
        json!({
            "metadata": {"labels": {"app": "web"}, "managedFields": [{"subresource": "status", "time": written}]},
            "spec": {"containers": [{"name": "app", "readinessProbe": self.has_probe.then(|| json!({}))}]},
            "status": {
                "phase": "Running",
                "conditions": [{"type": "Ready", "status": if run.is_some() { "True" } else { "False" }}],
                "containerStatuses": [status],
            },
        })
    }

    fn object(&self, path: &str, at: Ms) -> Option<Value> {
        let seen_up = |at: Ms| self.run_at(at - self.status_lag).is_some();
        let available = u8::from(seen_up(at) || seen_up(at - SECOND) && self.status_lag > 0);
        let status =
            json!({"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "availableReplicas": available});
        let mut object = match path.rsplit('/').next().unwrap() {
            "pods" => self.pod(at),
            "deployments" => json!({"spec": {"selector": {"matchLabels": {"app": "web"}}}, "status": status}),
            _ if at < self.config_map_at => return None,
            _ => json!({}),
        };
        for field in ["name", "uid"] {
            object["metadata"][field] = "web".into();
        }
        object["metadata"]["namespace"] = "shop".into();
        object["metadata"]["resourceVersion"] = "1".into();
        Some(object)
    }
}

fn time(second: i64) -> String {
    humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_secs((1_800_000_000 + second) as u64)).to_string()
}

struct Server {
    world: World,
    started: Instant,
    dice: RefCell<Rng>,
    /// When the Pods were first listed.
    asked_at: Cell<Option<Ms>>,
}

impl Server {
    fn now(&self) -> Ms {
        START + self.started.elapsed().as_millis() as Ms
    }

    fn events(&self, path: &str, version: Ms, until: Ms) -> VecDeque<(Ms, String)> {
        let lags = [0, self.world.status_lag, self.world.status_lag + SECOND];
        let edges = self.world.runs.iter().flat_map(|(from, until)| [*from, *until]);
        let mut moments: Vec<Ms> =
            edges.flat_map(|at| lags.map(|lag| at + lag)).chain([self.world.config_map_at]).collect();
        moments.retain(|at| {
            (version + 1..until).contains(at) && self.world.object(path, *at) != self.world.object(path, at - 1)
        });
        moments.sort();
        let event = |at: Ms| {
            let mut object = self.world.object(path, at).unwrap();
            object["metadata"]["resourceVersion"] = at.to_string().into();
            (at, json!({"type": "MODIFIED", "object": object}).to_string())
        };
        moments.into_iter().map(event).chain([(until, "\n".into())]).collect()
    }
}

impl Api for Server {
    type Body = VecDeque<(Ms, String)>;

    async fn send(&self, request: Request) -> Result<http::Response<Self::Body>, Error> {
        let (path, now) = (request.uri().path(), self.now());
        let number =
            |key: &str| request.uri().query()?.split('&').find_map(|it| it.strip_prefix(key)?.parse::<Ms>().ok());
        if let (Some(version), Some(seconds)) = (number("resourceVersion="), number("timeoutSeconds=")) {
            return Ok(http::Response::new(self.events(path, version, now + seconds * SECOND)));
        }
        let mut delay = 10;
        if path.ends_with("pods") {
            self.asked_at.set(self.asked_at.get().or(Some(now)));
            let mut dice = self.dice.borrow_mut();
            match (dice.u8(..100) < self.world.faults_in_100 && now < DEADLINE - 100 * SECOND, dice.bool()) {
                (true, true) => return Err(Error::Unreachable("down".into())),
                (true, false) => delay = SLOW,
                _ => {}
            }
        }
        let items = Vec::from_iter(self.world.object(path, now));
        let list = json!({"kind": "List", "metadata": {"resourceVersion": now.to_string()}, "items": items});
        let date = time((now / SECOND) as i64);
        // The world begins at 08:00 on that day, and is over within the hour.
        let response = http::Response::builder().header("date", format!("Fri, 15 Jan 2027 {} GMT", &date[11..19]));
        Ok(response.body([(now + delay, list.to_string())].into()).unwrap())
    }

    async fn next_chunk(&self, body: &mut Self::Body) -> Result<Option<Bytes>, Error> {
        let Some((at, _)) = body.front() else { return Ok(None) };
        sleep_until(self.started + Duration::from_millis(at.saturating_sub(START))).await;
        Ok(body.pop_front().map(|(_, text)| text.into()))
    }
}

async fn wait(server: Rc<Server>) -> Outcome {
    let targets = readygate::config::parse_targets(&format!("[{}, configmap/web]", server.world.target)).unwrap();
    let plan = Plan::new(targets, &Location { namespace: "shop".into(), node: None }).unwrap();
    let patience = Patience { settle: Duration::from_millis(SETTLE), fail_stuck_after: None };
    let plan = Rc::new(Plan { patience, ..plan });
    let watch_timeout = Duration::from_secs(30);
    let options =
        watcher::Options { watch_timeout, lists_once: false, keep_labels: false, own_pod: None, is_inside: false };
    let shared = watcher::Shared::new(plan.clone(), options, Rc::new(Connections::new(16)));
    let (feed, desk, inbox) = feed::channel(plan.views.len());
    let mut tasks = vec![inquiry::run(server.clone(), shared.clone(), desk).boxed_local()];
    for scope in plan.scopes() {
        let feed = feed.for_views(&scope.views);
        tasks.push(watcher::run(server.clone(), shared.clone(), scope, feed).boxed_local());
    }
    spawn_local(join_all(tasks));
    let gate = Gate::new(plan, Policy { stable_for: Duration::ZERO, fail_fast: true });
    let mut waiter = Waiter::new(gate, inbox, server.started, Some(Duration::from_millis(DEADLINE - START)));
    for _ in 0..100_000 {
        if let Some(outcome) = waiter.advance(None).await {
            return outcome;
        }
    }
    panic!("the waiter spins")
}

fn check(server: &Server, outcome: Outcome, ended: Ms) -> Result<(), &'static str> {
    let world = &server.world;
    let staleness = SECOND + if world.faults_in_100 > 0 { 2 * SLOW } else { 100 };
    let is_settled = |at: Ms| world.run_at(at).is_some_and(|run| world.settles_at(run) <= at);
    if outcome == Outcome::Ready && !(ended - staleness..=ended).any(is_settled) {
        return Err("false pass: the Pod had not settled");
    }
    let first_up = world.runs.first().map_or(Ms::MAX, |(from, _)| *from);
    if world.target == "deploy/web" && server.asked_at.get().is_some_and(|at| at < first_up) {
        return Err("storm: it listed Pods while it waited on the status");
    }
    let Some(last) = world.run_at(DEADLINE) else { return Ok(()) };
    let first_seen = (world.runs[last].0 + world.status_lag).max(START);
    let by_our_clock = first_seen + world.settles_at(last) - world.runs[last].0;
    // Where the Pod's status does not show a restart, the next look does.
    let due = match world.is_stamped {
        true => (world.settles_at(last) + 3 * SECOND).max(first_seen),
        false => by_our_clock,
    };
    let due = due.max(world.config_map_at) + if last == 0 { 200 } else { 6 * SECOND };
    let is_late = world.faults_in_100 == 0 && ended > due && (world.is_stamped || world.config_map_at == 0);
    if outcome != Outcome::Ready || is_late { Err("no progress: it should have passed by now") } else { Ok(()) }
}

#[test]
fn every_history_of_crashes_keeps_the_guarantees() {
    let mut passes = 0;
    for seed in 0..400 {
        fastrand::seed(seed);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
        LocalSet::new().block_on(&runtime, async {
            let mut dice = Rng::with_seed(seed);
            let (world, started) = (World::new(&mut dice), Instant::now());
            let server = Rc::new(Server { world, started, dice: dice.into(), asked_at: None.into() });
            let outcome = wait(server.clone()).await;
            passes += u32::from(outcome == Outcome::Ready);
            if let Err(broken) = check(&server, outcome, server.now()) {
                panic!("\nREADYGATE_SEED={seed} {broken}\n{outcome:?} at {}\n{:?}", server.now(), server.world);
            }
        });
    }
    assert!((200..390).contains(&passes), "{passes}");
}
