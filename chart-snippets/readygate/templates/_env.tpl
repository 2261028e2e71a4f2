{{- /* Sets the gate's `env`: the container's variables. Takes the gate, with its targets and rules read. */ -}}
{{- define "readygate._env" -}}
  {{- $gate := . -}}
  {{- $env := list -}}
  {{- range $name, $items := dict "WAIT_FOR" .targets "WAIT_RULES" .rules -}}
    {{- $written := list -}}
    {{- range $items -}}
      {{- $written = append $written .written -}}
    {{- end -}}
    {{- /* Linux starts no program with a longer variable, name included. */ -}}
    {{- $bytes := len (print $name "=" (toYaml $written)) -}}
    {{- if ge $bytes 131072 -}}
      {{- fail (printf "%s: %s would take %d bytes, and a container cannot start with 128 KiB in one variable; use a selector, or several gates" $gate.at $name $bytes) -}}
    {{- else if $written -}}
      {{- $env = append $env (dict "name" $name "value" (toYaml $written | include "readygate._literal")) -}}
    {{- end -}}
  {{- end -}}
  {{- $env = append $env (dict "name" "WAIT_EXPLAIN" "value" .explain) -}}
  {{- if .followLogs -}}
    {{- $env = append $env (dict "name" "WAIT_FOLLOW_LOGS" "value" "true") -}}
  {{- end -}}

  {{- /* Setting these by hand would part the gate from its permissions. */ -}}
  {{- $taken := dict "WAIT_FOR" "gate.targets" "WAIT_FOR_FILE" "gate.targets" "WAIT_RULES" "gate.rules" "WAIT_TIMEOUT" "gate.timeout"
    "WAIT_EXPLAIN" "gate.explain" "WAIT_FOLLOW_LOGS" "gate.followLogs" "WAIT_FAIL_STUCK_AFTER" "gate.failStuckAfter" "WAIT_SETTLE" "gate.settle" -}}
  {{- range $key, $name := dict "timeout" "WAIT_TIMEOUT" "stableFor" "WAIT_STABLE_FOR" "settle" "WAIT_SETTLE" "failStuckAfter" "WAIT_FAIL_STUCK_AFTER" -}}
    {{- if hasKey $gate.given $key -}}
      {{- /* In a duration, 1.50 and 1.5 are the same. */ -}}
      {{- $value := get $gate.given $key -}}
      {{- $value = include "readygate._text" (list (print $gate.at ": gate." $key) (ternary (toJson $value) $value (kindIs "float64" $value))) -}}
      {{- $env = append $env (dict "name" $name "value" (include "readygate._literal" $value)) -}}
      {{- $_ := set $taken $name (print "gate." $key) -}}
    {{- end -}}
  {{- end -}}
  {{- range $name, $field := dict "POD_NAME" "metadata.name" "POD_NAMESPACE" "metadata.namespace" "NODE_NAME" "spec.nodeName" -}}
    {{- $env = append $env (dict "name" $name "valueFrom" (dict "fieldRef" (dict "fieldPath" $field))) -}}
    {{- $_ := set $taken $name "the downward API" -}}
  {{- end -}}
  {{- $_ := set $gate "env" $env -}}
  {{- include "readygate._ownEnv" (list $gate $taken) -}}
{{- end -}}

{{- /* Adds gate.env, a map or a list of Kubernetes env entries. Takes the gate, and where each taken name comes from. */ -}}
{{- define "readygate._ownEnv" -}}
  {{- $gate := index . 0 -}}
  {{- $taken := index . 1 -}}
  {{- $at := print $gate.at ": gate.env" -}}
  {{- $entries := $gate.given.env | default list -}}
  {{- if kindIs "map" $entries -}}
    {{- $entries = list -}}
    {{- range $name, $value := $gate.given.env -}}
      {{- $entries = append $entries (dict "name" $name "value" $value) -}}
    {{- end -}}
  {{- end -}}
  {{- include "readygate._expect" (list $at $entries "slice") -}}

  {{- range $index, $entry := $entries -}}
    {{- include "readygate._knownKeys" (list (printf "%s[%d]" $at $index) $entry (list "name" "value" "valueFrom")) -}}
    {{- $name := include "readygate._text" (list (printf "%s[%d].name" $at $index) $entry.name) -}}
    {{- $place := print $at "." $name -}}
    {{- if hasKey $taken $name -}}
      {{- fail (printf "%s is set twice; it comes from %s" $place (get $taken $name)) -}}
    {{- else if hasPrefix "WAIT_" $name -}}
      {{- $_ := include "readygate._choice" (list $at $name (include "readygate._variables" . | splitList " ")) -}}
    {{- end -}}
    {{- $_ := set $taken $name "an earlier entry" -}}

    {{- if not $entry.valueFrom -}}
      {{- $value := include "readygate._scalar" (list $place $entry.value) -}}
      {{- if and $value (eq $name "WAIT_NAMESPACE") -}}
        {{- $_ := set $gate "namespace" (include "readygate._namespaceName" (list $place $value)) -}}
      {{- end -}}
      {{- $entry = dict "name" $name "value" (include "readygate._literal" $value) -}}
    {{- else if hasKey $entry "value" -}}
      {{- fail (print $place " takes value or valueFrom, not both") -}}
    {{- else if eq $name "WAIT_NAMESPACE" -}}
      {{- fail (print $place " needs a plain value, since the Roles are made in that namespace") -}}
    {{- end -}}
    {{- $_ := set $gate "env" (append $gate.env $entry) -}}
  {{- end -}}
{{- end -}}

{{- /* In an env value Kubernetes expands $(NAME), and reads $$ as $. */ -}}
{{- define "readygate._literal" -}}
  {{- replace "$" "$$" . -}}
{{- end -}}
