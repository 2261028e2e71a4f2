{{- /* Takes the gate, its hooks, its weight, and when Helm is to print its log. */ -}}
{{- define "readygate._helmHook" -}}
  {{- $weight := index . 2 -}}
  {{- /* Helm applies hook-succeeded after the event's last hook, so the account outlives the Job. */ -}}
  {{- $shared := dict "helm.sh/hook" (index . 1) "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" -}}
  {{- /* Helm orders equal weights by name, which could put the Job before its account. */ -}}
  {{- $access := merge (dict "helm.sh/hook-weight" (toString (sub $weight 1))) $shared -}}
  {{- $job := merge (dict "helm.sh/hook-weight" (toString $weight) "helm.sh/hook-output-log-policy" (index . 3)) $shared -}}
  {{- include "readygate._jobWithAccess" (dict "gate" (index . 0) "accessAnnotations" $access "jobAnnotations" $job) -}}
{{- end -}}

{{- /*
A gate's Job and, unless it names an account, its own account and RBAC. Takes gate, accessAnnotations and jobAnnotations.
With isPod, a bare Pod takes the Job's place.
*/ -}}
{{- define "readygate._jobWithAccess" -}}
  {{- $gate := .gate -}}
  {{- $at := print $gate.at ": gate" -}}
  {{- /* Our own labels win, since other gates know this one by them. */ -}}
  {{- $labels := dict -}}
  {{- include "readygate._textMap" (list (print $at ".labels") $gate.given.labels $labels) -}}
  {{- $_ := set $gate "labels" (merge (dict) $gate.labels $labels) -}}

  {{- $name := include "readygate._objectName" (list $gate.root $gate.name) -}}
  {{- $metadata := dict "name" $name "namespace" $gate.root.Release.Namespace "labels" $gate.labels -}}
  {{- $account := $name -}}
  {{- if $gate.given.serviceAccount -}}
    {{- $account = include "readygate._accountName" (list (print $at ".serviceAccount") $gate.given.serviceAccount) -}}
  {{- else -}}
    {{- include "readygate._document" (dict "apiVersion" "v1" "kind" "ServiceAccount" "metadata" (set $metadata "annotations" .accessAnnotations)) -}}
    {{- include "readygate._roles" (dict "gate" $gate "name" $name "account" $account "annotations" .accessAnnotations) -}}
  {{- end -}}

  {{- $annotations := dict -}}
  {{- include "readygate._textMap" (list (print $at ".annotations") $gate.given.annotations $annotations) -}}
  {{- range pick $annotations "helm.sh/hook" "helm.sh/hook-weight" "argocd.argoproj.io/hook" "argocd.argoproj.io/sync-wave" | keys -}}
    {{- fail (printf "%s.annotations: %s would part the Job from its account; it comes from the template's arguments" $at .) -}}
  {{- end -}}
  {{- $_ := set $metadata "annotations" (merge $annotations .jobAnnotations) -}}

  {{- $pod := dict -}}
  {{- include "readygate._podMetadata" (dict "into" $pod "gate" $gate) -}}
  {{- include "readygate._podSpec" (dict "into" $pod "gate" $gate "account" $account) -}}
  {{- $object := dict "apiVersion" "batch/v1" "kind" "Job" "metadata" $metadata "spec" (dict "backoffLimit" 0 "template" $pod) -}}
  {{- if .isPod -}}
    {{- $object = dict "apiVersion" "v1" "kind" "Pod" "metadata" (merge $pod.metadata $metadata) "spec" $pod.spec -}}
  {{- else if hasKey $gate.given "ttlSecondsAfterFinished" -}}
    {{- $ttl := include "readygate._integer" (list (print $at ".ttlSecondsAfterFinished") $gate.given.ttlSecondsAfterFinished) -}}
    {{- $_ := set $object.spec "ttlSecondsAfterFinished" (int $ttl) -}}
  {{- end -}}
  {{- include "readygate._document" $object -}}
{{- end -}}

{{- /* A mesh's sidecar would keep the Job from ending, so the Pod opts out of Istio, Kuma, Linkerd and Consul. */ -}}
{{- define "readygate._podMetadata" -}}
  {{- $labels := merge (dict "sidecar.istio.io/inject" "false" "kuma.io/sidecar-injection" "disabled") (pick .gate.labels "app.kubernetes.io/name" "readygate/release") -}}
  {{- $annotations := dict "linkerd.io/inject" "disabled" "consul.hashicorp.com/connect-inject" "false" -}}
  {{- include "readygate._textMap" (list (print .gate.at ": gate.podLabels") .gate.given.podLabels $labels) -}}
  {{- include "readygate._textMap" (list (print .gate.at ": gate.podAnnotations") .gate.given.podAnnotations $annotations) -}}
  {{- $_ := set .into "metadata" (dict "labels" $labels "annotations" $annotations) -}}
{{- end -}}

{{- define "readygate._podSpec" -}}
  {{- $at := print .gate.at ": gate" -}}
  {{- $given := .gate.given -}}
  {{- $container := dict "name" "readygate" -}}
  {{- include "readygate._container" (dict "into" $container "gate" .gate) -}}
  {{- $security := dict "runAsNonRoot" true "seccompProfile" (dict "type" "RuntimeDefault") -}}
  {{- include "readygate._override" (list $security $given.podSecurityContext) -}}
  {{- $spec := dict "restartPolicy" "Never" "serviceAccountName" .account "automountServiceAccountToken" true "enableServiceLinks" false
    "securityContext" $security "containers" (list $container) -}}

  {{- $_ := merge $spec (pick $given "affinity" "tolerations" "volumes") -}}
  {{- with $given.priorityClassName -}}
    {{- $_ := set $spec "priorityClassName" (include "readygate._text" (list (print $at ".priorityClassName") .)) -}}
  {{- end -}}
  {{- with $given.nodeSelector -}}
    {{- $_ := set $spec "nodeSelector" (dict) -}}
    {{- include "readygate._textMap" (list (print $at ".nodeSelector") . $spec.nodeSelector) -}}
  {{- end -}}
  {{- include "readygate._expect" (list (print $at ".imagePullSecrets") ($given.imagePullSecrets | default list) "slice") -}}
  {{- /* The global ones are the parent chart's, in whatever shape it has them. */ -}}
  {{- $shared := .gate.globals.imagePullSecrets | default list -}}
  {{- range $secret := concat ($given.imagePullSecrets | default list) (ternary $shared (list $shared) (kindIs "slice" $shared)) -}}
    {{- if kindIs "map" $secret -}}
      {{- $secret = $secret.name -}}
    {{- end -}}
    {{- with $secret -}}
      {{- $secret = dict "name" (include "readygate._expand" (list (print $at ".imagePullSecrets: a name") . $.gate.root)) -}}
      {{- $_ := set $spec "imagePullSecrets" (append ($spec.imagePullSecrets | default list) $secret | uniq) -}}
    {{- end -}}
  {{- end -}}
  {{- with $given.initContainers -}}
    {{- $containers := list -}}
    {{- range . -}}
      {{- /* The two settings that `restricted` needs and a Pod cannot give its containers. */ -}}
      {{- $restricted := dict "allowPrivilegeEscalation" false "capabilities" (dict "drop" (list "ALL")) -}}
      {{- $containers = append $containers (set (deepCopy .) "securityContext" (.securityContext | default $restricted)) -}}
    {{- end -}}
    {{- $_ := set $spec "initContainers" $containers -}}
  {{- end -}}
  {{- $_ := set .into "spec" $spec -}}
{{- end -}}
