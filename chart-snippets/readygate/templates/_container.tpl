{{- /* Empty here. Packaging the chart puts the published image in it. */ -}}
{{- define "readygate._defaultImage" -}}{{- end -}}

{{- /* The gate's image, from a string or a map. Takes the gate. */ -}}
{{- define "readygate._image" -}}
  {{- $at := print .at ": gate.image" -}}
  {{- $image := .given.image | default (include "readygate._defaultImage" .) -}}
  {{- if not $image -}}
    {{- fail (print .at ": no image is set: set global.readygate.image, or this gate's image, to one that your cluster can pull, such as registry.example/readygate:" (include "readygate._version" .)) -}}
  {{- else if kindIs "map" $image -}}
    {{- include "readygate._knownKeys" (list $at $image (list "registry" "repository" "tag" "digest")) -}}
    {{- $parts := dict "repository" nil -}}
    {{- include "readygate._copySet" (list $parts $image) -}}
    {{- include "readygate._copySet" (list $parts (dict "registry" .globals.imageRegistry)) -}}
    {{- $parts = (include "readygate._expandAll" (list $at $parts .root) | fromJson).value -}}
    {{- $tag := $parts.tag | default (ternary (include "readygate._version" .) "" (empty $parts.digest)) -}}
    {{- $image = list (trimSuffix "/" ($parts.registry | default "")) $parts.repository | compact | join "/" -}}
    {{- $image = list $image $tag | compact | join ":" -}}
    {{- $image = list $image $parts.digest | compact | join "@" -}}
  {{- else -}}
    {{- $image = include "readygate._expand" (list $at $image .root) -}}
  {{- end -}}
  {{- include "readygate._matching" (list $at $image `[A-Za-z0-9\[]\S*[A-Za-z0-9_]` "an image such as registry.example/readygate:0.3.0") -}}
{{- end -}}

{{- /* Fills `into`, which has its name already, with the gate's container. */ -}}
{{- define "readygate._container" -}}
  {{- $container := .into -}}
  {{- $gate := .gate -}}
  {{- $given := $gate.given -}}

  {{- $_ := set $container "image" (include "readygate._image" $gate) -}}
  {{- with $given.imagePullPolicy -}}
    {{- $_ := set $container "imagePullPolicy" (include "readygate._choice" (list (print $gate.at ": gate.imagePullPolicy") . (list "Always" "IfNotPresent" "Never"))) -}}
  {{- end -}}
  {{- $_ := set $container "env" $gate.env -}}

  {{- /* Replaced whole, not merged: a larger request would clash with the default limit. */ -}}
  {{- $_ := set $container "resources" ($given.resources | default (dict "requests" (dict "cpu" "10m" "memory" "16Mi") "limits" (dict "memory" "64Mi"))) -}}

  {{- $security := dict "allowPrivilegeEscalation" false "capabilities" (dict "drop" (list "ALL")) "readOnlyRootFilesystem" true
    "runAsNonRoot" true "seccompProfile" (dict "type" "RuntimeDefault") -}}
  {{- include "readygate._override" (list $security $given.securityContext) -}}
  {{- $_ := set $container "securityContext" $security -}}

  {{- $_ := set $container "terminationMessagePolicy" "FallbackToLogsOnError" -}}
  {{- $_ := merge $container (pick $given "envFrom" "volumeMounts") (pick $gate "args") -}}
{{- end -}}

{{- /* Takes defaults and the user's map. Each of the user's keys replaces the default, and null removes it. */ -}}
{{- define "readygate._override" -}}
  {{- range $key, $value := index . 1 | default dict -}}
    {{- if kindIs "invalid" $value -}}
      {{- $_ := unset (index $ 0) $key -}}
    {{- else -}}
      {{- $_ := set (index $ 0) $key $value -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
