//! `revision`, and what an application has deployed. The tests play Flux's controllers, after their source, and Argo CD,
//! which tests/node runs for real.

use crate::support::*;

const MINE: &str = "0a1b2c3d4e5f60718293a4b5c6d7e8f901234567";
const EARLIER: &str = "1111111ddddddddddddddddddddddddddddddddd";
const LATER: &str = "2222222eeeeeeeeeeeeeeeeeeeeeeeeeeeeeeeee";

fn kustomizations() -> Crd {
    Crd::new("Kustomization", "kustomize.toolkit.fluxcd.io").shared()
}

fn applications() -> Crd {
    Crd { status_subresource: false, ..Crd::new("Application", "argoproj.io") }.shared()
}

fn ready() -> Value {
    conditions(&[("Ready", "True")]).with(json!({"observedGeneration": CURRENT}))
}

fn applied(commit: &str, objects: &[&Object]) -> Value {
    let id = |it: &&Object| {
        let group = it.json["apiVersion"].as_str().unwrap().split_once('/').unwrap().0;
        let (namespace, kind) =
            (it.json["metadata"]["namespace"].as_str().unwrap_or(""), it.json["kind"].as_str().unwrap());
        json!({"id": format!("{namespace}_{}_{group}_{kind}", it.name()), "v": "v1"})
    };
    let mut entries = Vec::from_iter(objects.iter().map(id));
    entries.push(json!({"id": "_system__shop_rbac.authorization.k8s.io_ClusterRole", "v": "v1"}));
    let revision = format!("main@sha1:{commit}");
    ready().with(
        json!({"lastAppliedRevision": revision, "lastAttemptedRevision": revision, "inventory": {"entries": entries}}),
    )
}

fn kustomization(ns: &Namespace, name: &str) -> Object {
    ns.create(kustomizations().object(name).with_spec(json!({"sourceRef": {"kind": "GitRepository", "name": "shop"}})))
}

fn broken(ns: &Namespace, labels: &str) -> Object {
    ns.create_with_status(pod("web-1").labelled("app=web"), pod_waiting("ImagePullBackOff", "no such tag"));
    ns.create_with_status(deployment("web", 1).labelled(labels), deployment_status(1, 1, 0))
}

fn gate(ns: &Namespace, object: &Object, flags: &str) -> Gate {
    let group = object.json["apiVersion"].as_str().unwrap().split_once('/').unwrap().0;
    ns.gate(&format!("{}.{group}/{} {flags}", plural_of(object.json["kind"].as_str().unwrap()), object.name()))
}

#[test]
fn a_kustomization_is_not_ready_until_its_workloads_are() {
    let (ns, shop) = (Namespace::new(), Namespace::new());
    let (apps, web) = (kustomization(&ns, "apps"), broken(&shop, "a=b"));
    shop.create(deployment("neighbour", 1));
    let once = shop.create_with_status(job("once"), job_complete());
    apps.set_status(applied(MINE, &[&web, &apps, &shop.create(deployment("idle", 0)), &once]));

    let outcome = gate(&ns, &apps, "").look().assert_pending();
    assert_contains(&outcome.reasons(), &[&format!("deployment/web in namespace {}: 0 of 1", shop.name)]);
    assert_contains(&outcome.causes(), &["pod/web-1", "no such tag"]);
    assert_contains(
        &gate(&ns, &apps, "").env("WAIT_FAIL_STUCK_AFTER", "1s").run().assert_failed().reasons(),
        &["pod/web-1"],
    );
    gate(&ns, &apps, "--for=condition=Ready").look().assert_ready();
    let here_only = ns.account(&[read_everything()]).gate(&format!("{}/apps", kustomizations().full_name()));
    assert_contains(&here_only.run().assert_ready().warnings(), &["deployments", &shop.name]);

    web.set_status(deployment_status(1, 1, 1));
    gate(&ns, &apps, "").env("WAIT_SETTLE", "0").look().assert_ready();
    web.delete();
    assert_contains(&gate(&ns, &apps, "").look().assert_pending().reasons(), &["deployment/web", "not found"]);
    apps.patch(json!({"spec": {"kubeConfig": {"secretRef": {"name": "edge"}}}})).set_status(ready());
    assert_contains(&gate(&ns, &apps, "").look().assert_ready().reasons(), &["another cluster"]);
}

