//! A real terminal, which is a tmux server of the test's own.

use std::process::Command;

use tempfile::TempDir;

use super::{binary, eventually};

pub struct Terminal(TempDir);

impl Terminal {
    /// Runs the shell `command` with `readygate` on its PATH. The screen stays once the command has ended.
    pub fn run(command: &str, (columns, rows): (u16, u16)) -> Terminal {
        let terminal = Terminal(tempfile::tempdir().unwrap());
        std::os::unix::fs::symlink(binary(), terminal.0.path().join("readygate")).unwrap();
        let script = format!("PATH=$HOME:$PATH; {command}; exec cat");
        terminal.tmux(&["new-session", "-d", "-x", &columns.to_string(), "-y", &rows.to_string(), "sh", "-c", &script]);
        terminal
    }

    fn tmux(&self, arguments: &[&str]) -> String {
        let output = Command::new("tmux")
            .args(["-u", "-f", "/dev/null", "-S", "socket"])
            .args(arguments)
            .env_clear()
            .envs([("HOME", self.0.path().into()), ("PATH", std::env::var_os("PATH").unwrap())])
            .current_dir(&self.0)
            .output()
            .expect("this test needs tmux");
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    /// Keys are text, or names such as `Tab`.
    pub fn press(&self, keys: &[&str]) {
        self.tmux(&[&["send-keys"], keys].concat());
    }

    /// Waits until `text` shows, and returns the screen with all that has scrolled off it.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        let capture = || self.tmux(&["capture-pane", "-p", "-S", "-"]).trim_end().to_owned();
        eventually(&format!("{text:?} on the screen"), || Some(capture()).filter(|shown| shown.contains(text)))
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.tmux(&["capture-pane", "-p", "-S", "-"]));
        }
        self.tmux(&["kill-server"]);
    }
}
