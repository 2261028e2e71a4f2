//! The way out for all that a wait writes. A thread does the writing, so a reader that has stopped cannot stop us.
//!
//! A slow reader gets everything: once the queue is full, we wait for it. Only one that takes nothing is given up on.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Write};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const MAX_QUEUED_BYTES: usize = 1 << 20;
/// A pipe makes room by the page, so this is the least progress that can be seen.
const PAGE_BYTES: usize = 4096;
/// How long a reader may take nothing, in the course of a run and once the run is overdue. The log may be given up on
/// just as the run becomes overdue, and the report only after that, so the second must fit the promised time that is left.
const PATIENCE: Duration = Duration::from_secs(5);
const PATIENCE_WHEN_OVERDUE: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(20);

static OVERDUE_AT: Mutex<Option<Instant>> = Mutex::new(None);

/// Says by when the run should have ended. The earliest such time counts.
pub fn overdue_at(at: Instant) {
    let mut earliest = locked(&OVERDUE_AT);
    *earliest = Some(earliest.map_or(at, |earliest| earliest.min(at)));
}

#[derive(Clone)]
pub struct Outlet(Arc<Shared>);

/// The thread's end of an outlet.
pub struct Drain(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    queue: VecDeque<Vec<u8>>,
    /// What is queued, or is being written.
    unwritten_bytes: usize,
    /// When the reader last took something, or had nothing to take.
    progressed_at: Instant,
    is_closed: bool,
    ended: Option<Result<(), Arc<io::Error>>>,
}

impl Outlet {
    /// `deliver` runs on the thread. It opens the destination, which can block too, and drains into it.
    pub fn new(deliver: impl FnOnce(&Drain) -> io::Result<()> + Send + 'static) -> io::Result<Self> {
        let (queue, progressed_at) = (VecDeque::new(), Instant::now());
        let state = Mutex::new(State { queue, unwritten_bytes: 0, progressed_at, is_closed: false, ended: None });
        let shared = Arc::new(Shared { state, changed: Condvar::new() });
        let drain = Drain(shared.clone());
        std::thread::Builder::new().spawn(move || {
            let ended = deliver(&drain).map_err(Arc::new);
            drain.0.change(|state| state.ended = Some(ended));
        })?;
        Ok(Outlet(shared))
    }

    pub fn unwritten_bytes(&self) -> usize {
        locked(&self.0.state).unwritten_bytes
    }

    /// Waits until `deliver` has returned.
    pub fn close(self) -> io::Result<()> {
        self.0.change(|state| state.is_closed = true);
        self.wait_until(|state| state.ended.is_some())
    }

    fn wait_until(&self, is_done: impl Fn(&State) -> bool) -> io::Result<()> {
        let mut state = locked(&self.0.state);
        loop {
            if let Some(Err(error)) = &state.ended {
                return Err(io::Error::other(error.clone()));
            }
            if is_done(&state) {
                return Ok(());
            }
            let is_overdue = locked(&OVERDUE_AT).is_some_and(|at| at <= Instant::now());
            if state.progressed_at.elapsed() > if is_overdue { PATIENCE_WHEN_OVERDUE } else { PATIENCE } {
                return Err(io::Error::other("nothing reads from it"));
            }
            let asked_at = Instant::now();
            state = self.0.changed.wait_timeout(state, TICK).unwrap_or_else(PoisonError::into_inner).0;
            // If we overslept, the process was stopped or starved, and that is not the reader's fault.
            state.progressed_at = Instant::now().min(state.progressed_at + asked_at.elapsed().saturating_sub(TICK * 2));
        }
    }
}

impl Write for Outlet {
    /// Queues all of `bytes` or none, so a line is never cut.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.wait_until(|state| state.unwritten_bytes < MAX_QUEUED_BYTES)?;
        self.0.change(|state| {
            if state.unwritten_bytes == 0 {
                state.progressed_at = Instant::now();
            }
            state.unwritten_bytes += bytes.len();
            state.queue.push_back(bytes.to_vec());
        });
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.wait_until(|state| state.unwritten_bytes == 0)
    }
}

impl Drain {
    /// Writes what is queued to `output`, which has no buffer, until the outlet is closed.
    pub fn to(&self, mut output: impl Write) -> io::Result<()> {
        while let Some(bytes) = self.next() {
            let mut rest = &bytes[..];
            while !rest.is_empty() {
                match output.write(&rest[..rest.len().min(PAGE_BYTES)]) {
                    Ok(0) => return Err(ErrorKind::WriteZero.into()),
                    Ok(taken) => {
                        rest = &rest[taken..];
                        self.0.change(|state| {
                            state.unwritten_bytes -= taken;
                            state.progressed_at = Instant::now();
                        });
                    }
                    // A parent such as Node.js hands down a pipe that does not block.
                    Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                        std::thread::sleep(TICK)
                    }
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(())
    }

    fn next(&self) -> Option<Vec<u8>> {
        let is_idle = |state: &mut State| state.queue.is_empty() && !state.is_closed;
        let state = self.0.changed.wait_while(locked(&self.0.state), is_idle);
        state.unwrap_or_else(PoisonError::into_inner).queue.pop_front()
    }
}

impl Shared {
    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut locked(&self.state));
        self.changed.notify_all();
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
