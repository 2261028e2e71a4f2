//! What a custom resource owns, and a status that may be old. The tests play the operator.

use crate::support::*;

fn running() -> Value {
    json!({"phase": "Running", "observedGeneration": CURRENT})
}

fn unreadable() -> Value {
    json!({"endpoint": "db:5432"})
}

struct Operator {
    ns: Namespace,
    crd: Crd,
    /// The kind between a cluster and its workloads.
    pools: Crd,
}

impl Operator {
    fn new() -> Self {
        let ns = Namespace::new();
        let crd = Crd::unique().installed(&ns.cluster);
        let pools = Crd::new(&unique("Pool"), &crd.group).installed(&ns.cluster);
        Operator { ns, crd, pools }
    }

    fn cluster(&self, name: &str, status: Value) -> Object {
        self.ns.create_with_status(self.crd.object(name), status)
    }

    fn worker(&self, name: &str, owner: &Object, available: u32) -> Object {
        self.ns.create_with_status(deployment(name, 1).owned_by(owner), deployment_status(1, 1, available))
    }

    fn target(&self, rest: &str) -> String {
        format!("{}{rest}", self.crd.full_name())
    }

    fn gate(&self, rest: &str) -> Gate {
        self.ns.gate(&self.target(rest))
    }

    /// An account with what `rbac` prints for `gate`'s environment.
    fn least_account(&self, gate: Gate) -> Account {
        let account = self.ns.account_named(&unique("gate"));
        let roles = gate.args(&["rbac", "--service-account", &account.name]).run().assert_code(0).stdout;
        let role: Value = serde_yaml::from_str(roles.split("---\n").next().unwrap()).unwrap();
        account.grant(role["rules"].as_array().unwrap());
        account
    }
}

#[test]
fn a_workload_at_any_depth_holds_its_owner_back_and_is_its_cause() {
    let operator = Operator::new();
    let (ns, db) = (&operator.ns, operator.cluster("db", running()));
    let pool = ns.create(operator.pools.object("pool").owned_by(&db));
    let worker = operator.worker("worker", &pool, 0);
    let store = ns.create_with_status(stateful_set("store", 1).owned_by(&db), stateful_set_status(1, 1, 1));
    ns.create_with_status(pod("worker-1").labelled("app=worker"), pod_waiting("ImagePullBackOff", "no such tag"));

    let outcome = operator.gate("/db").look().assert_pending();
    assert_contains(&outcome.reasons(), &["phase is Running, but deployment/worker: 0 of 1"]);
    assert_contains(&outcome.causes(), &["pod/worker-1", "no such tag"]);
    let rule = format!("{{kind: {}, for: 'jsonpath={{.status.phase}}'}}", operator.crd.full_name());
    operator.gate("/db").env("WAIT_RULES", rule).look().assert_ready();
    operator.gate("/db --for=jsonpath={.status.phase}=Running").look().assert_ready();

    let mut gate = operator.gate("/db").env("WAIT_SETTLE", "0").start();
    gate.assert_waits("/db");
    store.set_status(stateful_set_status(1, 1, 0));
    worker.set_status(deployment_status(1, 1, 1));
    gate.wait_for_reason("/db", "pending", "statefulset/store");
    store.set_status(stateful_set_status(1, 1, 1));
    assert_contains(&gate.assert_passes().reasons(), &["2 workloads below it are ready"]);
}

#[test]
fn only_its_own_running_workloads_count_and_a_circle_of_owners_ends() {
    let operator = Operator::new();
    let (ns, db) = (&operator.ns, operator.cluster("db", running()));
    operator.worker("neighbours", &operator.cluster("other", running()), 0);
    let mut namesake = db.reload();
    namesake.json["metadata"]["uid"] = "that-of-an-earlier-db".into();
    operator.worker("orphan", &namesake, 0);
    ns.create(deployment("idle", 0).owned_by(&db));
    ns.create_with_status(daemon_set("nowhere").owned_by(&db), daemon_set_status(0, 0, 0));
    ns.create_with_status(job("old").owned_by(&db), job_failed("BackoffLimitExceeded"));
    ns.create(deployment("leaving", 1).owned_by(&db).with_finalizer()).delete();
    let hen = ns.create(operator.pools.object("hen"));
    let egg = ns.create(operator.pools.object("egg").owned_by(&hen));
    hen.patch(json!({}).owned_by(&egg));
    operator.worker("circling", &egg, 0);
    let gate = operator.gate("/db").env("WAIT_SETTLE", "1h").env("WAIT_FAIL_STUCK_AFTER", "1s");
    assert_eq!(gate.clone().run().assert_ready().warnings(), "");

    let pool = ns.create(operator.pools.object("pool").owned_by(&db));
    db.patch(json!({}).owned_by(&pool));
    operator.worker("own", &pool, 0);
    assert_contains(&gate.look().assert_pending().reasons(), &["deployment/own"]);
}

