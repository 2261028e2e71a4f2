{{- /*
Resolves a target's `kind` into its `kinds`. Takes the target. Each is a dict with
group, plural, namespaced, builtin (the kind's name, if the table has it) and custom (its group is not Kubernetes' own).
*/ -}}
{{- define "readygate._kinds" -}}
  {{- $target := . -}}
  {{- $_ := set $target "kinds" (list) -}}
  {{- $all := include "readygate._kindsInAll" . | splitList " " -}}
  {{- with .written.kind -}}
    {{- range splitList "," (join "," .) -}}
      {{- $spelling := include "readygate._text" (list (print $target.at ".kind") .) | trim -}}
      {{- range ternary $all (list $spelling) (eq (lower $spelling) "all") -}}
        {{- include "readygate._kind" (list $target .) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- /* Takes the target and one spelling: name, name.group or name.version.group. Adds to the target's `kinds`. */ -}}
{{- define "readygate._kind" -}}
  {{- $target := index . 0 -}}
  {{- $at := print $target.at ".kind" -}}
  {{- $spelling := include "readygate._matching" (list $at (index . 1) `[A-Za-z][-A-Za-z0-9]*(\.[-A-Za-z0-9]+)*\.?` "a kind such as Deployment or certificates.cert-manager.io") -}}
  {{- $parts := splitList "." (lower $spelling) -}}
  {{- $name := first $parts -}}
  {{- $parts = rest $parts -}}
  {{- $pinned := not (empty $parts) -}}
  {{- $whole := join "." $parts -}}
  {{- if and (gt (len $parts) 1) (regexMatch "^v[0-9][a-z0-9]*$" (first $parts)) -}}
    {{- $parts = rest $parts -}}
  {{- end -}}
  {{- $group := join "." $parts -}}
  {{- with $target.written.apiVersion -}}
    {{- $group = toString . | lower | splitList "/" | initial | join "" -}}
    {{- $pinned = true -}}
  {{- end -}}

  {{- $kind := dict -}}
  {{- range splitList "\n" (include "readygate._builtins" .) -}}
    {{- if contains (printf " %s " $name) (print (lower .) " ") -}}
      {{- $row := splitList " " . -}}
      {{- $rowGroup := splitList "/" (index $row 1) | initial | join "" -}}
      {{- if and (ne $name (index $row 1)) (or (not $pinned) (eq $group $rowGroup)) -}}
        {{- $kind = dict "group" $rowGroup "plural" (index $row 3) "namespaced" (eq (first $row) "namespaced") "builtin" (index $row 2) "custom" false -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}

  {{- if and (not $kind) $target.isRule -}}
    {{- /* No Role is made for a rule, so any spelling will do. */ -}}
    {{- $kind = dict "group" $group "plural" $name "builtin" "" -}}
  {{- else if not $kind -}}
    {{- /* With no cluster to ask, the plural cannot be derived from a kind's name. */ -}}
    {{- if or (has $group (list "" "apps" "batch")) (not (contains "." $spelling)) -}}
      {{- fail (printf "%s: %q is not a built-in kind; spell a custom kind as plural.group, such as certificates.cert-manager.io" $at $spelling) -}}
    {{- end -}}
    {{- /* A few plurals have no s, so only the capital gives a kind's singular away. */ -}}
    {{- if and (regexMatch "^[A-Z]" $spelling) (not (hasSuffix "s" $name)) -}}
      {{- fail (printf "%s: %q looks like a singular; a Role needs plural.group, as `kubectl get crd` lists it" $at $spelling) -}}
    {{- end -}}
    {{- $builtinGroup := or (contains (printf " %s/" $group) (include "readygate._builtins" .)) (has $group (include "readygate._otherBuiltinGroups" . | splitList " ")) -}}
    {{- $clusterScoped := include "readygate._boolean" (list (print $target.at ".clusterScoped") ($target.written.clusterScoped | default "false")) -}}
    {{- $kind = dict "group" $group "plural" $name "namespaced" (not $clusterScoped) "builtin" "" "custom" (not $builtinGroup) -}}
    {{- /* In clients.v1.shop.example.com, v1 may be the start of the group. Only a cluster could say, so grant both. */ -}}
    {{- if not (or (eq $whole $group) $target.written.apiVersion $builtinGroup) -}}
      {{- $_ := set $target "kinds" (append $target.kinds (mergeOverwrite (deepCopy $kind) (dict "group" $whole "custom" false))) -}}
    {{- end -}}
  {{- end -}}
  {{- $_ := set $target "kinds" (append $target.kinds $kind | uniq) -}}
{{- end -}}
