use super::{Decision, Gate, Policy};
use crate::k8s::resource::Resource;
use crate::model::update::{Change, Continuity};
use crate::model::verdict::State::{self, Failed, Pending, Ready, Unknown};
use crate::model::{evidence::Answer, fact::Fact};
use crate::objects::{Manifest, deployment, deployment_status};
use crate::plan::{Patience, Plan, Source, plan_of};
use crate::readiness::reduce::Reducer;
use serde_json::{Value, json};
use std::{collections::BTreeMap, rc::Rc, time::Duration};

/// A gate with a clock of its own. Each view is told by its kind.
struct Bench {
    plan: Rc<Plan>,
    gate: Gate,
    now: Duration,
    /// Of the next event.
    age: Duration,
}

impl Bench {
    fn new(targets: &str) -> Self {
        Self::stable_for(0, targets)
    }

    fn stable_for(seconds: u64, targets: &str) -> Self {
        let patience = Patience { settle: Duration::from_secs(10), fail_stuck_after: None };
        let plan = Rc::new(Plan { patience, ..plan_of(targets) });
        let gate = Gate::new(plan.clone(), Policy { stable_for: Duration::from_secs(seconds), fail_fast: true });
        Bench { plan, gate, now: Duration::from_secs(100), age: Duration::ZERO }
    }

    fn view(&self, kind: &str) -> usize {
        self.plan
            .views
            .iter()
            .position(|view| matches!(&view.source, Source::Cluster(read) if read.kind.is(kind)))
            .unwrap()
    }

    fn fact(&self, kind: &str, object: &Value) -> Rc<Fact> {
        let (view, resource) = (&self.plan.views[self.view(kind)], &Resource::builtin(kind));
        let seen = crate::model::update::Seen { object: object.clone(), ..Default::default() };
        Rc::new(Reducer { plan: &self.plan, view, resource, own_pod: None, keep_labels: false }.reduce(&seen))
    }

    fn tell(&mut self, kind: &str, change: Change) -> &mut Self {
        let age = std::mem::take(&mut self.age);
        self.gate.apply(vec![(self.view(kind), change)], self.now - age, self.now);
        self
    }

    fn list(&mut self, kind: &str, objects: &[Value]) -> &mut Self {
        let objects = objects.iter().map(|object| self.fact(kind, object)).collect();
        let resource = Some(Rc::new(Resource::builtin(kind)));
        self.tell(kind, Change::Listed { resource, objects, continuity: Continuity::Watched })
    }

    fn upsert(&mut self, kind: &str, object: Value) -> &mut Self {
        self.tell(kind, Change::Applied(self.fact(kind, &object)))
    }

    fn remove(&mut self, kind: &str, object: Value) -> &mut Self {
        self.tell(kind, Change::Deleted(self.fact(kind, &object)))
    }

    fn lose(&mut self, kind: &str) -> &mut Self {
        self.tell(kind, Change::Broken("cut".into()))
    }

    fn after(&mut self, seconds: u64) -> &mut Self {
        self.now += Duration::from_secs(seconds);
        self
    }

    fn aged(&mut self, seconds: u64) -> &mut Self {
        self.age = Duration::from_secs(seconds);
        self
    }

    fn step(&mut self) -> Decision {
        self.gate.decide(self.now)
    }

    fn state(&mut self) -> State {
        self.step();
        self.gate.verdicts()[0].state
    }
}

fn object(name: &str, spec: Value, status: Value) -> Value {
    json!({"metadata": {"namespace": "shop", "name": name, "uid": name, "resourceVersion": "1"}, "spec": spec, "status": status})
}

fn pod(name: &str, phase: &str) -> Value {
    object(name, json!({}), json!({"phase": phase}))
}

fn job(name: &str, condition: &str) -> Value {
    object(name, json!({}), json!({"conditions": [{"type": condition, "status": "True"}]}))
}

fn with_ttl(mut job: Value) -> Value {
    job["spec"]["ttlSecondsAfterFinished"] = 0.into();
    job
}

#[test]
fn a_quiet_view_is_listed_again_before_passing() {
    let mut bench = Bench::new("pod/a\njob/b");
    bench.list("Pod", &[pod("a", "Succeeded")]).after(5).list("Job", &[job("b", "Complete")]);
    assert_eq!(bench.step(), Decision::Confirm(vec![bench.view("Pod")]));
    assert_eq!(bench.step(), Decision::Wait(None));
    assert_eq!(bench.list("Pod", &[pod("a", "Running")]).step(), Decision::Wait(None));
    assert_eq!(bench.upsert("Pod", pod("a", "Succeeded")).step(), Decision::Pass);
}

