//! A wait as its user sees it: lines as things change, reminders, and the closing summary.

use super::{job_logs::JobLogs, searches::Searches, signals::Signals};
use crate::cluster::client::Client;
use crate::config::settings::Settings;
use crate::explain::Causes;
use crate::gate::waiter::{Outcome, Waiter};
use crate::input::files;
use crate::model::verdict::State;
use crate::net::dns;
use crate::plan::Source;
use crate::report::{Ending, Outputs, progress::Progress};
use crate::text::{count, duration, some_of};
use std::{collections::BTreeSet, rc::Rc, time::Duration};
use tokio::time::{Instant, sleep_until};

/// A view that has not answered by now is worth a line.
const SLOW_START: Duration = Duration::from_secs(3);
/// With a timeout of 0, a credential plugin at work counts as progress for this long: cloud CLIs start slowly.
const SLOW_PLUGIN: Duration = Duration::from_secs(8);
/// Time to look for causes. With the last lists, a run ends within 2 s of its deadline and 1 s of a signal.
const EXPLAIN_FOR: Duration = Duration::from_millis(1500);
const EXPLAIN_PAST_DEADLINE: Duration = Duration::from_millis(1600);
const EXPLAIN_AFTER_SIGNAL: Duration = Duration::from_millis(500);
/// Time to print what Jobs have logged and we have yet to read, if the deadline leaves it.
const FINISH_LOGS_FOR: Duration = Duration::from_secs(10);

pub struct Wait {
    pub waiter: Waiter,
    pub client: Option<Rc<Client>>,
    pub searches: Searches,
    pub logs: Option<JobLogs>,
    pub settings: Settings,
}

impl Wait {
    pub async fn until_decided(mut self, signals: &mut Signals, outputs: &Outputs) -> Outcome {
        self.announce();
        let (mut outcome, signal) = self.follow(signals, outputs.started).await;
        let now = self.waiter.now();
        let held_for = self.waiter.gate.held_for(now);
        let causes = if outcome == Outcome::Ready {
            Causes::default()
        } else {
            let (views, of_server) = (&self.waiter.gate.plan().views, self.why_no_answer(None));
            let reasons: Vec<String> = views.iter().map(|view| self.why_no_answer(Some(&view.source))).collect();
            self.waiter.gate.give_up(|view| view.map_or(&of_server, |view| &reasons[view]).clone(), now);
            let until = outputs.started + now + self.time_to_explain(outcome, now);
            let is_news = outcome == Outcome::Failed || now < SLOW_START;
            self.searches.last(&self.waiter.gate, is_news, until, signals).await
        };
        if let Some(logs) = self.logs.take() {
            let deadline = self.settings.deadline();
            let until = deadline.map_or(Duration::MAX, |at| at + EXPLAIN_PAST_DEADLINE).min(now + FINISH_LOGS_FOR);
            logs.finish(&self.waiter.gate, outputs.started + until).await;
        }
        if outcome == Outcome::Ready
            && let Err(error) = outputs.print_values(&self.waiter.gate)
        {
            (outcome, self.waiter.error) = (Outcome::Error, Some(format!("{error:#}")));
        }
        let headline = self.headline(outcome, signal, held_for);
        outputs.finish(&Ending { outcome, headline, gate: Some(&self.waiter.gate), causes });
        outcome
    }

    /// A gate on the wrong cluster or namespace looks like any other, so the first line says where we look.
    fn announce(&self) {
        let plan = self.waiter.gate.plan();
        let reads = plan
            .views
            .iter()
            .filter_map(|view| if let Source::Cluster(read) = &view.source { Some(read) } else { None });
        let namespaces: BTreeSet<&str> = reads.filter_map(|read| read.namespace.as_deref()).collect();
        let namespaces = match &Vec::from_iter(namespaces)[..] {
            [] => String::new(),
            [one] => format!(" in namespace {one}"),
            several => format!(" in namespaces {}", some_of(several, 3)),
        };
        let place = self.client.as_ref().map(|client| format!(",{namespaces} at {}", client.cluster().describe()));
        let (targets, place) = (count(plan.targets.len(), "target"), place.unwrap_or_default());
        match self.settings.timeout {
            Some(Duration::ZERO) => tracing::info!("looking once at {targets}{place}"),
            Some(timeout) => tracing::info!("waiting on {targets} for at most {}{place}", duration(timeout)),
            None => tracing::info!("waiting on {targets} with no deadline{place}"),
        }
    }

