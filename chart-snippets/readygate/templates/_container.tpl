{{- /* The release workflow replaces this with the image it publishes. */ -}}
{{- define "readygate._defaultImage" -}}
  localhost/readygate:dev
{{- end -}}

{{- /* Fills `into`, which has its name already, with the gate's container. */ -}}
{{- define "readygate._container" -}}
  {{- $container := .into -}}
  {{- $gate := .gate -}}
  {{- $given := $gate.given -}}

  {{- $image := $given.image | default (include "readygate._defaultImage" .) -}}
  {{- $_ := set $container "image" (include "readygate._matching" (list (print $gate.at ": gate.image") $image `[A-Za-z0-9\[]\S*[A-Za-z0-9_]` "an image such as registry.example/readygate:0.1.0")) -}}
  {{- with $given.imagePullPolicy -}}
    {{- $_ := set $container "imagePullPolicy" (include "readygate._choice" (list (print $gate.at ": gate.imagePullPolicy") . (list "Always" "IfNotPresent" "Never"))) -}}
  {{- end -}}

  {{- $written := list -}}
  {{- range $gate.targets -}}
    {{- $written = append $written .written -}}
  {{- end -}}
  {{- $env := list (dict "name" "WAIT_FOR" "value" (toYaml $written | include "readygate._literal")) (dict "name" "WAIT_EXPLAIN" "value" $gate.explain) -}}
  {{- with $gate.rules -}}
    {{- $env = append $env (dict "name" "WAIT_RULES" "value" (toYaml . | include "readygate._literal")) -}}
  {{- end -}}
  {{- with $gate.timeout -}}
    {{- $env = append $env (dict "name" "WAIT_TIMEOUT" "value" .) -}}
  {{- end -}}
  {{- with $gate.failStuckAfter -}}
    {{- $env = append $env (dict "name" "WAIT_FAIL_STUCK_AFTER" "value" .) -}}
  {{- end -}}
  {{- range $name, $field := dict "POD_NAME" "metadata.name" "POD_NAMESPACE" "metadata.namespace" "NODE_NAME" "spec.nodeName" -}}
    {{- $env = append $env (dict "name" $name "valueFrom" (dict "fieldRef" (dict "fieldPath" $field))) -}}
  {{- end -}}
  {{- $_ := set $container "env" (concat $env $gate.env) -}}

  {{- /* Replaced whole, not merged: a larger request would clash with the default limit. */ -}}
  {{- $_ := set $container "resources" ($given.resources | default (dict "requests" (dict "cpu" "10m" "memory" "16Mi") "limits" (dict "memory" "64Mi"))) -}}

  {{- $security := dict "allowPrivilegeEscalation" false "capabilities" (dict "drop" (list "ALL")) "readOnlyRootFilesystem" true
    "runAsNonRoot" true "seccompProfile" (dict "type" "RuntimeDefault") -}}
  {{- include "readygate._override" (list $security $given.securityContext) -}}
  {{- $_ := set $container "securityContext" $security -}}

  {{- $_ := set $container "terminationMessagePolicy" "FallbackToLogsOnError" -}}
  {{- with $given.volumeMounts -}}
    {{- $_ := set $container "volumeMounts" . -}}
  {{- end -}}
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