#[test]
fn views_that_aged_during_a_slow_confirmation_are_confirmed_too_but_not_for_ever() {
    let mut bench = Bench::new("pod/a\njob/b");
    bench.list("Pod", &[pod("a", "Succeeded")]).after(5).list("Job", &[job("b", "Complete")]);
    for (kind, object) in [("Pod", pod("a", "Succeeded")), ("Job", job("b", "Complete"))] {
        assert_eq!(bench.step(), Decision::Confirm(vec![bench.view(kind)]));
        bench.after(3).list(kind, &[object]);
    }
    assert_eq!(bench.step(), Decision::Pass);
}

#[test]
fn a_view_that_is_always_slow_is_confirmed_only_once() {
    let (mut bench, done) = (Bench::new("pod/a\njob/b"), [pod("a", "Succeeded")]);
    bench.list("Job", &[job("b", "Complete")]).aged(4).list("Pod", &done);
    assert_eq!(bench.step(), Decision::Confirm(vec![bench.view("Pod")]));
    assert_eq!(bench.after(4).aged(4).list("Pod", &done).step(), Decision::Pass);
}

#[test]
fn a_round_of_many_lists_may_take_as_long_as_the_first_lists_did() {
    let after_a_round = |first_pace: u64, second_pace: u64| {
        let mut bench = Bench::new(&String::from_iter((0..500).map(|it| format!("pod/web-{it} --for=delete\n"))));
        let list_all = |bench: &mut Bench, views: Vec<usize>, milliseconds: u64| {
            for view in views {
                bench.now += Duration::from_millis(milliseconds);
                let empty = Change::Listed { resource: None, objects: Vec::new(), continuity: Continuity::Watched };
                bench.gate.apply(vec![(view, empty)], bench.now, bench.now);
            }
            bench.step()
        };
        let Decision::Confirm(views) = list_all(&mut bench, (0..500).collect(), first_pace) else { panic!() };
        list_all(&mut bench, views, second_pace)
    };
    assert_eq!(after_a_round(8, 9), Decision::Pass);
    assert!(matches!(after_a_round(3, 15), Decision::Confirm(_)));
    // A slow start does not excuse any delay.
    assert!(matches!(after_a_round(100, 30), Decision::Confirm(_)));
}

#[test]
fn a_list_that_was_already_on_its_way_does_not_answer_a_round() {
    let (mut bench, done) = (Bench::new("pod/a\njob/b"), [pod("a", "Succeeded")]);
    bench.list("Pod", &done).after(5).list("Job", &[job("b", "Complete")]);
    assert_eq!(bench.step(), Decision::Confirm(vec![bench.view("Pod")]));
    assert_eq!(bench.aged(4).list("Pod", &done).step(), Decision::Confirm(vec![bench.view("Pod")]));
    assert_eq!(bench.list("Pod", &done).step(), Decision::Pass);
}

#[test]
fn a_result_outlives_its_job_only_if_we_saw_it_finish_or_it_has_a_ttl() {
    let done = || job("a", "Complete");
    assert_eq!(
        Bench::new("job/a").list("Job", &[job("a", "")]).upsert("Job", done()).remove("Job", done()).state(),
        Ready
    );
    assert_eq!(Bench::new("job/a").list("Job", &[with_ttl(done())]).list("Job", &[]).state(), Ready);
    assert_eq!(Bench::new("job/a").list("Job", &[done()]).remove("Job", done()).state(), Pending);
    assert_eq!(Bench::new("job/a --for=exists").list("Job", &[with_ttl(done())]).list("Job", &[]).state(), Pending);
    assert_eq!(
        Bench::new("job --all").list("Job", &[done(), job("b", "")]).remove("Job", job("b", "")).state(),
        Pending
    );
}

#[test]
fn a_kept_result_ends_with_a_new_job_or_a_broken_watch() {
    let kept = |targets: &str, condition: &str| {
        let mut bench = Bench::new(targets);
        bench.list("Job", &[with_ttl(job("a", condition))]).list("Job", &[]);
        bench
    };
    assert_eq!(
        kept("job/a", "Complete").upsert("Job", job("a", "").with_metadata("uid", json!("new"))).state(),
        Pending
    );
    assert_eq!(kept("job/a", "Complete").lose("Job").list("Job", &[]).state(), Pending);
    assert_eq!(kept("job --all", "Failed").state(), Failed);
    assert_eq!(kept("job --all", "Failed").upsert("Job", job("b", "Complete")).state(), Ready);
    assert_eq!(kept("job --all --for=delete", "Failed").state(), Ready);
}

