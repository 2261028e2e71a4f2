use crate::config::command_line;
use crate::config::{Files, load, settings::Settings, variables::Variables};
use crate::objects::{self, Manifest, job};
use crate::{k8s::object::Fields, manifest::Reader, model::target::Target};
use anyhow::Result;
use serde_json::{Value, json};

/// What `validate -f` prints, with these `flags` and `rules`.
fn validate(manifest: impl AsRef<[u8]>, flags: &str, rules: &str) -> Result<Vec<String>> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, manifest)?;
    let (command, mut settings) = (command_line::read(&[]), Settings::default());
    (settings.targets, settings.rules) = (Some(format!("-f {} {flags}", file.path().display())), Some(rules.into()));
    let loaded = load(command.gate().unwrap(), &settings, &Variables::default(), Files::OnThisMachine, &|_| {})?;
    Ok(loaded.targets.iter().map(Target::to_string).collect())
}

fn targets(objects: &[Value], flags: &str) -> Vec<String> {
    validate(stream(objects), flags, "[]").unwrap()
}

fn error(manifest: impl AsRef<[u8]>) -> String {
    format!("{:#}", validate(manifest, "", "[]").unwrap_err())
}

fn stream(objects: &[Value]) -> String {
    objects.iter().map(|object| format!("---\n{}", serde_yaml::to_string(object).unwrap())).collect()
}

fn object(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    objects::manifest(api_version, kind, name, json!({"spec": spec}))
}

/// With Pods that the Service `web` selects.
fn of_web(workload: Value) -> Value {
    workload.with_spec(json!({"template": objects::pod_template("web")}))
}

fn ingress() -> Value {
    object("networking.k8s.io/v1", "Ingress", "web", json!({}))
}

fn deployment(name: &str, replicas: Option<u32>) -> Value {
    of_web(objects::workload("Deployment", name)).with_spec(json!({"replicas": replicas}))
}

const TWO: &str =
    "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n---\napiVersion: v1\nkind: Pod\nmetadata:\n  name: b\n";

