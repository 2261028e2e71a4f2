//! Our manifests against the rules on Argo CD's pages "Sync Phases and Waves" and "Helm". tests/node runs Argo CD itself.

use crate::helm::Chart;
use crate::objects::*;
use crate::support::Value;

const HOOK: &str = "argocd.argoproj.io/hook";
const WAVE: &str = "argocd.argoproj.io/sync-wave";
const DELETE_POLICY: &str = "argocd.argoproj.io/hook-delete-policy";
const PHASES: [&str; 6] = ["PreSync", "Sync", "PostSync", "SyncFail", "PreDelete", "PostDelete"];
/// Argo CD's order of kinds within a wave, for the kinds that a gate has.
const KIND_ORDER: [&str; 6] = ["ServiceAccount", "ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding", "Job"];

/// An annotation is text, and a wave is a whole number in it. With none, the wave is 0.
fn wave(object: &Value) -> i32 {
    annotation(object, WAVE).map_or(0, |wave| wave.parse().unwrap())
}

/// Checks a gate's Job and its access, and returns the Job.
fn assert_sound_hook(objects: &[Value]) -> &Value {
    let job = only(objects, "Job");
    assert!(PHASES.contains(&annotation(job, HOOK).unwrap()));
    assert_eq!(job["spec"]["backoffLimit"], 0);
    // A Job that removes itself can be gone before Argo CD has read its result.
    assert!(job["spec"].get("ttlSecondsAfterFinished").is_none());
    assert_eq!(pod_spec(job)["serviceAccountName"], name(only(objects, "ServiceAccount")));
    for object in objects.iter().filter(|object| KIND_ORDER.contains(&text(&object["kind"]))) {
        // In the Job's own phase and wave, the order of kinds puts the access first.
        assert_eq!((annotation(object, HOOK), wave(object)), (annotation(job, HOOK), wave(job)), "{object}");
        // A named hook runs again only with BeforeHookCreation; without HookFailed, a failure keeps its log.
        assert_eq!(annotation(object, DELETE_POLICY), Some("BeforeHookCreation,HookSucceeded"));
        assert!(!object["metadata"].to_string().contains("helm.sh/hook"), "{object}");
    }
    job
}

#[test]
fn the_plain_gate_is_a_sync_hook_between_its_target_and_what_it_holds_back() {
    let objects = parse_documents(&plain_manifests()["argocd-sync-waves.yaml"]);
    let job = assert_sound_hook(&objects);
    assert_eq!(annotation(job, HOOK), Some("Sync"));
    assert_eq!(readygate(&["validate"], &environment(job)).trim(), "service/db");
    let plain: Vec<_> = objects.iter().filter(|object| annotation(object, HOOK).is_none()).collect();
    assert_eq!(plain.len(), 3);
    for object in plain {
        let in_order = if name(object) == "db" { wave(object) < wave(job) } else { wave(object) > wave(job) };
        assert!(in_order, "{object}");
    }
}

#[test]
fn the_library_renders_a_sound_hook_in_any_phase_and_wave() {
    let cases = [
        ("wave: 0", "Sync", 0),
        ("wave: '-2', phase: PreSync", "PreSync", -2),
        ("wave: 1000000, phase: PostDelete", "PostDelete", 1000000),
    ];
    for (arguments, phase, expected_wave) in cases {
        let call =
            format!("- {{template: argoHook, name: db, {arguments}, gate: {{targets: [{{kind: 'svc,node'}}]}}}}");
        let objects = Chart::calling(&call).render();
        assert_eq!(objects.len(), KIND_ORDER.len());
        let job = assert_sound_hook(&objects);
        assert_eq!((annotation(job, HOOK), wave(job)), (Some(phase), expected_wave));
    }
}

#[test]
fn the_plain_helm_hooks_have_their_access_first_and_no_argo_annotation() {
    let hooks: Vec<_> = plain_manifests().into_values().filter(|content| content.contains("helm.sh/hook")).collect();
    assert_eq!(hooks.len(), 3);
    for content in hooks {
        // One Argo CD hook would switch the Helm hooks off. Weights become waves.
        assert!(!content.contains("argocd.argoproj.io"));
        let objects = Chart::with_template(&content).render();
        let job = only(&objects, "Job");
        let weight = |object| annotation(object, "helm.sh/hook-weight").unwrap().parse::<i32>().unwrap();
        for object in &objects {
            assert_eq!(annotation(object, "helm.sh/hook"), annotation(job, "helm.sh/hook"));
            assert_eq!(annotation(object, "helm.sh/hook-delete-policy"), Some("before-hook-creation,hook-succeeded"));
            assert_eq!(weight(object), weight(job) - i32::from(object != job));
        }
    }
}
