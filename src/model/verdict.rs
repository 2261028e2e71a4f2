//! What is said of one object or one target: a state, always with a reason.

use std::borrow::Cow;

/// Ordered by how much it blocks a run, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum State {
    Failed,
    /// Only a target is ever unknown: we have no current view of its objects.
    Unknown,
    Pending,
    Ready,
}

impl State {
    pub fn as_str(self) -> &'static str {
        match self {
            State::Failed => "failed",
            State::Unknown => "unknown",
            State::Pending => "pending",
            State::Ready => "ready",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Caveat {
    /// The reason is logged as a warning: the verdict is weak, or waiting is unlikely to change it.
    Warning,
    /// The object holds, but its reason is worth a line in the summary.
    Remark,
    /// A failure that may be left over from before, and counts only once it has stood for a while.
    Provisional,
    /// It will hold unless evidence that is on its way says otherwise, which is not worth a line.
    Unconfirmed,
    /// The object does not run what its manifest says, so its status is another release's.
    Differs,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Verdict {
    pub state: State,
    pub reason: Cow<'static, str>,
    pub caveat: Option<Caveat>,
}

impl Verdict {
    pub fn new(state: State, reason: impl Into<Cow<'static, str>>) -> Self {
        Verdict { state, reason: reason.into(), caveat: None }
    }

    pub fn ready(reason: impl Into<Cow<'static, str>>) -> Self {
        Self::new(State::Ready, reason)
    }

    pub fn pending(reason: impl Into<Cow<'static, str>>) -> Self {
        Self::new(State::Pending, reason)
    }

    pub fn failed(reason: impl Into<Cow<'static, str>>) -> Self {
        Self::new(State::Failed, reason)
    }

    pub fn unknown(reason: impl Into<Cow<'static, str>>) -> Self {
        Self::new(State::Unknown, reason)
    }

    pub fn with(self, caveat: Caveat) -> Self {
        Verdict { caveat: Some(caveat), ..self }
    }

    pub fn is_ready(&self) -> bool {
        self.state == State::Ready
    }
}

/// What a check on fields comes to, and why.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Holds(String),
    Unmet(String),
    /// It cannot be evaluated. That is as bad as `Unmet` in `for`, and must not count as `Unmet` in `failOn`.
    Undecided(String),
}

impl From<Outcome> for Verdict {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Holds(reason) => Verdict::ready(reason),
            Outcome::Unmet(reason) | Outcome::Undecided(reason) => Verdict::pending(reason),
        }
    }
}
