{{- /*
The Job's name. A Job cannot be edited, so the name follows the spec: a new image or script makes a new Job, and the last
release's cannot pass a gate. Any other upgrade keeps the Job, and so restarts no Pod. The cut keeps it to 63 characters.
*/ -}}
{{- define "example.migration" -}}
{{ .Release.Name | trunc 46 | trimSuffix "." }}-migrate-{{ include "example.migrationSpec" . | sha256sum | trunc 8 }}
{{- end -}}

{{- /* If the migration reads a ConfigMap, put its checksum in an annotation here, so that it changes the name too. */ -}}
{{- define "example.migrationSpec" -}}
backoffLimit: 0
template:
  metadata:
    labels: {{- include "example.labels" (list $ "migrate") | nindent 6 }}
  spec:
    restartPolicy: Never
    automountServiceAccountToken: false
    terminationGracePeriodSeconds: 2
    containers:
      - name: migrate
        image: {{ .Values.image | quote }}
        command: [sh, -c, {{ .Values.migration.script | quote }}]
        securityContext: {{- include "example.securityContext" . | nindent 10 }}
{{- end -}}
