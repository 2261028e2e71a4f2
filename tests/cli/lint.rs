//! `readygate lint`, on manifests written by hand. tests/chart gives it the library's.

use crate::support::*;

fn lint(objects: &[Value]) -> Outcome {
    let stream: String = objects.iter().map(|object| format!("{object}\n---\n")).collect();
    Gate::command(&["lint", "-f", "-"]).stdin(stream).run()
}

/// `annotations` is such as `hook=pre-install wave=2`.
fn object(kind: &str, name: &str, annotations: &str, pod_spec: Value) -> Value {
    let full = |(key, value)| match key {
        "hook" | "hook-weight" | "hook-delete-policy" => (format!("helm.sh/{key}"), value),
        _ => (format!("argocd.argoproj.io/{}", key.replace("argo", "hook").replace("wave", "sync-wave")), value),
    };
    let annotations = Value::from_iter(annotations.split_whitespace().filter_map(|it| it.split_once('=')).map(full));
    let metadata = json!({"name": name, "labels": {"app": name}, "annotations": annotations});
    let version = if kind == "Deployment" { "apps/v1" } else { "batch/v1" };
    json!({"apiVersion": version, "kind": kind, "metadata": metadata, "spec": {"template": {"metadata": metadata, "spec": pod_spec}}})
}

fn gate(targets: &str) -> Value {
    json!({"name": "gate", "image": "example.com/wait:1", "env": [{"name": "WAIT_FOR", "value": targets}]})
}

fn hook(annotations: &str, container: Value) -> Value {
    object("Job", "gate", annotations, json!({"containers": [container]}))
}

fn web(container: Value) -> Value {
    object("Deployment", "web", "", json!({"initContainers": [container]}))
}

fn migrate(annotations: &str) -> Value {
    object("Job", "migrate", annotations, json!({}))
}

/// No words means no mistake.
#[track_caller]
fn assert_finds(objects: &[Value], words: &str) {
    let outcome = lint(objects).assert_code(i32::from(!words.is_empty()));
    assert!(outcome.stdout.contains(words) && outcome.stdout.lines().count() <= 1, "{objects:?}: {outcome}");
}

#[test]
fn a_hook_that_waits_for_what_comes_after_it() {
    for (ours, target, theirs, words) in [
        ("hook=pre-install,pre-upgrade", "job/migrate", "", "job/migrate is made only after this hook"),
        ("hook=pre-install", "pod -l app=migrate", "", "is made only after"),
        ("hook=pre-install", "job/migrate -n data", "", ""),
        ("hook=pre-install", "job/migrate --assume-done-after=1m", "", ""),
        ("hook=pre-install", "job/other", "", ""),
        ("hook=pre-upgrade", "job/migrate", "", ""),
        ("hook=post-install", "job/migrate", "", ""),
        ("hook=pre-install", "job/migrate", "hook=pre-install hook-weight=-1", ""),
        ("hook=pre-install", "job/migrate", "hook=pre-install", "runs after this one"),
        ("hook=pre-delete", "job/migrate --for=deleted", "", "is deleted only after this hook"),
        ("hook=pre-install", "job/migrate", "hook=post-install,pre-upgrade", "is made only after"),
        ("hook=pre-delete", "job/migrate", "hook=pre-delete hook-weight=5", "runs after this one"),
        ("hook=pre-delete", "pod -l app=migrate --field-selector=status.phase=Running --for=delete", "", ""),
        ("hook=pre-delete", "job/migrate --for=finished", "", ""),
        ("hook=post-delete", "job/migrate --for=deleted", "", ""),
        ("argo=PreSync", "job/migrate", "", "is made only after"),
        ("argo=Sync wave=1", "job/migrate", "wave=2", "in a later wave"),
        ("argo=Sync wave=-1", "job -l app=migrate", "", "in a later wave"),
        ("argo=Sync wave=1", "job/migrate", "wave=1", ""),
        ("argo=Sync", "job/migrate", "argo=PostSync", "runs only once this is ready"),
        ("argo=PreDelete", "pod -l app=migrate --for=delete", "", "is deleted only after"),
    ] {
        assert_finds(&[hook(ours, gate(target)), migrate(theirs)], words);
    }
    let deleter = json!({"spec": {"template": {"spec": {"initContainers": [{"name": "delete"}]}}}});
    assert_finds(&[hook("hook=pre-delete", gate("job/migrate --for=deleted")).with(deleter), migrate("")], "");
}

#[test]
fn an_init_container_that_waits_for_a_job_that_is_late_or_gone_or_for_itself() {
    let with_ttl = migrate("").with(json!({"spec": {"ttlSecondsAfterFinished": 0}}));
    let service = json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": {"selector": {"app": "web"}}});
    for (target, other, words) in [
        ("job/migrate", migrate(""), ""),
        ("job/migrate", migrate("hook=pre-install"), ""),
        (
            "job/migrate",
            migrate("hook=post-install,post-upgrade"),
            "deployment/web, container gate: deadlock: job/migrate",
        ),
        ("job/migrate", migrate("hook=pre-install hook-delete-policy=hook-succeeded"), "delete policy removes"),
        ("job/migrate", migrate("argo=PreSync argo-delete-policy=HookSucceeded"), "delete policy removes"),
        ("job/migrate", with_ttl.clone(), "its TTL removes job/migrate"),
        ("job/migrate --assume-done-after=1m", with_ttl, ""),
        ("deploy/web", migrate(""), "this very Pod"),
        ("deploy -l app=web", migrate(""), ""),
        ("svc/web", service.clone(), "this very Pod"),
        ("svc/web --for=exists", service, ""),
    ] {
        assert_finds(&[web(gate(target)), other], words);
    }
}

