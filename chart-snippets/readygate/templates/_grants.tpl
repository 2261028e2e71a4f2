{{- /*
What a gate needs to read: the same as `readygate rbac` prints, which the tests check.
Takes the gate and `into`, which it fills as scope -> "group/resource" -> verb -> names.
A scope is a namespace, or "*" for the cluster. No names means every object.
*/ -}}
{{- define "readygate._grants" -}}
  {{- $grants := .into -}}
  {{- $gate := .gate -}}
  {{- $home := $gate.root.Release.Namespace -}}
  {{- $withPods := append (include "readygate._workloads" . | splitList " ") "Pod" -}}
  {{- $mayBeOurs := append $withPods "Service" -}}
  {{- $withCauses := include "readygate._kindsWithCauses" . | splitList " " -}}
  {{- $ownersOf := dict "Pod" (list "apps/replicasets" "apps/deployments" "apps/statefulsets" "apps/daemonsets")
    "ReplicaSet" (list "apps/replicasets" "apps/deployments") "Deployment" (list "apps/replicasets") -}}
  {{- $childrenOf := dict "argoproj.io" (list "argoproj.io/applications" "argoproj.io/applicationsets")
    "kustomize.toolkit.fluxcd.io" (list "kustomize.toolkit.fluxcd.io/kustomizations" "helm.toolkit.fluxcd.io/helmreleases"
      "source.toolkit.fluxcd.io/gitrepositories" "source.toolkit.fluxcd.io/ocirepositories") -}}
  {{- $settles := not (regexMatch `^\s*(0+(\.0*)?\s*[a-z]*\s*)+$` (toString (dig "settle" "10s" $gate.given))) -}}
  {{- $appsWorkloads := list "apps/deployments" "apps/statefulsets" "apps/daemonsets" -}}
  {{- $catalogued := printf "^(%s)$" (include "readygate._catalogued" . | replace "\n" "|") -}}
  {{- $listWatch := list "list" "watch" -}}

  {{- range $target := $gate.targets -}}
    {{- $name := include "readygate._scalar" (list (print $target.at ".name") ($target.written.name | default "")) -}}
    {{- $namespace := $target.written.namespace | default $gate.namespace -}}
    {{- if ne (toString $namespace) "*" -}}
      {{- $_ := include "readygate._namespaceName" (list (print $target.at ".namespace") $namespace) -}}
    {{- end -}}
    {{- range $kind := $target.kinds -}}
      {{- $scope := ternary $namespace "*" $kind.namespaced -}}
      {{- include "readygate._grant" (list $grants $scope (print $kind.group "/" $kind.plural) $listWatch $name) -}}

      {{- $ruleChecks := get $gate.ruleChecks $kind.builtin | default (list "ready") -}}
      {{- $usesOwnRule := and (has "ready" $target.checks) (or (has "ready" $ruleChecks) $target.written.minReplicas) -}}
      {{- if and (eq $kind.builtin "Service") $usesOwnRule -}}
        {{- include "readygate._grant" (list $grants $scope "discovery.k8s.io/endpointslices" $listWatch "") -}}
      {{- end -}}

      {{- /* A webhook's Service may be in any namespace. */ -}}
      {{- $consultsRule := without $target.checks "exists" "create" "delete" "finished" -}}
      {{- if or (has "serving" $target.checks) (and $consultsRule (has "serving" $ruleChecks)) -}}
        {{- include "readygate._grant" (list $grants "*" "discovery.k8s.io/endpointslices" (list "list") "") -}}
        {{- include "readygate._grant" (list $grants "*" "/services" (list "get") "") -}}
      {{- end -}}

      {{- /* Only its Pods show whether a workload has settled, or has drained. */ -}}
      {{- $isDrained := or (has "drained" $target.checks) (and $consultsRule (has "drained" $ruleChecks)) -}}
      {{- if and (has $kind.builtin (without $withPods "Pod" "Job")) (or $isDrained (and $settles $usesOwnRule)) -}}
        {{- include "readygate._grant" (list $grants $scope "/pods" (list "list") "") -}}
      {{- end -}}

      {{- /* A stuck Pod counts only if its owners say that it is of the current revision. */ -}}
      {{- if and (hasKey $gate.given "failStuckAfter") (not (has "delete" $target.checks)) (has $kind.builtin $withPods) -}}
        {{- range concat (get $ownersOf $kind.builtin | default list) (list "/pods" "/events") -}}
          {{- include "readygate._grant" (list $grants $scope . (list "list") "") -}}
        {{- end -}}
      {{- end -}}

      {{- /* A custom resource answers for the workloads below it, unless the catalogue or a rule has all the say. */ -}}
      {{- if and $kind.custom (not (has "delete" $target.checks)) -}}
        {{- $isOurs := and (has "ready" $target.checks) (not $target.written.minReplicas) (has "ready" (get $gate.ruleChecks (print $kind.plural "." $kind.group) | default (list "ready"))) -}}
        {{- $isOfRelease := or (eq $kind.group "kustomize.toolkit.fluxcd.io") (and $target.written.revision (not (hasPrefix "source." $kind.group))) -}}
        {{- $below := list -}}
        {{- if hasKey $gate.given "failStuckAfter" -}}
          {{- $below = concat $appsWorkloads (list "batch/jobs" "apps/replicasets" "/pods" "/events") -}}
        {{- else if and $isOurs (or $isOfRelease (not (regexMatch $catalogued (print $kind.plural "." $kind.group)))) -}}
          {{- $below = ternary (append $appsWorkloads "/pods") $appsWorkloads $settles -}}
        {{- end -}}
        {{- /* The children of an app of apps usually stand beside it. */ -}}
        {{- if $target.written.revision -}}
          {{- $below = concat $below (get $childrenOf $kind.group | default list) -}}
        {{- end -}}
        {{- range $below -}}
          {{- include "readygate._grant" (list $grants $scope . (list "list") "") -}}
        {{- end -}}
      {{- end -}}

      {{- if and $gate.followLogs (eq $kind.builtin "Job") (not (has "delete" $target.checks)) -}}
        {{- include "readygate._grant" (list $grants $scope "/pods" (list "list") "") -}}
        {{- include "readygate._grant" (list $grants $scope "/pods/log" (list "get") "") -}}
      {{- end -}}

      {{- /* The gate reads its own Pod, so as never to wait for itself. */ -}}
      {{- if and $kind.namespaced (not $name) (has $scope (list $home "*")) (or (not $kind.builtin) (has $kind.builtin $mayBeOurs)) -}}
        {{- include "readygate._grant" (list $grants $home "/pods" (list "get") "") -}}
      {{- end -}}

      {{- if and $kind.namespaced (ne $gate.explain "off") (not (has "delete" $target.checks)) (or $kind.custom (has $kind.builtin $withCauses)) -}}
        {{- $workloads := ternary (append $appsWorkloads "batch/jobs") (list) $kind.custom -}}
        {{- range concat (list "/pods" "/events") $workloads -}}
          {{- include "readygate._grant" (list $grants $scope . (list "list") "") -}}
        {{- end -}}
        {{- if eq $gate.explain "logs" -}}
          {{- include "readygate._grant" (list $grants $scope "/pods/log" (list "get") "") -}}
        {{- end -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- /* Takes the grants, a scope, "group/resource", verbs, and a name or "". A grant on every object absorbs named ones. */ -}}
{{- define "readygate._grant" -}}
  {{- $node := index . 0 -}}
  {{- range slice . 1 3 -}}
    {{- $_ := set $node . (get $node . | default dict) -}}
    {{- $node = get $node . -}}
  {{- end -}}
  {{- $name := index . 4 -}}
  {{- range $verb := index . 3 -}}
    {{- if not $name -}}
      {{- $_ := set $node $verb (list) -}}
    {{- else if or (not (hasKey $node $verb)) (get $node $verb) -}}
      {{- $_ := set $node $verb (append (get $node $verb | default list) $name | uniq | sortAlpha) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
