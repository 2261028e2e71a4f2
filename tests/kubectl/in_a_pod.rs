//! A kubeconfig beside a Pod's service account.

use std::path::PathBuf;

use crate::*;

/// As `in_a_pod`, but kubectl cannot run in an empty root, so only the root's /var/run is mounted, over the machine's.
fn pod_with_kubectl(ns: &Namespace, account: &Account) -> (EmptyRoot, Gate) {
    let (root, _) = in_a_pod(ns, account, TARGET);
    let unshare = ["unshare", own_mounts_as_root(), "sh", "-c", r#"mount --bind "$0" /var/run && exec "$@""#];
    let gate = Gate::program(unshare.map(PathBuf::from).into_iter().chain([root.path("/var/run"), binary()]))
        .env("KUBERNETES_SERVICE_HOST", "127.0.0.1")
        .env("KUBERNETES_SERVICE_PORT", ns.cluster.port().to_string());
    (root, gate.env("WAIT_FOR", TARGET).env("WAIT_LOG_FORMAT", "json"))
}

/// An administrator's, with this namespace in its context or with none.
fn kubeconfig(ns: &Namespace, namespace: Option<&str>) -> String {
    let mut kubeconfig = ns.kubeconfig().to_json();
    let context = &mut kubeconfig["contexts"][0]["context"];
    *context = json!({"cluster": "test", "user": "test"});
    if let Some(namespace) = namespace {
        context["namespace"] = namespace.into();
    }
    kubeconfig.to_string()
}

/// Both must look in `namespace`: what exists only there is found, and is not taken for deleted.
#[track_caller]
fn assert_both_look_in(namespace: &str, gate: Gate) {
    let name = unique("only-here");
    Cluster::shared().create(config_map(&name).with(json!({"metadata": {"namespace": namespace}})));
    let target = format!("configmap/{name}");
    assert_kubectl_fails(&gate, &["wait", &target, "--for=delete", "--timeout=0"], "condition not met");
    gate.clone().env("WAIT_FOR", format!("{target} --for=delete")).look().assert_code(1);
    gate.env("WAIT_FOR", target).look().assert_code(0);
}

#[test]
fn a_context_with_no_namespace_takes_the_pods() {
    let (ns, other) = (Namespace::new(), Namespace::new());
    let (_root, gate) = pod_with_kubectl(&ns, &ns.account(&[]));
    let told = || gate.clone().env("POD_NAMESPACE", &other.name);
    let (mounted, variable) = (ns.name.as_str(), other.name.as_str());
    let cases = [
        ("the mounted file", (None, gate.clone(), mounted)),
        ("an empty namespace", (Some(""), gate.clone(), mounted)),
        ("POD_NAMESPACE before the file", (None, told(), variable)),
        ("an empty POD_NAMESPACE", (None, gate.clone().env("POD_NAMESPACE", ""), mounted)),
        ("an explicit default", (Some("default"), told(), "default")),
        ("no KUBERNETES_SERVICE_HOST", (None, told().without_env("KUBERNETES_SERVICE_HOST"), "default")),
        ("no KUBERNETES_SERVICE_PORT", (None, told().without_env("KUBERNETES_SERVICE_PORT"), "default")),
    ];
    each(cases, |(in_context, gate, expected)| {
        assert_both_look_in(expected, gate.env_file("KUBECONFIG", kubeconfig(&ns, in_context)));
    });
}

#[test]
fn with_no_token_mounted_a_context_with_no_namespace_means_default() {
    let ns = Namespace::new();
    let (root, gate) = pod_with_kubectl(&ns, &ns.account(&[]));
    std::fs::remove_file(root.path(&format!("{MOUNT}/token"))).unwrap();
    assert_both_look_in("default", gate.env_file("KUBECONFIG", kubeconfig(&ns, None)).env("POD_NAMESPACE", &ns.name));
}

#[test]
fn the_account_is_used_only_where_no_kubeconfig_names_a_server() {
    let (ns, other) = (Namespace::new(), Namespace::new());
    let account = ns.account(&[]);
    account.grant_in(None, &[read_everything()]);
    let only_a_namespace =
        json!({"current-context": "a", "contexts": [{"name": "a", "context": {"namespace": other.name}}]});
    let no_context =
        kubeconfig(&ns, Some(&other.name)).replace("\"current-context\":\"test\"", "\"current-context\":\"\"");
    type Arrange<'a> = &'a dyn Fn(Gate) -> Gate;
    let cases: [(&str, (Arrange, &str)); 8] = [
        ("the account", (&|gate| gate, &ns.name)),
        ("POD_NAMESPACE", (&|gate| gate.env("POD_NAMESPACE", &other.name), &other.name)),
        ("a kubeconfig at home", (&|gate| gate.file(".kube/config", kubeconfig(&ns, Some(&other.name))), &other.name)),
        ("an empty KUBECONFIG", (&|gate| gate.env("KUBECONFIG", ""), &ns.name)),
        ("an empty file", (&|gate| gate.env_file("KUBECONFIG", ""), &ns.name)),
        (
            "no file, which hides the one at home",
            (
                &|gate| gate.file(".kube/config", kubeconfig(&ns, Some(&other.name))).env("KUBECONFIG", "absent"),
                &ns.name,
            ),
        ),
        ("no current context", (&|gate| gate.env_file("KUBECONFIG", &no_context), &ns.name)),
        (
            "a context with only a namespace",
            (&|gate| gate.env_file("KUBECONFIG", only_a_namespace.to_string()), &other.name),
        ),
    ];
    each(cases, |(arrange, expected)| {
        let (_root, gate) = pod_with_kubectl(&ns, &account);
        assert_both_look_in(expected, arrange(gate));
    });
}

#[test]
fn a_runners_own_cluster_is_not_taken_for_the_one_in_its_kubeconfig() {
    let ns = ready_namespace();
    let (_root, gate) = pod_with_kubectl(&ns, &ns.account(&[read_everything()]));
    assert_contains(&gate.clone().look().assert_code(0).stderr, &["the Pod's service account"]);
    let elsewhere = Kubeconfig { cluster: json!({"server": "https://127.0.0.1:1"}), ..ns.kubeconfig() };
    let outcome = assert_both_fail(gate.file(".kube/config", elsewhere.to_yaml()), "refused");
    assert_contains(&outcome.log()[0].to_string(), &["https://127.0.0.1:1", "context test", &ns.name]);
}
