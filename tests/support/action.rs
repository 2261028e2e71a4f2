//! A release on loopback, and the part of GitHub's runner that starts action.yml.

use std::io::{BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use super::{Gate, binary, read_request_head};

pub const RELEASED_BINARY: &str = "readygate-linux-amd64";

/// Serves the files of `folder` as GitHub serves this version's.
pub struct Release {
    pub folder: TempDir,
    pub server: String,
}

const REPOSITORY: &str = "acme/readygate";
const PATH: &str = concat!("/acme/readygate/releases/download/v", env!("CARGO_PKG_VERSION"));

impl Release {
    pub fn serve() -> Release {
        let folder = tempfile::tempdir().unwrap();
        let publish =
            format!(r#"cp "$0" {RELEASED_BINARY} && echo other >readygate-linux-arm64 && sha256sum -- * >SHA256SUMS"#);
        assert!(
            Command::new("sh").args(["-c", &publish]).arg(binary()).current_dir(&folder).status().unwrap().success()
        );
        let (listener, files) = (TcpListener::bind("127.0.0.1:0").unwrap(), folder.path().to_owned());
        let server = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let head = read_request_head(&mut BufReader::new(&stream)).unwrap();
                let name = head.split(' ').nth(1).unwrap().strip_prefix(&format!("{PATH}/"));
                let body = name.and_then(|name| std::fs::read(files.join(name)).ok());
                let (status, body) = body.map_or((404, Vec::new()), |body| (200, body));
                let head =
                    format!("HTTP/1.1 {status} Test\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
                let _ = stream.write_all(head.as_bytes()).and_then(|()| stream.write_all(&body));
            }
        });
        Release { folder, server }
    }

    pub fn url(&self) -> String {
        format!("{}{PATH}", self.server)
    }

    /// The action's one step, given the inputs `with`. It leaves the files `output`, `path` and `summary`.
    pub fn action(&self, with: &Value) -> Gate {
        let action: Value = serde_yaml::from_str(include_str!("../../action.yml")).unwrap();
        let [step] = &action["runs"]["steps"].as_array().unwrap()[..] else { panic!("the action has one step") };
        let script = step["run"].as_str().unwrap();
        assert!(!script.contains("${{"), "nothing may be pasted into the script");
        for input in with.as_object().unwrap().keys() {
            assert!(action["inputs"][input].is_object(), "there is no input {input}");
        }
        let mut gate = Gate::program(["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]);
        for (name, expression) in step["env"].as_object().unwrap() {
            let value = match expression.as_str().unwrap().trim_matches(['$', '{', '}', ' ']) {
                "github.action_repository" => REPOSITORY.into(),
                input => match &with[input.strip_prefix("inputs.").unwrap()] {
                    Value::Null => String::new(),
                    Value::String(text) => text.clone(),
                    other => other.to_string(),
                },
            };
            gate = gate.env(name, value);
        }
        let temporary = gate.path("");
        gate.env("GITHUB_ACTIONS", "true")
            .env("GITHUB_ACTION_PATH", env!("CARGO_MANIFEST_DIR"))
            .env("GITHUB_SERVER_URL", &self.server)
            .env("GITHUB_REPOSITORY", "acme/shop")
            .env("GITHUB_OUTPUT", "output")
            .env("GITHUB_PATH", "path")
            .env("GITHUB_STEP_SUMMARY", "summary")
            .env("RUNNER_OS", "Linux")
            .env("RUNNER_ARCH", "X64")
            .env("RUNNER_TEMP", temporary)
    }
}

/// The output `value`, which must be the only one, as the runner reads it from the step's file.
pub fn value_of(step: &Gate) -> String {
    let file = std::fs::read_to_string(step.path("output")).unwrap();
    let (end, rest) = file.strip_prefix("value<<").unwrap().split_once('\n').unwrap();
    let (value, others) = rest.split_once(&format!("\n{end}\n")).unwrap();
    assert_eq!(others, "");
    value.to_owned()
}