#[test]
fn a_gate_does_not_wait_for_the_workload_that_it_runs_in() {
    let ns = Namespace::new();
    let (apps, store) = (kustomization(&ns, "apps"), ns.create(stateful_set("store", 1)));
    apps.set_status(applied(MINE, &[&store]));
    let mut account = ns.account(&[read_everything()]);
    let own = ns.create(pod("store-0").owned_by(&store).with_spec(json!({"serviceAccountName": account.name})));
    let target = format!("{}/apps", kustomizations().full_name());
    account.gate(&target).look().assert_pending();
    account.token = account.token_bound_to(&own);
    let (_root, inside) = in_a_pod(&ns, &account, &target);
    inside.timeout("10s").run().assert_code(0);
}

#[test]
fn a_revision_is_awaited_whatever_ails_the_last_one_and_fails_once_it_is_overtaken() {
    let ns = Namespace::new();
    let (apps, web) = (kustomization(&ns, "apps"), broken(&ns, "a=b"));
    apps.set_status(applied(EARLIER, &[&web]).with(conditions(&[("Ready", "False"), ("Stalled", "True")])));
    let mine = || gate(&ns, &apps, "--revision=0a1b2c3");
    let outcome = mine().env("WAIT_FAIL_STUCK_AFTER", "1s").timeout("3s").run().assert_pending();
    assert_contains(&outcome.reasons(), &["it is at main@sha1:1111111ddddd, not 0a1b2c3"]);

    let mut waiting = mine().start();
    waiting.assert_waits("/apps");
    apps.set_status(applied(EARLIER, &[&web]).with(json!({"lastAttemptedRevision": format!("main@sha1:{MINE}")})));
    waiting.wait_for_reason("/apps", "pending", "1111111ddddd is applied, not 0a1b2c3");
    apps.set_status(applied(MINE, &[&web]));
    waiting.wait_for_reason("/apps", "pending", "deployment/web");
    apps.set_status(applied(LATER, &[]));
    assert_contains(
        &waiting.finish().assert_failed().reasons(),
        &["2222222eeeee has taken the place of 0a1b2c3", "-f"],
    );

    apps.set_status(applied(MINE, &[]));
    mine().look().assert_ready();
    gate(&ns, &apps, "--revision=0a1b2c3 --for=exists").look().assert_ready();
    apps.set_status(json!({"conditions": [condition("Ready", "False", "BuildFailed")]}));
    gate(&ns, &apps, "--revision=0a1b2c3 --for=exists").look().assert_pending();
    assert_contains(
        &mine().env("WAIT_FAIL_STUCK_AFTER", "1s").run().assert_failed().reasons(),
        &["stuck for 1s", "BuildFailed"],
    );
}

#[test]
fn with_a_revision_the_children_on_its_branch_must_reach_it_too() {
    let ns = Namespace::new();
    let (parent, child, paused) = (kustomization(&ns, "all"), kustomization(&ns, "apps"), kustomization(&ns, "paused"));
    let web = broken(&ns, "a=b");
    paused.patch(json!({"spec": {"suspend": true}}));
    parent.set_status(applied(MINE, &[&parent, &child, &paused]));
    child.set_status(applied(EARLIER, &[&parent]));
    gate(&ns, &parent, "").look().assert_ready();

    let mut waiting = gate(&ns, &parent, &format!("--revision={MINE}")).env("WAIT_SETTLE", "0").start();
    waiting.wait_for_reason("/all", "pending", "kustomization/apps: it is at main@sha1:1111111ddddd");
    child.set_status(applied(MINE, &[&parent, &web]));
    waiting.wait_for_reason("/all", "pending", "deployment/web");
    let (account, target) = (ns.account_named("gate"), format!("{}/all", kustomizations().full_name()));
    let roles = Gate::command(&["rbac", "--service-account", &account.user(), &target, "--revision=v1"]).run().stdout;
    ns.gate("").kubectl(&["apply", "-f", "-"]).stdin(&roles).run().assert_code(0);
    let least = account.gate(&format!("{target} --revision={MINE}")).timeout("3s").run();
    assert_contains(&least.assert_pending().reasons(), &["deployment/web"]);
    web.set_status(deployment_status(1, 1, 1));
    waiting.assert_passes();

    child.delete();
    let outcome = gate(&ns, &parent, &format!("--revision={MINE}")).look().assert_pending();
    assert_contains(&outcome.reasons(), &["kustomization/apps: not found"]);
}

