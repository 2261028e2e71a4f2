{{- /*
Readers of the user's values. Each takes a list that starts with the value's place, for messages, and the value.
*/ -}}

{{- /* A scalar as text, which may be empty. Helm reads every number in a values file as a float. */ -}}
{{- define "readygate._scalar" -}}
  {{- $at := index . 0 -}}
  {{- $value := index . 1 -}}
  {{- if kindIs "invalid" $value -}}
    {{- fail (print $at " is empty; is a value missing?") -}}
  {{- else if or (kindIs "map" $value) (kindIs "slice" $value) -}}
    {{- fail (printf "%s must be a single value, not %s" $at (toJson $value)) -}}
  {{- else if kindIs "float64" $value -}}
    {{- if or (ne (floor $value) $value) (gt (maxf $value (mulf $value -1)) 9007199254740991.0) -}}
      {{- fail (printf "%s: Helm read this as the number %v, which may not be what was typed; put it in quotes" $at $value) -}}
    {{- end -}}
    {{- int64 $value -}}
  {{- else -}}
    {{- toString $value -}}
  {{- end -}}
{{- end -}}

{{- /* A scalar as text that is not empty. */ -}}
{{- define "readygate._text" -}}
  {{- $text := include "readygate._scalar" . -}}
  {{- if not (trim $text) -}}
    {{- fail (print (index . 0) " is empty; is a value missing?") -}}
  {{- end -}}
  {{- $text -}}
{{- end -}}

{{- /* The same, through tpl and trimmed. Further argument: the root. */ -}}
{{- define "readygate._expand" -}}
  {{- $text := include "readygate._scalar" . -}}
  {{- if contains "{{" $text -}}
    {{- $text = include "readygate._tpl" (list (index . 0) $text (index . 2)) -}}
  {{- end -}}
  {{- include "readygate._text" (list (index . 0) $text) | trim -}}
{{- end -}}

{{- /*
Takes the place, the text and the root. An error of tpl quotes all that it was given, which may be a URL with a password. So
it is given only the actions, with a token for each piece of text between them.
*/ -}}
{{- define "readygate._tpl" -}}
  {{- $text := index . 1 -}}
  {{- $action := `(?s)\{\{(?:/\*.*?\*/|"(?:[^"\\]|\\.)*"|\x60[^\x60]*\x60|[^"\x60])*?\}\}` -}}
  {{- $actions := regexFindAll $action $text -1 -}}
  {{- $masked := "" -}}
  {{- $pieces := dict -}}
  {{- range $index, $piece := regexSplit $action $text -1 -}}
    {{- $next := index (append $actions "") $index -}}
    {{- /* With no space in it, an action is a field, a variable, a string or a keyword. Anything else is part of a password. */ -}}
    {{- $isStray := and (regexMatch `^\S+$` $next) (not (regexMatch `^\{\{([."\x60(]|/\*|\$[.}]|(end|else)\}\})` $next)) -}}
    {{- if or (contains "{{" $piece) (and $isStray (not (contains ":=" $text))) -}}
      {{- fail (print (index $ 0) " has a {{ that begins no template; in a password, write it as %7B%7B, or use a ${REFERENCE}") -}}
    {{- end -}}
    {{- /* The spaces around it stay, for the actions to trim. */ -}}
    {{- with trim $piece -}}
      {{- $token := printf "\x01%d\x02" $index -}}
      {{- $_ := set $pieces $token . -}}
      {{- $piece = replace . $token $piece -}}
    {{- end -}}
    {{- $masked = print $masked $piece $next -}}
  {{- end -}}
  {{- $expanded := tpl $masked (index . 2) -}}
  {{- range $token, $piece := $pieces -}}
    {{- $expanded = replace $token $piece $expanded -}}
  {{- end -}}
  {{- $expanded -}}
{{- end -}}

