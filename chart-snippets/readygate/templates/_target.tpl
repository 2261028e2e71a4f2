{{- /*
Reads gate.targets into the gate's `targets`. Takes the gate. Each becomes a dict with:
  written   the mapping for WAIT_FOR, every scalar as text
  kinds     its resources (see _kinds.tpl); none for a URL
  checks, anyChecks, failChecks   the words of `for`, `forAny` and `failOn` (see _checks.tpl)
*/ -}}
{{- define "readygate._targets" -}}
  {{- $gate := . -}}
  {{- $at := print .at ": gate.targets" -}}
  {{- if not .given.targets -}}
    {{- fail (print $at " is empty; list at least one target, or set enabled: false") -}}
  {{- end -}}
  {{- include "readygate._expect" (list $at .given.targets "slice") -}}
  {{- if gt (len .given.targets) 500 -}}
    {{- fail (printf "%s has %d targets; the limit is 500" $at (len .given.targets)) -}}
  {{- end -}}
  {{- $keys := list "kind" "apiVersion" "name" "selector" "fieldSelector" "namespace" "for" "forAny" "failOn" "sameNode" "minObjects" "minReplicas" "assumeDoneAfter" "clusterScoped" "url" -}}
  {{- $targets := list -}}
  {{- range $index, $item := .given.targets -}}
    {{- $target := dict "at" (printf "%s[%d]" $at $index) "root" $gate.root "written" (dict) "kinds" (list) -}}
    {{- if not (kindIs "map" $item) -}}
      {{- fail (printf "%s must be a mapping such as {kind: Job, name: migrate}, not %s; a chart takes no short forms" $target.at (toJson $item)) -}}
    {{- end -}}
    {{- include "readygate._targetKeys" (list $target $item $keys) -}}
    {{- include "readygate._checks" $target -}}
    {{- if hasKey $target.given "url" -}}
      {{- include "readygate._urlTarget" $target -}}
    {{- else -}}
      {{- include "readygate._objectTarget" $target -}}
    {{- end -}}
    {{- $targets = append $targets $target -}}
  {{- end -}}
  {{- $_ := set $gate "targets" $targets -}}
{{- end -}}

{{- /* Takes a target or a rule, the user's mapping and the known keys. Sets `given`: the mapping with its keys, read in any case, spelt our way. */ -}}
{{- define "readygate._targetKeys" -}}
  {{- $target := index . 0 -}}
  {{- $known := index . 2 -}}
  {{- $given := dict -}}
  {{- range $key, $value := index . 1 -}}
    {{- range $known -}}
      {{- if eq (lower .) (lower $key) -}}
        {{- $key = . -}}
      {{- end -}}
    {{- end -}}
    {{- if hasKey $given $key -}}
      {{- fail (printf "%s.%s is given twice" $target.at $key) -}}
    {{- end -}}
    {{- $_ := set $given $key $value -}}
  {{- end -}}
  {{- include "readygate._knownKeys" (list $target.at $given $known) -}}
  {{- range $key, $value := $given -}}
    {{- if has (toJson $value) (list "null" "[]" "{}") -}}
      {{- fail (printf "%s.%s is empty; is a value missing?" $target.at $key) -}}
    {{- end -}}
  {{- end -}}
  {{- $_ := set $target "given" $given -}}
{{- end -}}

{{- /*
Takes the target, a path within it and a scalar. Gives the scalar as text, through tpl.
Each scalar is expanded alone, so whatever a template yields stays text and cannot add keys.
*/ -}}
{{- define "readygate._expand" -}}
  {{- $target := index . 0 -}}
  {{- $text := include "readygate._scalar" (list (print $target.at "." (index . 1)) (index . 2)) -}}
  {{- if contains "{{" $text -}}
    {{- $text = tpl $text $target.root -}}
  {{- end -}}
  {{- include "readygate._text" (list (print $target.at "." (index . 1)) $text) -}}
{{- end -}}

