//! `--exec`, in an image that takes the binary by `COPY --from`, or from an init container.

use std::process::Command;

use serde_json::{Value, json};

use crate::harness::gate::{await_exit, gate_pod};
use crate::harness::namespace::Namespace;
use crate::harness::objects::*;
use crate::harness::process::start;
use crate::harness::{BUSYBOX_IMAGE, GATE_IMAGE, assert_mentions, project_path};

const IMAGE: &str = "localhost/gated:test";
const DOCKERFILE: &str = r#"
FROM scratch
COPY --from=localhost/readygate:dev /readygate /readygate
COPY busybox /app/busybox
USER 65534
ENTRYPOINT ["/readygate", "--exec"]
"#;

fn build_image() {
    let folder = tempfile::tempdir().unwrap();
    let script = r#"
        buildah() { command buildah --storage-driver vfs --root "$PWD/store" --runroot "$PWD/run" "$@"; }
        mkdir context && cat >context/Dockerfile && cp /bin/busybox context
        buildah pull "docker-archive:$0"
        buildah build --pull-never --tag "$1" context
        buildah push "$1" "docker-archive:image.tar:$1"
        ctr --namespace k8s.io images import image.tar"#;
    let mut command = Command::new("bash");
    command.args(["-ec", script]).arg(project_path("dist/readygate-image.tar")).arg(IMAGE).current_dir(&folder);
    start(&mut command, DOCKERFILE).finish().expect_success();
}

#[test]
fn the_command_becomes_pid_1_and_hears_the_kubelets_sigterm() {
    build_image();
    let namespace = Namespace::restricted("exec");
    let app = "trap 'echo terminated; exit 7' TERM; echo started as $$; while :; do /app/busybox sleep 0.2; done";
    let env = json!([{"name": "WAIT_FOR", "value": "http://${WEB}/hostname"}, {"name": "WEB", "value": "web:8080"}]);
    // The kubelet reads `$$` as `$`.
    let args = json!(["/app/busybox", "sh", "-c", app.replace("$$", "$$$$")]);
    let gated = container("app", json!({"image": IMAGE, "env": env, "args": args}));
    let kept = json!({"metadata": {"finalizers": ["example.com/keep"]}, "spec": {"serviceAccountName": "default"}});
    namespace.apply(&[gate_pod(gated).with(kept), service("web", json!({"app": "web"}))]);
    namespace.await_log("app=gate", &["pending", "${WEB}"]);

    namespace.apply(&[deployment("web", pod_spec(json!({"command": ["httpd", "-f", "-p", "8080", "-h", "/etc"]})))]);
    namespace.await_log("app=gate", &["started as"]);
    assert_mentions(&namespace.kubectl(&["logs", "gate"]), &["passed after", "started as 1\n"]);
    namespace.kubectl(&["delete", "pod/gate", "--wait=false"]);
    let terminated = "/status/containerStatuses/0/state/terminated";
    assert_eq!(namespace.pod_with("app=gate", terminated).pointer(terminated).unwrap()["exitCode"], 7);
}

#[test]
fn an_init_container_hands_the_binary_to_another_user_who_waits_for_a_sibling() {
    let page = std::fs::read_to_string(project_path("docs/image.md")).unwrap();
    let recipe = page.split("```yaml\n").nth(1).unwrap().split("```").next().unwrap();
    let recipe = recipe
        .replace(concat!("registry.example/readygate:", env!("CARGO_PKG_VERSION")), GATE_IMAGE)
        .replace("shop:1.4", BUSYBOX_IMAGE);
    let mut spec: Value = serde_yaml::from_str(&recipe.replace("/app/server", "id")).unwrap();
    for list in ["initContainers", "containers"] {
        spec[list][0] = container("", spec[list][0].take());
    }
    let proxy = json!({"command": shell(&format!("{SCRIPT_UNTIL_LET_GO}; httpd -f -p 5432"))});
    spec["containers"].as_array_mut().unwrap().push(container("proxy", proxy));
    let namespace = Namespace::restricted("install");
    let pod = object("v1", "Pod", "shop", json!({"spec": spec.with(json!({"restartPolicy": "Never"}))}));
    let mut lint = Command::new(std::env::var("READYGATE_BIN").unwrap());
    start(lint.args(["lint", "-f", "-"]), &pod.to_string()).finish().expect_success();
    namespace.apply(&[pod]);

    namespace.await_log("app=shop", &["pending", "tcp://localhost:5432"]);
    namespace.pod_with("app=shop", "/status/containerStatuses/1/state/running");
    namespace.kubectl(&["exec", "shop", "-c", "proxy", "--", "touch", "/dev/shm/go"]);
    assert_mentions(&await_exit(&namespace, "app=shop", 0), &["passed after", "uid=65534"]);
}