#[test]
fn a_kind_with_no_namespace_answers_for_workloads_in_any() {
    let ns = Namespace::new();
    let crd = Crd { namespaced: false, ..Crd::unique() }.installed(&ns.cluster);
    let mesh = ns.cluster.create(crd.object("mesh")).set_status(running());
    let agent = ns.create(daemon_set("agent").owned_by(&mesh));
    let mut gate = Namespace::new().gate(&format!("{}/mesh", crd.full_name())).start();
    gate.wait_for_reason("/mesh", "pending", &format!("daemonset/agent in namespace {}", ns.name));
    agent.set_status(daemon_set_status(1, 1, 1));
    gate.assert_passes();
}

#[test]
fn the_pods_of_its_workloads_must_settle() {
    let operator = Operator::new();
    operator.worker("worker", &operator.cluster("db", running()), 1);
    let up = json!({"ready": true, "state": {"running": {"startedAt": "2020-01-01T00:00:00Z"}}});
    operator.ns.create_with_status(pod("worker-1").labelled("app=worker"), pod_with_container(up).with(pod_ready()));
    let reasons = operator.gate("/db").env("WAIT_SETTLE", "1h").look().assert_pending().reasons();
    assert_contains(&reasons, &["pod/worker-1", "no readiness probe"]);
    operator.gate("/db").env("WAIT_SETTLE", "2s").run().assert_ready();
}

#[test]
fn an_operator_that_records_no_generation_gets_time_to_add_a_second_workload() {
    let operator = Operator::new();
    let db = operator.cluster("db", json!({"phase": "Running"}));
    operator.worker("first", &db, 1);
    let container = json!({"name": "main", "image": "app", "readinessProbe": {"tcpSocket": {"port": 80}}});
    operator.ns.create_with_status(
        pod("first-1").labelled("app=first").with_spec(json!({"containers": [container]})),
        pod_ready(),
    );
    let gate = |settle: &str| operator.gate("/db").env("WAIT_SETTLE", settle);
    assert_contains(&gate("1h").look().assert_pending().reasons(), &["deployment/first is ready, and must stay up"]);
    gate("2s").run().assert_ready();
    db.set_status(running());
    gate("1h").look().assert_ready();
}

#[test]
fn workloads_that_last_are_evidence_where_the_status_says_nothing() {
    side_by_side([unreadable(), json!({})], |status| {
        let operator = Operator::new();
        let db = operator.cluster("db", status);
        operator.ns.create(deployment("idle", 0).owned_by(&db));
        operator.gate("/db").env("WAIT_SETTLE", "0").look().assert_pending();

        operator.worker("first", &db, 1);
        let mut gate = operator.gate("/db").env("WAIT_SETTLE", "8s").start();
        gate.wait_for_reason("/db", "pending", "deployment/first is ready, and must stay up");
        let second = operator.worker("second", &db, 0);
        gate.wait_for_reason("/db", "pending", "deployment/second: 0 of 1");
        second.set_status(deployment_status(1, 1, 1));
        gate.wait_for_reason("/db", "pending", "2 workloads below it are ready, and must stay up");
        gate.assert_passes();
        // By now the server's own stamps show that they have lasted.
        let look = |rest: &str| operator.gate(rest).env("WAIT_SETTLE", "3s").look();
        look("/db").assert_ready();
        look("/db --for=ready --for=condition=Wired").assert_pending();
        db.set_status(json!({"members": {"a": {"state": "Failed"}}}));
        assert_contains(&look("/db").assert_pending().reasons(), &["status.members.a is Failed"]);
    });
}

