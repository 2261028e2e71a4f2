//! What can go wrong with a request, and with a watch that is already open.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::Request;
use crate::support::{Value, eventually, json};

#[derive(Clone)]
pub enum Fault {
    /// The proxy's own answer. Each line of `headers` ends in CRLF.
    Answer { code: u16, headers: String, body: String },
    /// No answer, on a connection that stays open.
    Hang,
    /// The connection closes with no answer.
    HangUp,
    /// A 200 whose body begins with this text and goes no further.
    Stall(String),
    /// A 200 whose body is a space at a time, for ever.
    Drip,
    /// A 200 whose body is this text again and again, as fast as it is read.
    Flood(String),
    /// The real answer, but the connection closes before HTTP has marked its end.
    Unfinished,
    /// The real answer, edited.
    Edit(Arc<dyn Fn(String) -> String + Send + Sync>),
    /// The real answer, fetched at once and delivered after this long.
    Late(Duration),
    /// The same, delivered when the test says so.
    Hold(Latch),
    /// The real answer to an edited request.
    Rewrite(fn(&mut Request)),
}

impl Fault {
    pub fn body(code: u16, body: impl ToString) -> Fault {
        Fault::Answer { code, headers: String::new(), body: body.to_string() }
    }

    /// A refusal in the API's own form.
    pub fn status(code: u16) -> Fault {
        Fault::body(code, status(code))
    }

    pub fn retry_after(code: u16, seconds: u64) -> Fault {
        Fault::Answer { code, headers: format!("Retry-After: {seconds}\r\n"), body: status(code).to_string() }
    }

    pub fn edit_text(edit: impl Fn(String) -> String + Send + Sync + 'static) -> Fault {
        Fault::Edit(Arc::new(edit))
    }

    pub fn edit_json(edit: impl Fn(&mut Value) + Send + Sync + 'static) -> Fault {
        Fault::edit_text(move |text| {
            let mut answer = serde_json::from_str(&text).unwrap();
            edit(&mut answer);
            answer.to_string()
        })
    }
}

#[derive(Clone)]
pub enum Mishap {
    /// The stream ends cleanly, as at its timeout.
    End,
    /// The connection closes between two events.
    Cut,
    /// The connection closes halfway through the next event.
    CutMidEvent,
    /// The stream ends cleanly halfway through the next event, as a gateway may leave it.
    EndMidEvent,
    /// The connection stays open and carries nothing more.
    Silence,
    /// These bytes, and then silence.
    Send(String),
}

fn status(code: u16) -> Value {
    json!({"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Failure", "message": "injected", "code": code})
}

/// How a watch that has begun reports a failure.
pub fn error_event(code: u16) -> String {
    format!("{}\n", json!({"type": "ERROR", "object": status(code)}))
}

#[derive(Clone, Default)]
pub struct Latch {
    is_holding: Arc<AtomicBool>,
    is_released: Arc<AtomicBool>,
}

impl Latch {
    #[track_caller]
    pub fn wait_until_holding(&self) {
        eventually("an answer is held", || self.is_holding.load(Ordering::SeqCst).then_some(()));
    }

    pub fn release(&self) {
        self.is_released.store(true, Ordering::SeqCst);
    }

    pub(super) fn hold(&self) {
        self.is_holding.store(true, Ordering::SeqCst);
        eventually("the answer is released", || self.is_released.load(Ordering::SeqCst).then_some(()));
    }
}
