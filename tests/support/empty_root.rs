//! The static binary alone in a root folder, as in a `FROM scratch` image. A user namespace stands in for root.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::{Account, Gate, Namespace};

pub const MOUNT: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

/// READYGATE_BIN, else dist/readygate.
pub fn static_binary() -> PathBuf {
    let built = Path::new(env!("CARGO_MANIFEST_DIR")).join("dist/readygate");
    let path = std::env::var_os("READYGATE_BIN").map_or(built, PathBuf::from);
    assert!(path.is_file(), "this test needs the static binary at {}: run scripts/build", path.display());
    std::path::absolute(path).unwrap()
}

pub struct EmptyRoot(TempDir);

impl EmptyRoot {
    pub fn new() -> EmptyRoot {
        let probe = Command::new("unshare").args(["--map-root-user", "true"]).output().expect("unshare is installed");
        assert!(probe.status.success(), "this test needs user namespaces: {}", String::from_utf8_lossy(&probe.stderr));
        let root = EmptyRoot(tempfile::tempdir().unwrap());
        // By another process: a file that this one has open for writing can leak into a fork, and then cannot be run.
        assert!(Command::new("cp").arg(static_binary()).arg(root.path("readygate")).status().unwrap().success());
        root
    }

    pub fn path(&self, inside: &str) -> PathBuf {
        self.0.path().join(inside.trim_start_matches('/'))
    }

    pub fn write(&self, inside: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(inside).parent().unwrap()).unwrap();
        fs::write(self.path(inside), content).unwrap();
    }

    pub fn read(&self, inside: &str) -> String {
        fs::read_to_string(self.path(inside)).unwrap()
    }

    /// The binary, shut in this root, on the test's own network.
    pub fn gate(&self) -> Gate {
        let root = format!("--root={}", self.0.path().display());
        Gate::program(["unshare", "--map-root-user", &root, "/readygate"]).without_env("HOME")
    }
}

/// An empty root with what the kubelet mounts, and a gate in it with what the kubelet sets.
pub fn in_a_pod(ns: &Namespace, account: &Account, targets: &str) -> (EmptyRoot, Gate) {
    let root = EmptyRoot::new();
    root.write(&format!("{MOUNT}/token"), &account.token);
    root.write(&format!("{MOUNT}/namespace"), &ns.name);
    root.write(&format!("{MOUNT}/ca.crt"), ns.cluster.read("ca.crt"));
    root.write("/dev/termination-log", "");
    let gate = root.gate().env("WAIT_FOR", targets).env("KUBERNETES_SERVICE_HOST", "127.0.0.1");
    let gate = gate.env("KUBERNETES_SERVICE_PORT", ns.cluster.port().to_string());
    (root, gate)
}
