{{- /*
Checks a public template's arguments and its gate, and fills `into` with:
  enabled, root, globals, at (the place, for messages), name, given (the keys that are set, defaults included),
  explain, followLogs, env, namespace (for targets that name none), labels, and targets and rules (see _target.tpl).
*/ -}}
{{- define "readygate._gate" -}}
  {{- $gate := .into -}}
  {{- $call := .call -}}
  {{- $at := print "readygate." .template -}}
  {{- if not (and (kindIs "map" $call) (hasKey $call "root") (kindIs "map" $call.root) (hasKey $call.root "Release")) -}}
    {{- fail (print $at ` takes a dict with root, the chart's $, and gate: (dict "root" $ "gate" .Values.gate)`) -}}
  {{- end -}}
  {{- /* Before Helm 3.10, `and` and `or` evaluate all their arguments. */ -}}
  {{- if regexMatch `^v3\.[0-9]([^0-9]|$)` (toString (($call.root.Capabilities).HelmVersion).Version) -}}
    {{- fail "the readygate library needs Helm 3.10 or later" -}}
  {{- end -}}
  {{- if $call.name -}}
    {{- $_ := set $gate "name" (include "readygate._matching" (list (print $at ": name") $call.name "[a-z0-9]([-a-z0-9]*[a-z0-9])?" "a name of lower-case letters, digits and dashes")) -}}
    {{- $at = printf "%s %q" $at $gate.name -}}
  {{- end -}}
  {{- include "readygate._knownKeys" (list $at $call (concat (list "root" "gate") (.required | default list) .optional)) -}}
  {{- if kindIs "invalid" $call.gate -}}
    {{- fail (print $at ": gate is empty; is a value missing?") -}}
  {{- end -}}
  {{- $_ := set $gate "at" $at -}}
  {{- $_ := set $gate "root" $call.root -}}
  {{- $_ := set $gate "globals" (get ($call.root.Values | default dict) "global" | default dict) -}}
  {{- include "readygate._given" (list $gate $call .template) -}}
  {{- $given := $gate.given -}}

  {{- if include "readygate._boolean" (list (print $at ": gate.enabled") (dig "enabled" true $given)) -}}
    {{- range .required -}}
      {{- if has (toJson (index $call .)) (list "null" `""`) -}}
        {{- fail (printf "%s: %s is required" $at .) -}}
      {{- end -}}
    {{- end -}}
    {{- $_ := set $gate "enabled" true -}}
    {{- /* Not app.kubernetes.io/instance: the release's own selectors must not match a gate that failed and was kept. */ -}}
    {{- $_ := set $gate "labels" (dict "app.kubernetes.io/name" "readygate" "readygate/release" $call.root.Release.Name) -}}
    {{- $_ := set $gate "namespace" $call.root.Release.Namespace -}}

    {{- $explain := $given.explain | default (ternary "pods" "off" $gate.isJob) -}}
    {{- /* Helm reads a bare `off` as false. */ -}}
    {{- if eq (toString $given.explain) "false" -}}
      {{- $explain = "off" -}}
    {{- end -}}
    {{- $_ := set $gate "explain" (include "readygate._choice" (list (print $at ": gate.explain") $explain (list "off" "pods" "logs"))) -}}

    {{- $_ := set $gate "followLogs" (include "readygate._boolean" (list (print $at ": gate.followLogs") (dig "followLogs" false $given))) -}}

    {{- include "readygate._targets" $gate -}}
    {{- include "readygate._readinessRules" $gate -}}
    {{- include "readygate._env" $gate -}}
  {{- end -}}
{{- end -}}

{{- /* Takes the gate, the call and the template's name. Sets `isJob`, and `given`: the gate's own keys over global.readygate. */ -}}
{{- define "readygate._given" -}}
  {{- $gate := index . 0 -}}
  {{- $call := index . 1 -}}
  {{- $template := index . 2 -}}
  {{- $common := list "enabled" "timeout" "stableFor" "settle" "failStuckAfter" "explain" "followLogs" "rules" "image" "imagePullPolicy" "env" "envFrom" "resources" "securityContext" "volumeMounts" -}}
  {{- $jobOnly := list "labels" "annotations" "ttlSecondsAfterFinished" "imagePullSecrets" "podLabels" "podAnnotations" "podSecurityContext"
    "priorityClassName" "nodeSelector" "affinity" "tolerations" "volumes" "initContainers" "extraRules" "serviceAccount" -}}
  {{- $defaults := $gate.globals.readygate | default dict -}}
  {{- include "readygate._knownKeys" (list "global.readygate" $defaults (concat $common $jobOnly)) -}}
  {{- include "readygate._knownKeys" (list (print $gate.at ": gate") $call.gate (concat (list "targets") $common $jobOnly)) -}}

  {{- $isJob := ne $template "initContainer" -}}
  {{- if eq $template "rbac" -}}
    {{- /* Only a Job's gate has a serviceAccount, so readygate.rbac can tell whom it serves. */ -}}
    {{- $isJob = or (not (empty $call.gate.serviceAccount)) (eq (toString $defaults.serviceAccount) (toString $call.serviceAccount)) -}}
  {{- end -}}
  {{- $given := dict -}}
  {{- include "readygate._copySet" (list $given $defaults) -}}
  {{- range ternary (list) $jobOnly $isJob -}}
    {{- $_ := unset $given . -}}
  {{- end -}}
  {{- /* A gate may have its own in env. */ -}}
  {{- if contains `"WAIT_STABLE_FOR"` (toJson $call.gate.env) -}}
    {{- $_ := unset $given "stableFor" -}}
  {{- end -}}
  {{- include "readygate._copySet" (list $given $call.gate) -}}

  {{- range $key, $value := $given -}}
    {{- $place := print $gate.at ": gate." $key -}}
    {{- if and (eq $template "initContainer") (has $key $jobOnly) -}}
      {{- fail (print $place " is for Jobs only; an init container runs in your Pod, so set it there") -}}
    {{- else if has $key (list "resources" "securityContext" "podSecurityContext" "affinity") -}}
      {{- include "readygate._expect" (list $place $value "map") -}}
    {{- else if has $key (list "rules" "envFrom" "volumeMounts" "tolerations" "volumes" "initContainers" "extraRules") -}}
      {{- include "readygate._expect" (list $place $value "slice") -}}
      {{- range $index, $item := $value -}}
        {{- include "readygate._expect" (list (printf "%s[%d]" $place $index) $item "map") -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- $_ := set $gate "isJob" $isJob -}}
  {{- $_ := set $gate "given" $given -}}
{{- end -}}

{{- /* Takes two maps, and copies the second's keys to the first. One that is null or empty counts as unset, so a values file can list it. */ -}}
{{- define "readygate._copySet" -}}
  {{- range $key, $value := index . 1 -}}
    {{- if not (has (toJson $value) (list "null" `""` "[]" "{}")) -}}
      {{- $_ := set (index $ 0) $key $value -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