#[test]
fn a_status_with_no_generation_is_doubted_after_an_edit() {
    side_by_side([true, false], |status_subresource| {
        let ns = Namespace::new();
        let crd = Crd { status_subresource, ..Crd::unique() }.installed(&ns.cluster);
        let db = ns.create(crd.object("db"));
        let report = |size: u8| {
            let (path, status) =
                (if status_subresource { "/status" } else { "" }, json!({"phase": "Running", "size": size}));
            ns.cluster.call(
                "PATCH",
                &format!("{}{path}?fieldManager=operator", db.path()),
                Some(&json!({"status": status})),
            );
        };
        let edit = |size: u8| {
            let patch = json!({"spec": {"size": size, "edited": true}});
            ns.cluster.call("PATCH", &format!("{}?fieldManager=editor", db.path()), Some(&patch));
        };
        let gate = |settle: &str| ns.gate(&format!("{}/db", crd.full_name())).env("WAIT_SETTLE", settle);
        report(1);
        gate("1h").look().assert_ready();

        edit(2);
        gate("0").look().assert_ready();
        let mut waiting = gate("1h").start();
        waiting.wait_for_reason("/db", "pending", "its spec has changed since");
        waiting.assert_still_running();
        report(2);
        waiting.assert_passes();

        // An operator may have nothing to add.
        edit(3);
        assert_contains(&gate("3s").run().assert_ready().stderr, &["its spec has changed since"]);
        eventually("the server's record to show the last word", || {
            report(fastrand::u8(..));
            (gate("1h").look().states() == ["ready"]).then_some(())
        });
    });
}

#[test]
fn a_kind_whose_schema_has_a_status_is_not_ready_on_existence() {
    side_by_side([true, false], |has_status| {
        let ns = Namespace::new();
        let crd =
            Crd { status_subresource: false, status_in_schema: has_status, ..Crd::unique() }.installed(&ns.cluster);
        let (db, target) = (ns.create(crd.object("db")), format!("{}/db", crd.full_name()));
        // This account may not read the CRD.
        for gate in [ns.gate(&target), ns.account(&[read_everything()]).gate(&target)] {
            let (state, reason) = if has_status { ("pending", "no status yet") } else { ("ready", "exists") };
            assert_lacks(&gate.start().wait_for_reason("/db", state, reason), &["missing"]);
        }
        ns.create(deployment("worker", 1).owned_by(&db));
        assert_contains(&ns.gate(&target).look().assert_pending().reasons(), &["deployment/worker"]);
    });
}

#[test]
fn what_is_stuck_below_any_kind_fails_it_early() {
    side_by_side(["deployment", "pod", "job"], |below| {
        let operator = Operator::new();
        let (ns, db) = (&operator.ns, operator.cluster("db", json!({"phase": "Creating"})));
        let pool = ns.create(operator.pools.object("pool").owned_by(&db));
        let stuck = match below {
            "pod" => pod("stuck").owned_by(&pool),
            "job" => {
                let job = ns.create_with_status(job("init").owned_by(&pool), job_running());
                pod("stuck")
                    .owned_by(&job)
                    .with(json!({"metadata": {"labels": job.json["spec"]["selector"]["matchLabels"]}}))
            }
            _ => {
                operator.worker("worker", &pool, 0);
                pod("stuck").labelled("app=worker")
            }
        };
        ns.create_with_status(stuck, pod_waiting("ImagePullBackOff", "no such tag"));
        let outcome =
            operator.gate("/db --for=condition=Wired").env("WAIT_FAIL_STUCK_AFTER", "1s").run().assert_failed();
        assert_contains(&outcome.reasons(), &["pod/stuck", "has been stuck for 1s", "no such tag"]);
        operator.cluster("other", json!({"phase": "Creating"}));
        operator.gate("/other").env("WAIT_FAIL_STUCK_AFTER", "1s").timeout("3s").run().assert_pending();
    });
}

