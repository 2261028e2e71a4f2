//! A control plane for one test, for faults that would disturb the others, or for the real controllers.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use super::Cluster;

pub struct PrivateCluster {
    pub cluster: Cluster,
    script: Child,
}

impl PrivateCluster {
    /// `flags` go to scripts/cluster/with-control-plane.
    pub fn start(flags: &[&str]) -> PrivateCluster {
        let mut script = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/cluster/with-control-plane"))
            .args(flags)
            .args(["sh", "-c", r#"echo "$READYGATE_TEST_CLUSTER" && exec cat"#])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let folder = BufReader::new(script.stdout.as_mut().unwrap()).lines().next();
        PrivateCluster { cluster: Cluster::at(folder.expect("the control plane starts").unwrap()), script }
    }

    pub fn stop_api_server(&self) {
        assert!(Command::new(self.cluster.file("apiserver")).arg("stop").status().unwrap().success());
    }

    pub fn start_api_server(&self) {
        assert!(Command::new(self.cluster.file("apiserver")).arg("start").status().unwrap().success());
    }
}

impl Drop for PrivateCluster {
    /// Waiting closes the script's input, which ends its command.
    fn drop(&mut self) {
        let _ = self.script.wait();
    }
}
