//! One object as one target holds it. There may be hundreds of thousands, so it is two pointers and some flags.

use crate::model::fact::{Fact, Judgement, Key};
use crate::model::verdict::{Caveat, State, Verdict};
use std::{borrow::Borrow, cmp::Ordering, rc::Rc};

pub struct Member {
    pub fact: Rc<Fact>,
    pub judgement: Rc<Judgement>,
    /// The judgement's state, unless that is a failure that has yet to stand, or a result that we did not see.
    pub state: State,
    pub presence: Presence,
    /// For a Service: its EndpointSlices decide.
    pub asks_endpoints: bool,
    /// For a Job: we saw it before it finished.
    pub seen_running: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Live,
    /// A Job that is gone, and whose result we know.
    Kept,
    /// A Job that is gone, and whose result we never saw.
    Unseen,
    /// It does not count; the verdict's reason says why.
    LeftOut,
}

impl Member {
    pub fn new(fact: Rc<Fact>, judgement: Rc<Judgement>) -> Self {
        let (state, presence) = match &*judgement {
            Judgement::Verdict(verdict) => (verdict.state, Presence::Live),
            Judgement::AskEndpoints | Judgement::AskPods(_) | Judgement::AskWorkloads(_) => {
                (State::Pending, Presence::Live)
            }
            Judgement::LeftOut(_) | Judgement::Unrelated(_) => (State::Pending, Presence::LeftOut),
        };
        Member { fact, judgement, state, presence, asks_endpoints: false, seen_running: false }
    }

    pub fn with_result_unseen(self) -> Self {
        Member { state: State::Pending, presence: Presence::Unseen, ..self }
    }

    pub fn caveat(&self) -> Option<Caveat> {
        match &*self.judgement {
            _ if self.presence == Presence::Unseen => Some(Caveat::Warning),
            Judgement::Verdict(verdict) => verdict.caveat,
            _ => None,
        }
    }

    pub fn verdict(&self) -> Verdict {
        let kind = if self.fact.pods.is_some() { "Job" } else { "Pod" };
        let reason = match (&*self.judgement, self.presence) {
            (_, Presence::Unseen) => format!("the {kind} was removed, and we did not see its result").into(),
            (Judgement::Verdict(verdict), Presence::Kept) => {
                format!("{} (the {kind} has since been removed)", verdict.reason).into()
            }
            (Judgement::Verdict(verdict) | Judgement::AskPods(verdict) | Judgement::AskWorkloads(verdict), _) => {
                verdict.reason.clone()
            }
            (Judgement::AskEndpoints, _) => "no endpoints".into(),
            (Judgement::LeftOut(why) | Judgement::Unrelated(why), _) => (*why).into(),
        };
        Verdict { state: self.state, reason, caveat: self.caveat() }
    }
}

// A member is its key to a set, which spares the copy of the key that a map would hold.
impl Borrow<Key> for Member {
    fn borrow(&self) -> &Key {
        &self.fact.key
    }
}

impl Ord for Member {
    fn cmp(&self, other: &Self) -> Ordering {
        self.fact.key.cmp(&other.fact.key)
    }
}

impl PartialOrd for Member {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Member {
    fn eq(&self, other: &Self) -> bool {
        self.fact.key == other.fact.key
    }
}

impl Eq for Member {}
