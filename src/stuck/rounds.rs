//! When stuck Pods are looked for. A round runs beside the wait, and never holds it up.

use super::{Finder, Suspect};
use crate::cluster::client::Client;
use crate::gate::{Gate, Stuck};
use crate::model::verdict::State;
use crate::plan::Plan;
use std::{rc::Rc, time::Duration};
use tokio::task::{JoinHandle, spawn_local};
use tokio::time::Instant;

/// Rounds come four times in the setting's duration, within these bounds. A Pod can be stuck that long before we see it.
const SHORTEST_INTERVAL: Duration = Duration::from_secs(1);
const LONGEST_INTERVAL: Duration = Duration::from_secs(10);
/// A round with no suspect sends no request.
const IDLE_INTERVAL: Duration = Duration::from_millis(250);

/// The default has no rounds.
#[derive(Default)]
pub struct Rounds {
    idle: Option<(Finder, Instant)>,
    running: Option<JoinHandle<(Finder, Vec<Stuck>)>>,
}

impl Rounds {
    pub fn new(client: Rc<Client>, plan: Rc<Plan>, after: Duration) -> Self {
        let (clocks, warnings) = Default::default();
        let finder = Finder { client, plan, after, clocks, warnings };
        Rounds { idle: Some((finder, Instant::now() + IDLE_INTERVAL)), running: None }
    }

    pub fn next_due(&self) -> Option<Instant> {
        self.idle.as_ref().map(|(_, due)| *due)
    }

    pub fn start_if_due(&mut self, gate: &Gate) {
        let Some((mut finder, _)) = self.idle.take_if(|(_, due)| *due <= Instant::now()) else { return };
        let suspects = suspects(gate);
        self.running = Some(spawn_local(async move {
            let stuck = finder.find(suspects).await;
            (finder, stuck)
        }));
    }

    /// All that is stuck, once a round has ended. Safe to cancel.
    pub async fn next(&mut self) -> Vec<Stuck> {
        let Some(round) = &mut self.running else { return std::future::pending().await };
        let ended = round.await;
        self.running = None;
        let Ok((finder, stuck)) = ended else { return Vec::new() };
        let usual = (finder.after / 4).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL);
        let (now, interval) = (Instant::now(), if finder.clocks.is_empty() { IDLE_INTERVAL } else { usual });
        let overdue_at = finder.clocks.values().filter_map(|clocks| clocks.next_due(finder.after));
        let due = overdue_at.fold(now + interval, Instant::min).max(now + IDLE_INTERVAL);
        self.idle = Some((finder, due));
        stuck
    }
}

/// Failed objects are among them, so that one which is no longer stuck can be pending again.
fn suspects(gate: &Gate) -> Vec<Suspect> {
    let is_blocked = |target: &usize| {
        matches!(gate.verdicts()[*target].state, State::Pending | State::Failed)
            && !gate.plan().targets[*target].criteria.is_deletion()
    };
    let mut suspects = Vec::new();
    for target in (0..gate.verdicts().len()).filter(is_blocked) {
        let blockers = gate.objects_in(State::Pending, target).chain(gate.objects_in(State::Failed, target));
        let have_pods = blockers.filter(|entry| entry.fact.pods.is_some() || entry.resource.is("Pod"));
        suspects.extend(have_pods.map(|entry| (target, entry)));
    }
    suspects
}
