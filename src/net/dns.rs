//! Looks names up with the system's resolver, which blocks a thread and cannot be cancelled.
//!
//! A name has one look-up at a time. It outlives the try that began it, and serves every try until it ends.

use super::Error;
use std::collections::BTreeMap;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use tokio::sync::watch;

/// A silent nameserver costs 5 s for each search domain, and no try lasts that long. So an answer that took longer
/// than `SLOW` is used while the next is awaited, until it is `KEEP_SLOW` old. A prompt answer is never used again.
const SLOW: Duration = Duration::from_secs(1);
const KEEP_SLOW: Duration = Duration::from_secs(60);
const NO_ANSWER: &str = "no answer from DNS";

static NAMES: Mutex<BTreeMap<String, watch::Sender<Name>>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
struct Name {
    is_being_looked_up: bool,
    last: Option<Answer>,
}

#[derive(Clone)]
struct Answer {
    addresses: Result<Vec<SocketAddr>, String>,
    came_at: Instant,
    took: Duration,
}

pub async fn resolve(host: String, timeout: Duration) -> Result<Vec<SocketAddr>, Error> {
    let name = look_up(&host);
    let last = name.borrow().last.clone();
    let slow = last.filter(|last| last.took > SLOW && last.came_at.elapsed() < KEEP_SLOW).map(|last| last.addresses);
    let answer = match slow {
        Some(Ok(addresses)) => return Ok(addresses),
        slow => next_answer(name, timeout).await.or(slow),
    };
    answer.unwrap_or(Err(NO_ANSWER.into())).map_err(|cause| Error::Resolve { host, cause })
}

/// For where the answer itself is the evidence, so that no earlier one will do.
pub async fn resolve_afresh(host: String, timeout: Duration) -> Result<Vec<SocketAddr>, Error> {
    let answer = next_answer(look_up(&host), timeout).await;
    answer.unwrap_or(Err(NO_ANSWER.into())).map_err(|cause| Error::Resolve { host, cause })
}

async fn next_answer(mut name: watch::Receiver<Name>, timeout: Duration) -> Option<Result<Vec<SocketAddr>, String>> {
    let name = tokio::time::timeout(timeout, name.wait_for(|name| !name.is_being_looked_up)).await.ok()?.ok()?;
    name.last.clone().map(|last| last.addresses)
}

/// Why `host` cannot be reached yet, if its first look-up is still under way.
pub fn why_unresolved(host: &str) -> Option<Error> {
    let is_awaited = names().get(host).is_some_and(|name| name.borrow().last.is_none());
    is_awaited.then(|| Error::Resolve { host: host.to_owned(), cause: NO_ANSWER.into() })
}

/// Begins a look-up, unless one is under way.
fn look_up(host: &str) -> watch::Receiver<Name> {
    let name = names().entry(host.to_owned()).or_default().clone();
    let (host, receiver) = (host.to_owned(), name.subscribe());
    if name.send_if_modified(|name| !std::mem::replace(&mut name.is_being_looked_up, true)) {
        tokio::task::spawn_blocking(move || {
            let began = Instant::now();
            let addresses = (host, 0).to_socket_addrs().map(Vec::from_iter).map_err(|error| describe(&error));
            let last = Some(Answer { addresses, came_at: Instant::now(), took: began.elapsed() });
            name.send_replace(Name { is_being_looked_up: false, last });
        });
    }
    receiver
}

/// The standard library passes on only the C library's words, which do not say DNS. These are glibc's and musl's.
fn describe(error: &std::io::Error) -> String {
    let words = Error::root_of(error).to_string();
    match words.trim_start_matches("failed to lookup address information: ") {
        "temporary failure in name resolution" | "try again" => NO_ANSWER.into(),
        "name or service not known" | "name does not resolve" => "DNS has no such name".into(),
        other => format!("DNS: {other}"),
    }
}

fn names() -> MutexGuard<'static, BTreeMap<String, watch::Sender<Name>>> {
    NAMES.lock().unwrap_or_else(PoisonError::into_inner)
}