#[test]
fn removed_jobs_are_kept_up_to_a_limit_that_min_objects_raises() {
    for (targets, kept) in [("job --all", 1000), ("job --all --min-objects=1200", 1200)] {
        let mut bench = Bench::new(targets);
        bench.list("Job", &[]);
        for number in 0..1500 {
            let done = with_ttl(job(&number.to_string(), "Complete"));
            bench.upsert("Job", done.clone()).remove("Job", done);
        }
        assert_eq!((bench.state(), bench.gate.inventory(0).count()), (Ready, kept));
    }
}

#[test]
fn a_progress_deadline_fails_only_once_it_has_stood() {
    let status =
        json!({"observedGeneration": 1, "conditions": [{"type": "Progressing", "reason": "ProgressDeadlineExceeded"}]});
    let overdue = object("a", json!({}), status);
    let mut bench = Bench::new("deploy/a");
    assert_eq!(
        bench.list("Deployment", std::slice::from_ref(&overdue)).step(),
        Decision::Wait(Some(Duration::from_secs(110)))
    );
    assert_eq!(bench.after(8).upsert("Deployment", overdue.clone()).state(), Pending);
    assert_eq!(bench.after(2).step(), Decision::Confirm(vec![0]));
    assert_eq!(bench.list("Deployment", &[overdue]).step(), Decision::Fail);
}

#[test]
fn a_failure_counts_unless_others_could_make_up_the_number() {
    let pods = [pod("a", "Failed"), pod("b", "Running"), pod("c", "Succeeded")];
    for (needed, expected) in [(1, Ready), (2, Pending), (3, Failed)] {
        assert_eq!(Bench::new(&format!("pod --all --min-objects={needed}")).list("Pod", &pods).state(), expected);
    }
}

#[test]
fn assuming_needs_an_unbroken_time_in_which_nothing_ever_matched() {
    let mut bench = Bench::new("job/a --assume-done-after=10");
    assert_eq!(bench.list("Job", &[]).after(9).lose("Job").after(9).state(), Unknown);
    assert_eq!(bench.list("Job", &[]).after(9).state(), Pending);
    assert_eq!(bench.after(1).state(), Ready);
    assert_eq!(
        bench.upsert("Job", job("a", "Complete")).remove("Job", job("a", "Complete")).after(99).state(),
        Pending
    );
}

#[test]
fn stability_starts_again_when_a_list_shows_what_the_watch_missed() {
    let mut bench = Bench::stable_for(10, "pod/a");
    assert_eq!(bench.list("Pod", &[pod("a", "Succeeded")]).after(10).step(), Decision::Confirm(vec![0]));
    let changed = [pod("a", "Succeeded").with_metadata("resourceVersion", json!("3"))];
    assert_eq!(bench.list("Pod", &changed).step(), Decision::Wait(Some(Duration::from_secs(120))));
    assert_eq!(bench.after(10).list("Pod", &changed).step(), Decision::Pass);
}

#[test]
fn slices_speak_only_for_the_service_that_owns_them() {
    let slice = |owner: &str| {
        let mut slice =
            object("s", json!({}), json!({})).with_metadata("labels", json!({"kubernetes.io/service-name": "a"}));
        slice["endpoints"] = json!([{"addresses": ["10.0.0.1"]}]);
        slice.with_metadata(
            "ownerReferences",
            json!([{"kind": "Service", "name": "a", "uid": owner, "controller": true}]),
        )
    };
    let mut bench = Bench::new("svc/a");
    assert_eq!(bench.list("Service", &[object("a", json!({"type": "ExternalName"}), json!({}))]).state(), Ready);
    assert_eq!(bench.upsert("Service", object("a", json!({}), json!({}))).state(), Unknown);
    assert_eq!(bench.list("EndpointSlice", &[slice("earlier")]).state(), Pending);
    assert_eq!(bench.upsert("EndpointSlice", slice("a")).state(), Ready);
    assert_eq!(bench.remove("EndpointSlice", slice("a")).state(), Pending);
}

