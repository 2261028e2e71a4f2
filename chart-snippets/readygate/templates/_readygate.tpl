{{- /*
The public templates. Each takes a dict with `root` (the chart's $) and `gate`.

Everything named readygate._* is private. A template can return only text, so those that compute
data write it into a dict they are handed. None writes into the chart's values.
*/ -}}

{{- /* One item for `initContainers`, dash included. Optional: name. */ -}}
{{- define "readygate.initContainer" -}}
  {{- $gate := dict -}}
  {{- include "readygate._gate" (dict "into" $gate "call" . "template" "initContainer" "optional" (list "name")) -}}
  {{- if $gate.enabled -}}
    {{- $container := dict "name" (include "readygate._shorten" ($gate.name | default "readygate")) -}}
    {{- include "readygate._container" (dict "into" $container "gate" $gate) -}}
    {{- toYaml (list $container) -}}
  {{- end -}}
{{- end -}}

{{- /* Roles and bindings for an existing account. Required: serviceAccount. Optional: name, annotations. */ -}}
{{- define "readygate.rbac" -}}
  {{- $gate := dict -}}
  {{- include "readygate._gate" (dict "into" $gate "call" . "template" "rbac" "required" (list "serviceAccount") "optional" (list "name" "annotations")) -}}
  {{- if $gate.enabled -}}
    {{- $account := include "readygate._accountName" (list (print $gate.at ": serviceAccount") .serviceAccount) -}}
    {{- $annotations := dict -}}
    {{- include "readygate._textMap" (list (print $gate.at ": annotations") .annotations $annotations) -}}
    {{- if and (hasKey $annotations "helm.sh/hook") (hasKey $annotations "argocd.argoproj.io/hook") -}}
      {{- fail (print $gate.at ": annotations: give helm.sh/hook or argocd.argoproj.io/hook, not both") -}}
    {{- end -}}
    {{- $name := include "readygate._objectName" (list .root ($gate.name | default (print $account "-readygate"))) -}}
    {{- include "readygate._roles" (dict "gate" $gate "name" $name "account" $account "annotations" $annotations) -}}
  {{- end -}}
{{- end -}}

{{- /* A Helm hook Job with its own account and RBAC. Required: name, hooks. Optional: weight. */ -}}
{{- define "readygate.hook" -}}
  {{- $gate := dict -}}
  {{- include "readygate._gate" (dict "into" $gate "call" . "template" "hook" "required" (list "name" "hooks") "optional" (list "weight")) -}}
  {{- if $gate.enabled -}}
    {{- $known := list "pre-install" "post-install" "pre-upgrade" "post-upgrade" "pre-rollback" "post-rollback" "pre-delete" "post-delete" "test" -}}
    {{- $hooks := include "readygate._choices" (list (print $gate.at ": hooks") .hooks $known) -}}
    {{- $weight := include "readygate._integer" (list (print $gate.at ": weight") (.weight | default 0)) | int -}}
    {{- include "readygate._helmHook" (list $gate $hooks $weight "hook-failed") -}}
  {{- end -}}
{{- end -}}

{{- /*
A gate for `helm test`. Required: name.
`helm test --logs` asks for the log of a Pod with each test hook's name, whatever its kind. So this is a Pod that stays, and
its account and RBAC are not hooks.
*/ -}}
{{- define "readygate.test" -}}
  {{- $gate := dict -}}
  {{- include "readygate._gate" (dict "into" $gate "call" . "template" "test" "required" (list "name") "optional" (list)) -}}
  {{- if $gate.enabled -}}
    {{- $pod := dict "helm.sh/hook" "test" "helm.sh/hook-delete-policy" "before-hook-creation" -}}
    {{- include "readygate._jobWithAccess" (dict "gate" $gate "accessAnnotations" (dict) "jobAnnotations" $pod "isPod" true) -}}
  {{- end -}}
{{- end -}}

{{- /*
A hook that says what is not ready before Helm undoes a release, as --atomic does. Required: name.
It is no gate: a hook that failed would stop the rollback.
*/ -}}
{{- define "readygate.diagnosis" -}}
  {{- $gate := dict "args" (list "diagnose") -}}
  {{- include "readygate._gate" (dict "into" $gate "call" . "template" "diagnosis" "required" (list "name") "optional" (list)) -}}
  {{- if $gate.enabled -}}
    {{- include "readygate._helmHook" (list $gate "pre-rollback,pre-delete" -100 "hook-failed,hook-succeeded") -}}
  {{- end -}}
{{- end -}}

{{- /* A Job with its own account and RBAC, as an Argo CD hook. Required: name, wave. Optional: phase. */ -}}
{{- define "readygate.argoHook" -}}
  {{- $gate := dict -}}
  {{- include "readygate._gate" (dict "into" $gate "call" . "template" "argoHook" "required" (list "name" "wave") "optional" (list "phase")) -}}
  {{- if $gate.enabled -}}
    {{- $known := list "PreSync" "Sync" "PostSync" "SyncFail" "PreDelete" "PostDelete" -}}
    {{- /* Within a wave Argo CD orders by kind, which puts the account and its RBAC before the Job. */ -}}
    {{- $annotations := dict
      "argocd.argoproj.io/hook" (include "readygate._choices" (list (print $gate.at ": phase") (.phase | default "Sync") $known))
      "argocd.argoproj.io/sync-wave" (include "readygate._integer" (list (print $gate.at ": wave") .wave))
      "argocd.argoproj.io/hook-delete-policy" "BeforeHookCreation,HookSucceeded" -}}
    {{- include "readygate._jobWithAccess" (dict "gate" $gate "accessAnnotations" $annotations "jobAnnotations" $annotations) -}}
  {{- end -}}
{{- end -}}
