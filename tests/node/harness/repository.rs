//! A git repository for Argo CD to read, on the branch `main`.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::helm::copy_with_library;
use super::objects::Manifest;
use super::process::start;

/// The folder that holds an Application's chart or manifests.
pub const SOURCE: &str = "apps";

pub struct Repository(TempDir);

impl Repository {
    pub fn empty() -> Self {
        let repository = Self(TempDir::new().unwrap());
        repository.git(&["init", "--initial-branch=main"]);
        repository
    }

    pub fn of_chart(chart: &str) -> Self {
        let repository = Self::empty();
        copy_with_library(chart, &repository.0.path().join(SOURCE));
        repository
    }

    pub fn url(&self) -> String {
        format!("file://{}", self.0.path().display())
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Merges `changes` into the chart's values.
    pub fn set_values(&self, changes: Value) {
        let path = self.0.path().join(SOURCE).join("values.yaml");
        let values = fs::read_to_string(&path).map_or(json!({}), |text| serde_yaml::from_str(&text).unwrap());
        fs::write(path, values.with(changes).to_string()).unwrap();
    }

    /// Returns the commit's hash.
    pub fn commit(&self) -> String {
        // The example ignores its charts/, and the node has nowhere to fetch the library from.
        self.git(&["add", "--all", "--force"]);
        self.git(&["-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "--message=Change"]);
        self.git(&["rev-parse", "HEAD"]).trim().to_owned()
    }

    pub fn tag(&self, name: &str) {
        self.git(&["tag", name]);
    }

    #[track_caller]
    fn git(&self, arguments: &[&str]) -> String {
        // Neither the user's settings nor the GIT_DIR of a hook that runs the tests may reach this repository.
        let mut command = Command::new("git");
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
        start(command.current_dir(&self.0).args(arguments), "").finish().expect_success()
    }
}
