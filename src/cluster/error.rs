//! The ways in which a request to the API server fails.

use crate::k8s::object::join_present;
use crate::text;
use kube::core::Status;
use std::time::Duration;

const MAX_RETRY_AFTER: Duration = Duration::from_secs(3600);

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The server said no. `retry_after` is the header of that name, in seconds.
    #[error("{}", describe(status))]
    Status { status: Box<Status>, retry_after: Option<u64> },
    #[error("cannot reach the API server: {0}")]
    Unreachable(String),
    #[error("the API server's answer was cut off: {0}")]
    CutOff(String),
    #[error("the API server was silent for {}", text::duration(*.0))]
    Silent(Duration),
    #[error("the API server sent {0}")]
    Unreadable(&'static str),
    #[error("the API server ends every watch at once")]
    WatchesClose,
    /// A 403, put as the rule that would mend it.
    #[error("forbidden (403): {0}")]
    MissingRule(String),
    /// A token file or a credential plugin failed, and may do better next time.
    #[error("{0}")]
    Credentials(String),
    /// No retry can do better.
    #[error("{0}")]
    Fatal(String),
}

impl Error {
    pub fn code(&self) -> Option<u16> {
        self.status().map(|status| status.code)
    }

    fn status(&self) -> Option<&Status> {
        match self {
            Error::Status { status, .. } => Some(status),
            _ => None,
        }
    }

    pub fn is_forbidden(&self) -> bool {
        self.code() == Some(403)
    }

    pub fn is_fatal(&self) -> bool {
        matches!(self, Error::Fatal(_)) || matches!(self.code(), Some(400 | 405 | 406 | 414 | 422))
    }

    /// Whether the server says that the object `name` does not exist, rather than its kind or the path.
    pub fn is_absence_of(&self, name: &str) -> bool {
        let details = self.status().and_then(|status| status.details.as_ref());
        self.code() == Some(404) && details.is_some_and(|details| details.name == name)
    }

    pub fn retry_after(&self) -> Option<Duration> {
        let Error::Status { status, retry_after } = self else { return None };
        let advised = status.details.as_ref().map(|details| details.retry_after_seconds.into());
        Some(Duration::from_secs(retry_after.or(advised)?).min(MAX_RETRY_AFTER))
    }

    /// Who was refused, if a 403 says so.
    pub fn user(&self) -> Option<&str> {
        Some(self.status()?.message.split_once("User \"")?.1.split_once('"')?.0)
    }
}

fn describe(status: &Status) -> String {
    let name =
        http::StatusCode::from_u16(status.code).ok().and_then(|code| code.canonical_reason()).unwrap_or_default();
    let detail = if status.message == name { "" } else { &status.message };
    join_present(&format!("the API server answered {} {name}", status.code), &text::shorten(detail, 400))
}

impl From<kube::core::request::Error> for Error {
    fn from(_: kube::core::request::Error) -> Self {
        // What we are given is checked as it is read, so the fault is in a name or a token from the server.
        Error::Unreadable("a name or a version that does not fit in a URL")
    }
}
