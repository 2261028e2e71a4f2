//! Credential plugins for a kubeconfig's user.

use serde_json::{Value, json};

pub fn exec_plugin(script: &str) -> Value {
    json!({"exec": {
        "apiVersion": "client.authentication.k8s.io/v1", "interactiveMode": "Never",
        "command": "sh", "args": ["-c", script], "env": [{"name": "ANSWER", "value": "answer.json"}],
    }})
}

pub fn exec_answer(status: Value) -> String {
    json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status}).to_string()
}
