//! Helm 3 and Helm 4, installing a chart that has the library vendored.

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use super::namespace::Namespace;
use super::process::{Running, start};
use super::project_path;

pub const RELEASE: &str = "shop";

#[derive(Clone, Copy)]
pub struct Helm(&'static str);

pub const HELM_3: Helm = Helm("helm3");
pub const HELM_4: Helm = Helm("helm4");

impl Helm {
    pub fn program(self) -> &'static str {
        self.0
    }

    pub fn namespace(self, name: &str) -> Namespace {
        Namespace::restricted(&format!("{name}-{}", self.0))
    }
}

pub struct Release<'a> {
    helm: Helm,
    namespace: &'a Namespace,
    folder: TempDir,
}

impl<'a> Release<'a> {
    /// Works on a copy of the chart, so that the work tree stays as it is.
    pub fn of(chart: &str, helm: Helm, namespace: &'a Namespace) -> Self {
        let folder = TempDir::new().unwrap();
        copy_with_library(chart, &folder.path().join("chart"));
        Self { helm, namespace, folder }
    }

    pub fn add_template(&self, name: &str, text: &str) {
        std::fs::write(self.folder.path().join("chart/templates").join(name), text).unwrap();
    }

    pub fn install(&self, values: &Value) -> Running {
        self.helm(&["install", RELEASE, "./chart", "--values=-"], &values.to_string())
    }

    pub fn upgrade(&self, values: &Value) -> Running {
        self.helm(&["upgrade", RELEASE, "./chart", "--values=-"], &values.to_string())
    }

    pub fn uninstall(&self) -> Running {
        self.helm(&["uninstall", RELEASE], "")
    }

    pub fn helm(&self, arguments: &[&str], input: &str) -> Running {
        let mut command = Command::new(self.helm.0);
        command.args(arguments).args(["--namespace", &self.namespace.name]).current_dir(&self.folder);
        for home in ["HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME"] {
            command.env(home, self.folder.path().join("home"));
        }
        start(&mut command, input)
    }
}

pub fn copy_with_library(chart: &str, to: &Path) {
    copy(&project_path(chart), to);
    let vendored = to.join("charts");
    let _ = std::fs::remove_dir_all(&vendored);
    std::fs::create_dir(&vendored).unwrap();
    copy(&project_path("chart-snippets/readygate"), &vendored.join("readygate"));
}

fn copy(from: &Path, to: &Path) {
    start(Command::new("cp").args(["--recursive", "--dereference"]).arg(from).arg(to), "").finish().expect_success();
}

/// Turns each function that takes a `Helm` into one test for each major version.
macro_rules! with_each_helm {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            #[test]
            fn helm_3() {
                super::$test($crate::harness::helm::HELM_3);
            }

            #[test]
            fn helm_4() {
                super::$test($crate::harness::helm::HELM_4);
            }
        }
    )+};
}
pub(crate) use with_each_helm;
