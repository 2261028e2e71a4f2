//! What the library's templates render.

use std::collections::BTreeSet;

use crate::grants::grants;
use crate::helm::{Chart, HELMS};
use crate::objects::*;
use crate::support::{Value, json};

const MIGRATE: &str = "targets: [{kind: Job, name: migrate}]";

fn hook_chart(gate: &str) -> Chart {
    Chart::calling(&format!("- {{template: hook, name: up, hooks: post-install, gate: {{{gate}}}}}"))
}

fn job(gate: &str) -> Value {
    only(&hook_chart(gate).render(), "Job").clone()
}

fn canonical(workload: &Value) -> String {
    readygate(&["validate"], &environment(workload))
}

#[test]
fn an_init_container_is_locked_down_small_and_knows_its_pod() {
    let objects = Chart::calling(&format!("- {{template: initContainer, gate: {{{MIGRATE}}}}}")).render();
    let pod = only(&objects, "Pod");
    let container = gate_container(pod).unwrap();
    assert_eq!(container["name"], "readygate");
    assert_eq!(canonical(pod).trim(), "job/migrate");
    assert_eq!(environment(pod)["WAIT_EXPLAIN"], "off");
    assert_eq!(container["resources"]["limits"]["memory"], "64Mi");
    assert_eq!(container["securityContext"]["readOnlyRootFilesystem"], true);
    assert!(container["securityContext"].get("runAsUser").is_none());
    for (name, path) in
        [("POD_NAME", "metadata.name"), ("POD_NAMESPACE", "metadata.namespace"), ("NODE_NAME", "spec.nodeName")]
    {
        let entry = json!({"name": name, "valueFrom": {"fieldRef": {"fieldPath": path}}});
        assert!(items(&container["env"]).contains(&entry), "{name}");
    }
}

#[test]
fn rbac_serves_an_existing_account_and_explains_only_for_a_job() {
    let objects = Chart::calling(&format!(
        "- {{template: rbac, serviceAccount: app, annotations: {{order: 1000000}}, gate: {{{MIGRATE}}}}}\n\
         - {{template: rbac, serviceAccount: ci, name: hook, gate: {{{MIGRATE}, serviceAccount: ci}}}}"
    ))
    .render();
    let resources =
        |account| BTreeSet::from_iter(grants(&objects, "shop", account).into_iter().map(|grant| grant.resource));
    assert_eq!(Vec::from_iter(resources("app")), ["jobs"]);
    assert_eq!(Vec::from_iter(resources("ci")), ["events", "jobs", "pods"]);
    assert_eq!(objects.len(), 4);
    for object in &objects {
        let expected = (name(object) == "rel-app-readygate").then_some("1000000");
        assert_eq!(annotation(object, "order"), expected);
    }
}

#[test]
fn a_hook_has_its_access_one_weight_earlier_and_cleans_up_on_success() {
    let targets = "targets: [{kind: Job, name: migrate}, {kind: Node}, {kind: svc, name: db, namespace: data}]";
    for (given, job_weight, access_weight) in
        [("", "0", "-1"), ("weight: 1000000,", "1000000", "999999"), ("weight: '-5',", "-5", "-6")]
    {
        let call =
            format!("- {{template: hook, name: up, hooks: 'post-install, post-upgrade', {given} gate: {{{targets}}}}}");
        let objects = Chart::calling(&call).render();
        assert_eq!(objects.len(), 8);
        for object in &objects {
            let is_job = object["kind"] == "Job";
            assert_eq!(annotation(object, "helm.sh/hook"), Some("post-install,post-upgrade"));
            assert_eq!(annotation(object, "helm.sh/hook-delete-policy"), Some("before-hook-creation,hook-succeeded"));
            assert_eq!(
                annotation(object, "helm.sh/hook-weight"),
                Some(if is_job { job_weight } else { access_weight })
            );
            assert_eq!(annotation(object, "helm.sh/hook-output-log-policy"), is_job.then_some("hook-failed"));
            assert!(!object.to_string().contains("argocd"));
        }
    }
}