{{- /* Takes the target and a key that holds a scalar or a list. Writes it, expanded, and sets `items` to it as a list. */ -}}
{{- define "readygate._items" -}}
  {{- $target := index . 0 -}}
  {{- $key := index . 1 -}}
  {{- $value := get $target.given $key -}}
  {{- $items := list -}}
  {{- range ternary $value (list $value) (kindIs "slice" $value) -}}
    {{- $items = append $items (include "readygate._expand" (list $target $key .) | trim) -}}
  {{- end -}}
  {{- $_ := set $target.written $key (ternary $items (first $items) (kindIs "slice" $value)) -}}
  {{- $_ := set $target "items" $items -}}
{{- end -}}

{{- define "readygate._urlTarget" -}}
  {{- range $key, $_ := omit .given "url" "for" "forAny" "failOn" -}}
    {{- fail (printf "%s: %s does not apply to a url" $.at $key) -}}
  {{- end -}}
  {{- $url := include "readygate._expand" (list . "url" .given.url) | trim -}}
  {{- /* The message leaves the URL out, since it may hold a password. */ -}}
  {{- $host := `(\[[0-9a-f:.]+\]|[^\s/:@?#\[\]]+)` -}}
  {{- if not (mustRegexMatch (printf `(?i)^(tcp://%s:[0-9]{1,5}/?|https?://([^\s/]*@)?%s(:[0-9]{1,5})?([/?#]\S*)?)$` $host $host) $url) -}}
    {{- fail (print .at ".url is not tcp://host:port, http://host/... or https://host/...") -}}
  {{- end -}}
  {{- range without (concat .checks .anyChecks .failChecks) "ready" (ternary "ready" "jsonpath" (hasPrefix "tcp:" (lower $url))) -}}
    {{- fail (printf "%s: the check %s does not apply to this url; only http and https take a check, jsonpath=" $.at .) -}}
  {{- end -}}
  {{- $_ := set .written "url" $url -}}
{{- end -}}

{{- define "readygate._objectTarget" -}}
  {{- $target := . -}}
  {{- if not (hasKey .given "kind") -}}
    {{- fail (print .at " needs a kind or a url") -}}
  {{- end -}}
  {{- range $key, $value := omit .given "kind" "for" "forAny" "failOn" "selector" -}}
    {{- $at := print $target.at "." $key -}}
    {{- $text := include "readygate._expand" (list $target $key $value) | trim -}}
    {{- if eq $key "name" -}}
      {{- include "readygate._asTyped" (list $target $key $value) -}}
      {{- $_ := include "readygate._matching" (list $at $text `[^\s/%,=*\\]{1,253}` "the name of one object") -}}
    {{- else if eq $key "namespace" -}}
      {{- include "readygate._asTyped" (list $target $key $value) -}}
      {{- if ne $text "*" -}}
        {{- $_ := include "readygate._namespaceName" (list $at $text) -}}
      {{- end -}}
    {{- else if eq $key "apiVersion" -}}
      {{- $_ := include "readygate._matching" (list $at $text "(?i)([a-z0-9][-.a-z0-9]*/)?v[0-9][a-z0-9]*" "a group/version such as apps/v1") -}}
    {{- else if eq $key "fieldSelector" -}}
      {{- $term := ` *[-_.\pL\pN]+ *!?=(\\.|[^,\n])*` -}}
      {{- $_ := include "readygate._matching" (list $at $text (printf "%s(,%s)*" $term $term) "a field selector such as status.phase=Running") -}}
    {{- else if eq $key "minObjects" -}}
      {{- $_ := include "readygate._matching" (list $at $text "[1-9][0-9]{0,8}" "a whole number, 1 or more") -}}
    {{- else if eq $key "minReplicas" -}}
      {{- $_ := include "readygate._matching" (list $at $text "[1-9][0-9]{0,8}|([1-9][0-9]?|100)%" "a whole number, 1 or more, or a percentage up to 100%") -}}
    {{- else if eq $key "assumeDoneAfter" -}}
      {{- $_ := include "readygate._duration" (list $at $text "") -}}
    {{- else -}}
      {{- $text = include "readygate._boolean" (list $at $text) | eq "true" -}}
    {{- end -}}
    {{- $_ := set $target.written $key $text -}}
  {{- end -}}
  {{- if hasKey .given "selector" -}}
    {{- include "readygate._selector" $target -}}
  {{- end -}}
  {{- include "readygate._kinds" $target -}}
  {{- range $target.kinds -}}
    {{- include "readygate._suitsKind" (list $target .) -}}
  {{- end -}}
  {{- if and .written.name (ne (toString .written.namespace) "*") (gt (int .written.minObjects) (len .kinds)) -}}
    {{- fail (printf "%s: one name cannot make up minObjects %s" .at .written.minObjects) -}}
  {{- end -}}
{{- end -}}

