//! What a Pod's status leaves out: its Events, its claims and its log.

use super::events::Occurrence;
use super::excerpt;
use super::search::{MAX_LOG_BYTES, Search, ToldPod};
use crate::config::settings::Explain;
use crate::readiness::trouble::{Sort, Trouble};

/// Enough to reach the top of a long stack trace. Only an excerpt is shown.
const LOG_LINES: i64 = 500;
const FEW_LOG_LINES: i64 = 20;
/// Lines of a log or a message are shown for this many of a target's Pods.
const MOST_EXCERPTS: usize = 5;

impl Search<'_> {
    pub async fn add_pod_details(&mut self) {
        let mut excerpts = 0;
        for pod in std::mem::take(&mut self.examples) {
            let (place, line) = &pod.told;
            self.place = *place;
            if pod.trouble.sort == Sort::Unschedulable {
                self.tell_of_claims(&pod).await;
                continue;
            }
            let output = if excerpts < MOST_EXCERPTS { self.output_of(&pod).await } else { Vec::new() };
            excerpts += usize::from(!output.is_empty());
            self.say_more(line, "", &output);
            let events = self.events("Pod", &pod.namespace, &pod.name, &pod.uid).await;
            let warnings = events.iter().filter(|event| adds_to(event, &pod.trouble));
            // A liveness probe that kills a container matters more than the readiness probe that fails beside it.
            let (readiness, others): (Vec<_>, Vec<_>) = warnings.partition(|it| it.message.starts_with("Readiness"));
            let news: Vec<String> = others.iter().chain(&readiness).take(2).map(ToString::to_string).collect();
            self.say_more(line, &news.join("; "), &[]);
        }
    }

    async fn tell_of_claims(&mut self, pod: &ToldPod) {
        let is_about_volumes = pod.trouble.detail.to_lowercase().contains("volume");
        for claim in pod.claims.iter().filter(|_| is_about_volumes).take(2) {
            let events = self.events("PersistentVolumeClaim", &pod.namespace, claim, "").await;
            match events.iter().find(|event| event.is_warning).or(events.first()) {
                Some(event) if event.reason != "ProvisioningSucceeded" => {
                    self.say(format!("persistentvolumeclaim/{claim}: {event}"))
                }
                Some(_) => {}
                None => self.say(format!("pod/{} uses persistentvolumeclaim/{claim}", pod.name)),
            }
        }
    }

    /// What the container itself has said: a termination message of many lines, and its log.
    async fn output_of(&mut self, pod: &ToldPod) -> Vec<String> {
        let Trouble { container: Some(container), detail, sort, running_since, .. } = &pod.trouble else {
            return Vec::new();
        };
        let labelled = |source: &str, lines: Vec<String>| -> Vec<String> {
            lines.iter().map(|line| format!("{source} of {container}: {line}")).collect()
        };
        // Another gate's log ends as its message does.
        if detail.starts_with("readygate: ") {
            return labelled("message", excerpt::first_lines(detail));
        }
        let message = if detail.trim().contains('\n') { excerpt::last_lines(detail) } else { Vec::new() };
        let (mut log, is_followed) = (Vec::new(), self.explainer.follows_logs && self.read_of("Job").is_some());
        if self.explainer.level == Explain::Logs && (*sort <= Sort::Restarted || *sort == Sort::Running) {
            log = self.log_of(pod).await;
            // With FallbackToLogsOnError, the message is the end of the log.
            log.retain(|line| !message.contains(line) && line.trim() != detail.trim());
        } else if detail.trim().is_empty() && !is_followed && (*sort <= Sort::Restarted || running_since.is_some()) {
            self.say_aside("to see what it logged, use --explain=logs, or explain: logs in a chart".into());
        }
        [labelled("message", message), labelled("log", log)].concat()
    }

    async fn log_of(&mut self, pod: &ToldPod) -> Vec<String> {
        let is_previous = pod.trouble.sort == Sort::Restarted;
        let mut log = self.log_tail(pod, is_previous, LOG_LINES).await.unwrap_or_default();
        // The limit cuts off the end, which is the part that we want.
        if log.len() >= MAX_LOG_BYTES {
            log = self.log_tail(pod, is_previous, FEW_LOG_LINES).await.unwrap_or_default();
        }
        // The kubelet answers 200 with this when the container has just been replaced.
        if log.starts_with("unable to retrieve container logs for") { Vec::new() } else { excerpt::last_lines(&log) }
    }
}

/// Whether an Event says something that the trouble does not.
fn adds_to(event: &Occurrence, Trouble { sort, detail, .. }: &Trouble) -> bool {
    let root = event.message.rsplit(": ").next().unwrap_or_default();
    let is_past = event.reason == "FailedScheduling" || event.reason == "FailedMount" && *sort != Sort::Unclear;
    let is_echo = event.reason == "BackOff" || event.message.starts_with("Error: ") || detail.contains(root);
    let is_symptom = *sort <= Sort::Restarted && event.message.starts_with("Readiness");
    event.is_warning && !is_past && !is_echo && !is_symptom
}
