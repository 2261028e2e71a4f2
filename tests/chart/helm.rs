//! Renders charts with Helm 3, Helm 4 and the oldest Helm that we support.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::objects::parse_documents;
use crate::support::Value;

pub const HELMS: [&str; 3] = ["helm-oldest", "helm3", "helm4"];

/// Calls the template that each of `.Values.calls` names, with the call's other keys. An init container gets a Pod,
/// and a gate with no image gets one.
const CALLER: &str = r#"
{{- $_ := merge .Values (dict "global" (dict "readygate" (dict "image" "registry.example/readygate:test"))) }}
{{- range .Values.calls }}
{{- $output := include (print "readygate." .template) (set (omit . "template") "root" $) }}
{{- if ne .template "initContainer" }}
{{ $output }}
{{- else }}
---
apiVersion: v1
kind: Pod
metadata: {name: app}
spec:
  initContainers: {{- $output | nindent 4 }}
  containers:
    - name: app
      image: localhost/app:test
      securityContext:
        {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
{{- end }}
{{- end }}
"#;

pub fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A chart in a folder of its own, as the release `rel` in the namespace `shop` unless changed.
pub struct Chart {
    folder: TempDir,
    release: String,
    namespace: String,
}

impl Chart {
    fn beside_the_library() -> Chart {
        let chart = Chart { folder: tempfile::tempdir().unwrap(), release: "rel".into(), namespace: "shop".into() };
        chart.copy("chart-snippets/readygate", "readygate");
        chart
    }

    /// A chart that makes `calls`, a YAML list. It is text, so that Helm reads its scalars as it would a user's.
    pub fn calling(calls: &str) -> Chart {
        Chart::with_template(CALLER).file("values.yaml", &format!("app: db\nblank: ''\ncalls:\n{calls}"))
    }

    pub fn with_template(template: &str) -> Chart {
        let chart = Chart::beside_the_library()
            .file("Chart.yaml", "{apiVersion: v2, name: caller, version: 1.0.0}")
            .file("templates/calls.yaml", template);
        chart.copy("chart-snippets/readygate", "chart/charts/readygate");
        chart
    }

    /// The example, with its dependency fetched as its Chart.yaml says, and the image that it leaves to the user.
    pub fn example() -> Chart {
        let values = fs::read_to_string(project_file("chart-snippets/example/values.yaml")).unwrap();
        Chart::untouched_example()
            .file("values.yaml", &values.replace(r#"image: """#, "image: registry.example/readygate:test"))
    }

    pub fn untouched_example() -> Chart {
        let chart = Chart::beside_the_library();
        chart.copy("chart-snippets/example", "chart");
        chart.helm("helm4", &["dependency", "update", "--skip-refresh", "chart"]).unwrap();
        chart
    }

    /// With the library as a release packages it.
    pub fn packaged_with(self, image: &str) -> Chart {
        let charts = self.folder.path().join("chart/charts");
        fs::remove_dir_all(charts.join("readygate")).unwrap();
        let output =
            Command::new(project_file("scripts/release/package-chart")).arg(image).arg(charts).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        self
    }

    /// More values, beside the calls.
    pub fn values(self, more: &str) -> Chart {
        let values = fs::read_to_string(self.folder.path().join("chart/values.yaml")).unwrap();
        self.file("values.yaml", &format!("{more}\n{values}"))
    }

    pub fn release(self, release: &str) -> Chart {
        Chart { release: release.into(), ..self }
    }

    pub fn namespace(self, namespace: &str) -> Chart {
        Chart { namespace: namespace.into(), ..self }
    }

    pub fn file(self, name: &str, content: &str) -> Chart {
        let path = self.folder.path().join("chart").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    fn copy(&self, from: &str, to: &str) {
        let to = self.folder.path().join(to);
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        assert!(Command::new("cp").arg("-RL").arg(project_file(from)).arg(to).status().unwrap().success());
    }

    /// Standard output, or on failure standard error. The user's own Helm settings and cluster are out of reach.
    pub fn helm(&self, helm: &str, args: &[&str]) -> Result<String, String> {
        let output = Command::new(helm)
            .args(args)
            .current_dir(self.folder.path())
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap_or_default())
            .env("HOME", self.folder.path())
            .output()
            .unwrap_or_else(|error| panic!("this test needs {helm} on PATH, as scripts/test arranges: {error}"));
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }

    pub fn template(&self, helm: &str) -> Result<String, String> {
        self.helm(helm, &["template", &self.release, "chart", "--namespace", &self.namespace])
    }

    /// The objects, which every Helm must agree on.
    #[track_caller]
    pub fn render(&self) -> Vec<Value> {
        let render = |helm| parse_documents(&self.template(helm).unwrap_or_else(|error| panic!("{helm}: {error}")));
        let [oldest, three, four] = HELMS.map(render);
        assert_eq!(oldest, three, "the oldest Helm disagrees");
        assert_eq!(three, four, "Helm 3 and Helm 4 disagree");
        four
    }
}
