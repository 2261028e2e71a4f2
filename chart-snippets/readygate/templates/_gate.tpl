{{- /*
Checks a public template's arguments and its gate, and fills `into` with:
  enabled, root, at (the place, for messages), name, given (the gate as written),
  timeout, failStuckAfter, explain, env, namespace (for targets that name none), labels, targets (see _target.tpl) and rules (see _checks.tpl).
An optional key that is null or empty counts as unset, so a values file can list it.
*/ -}}
{{- define "readygate._gate" -}}
  {{- $gate := .into -}}
  {{- $call := .call -}}
  {{- $at := print "readygate." .template -}}
  {{- if not (and (kindIs "map" $call) (hasKey $call "root") (kindIs "map" $call.root) (hasKey $call.root "Release")) -}}
    {{- fail (print $at ` takes a dict with root, the chart's $, and gate: (dict "root" $ "gate" .Values.gate)`) -}}
  {{- end -}}
  {{- if $call.name -}}
    {{- $_ := set $gate "name" (include "readygate._matching" (list (print $at ": name") $call.name "[a-z0-9]([-a-z0-9]*[a-z0-9])?" "a name of lower-case letters, digits and dashes")) -}}
    {{- $at = printf "%s %q" $at $gate.name -}}
  {{- end -}}
  {{- include "readygate._knownKeys" (list $at $call (concat (list "root" "gate") (.required | default list) .optional)) -}}
  {{- $given := $call.gate -}}
  {{- if kindIs "invalid" $given -}}
    {{- fail (print $at ": gate is empty; is a value missing?") -}}
  {{- end -}}
  {{- include "readygate._gateKeys" (list (print $at ": gate") $given .template) -}}

  {{- if or (kindIs "invalid" $given.enabled) (include "readygate._boolean" (list (print $at ": gate.enabled") $given.enabled)) -}}
    {{- range .required -}}
      {{- if has (toJson (index $call .)) (list "null" `""`) -}}
        {{- fail (printf "%s: %s is required" $at .) -}}
      {{- end -}}
    {{- end -}}
    {{- $_ := set $gate "enabled" true -}}
    {{- $_ := set $gate "root" $call.root -}}
    {{- $_ := set $gate "at" $at -}}
    {{- $_ := set $gate "given" $given -}}
    {{- /* Not app.kubernetes.io/instance: the release's own selectors must not match a gate that failed and was kept. */ -}}
    {{- $_ := set $gate "labels" (dict "app.kubernetes.io/name" "readygate" "readygate/release" $call.root.Release.Name) -}}
    {{- $_ := set $gate "namespace" $call.root.Release.Namespace -}}

    {{- if not (has (toJson $given.timeout) (list "null" `""`)) -}}
      {{- $_ := set $gate "timeout" (include "readygate._duration" (list (print $at ": gate.timeout") $given.timeout "never")) -}}
    {{- end -}}

    {{- if not (has (toJson $given.failStuckAfter) (list "null" `""`)) -}}
      {{- $_ := set $gate "failStuckAfter" (include "readygate._duration" (list (print $at ": gate.failStuckAfter") $given.failStuckAfter "")) -}}
    {{- end -}}

    {{- /* Only a Job's gate has a serviceAccount, so readygate.rbac can tell whom it serves. */ -}}
    {{- $forJob := or (has .template (list "hook" "argoHook")) (not (empty $given.serviceAccount)) -}}
    {{- $explain := $given.explain | default (ternary "pods" "off" $forJob) -}}
    {{- /* Helm reads a bare `off` as false. */ -}}
    {{- if eq (toString $given.explain) "false" -}}
      {{- $explain = "off" -}}
    {{- end -}}
    {{- $_ := set $gate "explain" (include "readygate._choice" (list (print $at ": gate.explain") $explain (list "off" "pods" "logs"))) -}}

    {{- include "readygate._env" $gate -}}
    {{- include "readygate._targets" $gate -}}
    {{- include "readygate._readinessRules" $gate -}}
  {{- end -}}
{{- end -}}

{{- /* Takes the place, the gate and the template's name. Checks the gate's keys and their shapes. */ -}}
{{- define "readygate._gateKeys" -}}
  {{- $at := index . 0 -}}
  {{- $given := index . 1 -}}
  {{- $common := list "targets" "enabled" "timeout" "failStuckAfter" "explain" "rules" "image" "imagePullPolicy" "env" "resources" "securityContext" "volumeMounts" -}}
  {{- $jobOnly := list "imagePullSecrets" "podLabels" "podAnnotations" "podSecurityContext" "nodeSelector" "affinity" "tolerations" "volumes" "initContainers" "extraRules" "serviceAccount" -}}
  {{- include "readygate._knownKeys" (list $at $given (concat $common $jobOnly)) -}}
  {{- range $key, $value := $given -}}
    {{- $place := print $at "." $key -}}
    {{- if not $value -}}
    {{- else if and (eq (index $ 2) "initContainer") (has $key $jobOnly) -}}
      {{- fail (print $place " is for Jobs only; an init container runs in your Pod, so set it there") -}}
    {{- else if has $key (list "resources" "securityContext" "podSecurityContext" "affinity") -}}
      {{- include "readygate._expect" (list $place $value "map") -}}
    {{- else if has $key (list "rules" "volumeMounts" "tolerations" "volumes" "initContainers" "extraRules") -}}
      {{- include "readygate._expect" (list $place $value "slice") -}}
      {{- range $index, $item := $value -}}
        {{- include "readygate._expect" (list (printf "%s[%d]" $place $index) $item "map") -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