#[test]
fn the_role_of_rbac_sees_what_is_owned_and_a_narrower_one_says_what_it_cannot_see() {
    let operator = Operator::new();
    let (db, target) = (operator.cluster("db", running()), operator.target("/db"));
    let worker = operator.worker("worker", &db, 0);
    let least = operator.least_account(operator.gate("/db").env("WAIT_EXPLAIN", "off"));
    assert_contains(&least.gate(&target).look().assert_pending().reasons(), &["deployment/worker"]);

    let narrow = operator.ns.account(&[rule(&operator.crd.group, &operator.crd.plural(), &["list", "watch"])]);
    let warnings = narrow.gate(&target).run().assert_ready().warnings();
    assert_contains(&warnings, &["missing", "deployments", "daemonsets"]);
    assert_eq!(warnings.lines().count(), 1, "{warnings}");

    worker.set_status(deployment_status(1, 1, 1));
    operator.worker("neighbours", &operator.cluster("other", running()), 1);
    assert_eq!(least.gate(&target).run().assert_ready().warnings(), "");
    operator.worker("pooled", &operator.ns.create(operator.pools.object("pool").owned_by(&db)), 0);
    assert_contains(&least.gate(&target).run().assert_ready().warnings(), &["missing", &operator.pools.plural()]);
}

#[test]
fn a_neighbour_whose_kind_cannot_be_read_holds_nothing_back() {
    let operator = Operator::new();
    let (ns, legacy) = (&operator.ns, Crd::unique());
    let definition = legacy.install(&ns.cluster);
    legacy.await_served(&ns.cluster);
    operator.worker("theirs", &ns.create(legacy.object("old")), 0);
    operator.cluster("db", running());
    let stored = definition.json["spec"]["versions"][0].clone();
    let versions = [stored.clone().with(json!({"name": "v9", "storage": false})), stored];
    let webhook = json!({"conversionReviewVersions": ["v1"], "clientConfig": {"url": "https://127.0.0.1:1"}});
    definition
        .patch(json!({"spec": {"versions": versions, "conversion": {"strategy": "Webhook", "webhook": webhook}}}));
    eventually("the warning", || operator.gate("/db").run().assert_ready().warnings().find("conversion webhook"));
}

#[test]
fn requests_grow_with_the_kinds_and_not_with_the_objects() {
    let operator = Operator::new();
    side_by_side(0..6, |part| {
        for name in (0..50).map(|number| format!("db-{part}-{number}")) {
            let pool = operator.pools.object(&name).owned_by(&operator.cluster(&name, running()));
            operator.worker(&name, &operator.ns.create(pool), 1);
        }
    });
    let account = operator.ns.account(&[read_everything()]);
    let outcome = account.gate(&operator.target(" --all")).run().assert_ready();
    assert_contains(&outcome.reasons(), &["300 of 300"]);
    account.wait_for_requests(1, "list", "pods");
    // A loaded machine takes a round or two of confirming lists.
    let requests = account.requests().len();
    assert!(requests < 50, "{requests}");
}

#[test]
fn a_kind_in_a_manifest_is_not_taken_for_anothers_plural_or_short_name() {
    let (ns, group) = (Namespace::new(), Crd::unique().group);
    let setting = Crd { short_names: vec!["db".into()], ..Crd::new("Setting", &group) }.installed(&ns.cluster);
    let (settings, db) = (Crd::new("Settings", &group), Crd::new("Db", &group));
    // The server would refuse their usual singulars, as those names are taken.
    let define = |crd: &Crd| crd.definition().with_spec(json!({"names": {"singular": format!("one{}", crd.plural())}}));
    for crd in [&settings, &db] {
        ns.cluster.create(define(crd));
        crd.await_served(&ns.cluster);
    }
    for crd in [&settings, &db, &setting] {
        let object = crd.object(&crd.kind.to_lowercase());
        ns.create_with_status(object.clone(), running());
        for objects in [vec![object.clone()], vec![define(crd), object]] {
            let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
            ns.gate("{manifest: m.json}").file("m.json", list.to_string()).run().assert_ready();
        }
    }
    ns.gate(&format!("[settings.{group}/setting, db.{group}/db]")).look().assert_ready();
}