#[test]
fn a_job_runs_once_outside_any_mesh_and_outside_the_releases_selectors() {
    let job = job(MIGRATE);
    assert_eq!(job["spec"]["backoffLimit"], 0);
    assert_eq!(pod_spec(&job)["restartPolicy"], "Never");
    assert_eq!(environment(&job)["WAIT_EXPLAIN"], "pods");
    let metadata = &job["spec"]["template"]["metadata"];
    assert_eq!(metadata["labels"]["sidecar.istio.io/inject"], "false");
    assert_eq!(metadata["annotations"]["linkerd.io/inject"], "disabled");
    for unwanted in ["app.kubernetes.io/instance", "runAsUser"] {
        assert!(!job.to_string().contains(unwanted), "{unwanted}");
    }
}

#[test]
fn a_job_takes_every_optional_key() {
    let objects = hook_chart(&format!(
        "{MIGRATE}, enabled: true, timeout: 2m, explain: logs, image: 'registry.example:5000/gate:1', imagePullPolicy: Never,
         env: [{{name: WAIT_STABLE_FOR, value: 119}}, {{name: TOKEN, valueFrom: {{secretKeyRef: {{name: s, key: k}}}}}}],
         resources: {{requests: {{memory: 128Mi}}}}, volumeMounts: [{{name: ca, mountPath: /ca}}],
         securityContext: {{runAsUser: 1000680000, readOnlyRootFilesystem: false, seccompProfile: null}},
         imagePullSecrets: [one, {{name: two}}], podLabels: {{build: 20240101, sidecar.istio.io/inject: true}},
         podAnnotations: {{note: 'a: b'}}, podSecurityContext: {{fsGroup: 2000}}, nodeSelector: {{spot: true}},
         affinity: {{nodeAffinity: {{}}}}, tolerations: [{{operator: Exists}}], volumes: [{{name: ca, emptyDir: {{}}}}],
         initContainers: [{{name: delete, image: kubectl, args: ['{{{{ kept }}}}']}}],
         extraRules: [{{apiGroups: [batch], resources: [jobs], verbs: [delete]}}]"
    ))
    .render();
    let job = only(&objects, "Job");
    let (spec, container, variables) = (pod_spec(job), gate_container(job).unwrap(), environment(job));
    assert_eq!(canonical(job).trim(), "job/migrate");
    assert_eq!(["WAIT_TIMEOUT", "WAIT_EXPLAIN", "WAIT_STABLE_FOR"].map(|name| &variables[name]), ["2m", "logs", "119"]);
    assert_eq!(items(&container["env"]).last().unwrap()["valueFrom"]["secretKeyRef"]["key"], "k");
    assert_eq!([&container["image"], &container["imagePullPolicy"]], ["registry.example:5000/gate:1", "Never"]);
    assert_eq!(container["resources"], json!({"requests": {"memory": "128Mi"}}));
    assert_eq!(container["volumeMounts"][0]["mountPath"], "/ca");
    let security = json!({
        "runAsUser": 1000680000, "readOnlyRootFilesystem": false, "runAsNonRoot": true,
        "allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]},
    });
    assert_eq!(container["securityContext"], security);
    assert_eq!(spec["imagePullSecrets"], json!([{"name": "one"}, {"name": "two"}]));
    let metadata = &job["spec"]["template"]["metadata"];
    assert_eq!([&metadata["labels"]["build"], &metadata["labels"]["sidecar.istio.io/inject"]], ["20240101", "true"]);
    assert_eq!(metadata["annotations"]["note"], "a: b");
    assert_eq!(spec["securityContext"]["fsGroup"], 2000);
    assert_eq!(spec["securityContext"]["runAsNonRoot"], true);
    assert_eq!(spec["nodeSelector"], json!({"spot": "true"}));
    assert_eq!(spec["affinity"], json!({"nodeAffinity": {}}));
    assert_eq!(spec["tolerations"][0]["operator"], "Exists");
    assert_eq!(spec["volumes"][0]["name"], "ca");
    assert_eq!(spec["initContainers"][0]["args"][0], "{{ kept }}");
    assert!(grants(&objects, "shop", "rel-up").iter().any(|grant| grant.verb == "delete"));
}

#[test]
fn empty_optional_keys_are_unset() {
    let placeholders = "timeout: '', image: '', explain: , env: [], resources: {}, tolerations: [], serviceAccount: ''";
    assert_eq!(job(&format!("{MIGRATE}, {placeholders}")), job(MIGRATE));
}