#[test]
fn no_sequence_of_events_passes_unless_every_target_holds() {
    const KINDS: [&str; 3] = ["Pod", "PersistentVolumeClaim", "ConfigMap"];
    let mut passes = 0;
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut bench = Bench::new("pod --all\npvc --all --min-objects=2\ncm --all --for=delete");
        // For each kind: whether each object is good and whether it is terminating, and when we last heard, if we can see.
        let mut world: [BTreeMap<String, (bool, bool)>; 3] = Default::default();
        let mut heard: [Option<Duration>; 3] = [None; 3];
        let mut holding_since = None;
        for _ in 0..150 {
            let (index, name) = (random.usize(..3), random.usize(..3).to_string());
            let build = |name: &str, (is_good, is_terminating): (bool, bool)| {
                let object = pod(name, if is_good { ["Succeeded", "Bound", ""][index] } else { "Pending" });
                object.with_metadata("deletionTimestamp", if is_terminating { json!("now") } else { Value::Null })
            };
            let (kind, is_watching, details) =
                (KINDS[index], heard[index].is_some(), (random.u8(..5) > 0, random.u8(..8) == 0));
            bench.after(u64::from(random.u8(..4) == 0));
            heard[index] = Some(bench.now);
            match random.u8(..10) {
                0 => (_, heard[index]) = (bench.lose(kind), None),
                1..=6 if is_watching && random.u8(..5) < [3, 4, 1][index] => {
                    world[index].insert(name.clone(), details);
                    bench.upsert(kind, build(&name, details));
                }
                1..=6 if is_watching => {
                    world[index].remove(&name);
                    bench.remove(kind, build(&name, details));
                }
                _ => {
                    _ = bench.list(
                        kind,
                        &world[index].iter().map(|(name, details)| build(name, *details)).collect::<Vec<_>>(),
                    )
                }
            }
            let live = |index: usize| {
                world[index].values().filter(|(_, is_terminating)| !is_terminating).map(|(is_good, _)| *is_good)
            };
            let all_hold = heard.iter().all(Option::is_some)
                && live(0).count() > 0
                && live(0).all(|is_good| is_good)
                && live(1).filter(|is_good| *is_good).count() >= 2
                && world[2].is_empty();
            holding_since = all_hold.then(|| holding_since.unwrap_or(bench.now));
            assert_eq!(bench.gate.verdicts().iter().all(|verdict| verdict.is_ready()), all_hold, "seed {seed}");
            if bench.step() == Decision::Pass {
                let since = holding_since.unwrap_or_else(|| panic!("seed {seed} passed falsely"));
                assert!(
                    heard.iter().all(|at| at.unwrap() + Duration::from_secs(1) >= since),
                    "seed {seed} passed on old news"
                );
                passes += 1;
                break;
            }
        }
    }
    assert!(passes > 100, "only {passes} sequences passed");
}

#[test]
fn old_news_is_confirmed_however_recently_it_arrived() {
    let (done, complete) = ([pod("a", "Succeeded")], [job("b", "Complete")]);
    let mut bench = Bench::new("pod/a\njob/b");
    assert_eq!(
        bench.list("Job", &complete).aged(5).list("Pod", &done).step(),
        Decision::Confirm(vec![bench.view("Pod")])
    );
    assert_eq!(bench.aged(5).upsert("Pod", done[0].clone()).step(), Decision::Wait(None));
    assert_eq!(bench.list("Pod", &done).step(), Decision::Pass);
    assert_eq!(Bench::new("pod/a").aged(5).list("Pod", &done).step(), Decision::Pass);
}

#[test]
fn targets_that_are_alike_ask_once_about_an_object_and_go_on_when_they_part() {
    let checks = ["--for=ready --for=jsonpath={.spec.a}", "", "--min-objects=1", "--min-replicas=1", "--for=drained"];
    let mut bench = Bench::new(&checks.map(|check| format!("deploy --all {check}")).join("\n"));
    let status = deployment_status(1, 1, 1).with(json!({"observedGeneration": 1}));
    let web = deployment("web", 1).with(json!({"status": status}));
    let answer = |bench: &mut Bench| {
        let questions = bench.gate.take_questions(bench.now).len();
        let no_pods = Answer::Pods { pods: Vec::new(), suspects: Vec::new(), workloads: Vec::new() };
        bench.gate.hear(vec![no_pods; questions], bench.now, bench.now);
        (questions, Vec::from_iter(bench.gate.verdicts().iter().map(|verdict| verdict.state)))
    };
    bench.list("Deployment", &[web.clone().with_spec(json!({"a": 1}))]);
    assert!(bench.gate.verdicts().iter().all(|verdict| verdict.state == Pending));
    assert_eq!(answer(&mut bench), (3, vec![Ready; 5]));
    assert_eq!(bench.upsert("Deployment", web).gate.verdicts()[2].state, Pending);
    assert_eq!(answer(&mut bench), (1, vec![Pending, Ready, Ready, Ready, Ready]));
}
