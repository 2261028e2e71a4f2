{{- /* Reads gate.env, a map or a list of Kubernetes env entries, into the gate's `env` list. Takes the gate. */ -}}
{{- define "readygate._env" -}}
  {{- $gate := . -}}
  {{- $at := print .at ": gate.env" -}}
  {{- $entries := .given.env | default list -}}
  {{- if kindIs "map" $entries -}}
    {{- $entries = list -}}
    {{- range $name, $value := .given.env -}}
      {{- $entries = append $entries (dict "name" $name "value" $value) -}}
    {{- end -}}
  {{- end -}}
  {{- include "readygate._expect" (list $at $entries "slice") -}}

  {{- /* Setting these here would part the gate from its permissions. */ -}}
  {{- $reserved := dict "WAIT_FOR" "gate.targets" "WAIT_FOR_FILE" "gate.targets" "WAIT_RULES" "gate.rules" "WAIT_TIMEOUT" "gate.timeout" "WAIT_EXPLAIN" "gate.explain"
    "WAIT_FAIL_STUCK_AFTER" "gate.failStuckAfter" "POD_NAME" "the downward API" "POD_NAMESPACE" "the downward API" "NODE_NAME" "the downward API" -}}
  {{- $env := list -}}
  {{- $seen := list -}}
  {{- range $index, $entry := $entries -}}
    {{- include "readygate._knownKeys" (list (printf "%s[%d]" $at $index) $entry (list "name" "value" "valueFrom")) -}}
    {{- $name := include "readygate._text" (list (printf "%s[%d].name" $at $index) $entry.name) -}}
    {{- $place := print $at "." $name -}}
    {{- if hasKey $reserved $name -}}
      {{- fail (printf "%s cannot be set here; it comes from %s" $place (get $reserved $name)) -}}
    {{- else if has $name $seen -}}
      {{- fail (print $place " is set twice") -}}
    {{- else if hasPrefix "WAIT_" $name -}}
      {{- $_ := include "readygate._choice" (list $at $name (list "WAIT_NAMESPACE" "WAIT_RULES_FILE" "WAIT_WATCH_TIMEOUT" "WAIT_STABLE_FOR" "WAIT_FAIL_FAST" "WAIT_REPORT" "WAIT_LOG_FORMAT" "WAIT_LOG_LEVEL")) -}}
    {{- end -}}
    {{- $seen = append $seen $name -}}

    {{- if not $entry.valueFrom -}}
      {{- $value := include "readygate._scalar" (list $place $entry.value) -}}
      {{- if $value -}}
        {{- include "readygate._setting" (dict "gate" $gate "at" $place "name" $name "value" $value) -}}
      {{- end -}}
      {{- $env = append $env (dict "name" $name "value" (include "readygate._literal" $value)) -}}
    {{- else if hasKey $entry "value" -}}
      {{- fail (print $place " takes value or valueFrom, not both") -}}
    {{- else if eq $name "WAIT_NAMESPACE" -}}
      {{- fail (print $place " needs a plain value, since the Roles are made in that namespace") -}}
    {{- else -}}
      {{- $env = append $env $entry -}}
    {{- end -}}
  {{- end -}}
  {{- $_ := set $gate "env" $env -}}
{{- end -}}

{{- /* Checks the value of one variable, if it is one of ours. WAIT_NAMESPACE moves the gate's default namespace. */ -}}
{{- define "readygate._setting" -}}
  {{- if eq .name "WAIT_NAMESPACE" -}}
    {{- $_ := set .gate "namespace" (include "readygate._namespaceName" (list .at .value)) -}}
  {{- else if eq .name "WAIT_FAIL_FAST" -}}
    {{- $_ := include "readygate._boolean" (list .at .value) -}}
  {{- else if eq .name "WAIT_LOG_FORMAT" -}}
    {{- $_ := include "readygate._choice" (list .at (lower .value) (list "text" "json")) -}}
  {{- else if eq .name "WAIT_LOG_LEVEL" -}}
    {{- $_ := include "readygate._choice" (list .at (lower .value) (list "error" "warn" "warning" "info" "debug" "trace")) -}}
  {{- else if eq .name "WAIT_WATCH_TIMEOUT" -}}
    {{- if lt (include "readygate._duration" (list .at .value "") | include "readygate._seconds" | float64) 1.0 -}}
      {{- fail (print .at " must be at least 1s") -}}
    {{- end -}}
  {{- else if eq .name "WAIT_STABLE_FOR" -}}
    {{- $stable := include "readygate._duration" (list .at .value "") | include "readygate._seconds" | float64 -}}
    {{- $timeout := .gate.timeout | default "270s" -}}
    {{- if and (gt $stable 0.0) (ne (lower $timeout) "never") (ge $stable (include "readygate._seconds" $timeout | float64)) -}}
      {{- fail (printf "%s: %s must be shorter than the timeout, %s" .at .value $timeout) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- /* In an env value Kubernetes expands $(NAME), and reads $$ as $. */ -}}
{{- define "readygate._literal" -}}
  {{- replace "$" "$$" . -}}
{{- end -}}
