//! What a finished run left behind.

use std::fmt;
use std::time::Duration;

use serde_json::Value;

pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    /// Null if the run wrote no report.
    pub report: Value,
    pub elapsed: Duration,
}

impl Outcome {
    #[track_caller]
    pub fn assert_code(self, code: i32) -> Outcome {
        assert!(self.code == code, "expected exit code {code}: {self}");
        self
    }

    /// Asserts the report's `outcome`, and the exit code that goes with it.
    #[track_caller]
    pub fn assert_outcome(self, outcome: &str) -> Outcome {
        assert!(self.report["outcome"] == outcome, "expected the outcome {outcome}: {self}");
        self.assert_code(i32::from(outcome != "ready"))
    }

    #[track_caller]
    pub fn assert_ready(self) -> Outcome {
        self.assert_outcome("ready")
    }

    #[track_caller]
    pub fn assert_failed(self) -> Outcome {
        self.assert_outcome("failed")
    }

    /// Asserts that the deadline came with a target pending, and none unknown or failed.
    #[track_caller]
    pub fn assert_pending(self) -> Outcome {
        let states = self.states();
        let is_pending = states.contains(&"pending") && states.iter().all(|state| ["pending", "ready"].contains(state));
        assert!(is_pending, "expected a pending target: {self}");
        self.assert_outcome("timeout")
    }

    pub fn targets(&self) -> &[Value] {
        self.report["targets"].as_array().map_or(&[], Vec::as_slice)
    }

    pub fn states(&self) -> Vec<&str> {
        self.targets().iter().map(|target| target["state"].as_str().unwrap()).collect()
    }

    /// The report's entry for the first target whose canonical form holds `part`.
    #[track_caller]
    pub fn target(&self, part: &str) -> &Value {
        let found = self.targets().iter().find(|target| target["target"].as_str().unwrap().contains(part));
        found.unwrap_or_else(|| panic!("no target {part:?}: {self}"))
    }

    /// Every target's reason and every object's, one to a line.
    pub fn reasons(&self) -> String {
        let entries = self.targets().iter().chain(self.objects());
        entries.map(|entry| entry["reason"].as_str().unwrap()).collect::<Vec<_>>().join("\n")
    }

    /// Every target's causes, one to a line.
    pub fn causes(&self) -> String {
        let causes = self.targets().iter().flat_map(|target| target["causes"].as_array().unwrap());
        causes.map(|cause| format!("{}\n", cause.as_str().unwrap())).collect()
    }

    /// The matched objects of all targets.
    pub fn objects(&self) -> Vec<&Value> {
        self.targets().iter().filter_map(|target| target["objects"].as_array()).flatten().collect()
    }

    /// The matched objects' names, sorted.
    pub fn object_names(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.objects().iter().map(|object| object["name"].as_str().unwrap()).collect();
        names.sort_unstable();
        names
    }

    /// Standard error as JSON lines.
    #[track_caller]
    pub fn log(&self) -> Vec<Value> {
        let parse = |line| serde_json::from_str(line).unwrap_or_else(|_| panic!("not a JSON line: {line}"));
        self.stderr.lines().map(parse).collect()
    }

    /// The JSON log's warnings, one to a line.
    pub fn warnings(&self) -> String {
        let is_warning = |line: &Value| line["level"].as_str().unwrap().to_lowercase().starts_with("warn");
        self.log().into_iter().filter(is_warning).map(|line| format!("{line}\n")).collect()
    }

    /// All that the run wrote, anywhere.
    pub fn everything(&self) -> String {
        format!("{}\n{}\n{}", self.stdout, self.stderr, self.report)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "exit code {}\nstdout: {}\nstderr: {}\nreport: {}",
            self.code, self.stdout, self.stderr, self.report
        )
    }
}