#[test]
fn a_configuration_is_read_as_the_kubelet_would_give_it() {
    let ours = |fields: Value| web(json!({"name": "gate", "image": "example.com/readygate:1"}).with(fields));
    let env = |pairs: &[(&str, &str)]| {
        Value::from_iter(pairs.iter().map(|(name, value)| json!({"name": name, "value": value})))
    };
    let from_secret = json!({"name": "HOST", "valueFrom": {"secretKeyRef": {"name": "a", "key": "b"}}});
    let long = format!("job/a # {}", "x".repeat(128 << 10));
    for (fields, words) in [
        (json!({}), "no targets"),
        (json!({"args": ["job", "a", "--timeout=soon"]}), "--timeout"),
        (json!({"args": ["job/a", "--exec", "app", "--anything"]}), ""),
        (json!({"args": ["tcp://db:1", "--", "app", "--version"]}), ""),
        (json!({"args": ["postgres://db", "-h", "db"]}), "stand alone"),
        (json!({"args": ["-h", "db", "-p", "5432"]}), "unknown flag"),
        (json!({"args": ["--help"], "env": env(&[("WAIT_FOR", "job/a")])}), "waits for nothing"),
        (json!({"args": ["job/a"], "env": env(&[("DEPENDENCY_JOBS", "a:b:c")])}), "DEPENDENCY_JOBS"),
        (json!({"args": ["tcp://$(HOST):1"]}), "write ${NAME}"),
        (json!({"args": ["tcp://$(HOST):1"], "env": env(&[("HOST", "db")])}), ""),
        (json!({"args": ["tcp://$$(HOST):1"], "env": env(&[("HOST", "db")])}), "write ${NAME}"),
        (json!({"args": ["tcp://$(HOST)"], "env": [from_secret]}), ""),
        (json!({"args": ["job/a", "--bad"], "env": [from_secret, {"name": "X", "value": "$(HOST)"}]}), "unknown flag"),
        (json!({"args": ["${DATABASE_URL}"]}), ""),
        (json!({"image": "app", "command": ["/readygate", "--exec", "/app"]}), ""),
        (json!({"envFrom": [{"secretRef": {"name": "a"}}]}), ""),
        (json!({"env": env(&[("WAIT_FOR", &long)])}), "over 128 KiB"),
        (json!({"command": ["kubernetes-entrypoint"], "env": env(&[("DEPENDENCY_JOBS", "a:b:c")])}), "DEPENDENCY_JOBS"),
        (json!({"image": "app", "args": ["--port=1"], "env": env(&[("WAIT_FOR", "tcp://db:1")])}), ""),
    ] {
        assert_finds(&[ours(fields)], words);
    }
    let tokenless = json!({"spec": {"template": {"spec": {"automountServiceAccountToken": false}}}});
    assert_finds(&[web(gate("job/a")).with(tokenless.clone())], "cannot reach the cluster");
    assert_finds(&[web(gate("tcp://db:1")).with(tokenless)], "");
}

#[test]
fn a_file_is_read_from_its_config_map_and_never_from_this_machine() {
    let env = json!([{"name": "WAIT_FOR_FILE", "value": "/etc/passwd"}]);
    let container = json!({"name": "gate", "env": env, "volumeMounts": [{"name": "v", "mountPath": "/etc"}]});
    let volumes =
        json!({"spec": {"template": {"spec": {"volumes": [{"name": "v", "configMap": {"name": "targets"}}]}}}});
    let gated = web(container).with(volumes);
    assert_contains(&lint(std::slice::from_ref(&gated)).assert_code(0).stderr, &["is not in the manifest"]);
    assert_finds(
        &[gated, config_map("targets").with(json!({"data": {"passwd": "job/a --for=redy"}}))],
        "did you mean ready?",
    );
}

#[test]
fn each_mistake_has_a_line_with_no_password_and_no_gate_is_an_error() {
    let mut container = gate("postgres://me:hunter2/@db");
    container["env"].as_array_mut().unwrap().push(json!({"name": "WAIT_TIMEOUT", "value": "soon"}));
    let outcome = lint(&[web(container.clone()), hook("", container)]).assert_code(1);
    assert_eq!(outcome.stdout.lines().count(), 4, "{outcome}");
    assert_lacks(&outcome.everything(), &["hunter2"]);
    assert_contains(&lint(&[migrate("")]).assert_code(1).stderr, &["the manifest has no gate"]);
}

#[test]
fn the_plain_manifests_have_no_mistake() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/chart-snippets/manifests");
    for file in std::fs::read_dir(folder).unwrap() {
        Gate::command(&["lint", "-f", file.unwrap().path().to_str().unwrap()]).run().assert_code(0);
    }
}

#[test]
fn diagnose_says_what_is_not_ready_and_exits_0_whatever_it_finds() {
    let gate = Gate::command(&["diagnose"]).env("WAIT_STABLE_FOR", "5s").env("WAIT_TIMEOUT", "never");
    assert_contains(&gate.clone().args(&["file:///never"]).run().assert_code(0).stderr, &["it does not exist"]);
    assert_contains(&gate.args(&["job/a"]).run().assert_code(0).stderr, &["no cluster"]);
}
