//! Runs kubectl, Helm and readygate. Output goes to files, so that a command left running never blocks on a pipe.

use std::fs;
use std::io::{Seek, Write};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

use super::PATIENCE;

pub struct Running {
    command: String,
    child: Child,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

pub struct Finished {
    command: String,
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

pub fn start(command: &mut Command, input: &str) -> Running {
    let mut stdin = tempfile::tempfile().unwrap();
    stdin.write_all(input.as_bytes()).unwrap();
    stdin.rewind().unwrap();
    let (stdout, stderr) = (NamedTempFile::new().unwrap(), NamedTempFile::new().unwrap());
    let spawned = command.stdin(stdin).stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap()).spawn();
    let child = spawned.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    Running { command: format!("{command:?}"), child, stdout, stderr }
}

impl Running {
    #[track_caller]
    pub fn assert_still_waiting(&mut self) {
        let ended = self.child.try_wait().unwrap().is_some();
        assert!(!ended, "{} ended too early:\n{}{}", self.command, read(&self.stdout), read(&self.stderr));
    }

    #[track_caller]
    pub fn await_stderr(&self, phrase: &str) {
        super::eventually(phrase, || read(&self.stderr).contains(phrase).then_some(()));
    }

    pub fn signal(&self, name: &str) {
        start(Command::new("sh").args(["-c", &format!("kill -s {name} {}", self.child.id())]), "")
            .finish()
            .expect_success();
    }

    #[track_caller]
    pub fn finish(mut self) -> Finished {
        let started = Instant::now();
        loop {
            if let Some(status) = self.child.try_wait().unwrap() {
                let (stdout, stderr) = (read(&self.stdout), read(&self.stderr));
                return Finished { command: self.command.clone(), succeeded: status.success(), stdout, stderr };
            }
            assert!(started.elapsed() < PATIENCE, "{} never ended:\n{}", self.command, read(&self.stderr));
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Finished {
    /// Returns standard output.
    #[track_caller]
    pub fn expect_success(self) -> String {
        assert!(self.succeeded, "{} failed:\n{}{}", self.command, self.stdout, self.stderr);
        self.stdout
    }

    /// Returns all that a user would see.
    #[track_caller]
    pub fn expect_failure(self) -> String {
        assert!(!self.succeeded, "{} should have failed:\n{}{}", self.command, self.stdout, self.stderr);
        self.stdout + &self.stderr
    }
}

fn read(file: &NamedTempFile) -> String {
    fs::read_to_string(file).unwrap()
}