#[test]
fn a_release_that_is_built_for_each_commit_must_reach_it_too() {
    let ns = Namespace::new();
    let releases = Crd::new("HelmRelease", "helm.toolkit.fluxcd.io").shared();
    let at = |version: &str| ready().with(json!({"history": [{"version": 1, "chartVersion": version}]}));
    let chart = |strategy: &str| {
        let source = json!({"kind": "GitRepository", "name": "shop"});
        json!({"chart": {"spec": {"sourceRef": source, "reconcileStrategy": strategy}}})
    };
    let built = ns.create_with_status(releases.object("built").with_spec(chart("Revision")), at("1.0.0+1111111ddddd"));
    let pinned = ns.create_with_status(releases.object("pinned").with_spec(chart("ChartVersion")), at("1.0.0"));
    let apps = kustomization(&ns, "apps");
    apps.set_status(applied(MINE, &[&built, &pinned]));
    let look = || gate(&ns, &apps, "--revision=0a1b2c3").look();
    assert_contains(&look().assert_pending().reasons(), &["helmrelease/built: it is at 1.0.0+1111111ddddd"]);
    built.set_status(at("1.0.0+0a1b2c3d4e5f"));
    look().assert_ready();

    pinned.set_status(json!({"lastAttemptedRevision": "2.0.0"}));
    let rolled_back = gate(&ns, &pinned, "--revision=1.0.0").look().assert_pending();
    assert_contains(&rolled_back.reasons(), &["1.0.0 is applied, but it has gone on to try 2.0.0"]);
}

#[test]
fn the_workloads_of_a_deployed_custom_resource_count() {
    let ns = Namespace::new();
    let widgets = Crd::unique().installed(&ns.cluster);
    let (apps, db) = (kustomization(&ns, "apps"), ns.create(widgets.object("db")));
    let pool = ns.create(widgets.object("pool").owned_by(&db));
    let worker = ns.create_with_status(deployment("worker", 1).owned_by(&pool), deployment_status(1, 1, 0));
    ns.create(deployment("neighbour", 1).owned_by(&ns.create(widgets.object("other"))));
    apps.set_status(applied(MINE, &[&db]));
    let look = || gate(&ns, &apps, "--revision=0a1b2c3").env("WAIT_SETTLE", "0").look();
    assert_contains(&look().assert_pending().reasons(), &["deployment/worker: 0 of 1"]);
    gate(&ns, &apps, "").look().assert_pending();
    worker.set_status(deployment_status(1, 1, 1));
    look().assert_ready();

    // Its workloads are ready, and still the last commit's.
    db.set_status(ready()).patch(json!({"spec": {"image": "db:2"}}));
    assert_contains(&look().assert_pending().reasons(), &["/db", "generation 2"]);
    // No operator will see it, and what runs still counts.
    db.patch(json!({"spec": {"suspend": true}}));
    look().assert_ready();
    worker.set_status(deployment_status(1, 1, 0));
    look().assert_pending();
    db.patch(json!({"metadata": {"annotations": {"argocd.argoproj.io/ignore-healthcheck": "true"}}}));
    look().assert_ready();
}

#[test]
fn an_operator_that_keeps_no_generation_gets_the_settle_time_to_act() {
    let ns = Namespace::new();
    let (apps, db) = (kustomization(&ns, "apps"), ns.create(Crd::unique().installed(&ns.cluster).object("db")));
    ns.create_with_status(deployment("worker", 1).owned_by(&db), deployment_status(1, 1, 1));
    apps.set_status(applied(MINE, &[&db]));
    let gate = |settle: &str| gate(&ns, &apps, "").env("WAIT_SETTLE", settle);
    gate("1h").look().assert_ready();
    db.set_status(json!({"phase": "Running"})).patch(json!({"spec": {"size": 2}}));
    // The server keeps no time for a write to `scale`.
    let scaled =
        json!({"manager": "hpa", "operation": "Update", "apiVersion": db.json["apiVersion"], "subresource": "scale"});
    let scaled = scaled.with(json!({"fieldsType": "FieldsV1", "fieldsV1": {"f:spec": {"f:size": {}}}}));
    db.patch(json!({"metadata": {"managedFields": [scaled]}}));
    gate("1h").look().assert_pending();
    gate("2s").run().assert_ready();
}