{{- /*
Any value with each of its scalars expanded, as the JSON {"value": …}. Further argument: the root.
Each scalar is expanded alone, so whatever a template yields stays text and cannot add keys.
*/ -}}
{{- define "readygate._expandAll" -}}
  {{- $at := index . 0 -}}
  {{- $value := index . 1 -}}
  {{- $root := index . 2 -}}
  {{- $expanded := list -}}
  {{- /* An Exists requirement may list no values. */ -}}
  {{- if and (has (toJson $value) (list "[]" "{}")) (not (hasSuffix ".values" $at)) -}}
    {{- fail (print $at " is empty; is a value missing?") -}}
  {{- else if kindIs "map" $value -}}
    {{- $expanded = dict -}}
    {{- range $key, $item := $value -}}
      {{- $place := print $at "." $key -}}
      {{- $item = ternary (list) $item (and (eq $key "values") (hasSuffix ".matchExpressions" $at) (kindIs "invalid" $item)) -}}
      {{- $_ := set $expanded (include "readygate._expand" (list $place $key $root)) (include "readygate._expandAll" (list $place $item $root) | fromJson).value -}}
    {{- end -}}
  {{- else if kindIs "slice" $value -}}
    {{- range $value -}}
      {{- $expanded = append $expanded (include "readygate._expandAll" (list $at . $root) | fromJson).value -}}
    {{- end -}}
  {{- else -}}
    {{- $expanded = include "readygate._expand" . -}}
  {{- end -}}
  {{- toJson (dict "value" $expanded) -}}
{{- end -}}

{{- /* Text that matches a pattern. Further arguments: the pattern, and the same in words. */ -}}
{{- define "readygate._matching" -}}
  {{- $text := include "readygate._text" . -}}
  {{- if not (mustRegexMatch (printf "^(?:%s)$" (index . 2)) $text) -}}
    {{- fail (printf "%s: %q is not %s" (index . 0) $text (index . 3)) -}}
  {{- end -}}
  {{- $text -}}
{{- end -}}

{{- define "readygate._integer" -}}
  {{- include "readygate._matching" (concat . (list "0|-?[1-9][0-9]{0,8}" "a whole number")) -}}
{{- end -}}

{{- /* "true", or nothing. */ -}}
{{- define "readygate._boolean" -}}
  {{- $word := include "readygate._matching" (concat . (list "(?i)true|yes|on|1|false|no|off|0" "true or false")) -}}
  {{- if has (lower $word) (list "true" "yes" "on" "1") -}}true{{- end -}}
{{- end -}}

{{- /* One of some words. Further argument: the words. */ -}}
{{- define "readygate._choice" -}}
  {{- $word := include "readygate._text" . | trim -}}
  {{- if not (has $word (index . 2)) -}}
    {{- fail (printf "%s: %q is not one of %s" (index . 0) $word (join ", " (index . 2))) -}}
  {{- end -}}
  {{- $word -}}
{{- end -}}

{{- /* Several of some words, from a list or commas, joined by commas. Further argument: the words. */ -}}
{{- define "readygate._choices" -}}
  {{- $value := index . 1 -}}
  {{- $words := list -}}
  {{- range splitList "," (include "readygate._text" (list (index . 0) (ternary (join "," $value) $value (kindIs "slice" $value)))) -}}
    {{- $words = append $words (include "readygate._choice" (list (index $ 0) . (index $ 2))) -}}
  {{- end -}}
  {{- join "," (uniq $words) -}}
{{- end -}}

{{- /* Copies a map, if there is one, with its values as text. Further argument: the dict to fill. */ -}}
{{- define "readygate._textMap" -}}
  {{- $at := index . 0 -}}
  {{- with index . 1 -}}
    {{- include "readygate._expect" (list $at . "map") -}}
    {{- range $key, $value := . -}}
      {{- $_ := set (index $ 2) $key (include "readygate._scalar" (list (print $at "." $key) $value)) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- /* Fails unless the value has a shape. Further argument: "map" or "slice". */ -}}
{{- define "readygate._expect" -}}
  {{- if not (kindIs (index . 2) (index . 1)) -}}
    {{- fail (printf "%s must be a %s, not %s" (index . 0) (ternary "mapping" "list" (eq (index . 2) "map")) (toJson (index . 1))) -}}
  {{- end -}}
{{- end -}}

{{- /* Fails unless the value is a map with known keys only. Further argument: the keys. */ -}}
{{- define "readygate._knownKeys" -}}
  {{- include "readygate._expect" (list (index . 0) (index . 1) "map") -}}
  {{- range $key, $_ := index . 1 -}}
    {{- if not (has $key (index $ 2)) -}}
      {{- fail (printf "%s: unknown key %q; the keys are %s" (index $ 0) $key (join ", " (index $ 2))) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
