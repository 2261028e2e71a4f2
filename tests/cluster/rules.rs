//! Users' rules, where they depend on discovery or change what is read.

use crate::support::*;

fn with_short_name(ns: &Namespace) -> Crd {
    Crd { short_names: vec![unique("s")], ..Crd::unique() }.installed(&ns.cluster)
}

#[test]
fn a_rule_decides_as_its_object_changes() {
    let ns = Namespace::new();
    let crd = Crd::unique().installed(&ns.cluster);
    let rules = json!([{"kind": crd.full_name(), "for": "jsonpath={.status.nodes}>={.spec.nodes}", "failOn": "condition=Broken"}]);
    let gate = || ns.gate(&format!("{}/a", crd.kind)).env("WAIT_RULES", rules.to_string());
    let status = conditions(&[("Ready", "True")]).with(json!({"nodes": 2}));
    let object = ns.create_with_status(crd.object("a").with_spec(json!({"nodes": 3})), status);
    let mut running = gate().start();
    assert_contains(&running.assert_waits("/a"), &["less than {.spec.nodes} (3)"]);
    let outcome = running.assert_passes_on(&object.set_status(json!({"nodes": 4})));
    assert_contains(&outcome.reasons(), &[&format!("by the rule for {}", crd.full_name())]);
    object.set_status(conditions(&[("Broken", "True")]));
    gate().run().assert_failed();
}

#[test]
fn a_rules_kind_is_spelt_as_a_targets_is() {
    let ns = Namespace::new();
    let crd = with_short_name(&ns);
    ns.create(crd.object("a"));
    let (group, short) = (&crd.group, &crd.short_names[0]);
    let look = |kind: &str| {
        ns.gate(&format!("{}/a", crd.full_name())).env("WAIT_RULES", format!("{{kind: {kind}, for: exists}}")).look()
    };
    for name in [&crd.kind, &crd.plural(), short] {
        for kind in [name.clone(), format!("{name}.{group}"), format!("{name}.{}.{group}", crd.version)] {
            assert_eq!(look(&kind).assert_ready().warnings(), "", "{kind}");
        }
    }
    for slip in [format!("{}.example.org", crd.kind), format!("x{}", crd.full_name())] {
        assert_contains(&look(&slip).assert_pending().warnings(), &["does not apply to", &crd.full_name()]);
    }
    assert_eq!(look("others.example.org").assert_pending().warnings(), "");
}

#[test]
fn two_rules_that_discovery_shows_to_be_for_one_kind_are_an_error() {
    let ns = Namespace::new();
    let crd = with_short_name(&ns);
    ns.create(crd.object("a"));
    let rules = json!([{"kind": crd.short_names[0], "for": "exists"}, {"kind": crd.full_name(), "for": "exists"}]);
    let outcome = ns.gate(&format!("{}/a", crd.full_name())).env("WAIT_RULES", rules.to_string()).run();
    assert_contains(&outcome.assert_outcome("error").stderr, &["two rules", &crd.short_names[0]]);
}

#[test]
fn a_rule_for_a_name_that_two_groups_have_is_an_error() {
    let ns = Namespace::new();
    let crd = Crd::unique().installed(&ns.cluster);
    let namesake = Crd::new(&crd.kind, &format!("other.{}", crd.group)).installed(&ns.cluster);
    ns.create(crd.object("a"));
    let gate =
        ns.gate(&format!("{}/a", crd.full_name())).env("WAIT_RULES", format!("{{kind: {}, for: exists}}", crd.kind));
    assert_contains(&gate.run().assert_outcome("error").stderr, &["in a rule", "ambiguous", &namesake.full_name()]);
}

#[test]
fn a_service_that_need_only_exist_needs_no_endpoint_slices() {
    let ns = Namespace::new();
    ns.create(service("db"));
    let account = ns.account(&[rule("", "services", &["list", "watch"])]);
    account.gate("svc/db").env("WAIT_RULES", "{kind: Service, for: exists}").run().assert_ready();
    account.wait_for_requests(1, "list", "services");
    assert!(account.requests().iter().all(|request| request.resource == "services"));
}

#[test]
fn a_services_endpoints_can_be_one_choice_of_several() {
    let ns = Namespace::new();
    let rules = r#"{kind: Service, forAny: [ready, "jsonpath={.metadata.labels.idle}"]}"#;
    ns.create(service("idle").labelled("idle=yes"));
    ns.create(service("db"));
    let mut gate = ns.gate("svc idle db").env("WAIT_RULES", rules).start();
    gate.wait_for_state("service/idle", "ready");
    gate.assert_waits("service/db");
    ns.create(endpoint_slice("db-1", "db", &[endpoint(1, true)]));
    gate.assert_passes();
}

#[test]
fn what_a_rule_or_a_second_path_reads_is_fetched_and_data_is_not_shown() {
    let ns = Namespace::new();
    let annotated = json!({"metadata": {"annotations": {"want": "4711"}}});
    ns.create(config_map("a").with(json!({"data": {"level": "4712"}})).with(annotated.clone()));
    ns.create(secret("a", json!({"key": "4712"})));
    ns.create_with_status(pod("a").with(annotated), pod_ready());
    for (kind, check) in [
        ("cm", "jsonpath={.data.level}>4711"),
        ("cm", "jsonpath={.metadata.annotations.want}<{.data.level}"),
        ("secret", "jsonpath={.data.key}"),
        ("pod", "jsonpath={.spec.containers[0].image}"),
        ("pod", "jsonpath={.metadata.name}!={.metadata.annotations.want}"),
    ] {
        let look = |key: &str| {
            ns.gate(&format!("{kind}/a")).env("WAIT_RULES", json!({"kind": kind, key: check}).to_string()).look()
        };
        assert_lacks(&look("for").assert_ready().reasons(), &["4712", "NDcxMg"]);
        assert_lacks(&look("failOn").assert_failed().reasons(), &["4712", "NDcxMg"]);
        ns.gate("").args(&[&format!("{kind}/a"), "--for-any", check]).look().assert_ready();
    }
}

#[test]
fn a_pod_that_a_rules_fail_on_fails_is_not_left_to_its_controller() {
    let ns = Namespace::new();
    let owner = json!({"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "db", "uid": "1", "controller": true});
    ns.create_with_status(pod("good").labelled("app=db"), pod_ready());
    let bad = pod("bad").labelled("app=db,bad=yes").with(json!({"metadata": {"ownerReferences": [owner]}}));
    ns.create_with_status(bad, pod_ready());
    ns.gate("pod -l app=db")
        .env("WAIT_RULES", "kind: Pod\nfailOn: jsonpath={.metadata.labels.bad}")
        .run()
        .assert_failed();
}
