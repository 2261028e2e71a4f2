{{- /*
Reads `for`, `forAny` and `failOn`. Takes a target or a rule, and sets its
checks (the words of `for`, or ready where that is implied), anyChecks and failChecks.
*/ -}}
{{- define "readygate._checks" -}}
  {{- $target := . -}}
  {{- $tests := `(?i:condition)(\s*=\s*[-_./:\pL\pN]+){1,2}|(?i:jsonpath)\s*=\s*['"]?(\{.+\}|[^{}=\s][^{}=]*)['"]?(\s*([=!]?=|[<>]=?)[^=].*)?` -}}
  {{- $testsInWords := "condition=Type[=Status] or jsonpath={...}[=value]" -}}
  {{- range $key, $field := dict "for" "checks" "forAny" "anyChecks" "failOn" "failChecks" -}}
    {{- $pattern := ternary $tests (print "(?i:ready|exists|create|deleted?|finished)|" $tests) (eq $key "failOn") -}}
    {{- $inWords := ternary $testsInWords (print "a check: ready, exists, deleted, finished, " $testsInWords) (eq $key "failOn") -}}
    {{- $words := list -}}
    {{- if hasKey $target.given $key -}}
      {{- include "readygate._items" (list $target $key) -}}
      {{- range $target.items -}}
        {{- $word := include "readygate._matching" (list (print $target.at "." $key) . $pattern $inWords) | splitList "=" | first | trim | lower -}}
        {{- $words = append $words (get (dict "create" "exists" "delete" "deleted") $word | default $word) -}}
      {{- end -}}
    {{- end -}}
    {{- $_ := set $target $field (uniq $words) -}}
  {{- end -}}
  {{- if not (or .checks .anyChecks) -}}
    {{- $_ := set . "checks" (list "ready") -}}
  {{- end -}}

  {{- if has "deleted" .anyChecks -}}
    {{- fail (print .at ".forAny: deleted cannot be one of several checks") -}}
  {{- else if and (has "deleted" .checks) (or (gt (len .checks) 1) (pick .given "forAny" "failOn" "minObjects")) -}}
    {{- fail (print .at ": deleted cannot be combined with another check, failOn or minObjects") -}}
  {{- else if and (hasKey .given "minReplicas") (not (has "ready" (concat .checks .anyChecks))) -}}
    {{- fail (print .at ": minReplicas needs the check ready") -}}
  {{- end -}}
{{- end -}}

{{- /*
Reads gate.rules into the gate's `rules`, the mappings for WAIT_RULES. Takes the gate.
Sets `replacesServiceRule` if a Service's readiness no longer rests on its EndpointSlices.
*/ -}}
{{- define "readygate._readinessRules" -}}
  {{- $gate := . -}}
  {{- $rules := list -}}
  {{- $seen := list -}}
  {{- range $index, $item := .given.rules | default list -}}
    {{- $rule := dict "at" (printf "%s: gate.rules[%d]" $gate.at $index) "root" $gate.root "written" (dict) "kinds" (list) "isRule" true -}}
    {{- include "readygate._targetKeys" (list $rule $item (list "kind" "apiVersion" "for" "forAny" "failOn")) -}}
    {{- if not (and (hasKey $rule.given "kind") (pick $rule.given "for" "forAny" "failOn")) -}}
      {{- fail (print $rule.at " needs a kind, and for, forAny or failOn") -}}
    {{- end -}}
    {{- include "readygate._checks" $rule -}}
    {{- if has "deleted" $rule.checks -}}
      {{- fail (print $rule.at ": a rule says when an object is ready, so it cannot wait for deleted") -}}
    {{- end -}}
    {{- include "readygate._objectTarget" $rule -}}
    {{- range $rule.kinds -}}
      {{- $name := trimSuffix "." (print .plural "." .group) -}}
      {{- if has $name $seen -}}
        {{- fail (printf "%s: there are two rules for %s; keep one" $rule.at $name) -}}
      {{- end -}}
      {{- $seen = append $seen $name -}}
      {{- if and (eq .builtin "Service") (not (has "ready" (concat $rule.checks $rule.anyChecks))) -}}
        {{- $_ := set $gate "replacesServiceRule" true -}}
      {{- end -}}
    {{- end -}}
    {{- $rules = append $rules $rule.written -}}
  {{- end -}}
  {{- $_ := set $gate "rules" $rules -}}
{{- end -}}
