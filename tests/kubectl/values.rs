//! `-o`, beside what kubectl prints.

use crate::*;

const EXISTS: &str = "--for=jsonpath={.metadata.name}";

#[track_caller]
fn assert_same(gate: &Gate, verb: &[&str], objects: &str, format: &str) {
    let line: Vec<&str> = objects.split(' ').chain(["-o", format]).collect();
    let theirs = gate.kubectl(&[verb, &line].concat()).run().assert_code(0).stdout;
    assert!(!theirs.is_empty(), "{format} should print something");
    let ours = gate.clone().args(&line).args(&["--for=exists"]).run().assert_code(0).stdout;
    assert_eq!(ours, theirs, "{format}");
}

fn scene() -> (Namespace, Crd, Gate) {
    let ns = Namespace::new();
    let crd = Crd::unique().installed(&ns.cluster);
    let items = json!([{"name": "a", "size": 1, "on": true}, {"name": "b", "size": 2.5, "none": null}, {"size": 3}]);
    let spec = json!({"items": items, "text": "<a&b> \"é\"\n\u{2028}", "map": {"z": "<&>\u{2028}\t", "a": [1, null]}});
    ns.create(crd.object("one").labelled("app.kubernetes.io/name=shop,all=yes").with_spec(spec));
    ns.create(crd.object("two").labelled("all=yes").with_spec(json!({"items": [{"name": "c", "size": 9}]})));
    ns.create(deployment("web", 1).labelled("all=yes"));
    ns.create(config_map("settings").labelled("all=yes").with(json!({"data": {"url": "postgres://a:b@db"}})));
    ns.create(secret("login", json!({"password": "hunter2"})).labelled("all=yes"));
    let gate = Gate::command(&[]).kubeconfig(&ns.kubeconfig());
    (ns, crd, gate)
}

#[test]
fn a_template_prints_each_object_as_kubectl_wait_does() {
    let (_ns, crd, gate) = scene();
    let templates = [
        "{.metadata.name}",
        "{.kind} {.apiVersion}\t{ .metadata.name }{\"\\n\"}\n ",
        r#"{.metadata.labels.app\.kubernetes\.io/name}"#,
        "{.spec.text}|{.spec.map}|{.spec.items}|{.spec.absent}",
        "{.spec.items[*].size}/{.spec.items[*].on}/{.spec.items[*].none}/{.spec.items[-1].size}",
        "{.spec.items[?(@.name==\"b\")].size} {.spec.items[?(@.on)].name} {.spec.items[0:1].name}",
        "{.spec.items[*]['name','size']}",
        "{range .spec.items[*]}[{.name}={@.size}{$.kind}]{'\\t'}{end}.",
        "{range .spec}{range .items[*]}x{end}{.text}{end}",
        "{range .spec.items[*].size}{@},{end}",
        "{.spec.items[].name}",
        "{.spec..name}{.metadata.managedFields[0].operation}",
        r#"{.metadata.name}{"\u00e9\x41\"}{"}\n}"#,
        "{}",
    ];
    each(templates.map(|it| (it, it)), |template| {
        // A range uses up kubectl's template, so it prints a second object wrongly.
        let names = if template.contains("{range") { "one" } else { "one two" };
        assert_same(&gate, &["wait", EXISTS], &format!("{} {names}", crd.full_name()), &format!("jsonpath={template}"))
    });
    let all = format!("secret,{},deploy,cm -l all=yes", crd.full_name());
    assert_same(&gate, &["wait", EXISTS], &all, "name");
    assert_same(&gate, &["wait", EXISTS], &all, "jsonpath={.kind}/{.metadata.name}:{.type};");
    assert_same(&gate, &["wait", EXISTS], "deploy/web cm/settings", "jsonpath={.data.url}{..image}");
}

#[test]
fn a_template_that_begins_at_the_items_gets_the_list_of_kubectl_get() {
    let (_ns, crd, gate) = scene();
    let templates = [
        "{.items[*].metadata.name}",
        "{.kind}: {.items[0].spec.items[1].name} {.items[-1].metadata.name}",
        "{range .items[*]}{.metadata.name}{\"\\t\"}{.spec.items[*].name}{\"\\n\"}{end}",
        "{.items[?(@.metadata.name==\"two\")].spec}",
        "{.items[*]['metadata.name', 'spec.items']}",
        "{.items}",
    ];
    each(templates.map(|it| (it, it)), |template| {
        assert_same(&gate, &["get"], &format!("{} -l all=yes", crd.full_name()), &format!("jsonpath={template}"))
    });
}

#[test]
fn an_index_beyond_a_list_is_an_error_as_in_kubectl() {
    let (_ns, crd, gate) = scene();
    each(["[3]", "[-4]", "[0:4]", "[0,3]"].map(|it| (it, it)), |index| {
        let line =
            [&format!("{}/one", crd.full_name()), "-o", &format!("jsonpath={{.kind}}:{{.spec.items{index}.name}}")];
        gate.kubectl(&[&["get"], &line[..]].concat()).run().assert_code(1);
        let ours = gate.clone().args(&line).args(&["--for=exists"]).run().assert_code(1);
        assert_contains(&ours.stderr, &["an index beyond the end of a list"]);
        assert_eq!(ours.stdout, "");
    });
}
