//! A gate needs an image, and only a packaged library has one of its own.

use crate::helm::{Chart, HELMS};
use crate::objects::{gate_container, only};
use crate::support::{Value, assert_contains};

/// Each template that renders a container, and its arguments.
const CONTAINERS: [(&str, &str); 5] = [
    ("initContainer", ""),
    ("hook", r#""name" "up" "hooks" "post-install""#),
    ("test", r#""name" "up""#),
    ("diagnosis", r#""name" "up""#),
    ("argoHook", r#""name" "up" "wave" 1"#),
];

fn chart((template, arguments): (&str, &str), values: &str) -> Chart {
    let call = format!(r#"{{{{ include "readygate.{template}" (dict "root" $ "gate" .Values.gate {arguments}) }}}}"#);
    Chart::with_template(&call).file("values.yaml", values)
}

#[track_caller]
fn assert_refused(chart: &Chart, place: &str) {
    for helm in HELMS {
        let words = ["execution error at", place, "no image is set: set global.readygate.image"];
        assert_contains(&chart.template(helm).unwrap_err(), &words);
    }
}

#[test]
fn a_gate_with_no_image_is_refused() {
    for call in CONTAINERS {
        assert_refused(&chart(call, "gate: {targets: [job/a]}"), &format!("readygate.{}", call.0));
    }
    let blank = "{global: {readygate: {image: ''}}, gate: {targets: [job/a], image: {}}}";
    assert_refused(&chart(CONTAINERS[1], blank), "readygate.hook \"up\"");
    assert_refused(&Chart::untouched_example(), "readygate.");
}

#[test]
fn a_disabled_gate_and_roles_need_no_image() {
    for call in CONTAINERS {
        assert_eq!(chart(call, "gate: {targets: [job/a], enabled: false}").render(), [] as [Value; 0]);
    }
    let objects = chart(("rbac", r#""serviceAccount" "web""#), "gate: {targets: [job/a]}").render();
    assert_eq!(only(&objects, "RoleBinding")["subjects"][0]["name"], "web");
}

#[test]
fn a_packaged_library_has_a_default_that_values_replace() {
    const PACKAGED: &str = "registry.example:5000/team/readygate:1.2.3@sha256:ab";
    for (values, expected) in [
        ("gate: {targets: [job/a]}", PACKAGED),
        ("{global: {readygate: {image: shared}}, gate: {targets: [job/a]}}", "shared"),
        ("gate: {targets: [job/a], image: own}", "own"),
    ] {
        let objects = chart(CONTAINERS[1], values).packaged_with(PACKAGED).render();
        assert_eq!(gate_container(only(&objects, "Job")).unwrap()["image"], expected);
    }
}
