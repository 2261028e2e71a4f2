{{- /*
Reads gate.targets and gate.rules as far as the Roles need them. Their grammar is the program's: `readygate lint` checks it.
Each becomes a dict with:
  written   the mapping for WAIT_FOR or WAIT_RULES, every scalar as text
  kinds     its resources (see _kinds.tpl); none for a URL
  checks    the first word of each check in `for` and `forAny`, or ready where that is implied
*/ -}}
{{- define "readygate._targets" -}}
  {{- $gate := . -}}
  {{- $at := print .at ": gate.targets" -}}
  {{- if not .given.targets -}}
    {{- fail (print $at " is empty; list at least one target, or set enabled: false") -}}
  {{- end -}}
  {{- include "readygate._expect" (list $at .given.targets "slice") -}}
  {{- $keys := include "readygate._targetKeys" . | splitList " " -}}
  {{- $targets := list -}}
  {{- range $index, $item := .given.targets -}}
    {{- $target := dict "at" (printf "%s[%d]" $at $index) "root" $gate.root -}}
    {{- if kindIs "string" $item -}}
      {{- include "readygate._shortForm" (list $target $item) -}}
    {{- else -}}
      {{- include "readygate._mapping" (list $target $item $keys) -}}
    {{- end -}}
    {{- if not (pick $target.written "kind" "url" "manifest") -}}
      {{- fail (print $target.at " needs a kind or a url") -}}
    {{- end -}}
    {{- include "readygate._refuseKubeletVariable" $target -}}
    {{- include "readygate._kinds" $target -}}
    {{- $targets = append $targets $target -}}
  {{- end -}}
  {{- $_ := set $gate "targets" $targets -}}
{{- end -}}

{{- /* Also sets the gate's `ruleChecks`: by built-in kind or by name.group, the checks of its rule, which may change what is read. */ -}}
{{- define "readygate._readinessRules" -}}
  {{- $gate := . -}}
  {{- $rules := list -}}
  {{- $_ := set $gate "ruleChecks" (dict) -}}
  {{- range $index, $item := .given.rules -}}
    {{- $rule := dict "at" (printf "%s: gate.rules[%d]" $gate.at $index) "root" $gate.root "isRule" true -}}
    {{- include "readygate._mapping" (list $rule $item (list "kind" "apiVersion" "for" "forAny" "failOn")) -}}
    {{- include "readygate._kinds" $rule -}}
    {{- range $rule.kinds -}}
      {{- $_ := set $gate.ruleChecks (.builtin | default (print .plural "." .group)) $rule.checks -}}
    {{- end -}}
    {{- $rules = append $rules $rule -}}
  {{- end -}}
  {{- $_ := set $gate "rules" $rules -}}
{{- end -}}

{{- /* Takes the target and its text. The message leaves the text out, since it may be a mistyped URL with a password. */ -}}
{{- define "readygate._shortForm" -}}
  {{- $target := index . 0 -}}
  {{- $text := include "readygate._expand" (list $target.at (index . 1) $target.root) -}}
  {{- $written := dict "url" $text -}}
  {{- if regexMatch `^[-.,A-Za-z0-9]+/[^\s/]+$` $text -}}
    {{- $written = dict "kind" (dir $text) "name" (base $text) -}}
  {{- else if not (regexMatch `^([A-Za-z][+:A-Za-z0-9]*://|\$[{(]|(\S*@)?(tcp|unix)\()\S+$|^[a-z_]+=.* [a-z_]+=` $text) -}}
    {{- fail (print $target.at " is neither KIND/NAME nor a URL; for more, write a mapping such as {kind: Job, name: migrate, for: finished}") -}}
  {{- end -}}
  {{- $_ := set $target "written" $written -}}
  {{- $_ := set $target "checks" (list "ready") -}}
{{- end -}}

{{- /* Takes a target or a rule, the user's mapping and the known keys, which are read in any case. */ -}}
{{- define "readygate._mapping" -}}
  {{- $target := index . 0 -}}
  {{- $known := index . 2 -}}
  {{- include "readygate._expect" (list $target.at (index . 1) "map") -}}
  {{- $given := dict -}}
  {{- range $key, $value := index . 1 -}}
    {{- range $known -}}
      {{- $key = ternary . $key (eq (lower .) (lower $key)) -}}
    {{- end -}}
    {{- if hasKey $given $key -}}
      {{- fail (printf "%s.%s is given twice" $target.at $key) -}}
    {{- end -}}
    {{- $_ := set $given $key $value -}}
  {{- end -}}
  {{- include "readygate._knownKeys" (list $target.at $given $known) -}}
  {{- $written := (include "readygate._expandAll" (list $target.at $given $target.root) | fromJson).value -}}

  {{- $checks := list -}}
  {{- range $value := values (pick $written "for" "forAny") -}}
    {{- range ternary $value (list $value) (kindIs "slice" $value) -}}
      {{- $checks = append $checks (toString . | splitList "=" | first | trim | lower | replace "deleted" "delete") -}}
    {{- end -}}
  {{- end -}}
  {{- if $written.revision -}}
    {{- $checks = append $checks "ready" -}}
  {{- end -}}
  {{- $_ := set $target "checks" ($checks | default (list "ready")) -}}
  {{- $_ := set $target "written" $written -}}

  {{- /* Helm reads 2.0 as 2 and `yes` as true, so a bare name or label may match nothing. Here that would pass the gate. */ -}}
  {{- if or (has "delete" $checks) (hasKey $given "assumeDoneAfter") -}}
    {{- range $key, $value := pick $given "name" "namespace" "selector" -}}
      {{- $outsideQuotes := regexReplaceAll `"([^"\\]|\\.)*"` (toJson $value) "" -}}
      {{- if regexMatch `true|false|[0-9]` $outsideQuotes -}}
        {{- fail (printf "%s.%s: Helm read a number or a boolean in %s, which may not be what was typed; put it in quotes" $target.at $key (toJson $value)) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- /* Helm reads the version 1.10 as 1.1, and the commit 1234e56 as a number too. */ -}}
  {{- if and (kindIs "float64" $given.revision) (or (ge (float64 $given.revision) 1e6) (ne (float64 $given.revision) (floor $given.revision))) -}}
    {{- fail (printf "%s.revision: Helm read a number, which may not be what was typed; put it in quotes" $target.at) -}}
  {{- end -}}
  {{- /* `app=` is a valid selector, but from a template it is a missing value. */ -}}
  {{- if and (contains "{{" (toString $given.selector)) (regexMatch `=\s*(,|$)` (toString $written.selector)) -}}
    {{- fail (printf "%s.selector: %q has an empty label; is a value missing?" $target.at $written.selector) -}}
  {{- end -}}
{{- end -}}

{{- /* We escape every $ from the kubelet, so $(NAME) in a host or a port would be taken as it stands. In a password it is fine. */ -}}
{{- define "readygate._refuseKubeletVariable" -}}
  {{- $address := regexReplaceAll `^[+:A-Za-z0-9]+://([^/]*@)?|^[^/]*@|^[a-z_]+=.*|[/?#].*` (toString .written.url) "" -}}
  {{- with regexFind `\$\(\w+\)` $address -}}
    {{- fail (printf "%s.url: %s is not expanded here; write ${%s}" $.at . (trimAll "$()" .)) -}}
  {{- end -}}
{{- end -}}