#[test]
fn the_workloads_of_a_deployed_resource_with_no_namespace_count() {
    let (ns, mesh) = (Namespace::new(), Namespace::new());
    let stacks = Crd { namespaced: false, ..Crd::unique() }.installed(&ns.cluster);
    let (apps, stack) = (kustomization(&ns, "apps"), ns.cluster.create(stacks.object("mesh")));
    let agent = mesh.create_with_status(deployment("agent", 1).owned_by(&stack), deployment_status(1, 1, 0));
    apps.set_status(applied(MINE, &[&stack]));
    let look = || gate(&ns, &apps, "--revision=0a1b2c3").env("WAIT_SETTLE", "0").look();
    assert_contains(&look().assert_pending().reasons(), &["deployment/agent"]);
    agent.set_status(deployment_status(1, 1, 1));
    look().assert_ready();
}

#[test]
fn a_kustomizations_jobs_must_complete_and_its_sources_be_fetched() {
    let ns = Namespace::new();
    let sources = Crd::new("OCIRepository", "source.toolkit.fluxcd.io").shared();
    let fetched = ready().with(json!({"artifact": {"revision": "v2"}}));
    let (apps, chart) = (kustomization(&ns, "apps"), ns.create_with_status(sources.object("chart"), fetched));
    let migrate = ns.create_with_status(job("migrate"), job_failed("BackoffLimitExceeded"));
    let parked = ns.create(job("parked").with_spec(json!({"suspend": true})));
    apps.set_status(applied(MINE, &[&chart, &migrate, &parked]));
    let look = || gate(&ns, &apps, "--revision=0a1b2c3").look();
    assert_contains(&look().assert_pending().reasons(), &["job/migrate: BackoffLimitExceeded"]);
    // As its TTL would.
    migrate.delete();
    look().assert_ready();
    chart.set_status(conditions(&[("Ready", "False")]));
    assert_contains(&look().assert_pending().reasons(), &["ocirepository/chart"]);
}

#[test]
fn an_application_set_leads_on_to_its_applications() {
    let ns = Namespace::new();
    let spec = json!({"source": {"repoURL": "r", "targetRevision": "main"}, "destination": {"name": "in-cluster"}});
    let listing = |kind: &str| json!({"resources": [{"group": "argoproj.io", "kind": kind, "namespace": ns.name, "name": "shop"}]});
    let at = |commit: &str| json!({"sync": {"status": "Synced", "revision": commit, "comparedTo": spec}, "health": {"status": "Healthy"}});
    let application = |name: &str, status: Value| {
        ns.create(applications().object(name).with(json!({"spec": spec, "status": status})))
    };
    let (root, shop) =
        (application("root", at(MINE).with(listing("ApplicationSet"))), application("shop", at(EARLIER)));
    let set = Crd::new("ApplicationSet", "argoproj.io").shared().object("shop");
    let set = ns.create_with_status(set, conditions(&[("ResourcesUpToDate", "True")]).with(listing("Application")));

    let look = || gate(&ns, &root, "--revision=0a1b2c3").look();
    assert_contains(&look().assert_pending().reasons(), &["application/shop: it is at 1111111"]);
    shop.patch(json!({"status": at(MINE)}));
    look().assert_ready();
    shop.patch(json!({"status": {"health": {"status": "Degraded"}}}));
    look().assert_pending();
    set.patch(json!({"spec": {"generators": [{"matrix": {"generators": [{"pullRequest": {}}]}}]}}));
    look().assert_ready();
    set.patch(json!({"spec": {"generators": []}}));
    look().assert_pending();
    shop.patch(json!({"metadata": {"annotations": {"argocd.argoproj.io/ignore-healthcheck": "true"}}}));
    look().assert_ready();
}

