//! `-o` and `--output-file`. tests/kubectl compares the text with kubectl's.

use std::fs;

use crate::support::*;

const ADDRESS: &str = "jsonpath={.status.loadBalancer.ingress[0].ip}";

#[test]
fn the_value_that_was_waited_for_is_in_its_file_before_the_command_runs() {
    let ns = Namespace::new();
    let web = ns.create(service("web").with_spec(json!({"type": "LoadBalancer", "clusterIP": null})));
    let gate = ns.gate(&format!("svc/web --for={ADDRESS}")).file("address", "an earlier run's");
    let mut gate = gate.args(&["-o", ADDRESS, "--output-file", "address", "--", "cat", "address"]).start();
    gate.assert_waits("service/web");
    assert!(!gate.folder().join("address").exists());
    web.set_status(json!({"loadBalancer": {"ingress": [{"ip": "192.0.2.9"}]}}));
    assert_eq!(gate.assert_passes().stdout, "192.0.2.9");
}

#[test]
fn a_missing_address_is_not_blamed_on_the_pods_and_a_value_ends_its_line_in_a_merged_log() {
    let ns = Namespace::new();
    let spec = json!({"type": "LoadBalancer", "clusterIP": null, "ports": [{"port": 80, "targetPort": "http"}]});
    ns.create(service("web").with_spec(spec));
    ns.create_with_status(pod("web-1").labelled("app=web"), pod_ready());
    assert_eq!(ns.gate(&format!("svc/web --for={ADDRESS}")).look().assert_pending().causes(), "");

    let merged = ns.gate("svc/web --for=exists").under(&["sh", "-c", r#"exec "$@" 2>&1"#, "sh"]);
    let said = merged.args(&["-o", "jsonpath={.kind}"]).run().assert_code(0).stdout;
    assert!(said.lines().any(|line| line == "Service"), "{said}");
    assert_contains(&ns.gate("svc/web --for=exists").run().stderr, &["its load balancer has no address yet"]);

    let to_a_file = ns.gate("svc/web --for=exists").under(&["sh", "-c", r#""$@" >log 2>&1; cat log"#, "sh"]);
    let said = to_a_file.args(&["-o", "jsonpath={.kind}", "--output-file=/dev/stdout"]).run().stdout;
    assert!(said.lines().any(|line| line == "Service"), "{said}");
}

#[test]
fn only_objects_that_passed_are_printed_and_each_once() {
    let ns = Namespace::new();
    ns.create_with_status(deployment("a", 1), deployment_status(1, 1, 0));
    ns.create_with_status(deployment("b", 1), deployment_status(1, 1, 1));
    let names = |targets: &str| ns.gate(targets).env("WAIT_OUTPUT", "name").look().stdout;
    assert_eq!(
        names("deploy --all --min-objects=1\ndeploy/b\nfile:///etc\ncm/gone --for=delete"),
        "deployment.apps/b\n"
    );
    assert_eq!(names("deploy --all"), "");
}

#[test]
fn a_value_that_cannot_be_written_fails_the_run_and_an_empty_one_is_warned_of() {
    let ns = Namespace::new();
    ns.create(config_map("a"));
    let outcome = ns.gate("cm/a").args(&["-oname", "--output-file=no/folder", "--", "echo", "ran"]).run();
    assert_contains(&outcome.stderr, &["cannot write the output to no/folder"]);
    assert_eq!(outcome.assert_outcome("error").stdout, "");
    assert_contains(&ns.gate("cm/a").args(&["-o", ADDRESS]).run().assert_ready().warnings(), &["nothing to print"]);
}

#[test]
fn no_template_leads_into_a_secrets_data() {
    let ns = Namespace::new();
    let login = secret("login", json!({"password": "hunter2"})).to_string();
    ns.gate("").kubectl(&["apply", "-f", "-"]).stdin(&login).run().assert_code(0);
    let paths = [
        "{.data.password}",
        "{['data']}",
        "{['data.password']}",
        "{['kind','data']}",
        "{.*.password}",
        "{..password}",
        "{@}",
        "{range .data.*}{@}{end}",
        "{range @}{.data}{end}",
        "{.metadata}",
        "{.metadata.annotations.*}",
        r"{.metadata.annotations.kubectl\.kubernetes\.io/last-applied-configuration}",
        "{.items}",
        "{.items[0].data}",
        "{.items[?(@.data.password>'a')].kind}",
        "{.items[0].kind}{..password}",
    ];
    for (path, targets) in paths.into_iter().flat_map(|path| [(path, "secret/login"), (path, "-f login.json")]) {
        let outcome = ns.gate(targets).file("login.json", &login).env("WAIT_OUTPUT", format!("jsonpath={path}")).run();
        assert_contains(&outcome.stderr, &["the data of secret/login"]);
        assert_eq!(outcome.assert_outcome("error").stdout, "", "{path}");
    }
}

#[test]
fn a_value_cannot_command_githubs_runner() {
    let ns = Namespace::new();
    ns.create(config_map("a").with(json!({"data": {"new": "x\n ::add-mask::y", "old": "x ##[error]y", "ip": "::1"}})));
    let gate =
        |key: &str| ns.gate("cm/a").env("GITHUB_ACTIONS", "true").args(&["-o", &format!("jsonpath={{.data.{key}}}")]);
    assert_eq!(gate("ip").run().assert_ready().stdout, "::1");
    for key in ["new", "old"] {
        assert_lacks(&gate(key).run().assert_outcome("error").stdout, &["add-mask", "##["]);
        let by_a_link = gate(key).args(&["--output-file=/dev/./stdout"]).run();
        assert_lacks(&by_a_link.assert_outcome("error").stdout, &["add-mask", "##["]);
        let to_a_file = gate(key).args(&["--output-file=value"]);
        to_a_file.clone().run().assert_ready();
        assert!(fs::read_to_string(to_a_file.path("value")).unwrap().ends_with('y'));
    }
}