    async fn follow(&mut self, signals: &mut Signals, started: Instant) -> (Outcome, &'static str) {
        let mut progress = Progress::new(&self.waiter.gate);
        let mut slow_start = Some(started + SLOW_START);
        let ended = loop {
            let progressed_at = self.progressed_at(started);
            let timers = [slow_start, progress.next_redraw(), self.logs.as_ref().and_then(|logs| logs.next_due)];
            let tick = timers.into_iter().flatten().fold(self.searches.next_due(), Instant::min);
            tokio::select! {
                biased;
                signal = signals.next() => break (Outcome::Interrupted, signal),
                () = sleep_until(tick) => {
                    if slow_start.is_some_and(|at| at <= tick) {
                        slow_start = None;
                        self.warn_of_silence();
                    }
                    if let Some(logs) = &mut self.logs {
                        logs.look_if_due(&self.waiter.gate);
                    }
                    if self.searches.start_if_due(&self.waiter.gate) {
                        progress.remind(&self.waiter.gate, Causes::default(), self.waiter.now());
                    }
                }
                causes = self.searches.next_reminder() => progress.remind(&self.waiter.gate, causes, self.waiter.now()),
                outcome = self.waiter.advance(progressed_at) => if let Some(outcome) = outcome {
                    break (outcome, "");
                },
            }
            progress.show(&mut self.waiter.gate, started.elapsed());
        };
        progress.show(&mut self.waiter.gate, started.elapsed());
        ended
    }

    fn progressed_at(&self, started: Instant) -> Option<Instant> {
        let client = self.client.as_ref()?;
        if client.is_running_plugin() {
            Some(Instant::now().min(started + SLOW_PLUGIN))
        } else {
            client.progressed_at()
        }
    }

    fn why_no_answer(&self, source: Option<&Source>) -> String {
        match (source, &self.client) {
            (Some(Source::Cluster(_)) | None, Some(client)) => client.why_no_answer(),
            (Some(Source::Url(probe)), _) if let Some(error) = probe.host().and_then(dns::why_unresolved) => {
                error.to_string()
            }
            _ if files::being_read().is_some() => "no answer in time: a file is still being read".into(),
            _ => "no answer in time".into(),
        }
    }

    fn warn_of_silence(&self) {
        let is_silent = |client: &&Rc<Client>| client.progressed_at().is_none_or(|at| at.elapsed() > SLOW_START / 2);
        if let Some(client) = self.client.as_ref().filter(is_silent).filter(|_| !self.waiter.gate.has_heard_from_all())
        {
            tracing::warn!("{} yet", client.why_no_answer());
        }
    }

    fn time_to_explain(&self, outcome: Outcome, now: Duration) -> Duration {
        match (outcome, self.settings.timeout) {
            (Outcome::Interrupted, _) => EXPLAIN_AFTER_SIGNAL,
            // The only lists took what they needed; if they met silence, so would we.
            (_, Some(Duration::ZERO))
                if self.waiter.gate.verdicts().iter().all(|verdict| verdict.state != State::Unknown) =>
            {
                EXPLAIN_FOR
            }
            (_, Some(deadline)) => (deadline + EXPLAIN_PAST_DEADLINE).saturating_sub(now).min(EXPLAIN_FOR),
            (_, None) => EXPLAIN_FOR,
        }
    }

    fn headline(&self, outcome: Outcome, signal: &str, held_for: Option<Duration>) -> String {
        let verdicts = self.waiter.gate.verdicts();
        let ready = verdicts.iter().filter(|verdict| verdict.is_ready()).count();
        let elapsed = format!("{:.1}s", self.waiter.now().as_secs_f64());
        let mut tally = format!("{ready} of {} ready", count(verdicts.len(), "target"));
        if let Some(held_for) = held_for.filter(|held_for| *held_for < self.settings.stable_for) {
            tally += &format!(
                ", but for only {:.1}s of WAIT_STABLE_FOR={}",
                held_for.as_secs_f64(),
                duration(self.settings.stable_for)
            );
        }
        match outcome {
            Outcome::Ready => format!("passed after {elapsed}: {tally}"),
            Outcome::Failed => format!("failed after {elapsed}: {tally}"),
            Outcome::Timeout => format!("timed out after {elapsed}: {tally}"),
            Outcome::Interrupted => format!("interrupted by {signal} after {elapsed}: {tally}"),
            Outcome::Error => self.waiter.error.clone().unwrap_or_default(),
        }
    }
}
