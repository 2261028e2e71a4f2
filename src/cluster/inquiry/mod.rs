//! Answers the gate's questions, with lists alone. It keeps no state and no clock: the gate says when to look again.

mod events;
mod found;
mod pods;
mod revision;
mod workloads;

pub use pods::permissions;

use super::reader::{PAGE_SIZE, Reader, Selection};
use super::{api::Api, error::Error, watcher::Shared};
use crate::model::evidence::{Answer, Question, Root};
use crate::model::update::Seen;
use crate::plan::{Plan, feed::Desk, permission::Permission};
use futures_util::{StreamExt, stream};
use std::collections::{BTreeMap, BTreeSet};
use std::{cell::RefCell, rc::Rc, time::Duration};
use tokio::time::{Instant, sleep_until};

const IDLE_TIMEOUT: Duration = Duration::from_secs(10);
const AT_ONCE: usize = 16;

struct Inquiry<'a, A> {
    reader: Reader<'a, A>,
    shared: &'a Shared,
    plan: &'a Plan,
    /// The kinds and the rules that a warning has named.
    warned_of: RefCell<BTreeSet<String>>,
    /// When the server wants to hear from us again, after a 429.
    resumes_at: RefCell<Instant>,
}

/// Runs until the run ends.
pub async fn run<A: Api>(api: Rc<A>, shared: Rc<Shared>, mut desk: Desk) {
    let inquiry = Inquiry {
        reader: Reader { api: &*api, idle_timeout: IDLE_TIMEOUT },
        shared: &shared,
        plan: &shared.plan,
        warned_of: RefCell::default(),
        resumes_at: Instant::now().into(),
    };
    while let Some(questions) = desk.next_questions().await {
        let resumes_at = *inquiry.resumes_at.borrow();
        if resumes_at > Instant::now() {
            sleep_until(resumes_at).await;
        }
        let as_of = Instant::now();
        desk.answer(Box::pin(inquiry.answer_all(&questions)).await, as_of).await;
    }
}

/// Questions that share their lists.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Group<'a> {
    PodsIn(&'a str),
    Workloads,
    Alone(usize),
}

impl<A: Api> Inquiry<'_, A> {
    async fn answer_all(&self, questions: &[Question]) -> Vec<Answer> {
        let mut groups: BTreeMap<Group, Vec<usize>> = BTreeMap::new();
        for (index, question) in questions.iter().enumerate() {
            let group = match question {
                Question::Pods { fact, .. } => Group::PodsIn(fact.key.namespace()),
                Question::Workloads(_) => Group::Workloads,
                Question::Claim(_) | Question::RemovedJob { .. } => Group::Alone(index),
            };
            groups.entry(group).or_default().push(index);
        }
        let answers = RefCell::new(vec![Answer::Verdict(None); questions.len()]);
        let answer_group = async |group: Vec<usize>| {
            let asked: Vec<&Question> = group.iter().map(|index| &questions[*index]).collect();
            let found = match self.answer(&asked).await {
                Ok(found) => found,
                Err(Error::MissingRule(rule)) => vec![Answer::Forbidden(rule); group.len()],
                Err(error) => {
                    // An object that is pending anyway keeps its own reason, which would hide this.
                    if self.plan.patience.fail_stuck_after.is_some()
                        && self.warned_of.borrow_mut().insert(error.to_string())
                    {
                        tracing::warn!("cannot tell whether Pods are stuck, and will try again: {error}");
                    }
                    vec![Answer::Failed(error.to_string()); group.len()]
                }
            };
            group.into_iter().zip(found).for_each(|(index, answer)| answers.borrow_mut()[index] = answer);
        };
        stream::iter(groups.into_values()).for_each_concurrent(AT_ONCE, &answer_group).await;
        answers.into_inner()
    }

    async fn answer(&self, questions: &[&Question]) -> Result<Vec<Answer>, Error> {
        Ok(match questions {
            [Question::Claim(claim)] => vec![Answer::Verdict(self.unconsumed_claim(claim).await?)],
            [Question::RemovedJob { key, uid }] => vec![Answer::Verdict(self.removed_job(key, uid).await?)],
            [Question::Workloads(_), ..] => {
                let root = |question: &&Question| {
                    if let Question::Workloads(root) = question { Some(root.clone()) } else { None }
                };
                Box::pin(self.workloads(&questions.iter().filter_map(root).collect::<Vec<Root>>())).await?
            }
            _ => self.pods(questions, false).await?,
        })
    }

    /// A consistent list. A refusal is warned of once, if there is `what` cannot be told for it.
    async fn list(
        &self,
        selection: Selection<'_>,
        what: Option<&str>,
        each: &mut dyn FnMut(Seen),
    ) -> Result<(), Error> {
        let _connection = self.shared.connections.take().await;
        let Err(error) = self.reader.list(selection, Some(PAGE_SIZE), each).await else { return Ok(()) };
        self.heed(&error);
        if !error.is_forbidden() {
            return Err(error);
        }
        let rule = format!("missing {}", Permission::new(selection.resource, selection.namespace, &["list"]));
        if let Some(what) = what
            && self.warned_of.borrow_mut().insert(selection.resource.kind.clone())
        {
            tracing::warn!("cannot tell {what}: {rule}");
        }
        Err(Error::MissingRule(rule))
    }

    fn heed(&self, error: &Error) {
        if let Some(delay) = error.retry_after() {
            self.resumes_at.replace(Instant::now() + delay);
        }
    }
}

/// For evidence that an answer can do without.
fn unless_forbidden<T: Default>(result: Result<T, Error>) -> Result<T, Error> {
    match result {
        Err(Error::MissingRule(_)) => Ok(T::default()),
        other => other,
    }
}
