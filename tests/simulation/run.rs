//! Runs the real watchers, probes, gate and waiter through one history, wired as `command::start` wires them.

use crate::connection::{Client, Network};
use crate::history::{History, Ms};
use crate::record::Record;
use futures_util::{FutureExt, future::join_all};
use readygate::cluster::{inquiry, watcher};
use readygate::gate::waiter::{Outcome, Waiter};
use readygate::gate::{Gate, Policy};
use readygate::plan::{Location, Plan};
use readygate::{net::connections::Connections, probe};
use std::{rc::Rc, time::Duration};
use tokio::task::{LocalSet, spawn_local};
use tokio::time::{Instant, advance, sleep_until, timeout_at};

/// Well past the last write, fault and deadline of any history, and past any bound on recovery.
const HORIZON: Ms = 300_000;
const MOST_STEPS: usize = 100_000;

pub struct Run {
    /// `None` if it was still waiting at the horizon.
    pub outcome: Option<Outcome>,
    pub ended: Ms,
    pub record: Record,
}

pub fn run(history: &Rc<History>, seed: u64) -> Run {
    // The jitter comes from this thread's generator. Every `select!` on the way is biased.
    fastrand::seed(seed);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    LocalSet::new().block_on(&runtime, async {
        let (started, dice) = (Instant::now(), fastrand::Rng::with_seed(!seed).into());
        let network = Rc::new(Network { history: history.clone(), started, dice, record: Default::default() });
        let plan = plan_of(&history.wait_for());
        let (watch_timeout, lists_once) = (Duration::from_millis(history.watch_timeout), history.timeout == Some(0));
        let options =
            watcher::Options { watch_timeout, lists_once, keep_labels: false, own_pod: None, is_inside: false };
        let connections = Rc::new(Connections::new(history.connections.unwrap_or(4 * plan.views.len())));
        let shared = watcher::Shared::new(plan.clone(), options, connections.clone());
        let (feed, desk, inbox) = readygate::plan::feed::channel(plan.views.len());
        let mut tasks = Vec::new();
        for scope in plan.scopes() {
            let (client, feed) = (Client::new(network.clone(), scope.is_shared()), feed.for_views(&scope.views));
            tasks.push(watcher::run(client, shared.clone(), scope, feed).boxed_local());
        }
        tasks.push(inquiry::run(Client::new(network.clone(), false), shared.clone(), desk).boxed_local());
        for view in plan.url_views() {
            let (client, feed) = (Client::new(network.clone(), false), feed.for_views(&[view]));
            let interval = Duration::from_secs(1);
            let shared = probe::Shared { plan: plan.clone(), connections: connections.clone(), interval };
            tasks.push(probe::run(client, shared, view, feed).boxed_local());
        }
        // One task polls them in order. A `watch` channel would wake separate tasks in an order that no seed fixes.
        let watchers = spawn_local(join_all(tasks));
        spawn_local(stall(network.clone()));
        let policy = Policy { stable_for: Duration::from_millis(history.stable_for), fail_fast: history.fail_fast };
        let timeout = history.timeout.map(Duration::from_millis);
        let waiter = Waiter::new(Gate::new(plan, policy), inbox, started, timeout);
        let outcome = timeout_at(network.instant(HORIZON), decide(waiter, &network)).await.ok();
        let run = Run { outcome, ended: network.now(), record: network.record.take() };
        if watchers.is_finished() {
            watchers.await.expect("a watcher panicked");
        }
        run
    })
}

fn plan_of(text: &str) -> Rc<Plan> {
    let targets = readygate::config::parse_targets(text).unwrap();
    Rc::new(Plan::new(targets, &Location { namespace: "shop".into(), node: None }).unwrap())
}

async fn decide(mut waiter: Waiter, network: &Network) -> Outcome {
    for _ in 0..MOST_STEPS {
        let progressed_at = network.record.borrow().last_byte.map(|at| network.instant(at));
        let outcome = waiter.advance(progressed_at).await;
        for target in waiter.gate.take_changed() {
            let verdict = &waiter.gate.verdicts()[target];
            let line = format!("{:>7} target {target} is {:?}: {}", network.now(), verdict.state, verdict.reason);
            network.record.borrow_mut().trace.push(line);
        }
        if let Some(outcome) = outcome {
            return outcome;
        }
    }
    panic!("the waiter spins at {} ms", network.now())
}

async fn stall(network: Rc<Network>) {
    for stall in &network.history.stalls {
        sleep_until(network.instant(stall.from)).await;
        advance(Duration::from_millis(stall.until - stall.from)).await;
    }
}