{{- /* Takes the target and one of its kinds. Refuses what could never hold for that kind, as the program would. */ -}}
{{- define "readygate._suitsKind" -}}
  {{- $target := index . 0 -}}
  {{- $kind := index . 1 -}}
  {{- $written := $target.written -}}
  {{- $counted := list "Service" "Endpoints" "EndpointSlice" -}}
  {{- $replicated := concat $counted (list "Deployment" "ReplicaSet" "ReplicationController" "StatefulSet" "DaemonSet") -}}
  {{- $freelyNamed := or (has $kind.group (list "rbac.authorization.k8s.io" "certificates.k8s.io")) (has $kind.builtin (list "Event" "APIService" "CSIDriver" "IPAddress")) -}}
  {{- if and $written.sameNode (ne $kind.builtin "Pod") -}}
    {{- fail (printf "%s: sameNode is only for Pods, not %s" $target.at $kind.plural) -}}
  {{- else if not $kind.builtin -}}
  {{- else if and $written.clusterScoped $kind.namespaced -}}
    {{- fail (printf "%s: %s is namespaced, so it cannot be clusterScoped" $target.at $kind.builtin) -}}
  {{- else if and (or (has "finished" $target.checks) (eq (join "," $target.anyChecks) "finished")) (not (has $kind.builtin (list "Job" "Pod"))) -}}
    {{- fail (printf "%s: a %s never finishes; did you mean ready?" $target.at $kind.builtin) -}}
  {{- else if and $written.minReplicas (not (has $kind.builtin $replicated)) (not $target.all) -}}
    {{- fail (printf "%s: minReplicas is for workloads and Services, not %s; did you mean minObjects?" $target.at $kind.builtin) -}}
  {{- else if and (hasSuffix "%" (toString $written.minReplicas)) (has $kind.builtin $counted) -}}
    {{- fail (printf "%s: minReplicas for a %s is a number, not a percentage" $target.at $kind.builtin) -}}
  {{- else if and $written.name (not $freelyNamed) -}}
    {{- $_ := include "readygate._matching" (list (print $target.at ".name") $written.name `[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*`
      (printf "a %s's name: use a-z, 0-9, '-' and '.', with a letter or digit at each end" $kind.builtin)) -}}
  {{- end -}}
{{- end -}}

{{- /*
Takes the target, a path within it and a scalar. Helm reads 2.0 as 2 and `yes` as true, so an unquoted
name or label may match nothing. Where matching nothing passes the gate, it must be quoted.
*/ -}}
{{- define "readygate._asTyped" -}}
  {{- $target := index . 0 -}}
  {{- $value := index . 2 -}}
  {{- if and (or (kindIs "float64" $value) (kindIs "bool" $value)) (or (has "deleted" $target.checks) (hasKey $target.given "assumeDoneAfter")) -}}
    {{- fail (printf "%s.%s: Helm read this as %s, which may not be what was typed; put it in quotes" $target.at (index . 1) (toJson $value)) -}}
  {{- end -}}
{{- end -}}