#[test]
fn a_wrong_path_and_a_failed_run_of_an_artifact_fail_early() {
    let ns = Namespace::new();
    let apps = kustomization(&ns, "apps");
    let failing = |reason: &str, message: &str| {
        ready().with(json!({"conditions": [condition("Ready", "False", reason).with(json!({"message": message}))]}))
    };
    let run = || gate(&ns, &apps, "--revision=0a1b2c3").env("WAIT_FAIL_STUCK_AFTER", "1s").timeout("4s").run();
    apps.set_status(failing("ArtifactFailed", "Source artifact not found"));
    run().assert_pending();
    apps.set_status(failing("ArtifactFailed", "kustomization path not found: stat apps"));
    assert_contains(&run().assert_failed().reasons(), &["path not found"]);

    let (old, new) = (format!("latest@sha256:{}", "1f".repeat(32)), format!("latest@sha256:{}", "2f".repeat(32)));
    let history = json!([{"metadata": {"revision": new, "originRevision": format!("main@sha1:{MINE}")}}]);
    let revisions = json!({"lastAppliedRevision": old, "lastAttemptedRevision": new, "history": history});
    apps.set_status(failing("HealthCheckFailed", "timeout").with(revisions));
    assert_contains(&run().assert_failed().reasons(), &["HealthCheckFailed"]);
}

#[test]
fn a_helm_release_leads_to_what_has_its_labels() {
    let (ns, shop) = (Namespace::new(), Namespace::new());
    let releases = Crd::new("HelmRelease", "helm.toolkit.fluxcd.io").shared();
    let snapshot = |version: u8, chart: &str| json!({"version": version, "chartVersion": chart, "status": "deployed"});
    let history = json!({"lastAttemptedRevision": "2.0.0+0a1b2c3d4e5f", "history": [snapshot(2, "2.0.0+0a1b2c3d4e5f"), snapshot(1, "1.0.0")]});
    let release = ns.create_with_status(
        releases.object("shop").with_spec(json!({"targetNamespace": shop.name})),
        ready().with(history),
    );
    let labels = format!("helm.toolkit.fluxcd.io/name=shop,helm.toolkit.fluxcd.io/namespace={}", ns.name);
    let web = broken(&shop, &labels);
    shop.create(
        deployment("namesake", 1).labelled("helm.toolkit.fluxcd.io/name=shop,helm.toolkit.fluxcd.io/namespace=other"),
    );

    gate(&ns, &release, "").look().assert_ready();
    let outcome = gate(&ns, &release, "--revision=2.0.0").look().assert_pending();
    assert_contains(&outcome.causes(), &["pod/web-1"]);
    assert_contains(
        &gate(&ns, &release, "--revision=1.0.0").look().assert_pending().reasons(),
        &["has had before", "-f"],
    );
    release.set_status(conditions(&[("Ready", "Unknown")]));
    assert_contains(
        &gate(&ns, &release, "").env("WAIT_FAIL_STUCK_AFTER", "1s").run().assert_failed().reasons(),
        &["pod/web-1"],
    );
    release.set_status(ready());
    web.set_status(deployment_status(1, 1, 1));
    let look = || gate(&ns, &release, &format!("--revision={MINE}")).env("WAIT_SETTLE", "0").look();
    look().assert_ready();

    let db = shop.create(Crd::unique().installed(&ns.cluster).object("db").labelled(&labels));
    let worker = shop.create(deployment("worker", 1).owned_by(&db));
    assert_contains(&look().assert_pending().reasons(), &["deployment/worker"]);
    worker.delete();
    release.set_status(json!({"inventory": applied(MINE, &[&worker])["inventory"]}));
    assert_contains(&look().assert_pending().reasons(), &["deployment/worker", "not found"]);
}

#[test]
fn a_source_is_at_its_artifacts_tag_its_digest_and_the_commit_that_it_was_built_from() {
    let ns = Namespace::new();
    let sources = Crd::new("OCIRepository", "source.toolkit.fluxcd.io").shared();
    let built_from = json!({"org.opencontainers.image.revision": format!("main@sha1:{MINE}")});
    let artifact = json!({"artifact": {"revision": format!("v3@sha256:{}", "9f".repeat(32)), "metadata": built_from}});
    let source = ns.create_with_status(sources.object("shop"), ready().with(artifact));
    for (revision, state) in
        [("v3", "ready"), ("sha256:9f9f9f9f", "ready"), (MINE, "ready"), ("v30", "pending"), (LATER, "pending")]
    {
        assert_eq!(gate(&ns, &source, &format!("--revision={revision}")).look().states(), [state], "{revision}");
    }
}

