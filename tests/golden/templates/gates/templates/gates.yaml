apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  serviceAccountName: web
  initContainers:
    {{- include "readygate.initContainer" (dict "root" $ "gate" .Values.plain) | nindent 4 }}
    {{- include "readygate.initContainer" (dict "root" $ "gate" .Values.everyTarget "name" "second") | nindent 4 }}
    {{- include "readygate.initContainer" (dict "root" $ "gate" .Values.disabled "name" "never") | nindent 4 }}
  containers: [{name: web, image: localhost/app:test}]
{{ include "readygate.rbac" (dict "root" $ "gate" .Values.plain "serviceAccount" "web") }}
{{ include "readygate.rbac" (dict "root" $ "gate" .Values.everyTarget "serviceAccount" "web" "name" "second" "annotations" (dict "team" "shop")) }}
{{ include "readygate.hook" (dict "root" $ "gate" .Values.everyKey "name" "up" "hooks" "post-install,post-upgrade" "weight" 5) }}
{{ include "readygate.hook" (dict "root" $ "gate" .Values.ownAccount "name" (repeat 8 "long-name")
  "hooks" (list "pre-install" "pre-upgrade" "pre-rollback" "post-rollback" "pre-delete" "post-delete" "test")) }}
{{ include "readygate.rbac" (dict "root" $ "gate" .Values.ownAccount "serviceAccount" "existing") }}
{{ include "readygate.argoHook" (dict "root" $ "gate" .Values.plain "name" "wave" "wave" -1) }}
{{ include "readygate.argoHook" (dict "root" $ "gate" .Values.ownAccount "name" "phases" "wave" 2
  "phase" "PreSync,PostSync,SyncFail,PreDelete,PostDelete") }}