#[test]
fn an_existing_account_leaves_only_the_job() {
    let objects = hook_chart(&format!("{MIGRATE}, serviceAccount: deployer")).render();
    assert_eq!(objects.len(), 1);
    assert_eq!(pod_spec(&objects[0])["serviceAccountName"], "deployer");
}

#[test]
fn urls_get_no_role_unless_there_are_extra_rules() {
    let urls = "targets: [{url: 'tcp://db:5432'}]";
    let kinds = |gate: &str| Value::from_iter(hook_chart(gate).render().iter().map(|object| object["kind"].clone()));
    assert_eq!(kinds(urls), json!(["ServiceAccount", "Job"]));
    let extra = format!("{urls}, extraRules: [{{apiGroups: [''], resources: [pods], verbs: [delete]}}]");
    assert_eq!(kinds(&extra), json!(["ServiceAccount", "Role", "RoleBinding", "Job"]));
}

#[test]
fn a_disabled_gate_renders_nothing_and_needs_no_targets() {
    let objects = Chart::calling(
        "- {template: hook, name: up, hooks: test, gate: {enabled: false}}\n\
         - {template: argoHook, name: up, wave: 1, gate: {enabled: 'false', targets: []}}\n\
         - {template: rbac, serviceAccount: app, gate: {enabled: no}}\n\
         - {template: initContainer, gate: {enabled: false, targets: [{kind: Job, name: '{{ .Values.missing }}'}]}}",
    )
    .render();
    assert_eq!(objects.len(), 1);
    assert_eq!(objects[0]["spec"]["initContainers"], Value::Null);
}

#[test]
fn targets_go_through_tpl_before_their_rules_are_made() {
    let objects = hook_chart(
        r#"explain: off, targets: [{kind: '{{ "job" }}', name: '{{ .Release.Name }}-{{ .Release.Revision }}',
           namespace: '{{ .Values.app }}', selector: {'{{ .Chart.Name }}': '{{ .Values.app }}'}}]"#,
    )
    .render();
    let targets = parse_documents(&environment(only(&objects, "Job"))["WAIT_FOR"]);
    assert_eq!(targets, [json!([{"kind": "job", "name": "rel-1", "namespace": "db", "selector": {"caller": "db"}}])]);
    let role = only(&objects, "Role");
    assert_eq!(role["metadata"]["namespace"], "db");
    assert_eq!(role["rules"][0]["resourceNames"], json!(["rel-1"]));
}

#[test]
fn whole_numbers_and_a_bare_off_survive_helms_reading() {
    let job = job(
        "timeout: 1000000, explain: off, targets: [{kind: Pod, selector: {build: 20240101123}, minObjects: 2000000}]",
    );
    let variables = environment(&job);
    assert_eq!([&variables["WAIT_TIMEOUT"], &variables["WAIT_EXPLAIN"]], ["1000000", "off"]);
    let expected = json!([{"kind": "Pod", "selector": {"build": "20240101123"}, "minObjects": "2000000"}]);
    assert_eq!(parse_documents(&variables["WAIT_FOR"]), [expected]);
    for timeout in ["0", "0.5", "never"] {
        assert_eq!(environment(&self::job(&format!("{MIGRATE}, timeout: {timeout}")))["WAIT_TIMEOUT"], timeout);
    }
}

#[test]
fn users_text_stays_text() {
    let texts = [
        "$(POD_NAME) $$(A) $",
        "a: b # c",
        r#"it's "so" \n"#,
        "one\n---\nkind: Secret\n",
        "null",
        "1.10",
        "no",
        "*a",
        "é ☃",
    ];
    let as_map = Value::from_iter(texts.iter().enumerate().map(|(index, text)| (format!("T{index}"), *text)));
    let checks = texts.iter().filter(|text| !text.contains('\n')).map(|text| format!("jsonpath={{.a}}={text}"));
    let targets = json!([{"kind": "cm", "name": "1e3", "namespace": "123", "for": Value::from_iter(checks)}]);
    let objects = hook_chart(&format!("targets: {targets}, env: {as_map}, podAnnotations: {as_map}")).render();
    assert_eq!(objects.len(), 4);
    let job = only(&objects, "Job");
    let variables = environment(job);
    for (key, value) in as_map.as_object().unwrap() {
        assert_eq!(&variables[key], value);
        assert_eq!(&job["spec"]["template"]["metadata"]["annotations"][key], value);
    }
    assert_eq!(parse_documents(&variables["WAIT_FOR"]), [targets]);
    assert_eq!(only(&objects, "Role")["metadata"]["namespace"], "123");
    assert_eq!(only(&objects, "Role")["rules"][0]["resourceNames"][0], "1e3");
}