#[test]
fn an_application_that_stays_degraded_fails_early_and_leads_to_a_rollouts_pods() {
    let ns = Namespace::new();
    let spec = json!({"source": {"repoURL": "r", "targetRevision": "main"}, "destination": {"name": "in-cluster"}});
    let sync = json!({"status": "Synced", "revision": MINE, "comparedTo": spec});
    let rollout = json!({"group": "argoproj.io", "kind": "Rollout", "namespace": ns.name, "name": "web"});
    let status = json!({"sync": sync, "health": {"status": "Degraded"}, "resources": [rollout]});
    let shop = ns.create(applications().object("shop").with(json!({"spec": spec, "status": status})));
    let gate = || gate(&ns, &shop, "--revision=0a1b2c3").env("WAIT_FAIL_STUCK_AFTER", "1s").run().assert_failed();
    assert_contains(&gate().reasons(), &["stuck for 1s: health is Degraded"]);

    let owner =
        json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout", "name": "web", "uid": "1", "controller": true});
    let metadata = json!({"ownerReferences": [owner], "annotations": {"rollout.argoproj.io/revision": "2"}});
    let canary = ns.create(replica_set("web-abc", 1).with(json!({"metadata": metadata})));
    let stuck = pod("web-abc-1").owned_by(&canary).labelled("rollouts-pod-template-hash=abc");
    ns.create_with_status(stuck, pod_waiting("ImagePullBackOff", "no such tag"));
    assert_contains(&gate().reasons(), &["pod/web-abc-1", "no such tag"]);
}

#[test]
fn rollout_status_takes_a_revision_as_kubectl_does() {
    let ns = Namespace::new();
    let at_3 =
        deployment("web", 1).with(json!({"metadata": {"annotations": {"deployment.kubernetes.io/revision": "3"}}}));
    ns.create_with_status(at_3.clone(), deployment_status(1, 1, 1));
    let bare = Gate::command(&[]).kubeconfig(&ns.kubeconfig()).file("web.json", at_3.to_string());
    for (revision, code, words) in
        [("3", 0, ""), ("0", 0, ""), ("2", 1, "revision 3 has taken"), ("4", 1, "at revision 3, not 4")]
    {
        for target in ["deploy/web", "--filename=web.json"] {
            let arguments = ["rollout", "status", target, "--revision", revision, "--timeout=3s"];
            bare.kubectl(&arguments).run().assert_code(code);
            assert_contains(&bare.clone().args(&arguments).run().assert_code(code).stderr, &[words]);
        }
    }
}

#[test]
fn a_revision_that_could_never_hold_is_refused() {
    let ns = Namespace::new();
    let widgets = Crd::unique().installed(&ns.cluster);
    for (target, words) in [
        ("applications.argoproj.io/shop --revision=0a1b2c".to_owned(), "7 digits or more"),
        ("applications.argoproj.io/shop --revision=".into(), "revision"),
        ("applications.argoproj.io/shop --revision=$SHA".into(), "not a commit"),
        ("applications.argoproj.io/shop --revision=v1 --for=delete".into(), "deleted cannot be combined"),
        ("deploy/web --revision=0a1b2c3".into(), "is a number"),
        ("sts/db --revision=3".into(), "not statefulset"),
        ("tcp://localhost:1 --revision=3".into(), "a url takes no"),
        (format!("{}/a --revision=v1", widgets.full_name()), "is for Deployments"),
        (format!("{}/a --revision=v1", widgets.plural()), "is for Deployments"),
        ("-f m.json --revision=v1".into(), "nothing in the manifest"),
    ] {
        let gate = Gate::command(&Vec::from_iter(target.split(' '))).kubeconfig(&ns.kubeconfig());
        assert_contains(&gate.file("m.json", deployment("web", 1).to_string()).run().assert_code(1).stderr, &[words]);
    }
}