#[test]
fn a_manifest_reads_the_same_however_it_was_saved() {
    let (a, b) = (object("v1", "Pod", "a", json!({"x": "} \\\" ---"})), object("v1", "Pod", "b", json!({})));
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{TWO}").replace('\n', "\r\n").encode_utf16().flat_map(order).collect::<Vec<u8>>()
    };
    let texts = [
        TWO.replace('\n', "\r\n"),
        TWO.replace('\n', "\r"),
        format!("# A comment\n{TWO}").replace('\n', "\r"),
        format!("\u{feff}{}", TWO.replace("---\n", "\u{feff}---\n\u{feff}")),
        format!("%YAML 1.1\n---\n# Source: a\n---\n\n{TWO}...\n--- # nothing\n---\nnull\n---"),
        TWO.replace("---", "---#b"),
        TWO.replace("name: a", "name: \"a\"#a\n  name: 'a'\n  uid: !odd 1"),
        TWO.replace("metadata:\n  name: a", "openAPIV3Schema: {x: [&a {name: a}]}\nmetadata: {<<: *a}"),
        TWO.replace("name: b", "name: b\ndata:\n  x: |\n    ---\n    kind: Job\nstatus: {phase: Failed}"),
        format!("{TWO}---\n{TWO}"),
        format!("Pulled: registry.example/shop:1.0.0\nDigest: sha256:0a\n---\n# Source: a\n{TWO}"),
        "{\n  apiVersion: v1, kind: Pod, metadata: {name: a}}\n--- {apiVersion: v1, kind: Pod, metadata: {name: b}}"
            .into(),
        format!("{a}{b}"),
        format!(" {a:#}\n\n{b:#}\n").replace("  ", "\t"),
        format!("{a}\n---\n# b\n{b}"),
        json!({"apiVersion": "v1", "kind": "List", "items": [a, {"kind": "List", "items": [b]}]}).to_string(),
        "apiVersion: v1\nitems:\n- metadata: {name: a}\n- metadata: {name: b}\nkind: PodList\n---\nkind: List\nitems:"
            .into(),
    ];
    let latin1 = [b"# caf\xe9\n", TWO.as_bytes()].concat();
    for bytes in
        texts.map(String::into_bytes).into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), latin1])
    {
        let read = validate(&bytes, "", "[]").map_err(|error| format!("{error:#}"));
        assert_eq!(read, Ok(vec!["pod/a".into(), "pod/b".into()]), "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_long_list_loses_nothing() {
    let bulk = json!({"items": [{"a": "x".repeat(40_000)}, {"b": "\"],\n- c"}]});
    let items: Vec<Value> =
        (0..40).map(|number| json!({"metadata": {"name": format!("p{number}")}, "spec": bulk})).collect();
    let yaml = serde_yaml::to_string(&items).unwrap();
    let indented: String = yaml.lines().map(|line| format!("  {line}\n")).collect();
    for list in [
        format!(r#"{{"kind": "PodList", "apiVersion": "v1", "items" : {:#}, "metadata": {{}}}}"#, json!(items)),
        format!("{:#}", json!({"items": items, "kind": "List"}))
            .replace("\"spec\"", r#""kind": "Pod", "apiVersion": "v1", "é""#),
        format!("apiVersion: v1\nitems:\n{yaml}kind: PodList\n"),
        format!("apiVersion: &v v1\nkind: PodList\nitems:\n{yaml}  apiVersion: *v\n"),
        format!("apiVersion: v1\nkind: PodList\nitems: # all\n\n{indented}").replace('\n', "\r\n"),
    ] {
        assert_eq!(validate(&list, "", "[]").unwrap(), Vec::from_iter((0..40).map(|number| format!("pod/p{number}"))));

        let line = 1 + list[..list.find("p39").unwrap()].matches('\n').count();
        assert!(error(list.replace("p39", "P39")).contains("document 1 (line 1): item 40: "));
        let broken = error(list.replace("\"p39\"", "p39").replace("p39", "@"));
        assert!(broken.contains(&format!("at line {line} ")), "{line}: {broken}");
    }
}

#[test]
fn a_bad_document_is_named_with_its_cause() {
    for (document, cause) in [
        ("apiVersion: v1\nmetadata: {name: c}", "it has no kind"),
        ("kind: Pod\nmetadata: {name: c}", "it has no apiVersion"),
        ("apiVersion: v1\nkind: Pod", "has no name"),
        ("apiVersion: v1\nkind: Pod\nmetadata: {generateName: c-}", "only a generateName"),
        ("apiVersion: v1\nkind: Pod\nmetadata: {name: c, namespace: '*'}", "metadata.namespace"),
        ("apiVersion: v1\nkind: Deployment\nmetadata: {name: c}", "did you mean Deployment in apps/v1?"),
        ("apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization", "kustomize build"),
        ("Error: release not found", "it has no kind"),
        ("pod/c created", "not a Kubernetes object"),
        (&TWO.replace("---\n", ""), "is a --- missing?"),
        ("kind: Pod\nmetadata: ]", "at line 13"),
        ("k\0i\0n\0d\0", "not UTF-8"),
    ] {
        let error = error(format!("{TWO}---\n# c\n{document}"));
        assert!(error.contains("document 3 (line 12): ") && error.contains(cause), "{error}");
    }
    for empty in ["", "\n", "---\n# Source: a\n---\n", "{\"kind\": \"List\", \"items\": []}"] {
        assert!(error(empty).contains("has no objects"), "{empty}");
    }
}

#[test]
fn no_error_shows_a_secrets_data() {
    for data in ["@hunter2", "\"hunter2", "[hunter2", "*hunter2", "a: hunter2", "\"\\hunter2\""] {
        let error =
            error(format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: a}}\nstringData:\n  password: {data}\n"));
        assert!(error.contains("document 1") && !error.contains("unter") && !error.contains('@'), "{error}");
    }
}

#[test]
fn an_object_is_in_its_own_namespace_else_in_that_of_the_flag() {
    let role = object("rbac.authorization.k8s.io/v1", "ClusterRole", "system:a", json!({}));
    let objects =
        [job("a"), job("b").with_metadata("namespace", "own"), role.clone().with_metadata("namespace", "own"), role];
    assert_eq!(targets(&objects, "-n shop"), ["job/a -n shop", "job/b -n own", "clusterrole/system:a"]);
}

#[test]
fn a_definition_in_the_stream_gives_its_kinds_plural_and_scope() {
    let spec = json!({"group": "example.com", "scope": "Cluster", "names": {"kind": "Goose", "plural": "geese"}});
    let objects = [
        object("example.com/v2", "Goose", "a", json!({})).with_metadata("namespace", "own"),
        object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "geese.example.com", spec),
        object("serving.knative.dev/v1", "Service", "b", json!({})),
    ];
    assert_eq!(
        targets(&objects, "-n shop"),
        [
            "geese.example.com/a --cluster-scoped",
            "customresourcedefinition/geese.example.com",
            "service.serving.knative.dev/b -n shop"
        ]
    );
}

#[test]
fn what_depends_on_an_optional_controller_need_only_exist_unless_somebody_says_otherwise() {
    let objects = [
        ingress(),
        object("autoscaling/v1", "HorizontalPodAutoscaler", "web", json!({})),
        object("autoscaling.k8s.io/v1", "VerticalPodAutoscaler", "web", json!({})),
        object("policy/v1", "PodDisruptionBudget", "web", json!({})),
    ];
    let exist = |flags: &str, rules: &str| -> Vec<bool> {
        validate(stream(&objects), flags, rules).unwrap().iter().map(|line| line.contains("--for=exists")).collect()
    };
    assert_eq!(exist("--fail-on=condition=Bad", "[]"), [true; 4]);
    assert_eq!(exist("--for=ready", "[]"), [false; 4]);
    assert_eq!(exist("", "[{kind: ing, for: ready}, {kind: vpa, for: ready}]"), [false, true, false, true]);
}

#[test]
fn a_service_need_only_exist_if_no_pod_is_meant_to_serve_it() {
    let service =
        object("v1", "Service", "web", json!({"selector": {"app": "web"}})).with_metadata("namespace", "shop");
    let idle = deployment("idle", Some(0));
    let rollout = object("argoproj.io/v1alpha1", "Rollout", "a", deployment("a", Some(2))["spec"].take());
    for (others, flags, need_only_exist) in [
        (vec![], "-n shop", false),
        (vec![idle.clone(), of_web(job("migrate"))], "-n shop", true),
        (vec![idle.clone(), deployment("busy", None)], "-n shop", false),
        (vec![idle.clone(), rollout], "-n shop", false),
        (vec![idle.clone(), deployment("idle", Some(1))], "-n shop", false),
        (vec![idle.clone(), deployment("busy", None).with_metadata("namespace", "other")], "-n shop", true),
        (vec![idle.clone()], "-n other", false),
        (vec![idle.clone()], "", false),
        (vec![idle.with_metadata("namespace", "shop"), deployment("busy", None)], "", false),
    ] {
        let line = targets(&[vec![service.clone()], others.clone()].concat(), flags).remove(0);
        assert_eq!(line.ends_with("--for=exists"), need_only_exist, "{others:?} {flags}");
    }
    assert_eq!(targets(&[object("v1", "Service", "manual", json!({}))], ""), ["service/manual --for=exists"]);
}

#[test]
fn a_claim_need_only_exist_if_only_cron_jobs_mount_it() {
    let pod = |claims: &[&str]| {
        let volumes = claims.iter().map(|claim| json!({"persistentVolumeClaim": {"claimName": claim}}));
        json!({"template": {"spec": {"volumes": Vec::from_iter(volumes)}}})
    };
    let mut objects =
        ["backups", "shared", "unused"].map(|name| object("v1", "PersistentVolumeClaim", name, json!({}))).to_vec();
    objects.push(object(
        "batch/v1",
        "CronJob",
        "backup",
        json!({"jobTemplate": {"spec": pod(&["backups", "shared"])}}),
    ));
    objects.push(object("batch/v1", "Job", "restore", pod(&["shared"])));
    let exist: Vec<String> = targets(&objects, "").into_iter().filter(|line| line.contains("exists")).collect();
    assert_eq!(exist, ["persistentvolumeclaim/backups --for=exists"]);
}

#[test]
fn only_the_hooks_of_a_deployment_are_awaited() {
    let (helm, argo) = ("helm.sh/hook", "argocd.argoproj.io/hook");
    for (annotation, events, is_awaited) in [
        (helm, "pre-install,post-upgrade", true),
        (helm, "test, post-install", true),
        (argo, "PostSync", true),
        (helm, "test-success", false),
        (helm, "pre-delete, post-rollback", false),
        (argo, "SyncFail", false),
        (argo, "PostDelete", false),
        (argo, "Skip", false),
    ] {
        let lines = targets(&[job("a"), job("a").annotated(annotation, events)], "");
        assert_eq!(lines, ["job/a", "job/a --assume-done-after=0s"][..1 + usize::from(is_awaited)], "{events}");
    }
}

#[test]
fn a_hook_with_a_generated_name_is_left_out() {
    let hook = job("").with_metadata("generateName", "migrate-").annotated("argocd.argoproj.io/hook", "PreSync");
    assert_eq!(targets(&[hook, job("a")], ""), ["job/a"]);
}

#[test]
fn annotations_override_the_defaults_and_flags_override_them() {
    let objects = [
        ingress().annotated("readygate/for", "ready\r\n\n condition=A \n"),
        job("any").annotated("readygate/for-any", "finished\ncondition=Suspended"),
        job("failing").annotated("readygate/fail-on", "condition=B"),
        job("").annotated("readygate/skip", "true"),
        job("kept").annotated("helm.sh/resource-policy", "keep"),
    ];
    assert_eq!(
        targets(&objects, "--fail-on=condition=C"),
        [
            "ingress/web --for=ready --for=condition=A --fail-on=condition=C",
            "job/any --for-any=finished --for-any=condition=Suspended --fail-on=condition=C",
            "job/failing --fail-on=condition=C --fail-on=condition=B",
            "job/kept --fail-on=condition=C"
        ]
    );
    assert_eq!(
        targets(&objects, "--for=delete"),
        ["ingress/web --for=deleted", "job/any --for=deleted", "job/failing --for=deleted"]
    );
    for (name, value, cause) in [
        ("readygate/failOn", "condition=A", "did you mean readygate/fail-on?"),
        ("readygate/for", "redy", "did you mean ready?"),
        ("readygate/for", " ", "it is empty"),
        ("readygate/skip", "maybe", "use one of true"),
        ("readygate/skip", "true", "every object in the manifest is left out"),
    ] {
        assert!(error(stream(&[job("a").annotated(name, value)])).contains(cause), "{cause}");
    }
}

#[test]
fn flags_reach_the_objects_that_they_suit() {
    let objects = [job("a"), deployment("b", None).with_metadata("labels", json!({"tier": "db"}))];
    assert_eq!(targets(&objects, "--assume-done-after=1m"), ["job/a --assume-done-after=1m", "deployment/b"]);
    assert_eq!(targets(&objects, "-l tier=db"), ["deployment/b"]);
    assert_eq!(targets(&objects, "pod/c --for=exists").len(), 3);
    for (flags, cause) in [
        ("-A", "one namespace"),
        ("--all", "--all"),
        ("--min-objects=1", "a manifest takes only"),
        ("--for=finished", "document 2 (line 17): a Deployment never finishes"),
        ("deploy/more.yaml", "its own -f"),
    ] {
        let error = format!("{:#}", validate(stream(&objects), flags, "[]").unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_folder_is_read_as_kubectl_reads_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    std::fs::create_dir_all(path("c.yaml/empty")).unwrap();
    for name in ["b.yml", "a.json", "c.yaml/d.yaml", "notes.md"] {
        std::fs::write(path(name), job(name).to_string()).unwrap();
    }
    std::fs::write(path("blank.yaml"), "# nothing\n").unwrap();
    std::os::unix::fs::symlink(folder.path(), path("loop")).unwrap();
    let names = |folder: &str, recursive: bool| {
        let mut names = Vec::new();
        let mut each = |object: Value| {
            names.push(object.name().to_owned());
            Ok(())
        };
        Reader::default().read(path(folder).to_str().unwrap(), recursive, &mut each).map(|()| names)
    };
    assert_eq!(names("", false).unwrap(), ["a.json", "b.yml"]);
    assert_eq!(names("", true).unwrap(), ["a.json", "b.yml", "c.yaml/d.yaml"]);
    assert_eq!(names("*.y*ml", false).unwrap(), ["b.yml", "c.yaml/d.yaml"]);
    assert!(names("*.txt", false).unwrap_err().to_string().contains("matches no file"));
    std::fs::write(path("c.yaml/Chart.yaml"), "name: c").unwrap();
    assert!(names("c.yaml", false).unwrap_err().to_string().contains("helm template"));
    assert!(names("c.yaml/empty", false).unwrap_err().to_string().contains("-R"));
}