#[test]
fn what_a_template_yields_cannot_add_a_key() {
    let job = job(r#"targets: [{kind: cm, name: a, for: 'jsonpath={.a}={{ "x\", namespace: \"*" }}'}]"#);
    let expected = json!([{"kind": "cm", "name": "a", "for": r#"jsonpath={.a}=x", namespace: "*"#}]);
    assert_eq!(parse_documents(&environment(&job)["WAIT_FOR"]), [expected]);
}

#[test]
fn the_charts_values_are_left_as_they_were() {
    let template = r#"{{- $before := toJson .Values }}
{{- include "readygate.hook" (dict "root" $ "gate" .Values.gate "name" "up" "hooks" "test") }}
{{- if ne $before (toJson .Values) }}{{ fail (toJson .Values) }}{{ end }}"#;
    let values = "gate: {image: {repository: a}, targets: [{Kind: Job, name: '{{ .Release.Name }}'}], initContainers: [{name: a}], podLabels: {a: 1}}";
    assert_eq!(Chart::with_template(template).file("values.yaml", values).render().len(), 4);
}

#[test]
fn long_names_fit_and_stay_apart() {
    let call =
        |name| format!("- {{template: hook, name: {name}, hooks: test, gate: {{targets: [{{kind: 'pod,node'}}]}}}}\n");
    let calls = call("wait-for-everything-a") + &call("wait-for-everything-b");
    let objects = Chart::calling(&calls).release(&"r".repeat(53)).namespace(&"n".repeat(63)).render();
    assert!(objects.iter().all(|object| name(object).len() <= 63));
    assert_eq!(BTreeSet::from_iter(objects.iter().map(|object| (text(&object["kind"]), name(object)))).len(), 12);
}

#[test]
fn releases_in_different_namespaces_share_no_object() {
    let outside = |namespace: &str, release: &str| {
        let chart = hook_chart("targets: [{kind: Node}, {kind: Job, name: a, namespace: data}]");
        let objects = chart.namespace(namespace).release(release).render();
        assert!(name(only(&objects, "ClusterRole")).contains(namespace));
        let outside = objects.iter().filter(|object| object["metadata"]["namespace"] != namespace);
        BTreeSet::from_iter(outside.map(|object| name(object).to_owned()))
    };
    assert!(outside("a", "rel").is_disjoint(&outside("b", "rel")));
    assert!(outside("a-b", "c").is_disjoint(&outside("a", "b-c")));
}

#[test]
fn a_subchart_does_not_take_its_parents_names() {
    let call = r#"{{ include "readygate.hook" (dict "root" $ "name" "up" "hooks" "test" "gate" (dict "targets" (list (dict "kind" "Pod")))) }}"#;
    let objects = Chart::with_template(call)
        .file("values.yaml", "global: {readygate: {image: a/b}}")
        .file("charts/db/Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}")
        .file("charts/db/templates/gate.yaml", call)
        .render();
    assert_eq!(BTreeSet::from_iter(of_kind(&objects, "Job").into_iter().map(name)), ["rel-db-up", "rel-up"].into());
}

#[test]
fn the_library_and_the_example_pass_lint() {
    let chart = Chart::example();
    for helm in HELMS {
        chart.helm(helm, &["lint", "--strict", "readygate", "chart"]).unwrap();
    }
}

#[test]
fn the_library_has_the_programs_version() {
    let chart = Chart::example().helm("helm4", &["show", "chart", "readygate"]).unwrap();
    let chart = &parse_documents(&chart)[0];
    assert_eq!([&chart["version"], &chart["appVersion"]], [env!("CARGO_PKG_VERSION"); 2]);
}
