apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  serviceAccountName: web
  initContainers: {{- include "readygate.initContainer" (dict "root" $ "gate" .Values.probes) | nindent 4 }}
  containers: [{name: web, image: localhost/app:test}]
{{ include "readygate.rbac" (dict "root" $ "gate" .Values.probes "serviceAccount" "web") }}
{{ include "readygate.hook" (dict "root" $ "gate" .Values.ruled "name" "up" "hooks" "post-install") }}
{{ include "readygate.test" (dict "root" $ "gate" .Values.short "name" "test") }}
{{ include "readygate.diagnosis" (dict "root" $ "gate" .Values.short "name" "why") }}
