//! Standard error. On a terminal it has colour, and live lines that stay below the log.

use super::outlet::Outlet;
use crate::config::environment::Environment;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, OnceLock};

struct Style {
    has_colour: bool,
    is_live: bool,
}

static STYLE: OnceLock<Style> = OnceLock::new();
static LOST_LINES: AtomicUsize = AtomicUsize::new(0);
static LIVE_LINES: Mutex<Vec<String>> = Mutex::new(Vec::new());
/// `None` if no thread can be started.
static OUTLET: LazyLock<Option<Outlet>> = LazyLock::new(|| Outlet::new(|drain| drain.to(Log)).ok());

/// Standard error, less its failures: there is nowhere left to tell of them, and a full disk may have room again.
struct Log;

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match io::stderr().write(bytes) {
            Err(error) if error.kind() != io::ErrorKind::WouldBlock => Ok(bytes.len()),
            written => written,
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn set_up(is_text: bool, shows_progress: bool, environment: &Environment) {
    let is_terminal = is_text && io::stderr().is_terminal() && !environment.is_dumb_terminal;
    STYLE.get_or_init(|| Style {
        has_colour: is_terminal && !environment.no_color,
        is_live: is_terminal && shows_progress,
    });
}

pub fn is_live() -> bool {
    STYLE.get().is_some_and(|style| style.is_live)
}

/// The terminal's columns and rows, as they are now.
pub fn size() -> (usize, usize) {
    terminal_size::terminal_size_of(io::stderr()).map_or((80, 24), |(width, height)| (width.0.into(), height.0.into()))
}

/// `text` in the colour of `meaning`, which is a state, an outcome or a level.
pub fn paint(text: &str, meaning: &str) -> String {
    let code = match meaning {
        _ if !STYLE.get().is_some_and(|style| style.has_colour) => return text.to_owned(),
        "ready" => 32,
        "pending" | "warning" => 33,
        "unknown" => 35,
        "debug" | "trace" => 2,
        _ => 31,
    };
    format!("\x1b[{code}m{text}\x1b[0m")
}

pub fn write(line: &str) {
    if !redraw(line, None) {
        LOST_LINES.fetch_add(1, Ordering::Relaxed);
    }
}

/// Whether the reader is close behind, so that lines which can wait need not.
pub fn has_room() -> bool {
    const CLOSE_BEHIND: usize = 64 << 10;
    OUTLET.as_ref().is_none_or(|outlet| outlet.unwritten_bytes() < CLOSE_BEHIND)
}

/// How many lines were dropped since the last call, because nothing was reading.
pub fn take_lost_lines() -> usize {
    LOST_LINES.swap(0, Ordering::Relaxed)
}

/// Waits until the reader has every line, or has stopped reading.
pub fn flush() {
    let _ = OUTLET.clone().map(|mut outlet| outlet.flush());
}

pub fn show_live(lines: Vec<String>) {
    redraw("", Some(lines));
}

/// Returns whether the text was taken.
fn redraw(line: &str, replacement: Option<Vec<String>>) -> bool {
    let mut text = String::new();
    // A panic while drawing finds the lock taken, and its message must still get out.
    let mut live = LIVE_LINES.try_lock().ok();
    if let Some(shown) = live.as_ref().filter(|shown| !shown.is_empty()) {
        // The erasing begins one column in. From the top left corner, tmux would save the screen in its scrollback.
        text += &format!("\r\x1b[{}A\x1b[K\x1b[C\x1b[J\r", shown.len());
    }
    text += line;
    if let Some((live, replacement)) = live.as_deref_mut().zip(replacement) {
        *live = replacement;
    }
    // With wrapping off, each takes exactly one row, even if the window has just shrunk.
    text.extend(live.iter().flat_map(|live| live.iter()).map(|line| format!("\x1b[?7l{line}\x1b[?7h\n")));
    match OUTLET.clone() {
        Some(mut outlet) => outlet.write_all(text.as_bytes()).is_ok(),
        None => Log.write_all(text.as_bytes()).is_ok(),
    }
}
