//! A network for one test, where every port is free and no packet can leave.

use std::{os::unix::fs::MetadataExt, process::Command};

const INSIDE: &str = "READYGATE_TEST_IN_NETWORK_NAMESPACE";

/// The flag with which `unshare` gives a command mounts of its own, as root. The real root stays as it is: in a user
/// namespace it could not enter another user's private folder, such as a CI runner's home.
pub fn own_mounts_as_root() -> &'static str {
    if std::fs::metadata("/proc/self").unwrap().uid() == 0 { "-m" } else { "-rm" }
}

pub fn in_a_network_namespace() -> bool {
    std::env::var_os(INSIDE).is_some()
}

/// Runs the calling test again in a child process, as root of a network and mounts of its own.
pub fn run_again_in_a_network_namespace() {
    let path = format!("{}:/usr/sbin:/sbin", std::env::var("PATH").unwrap());
    let run = Command::new("unshare")
        .args([own_mounts_as_root(), "--net", "sh", "-c", r#"ip link set lo up && exec "$0" --exact "$1""#])
        .arg(std::env::current_exe().unwrap())
        .arg(std::thread::current().name().unwrap())
        .envs([(INSIDE, "yes"), ("PATH", &path)])
        .output()
        .unwrap();
    let shown = String::from_utf8_lossy(&run.stdout) + String::from_utf8_lossy(&run.stderr);
    assert!(run.status.success() && shown.contains("1 passed"), "{shown}");
}
