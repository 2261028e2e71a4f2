pub mod application;
pub mod example;
pub mod gate;
pub mod helm;
pub mod namespace;
pub mod objects;
pub mod process;
pub mod repository;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use serde_json::Value;

pub const GATE_IMAGE: &str = "localhost/readygate:dev";
pub const BUSYBOX_IMAGE: &str = "localhost/busybox:test";

/// Only a broken test waits this long, so it can be generous enough for a loaded machine.
pub const PATIENCE: Duration = Duration::from_secs(150);

pub fn project_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// One of the manifests that users copy, with its stand-in image changed for one that the node has.
pub fn manifest(name: &str) -> String {
    let text = std::fs::read_to_string(project_path("chart-snippets/manifests").join(name)).unwrap();
    text.replace("busybox:1.37", BUSYBOX_IMAGE)
}

#[track_caller]
pub fn timestamp(field: &Value) -> SystemTime {
    humantime::parse_rfc3339(field.as_str().expect("a timestamp")).unwrap()
}

#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(500));
    }
}

#[track_caller]
pub fn assert_mentions(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.to_lowercase().contains(&phrase.to_lowercase()), "`{phrase}` is missing from:\n{text}");
    }
}

#[track_caller]
pub fn assert_omits(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(!text.to_lowercase().contains(&phrase.to_lowercase()), "`{phrase}` should not be in:\n{text}");
    }
}
