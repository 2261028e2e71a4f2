{{- range .Values.objects }}
---
{{ toYaml . }}
{{- end }}
{{- range .Values.hooks }}
---
{{ include "readygate.hook" (dict "root" $ "name" .name "hooks" .hooks "gate" .gate) }}
{{- end }}
{{- range .Values.argoHooks }}
---
{{ include "readygate.argoHook" (dict "root" $ "name" .name "wave" .wave "gate" .gate) }}
{{- end }}
{{- range .Values.calls }}
---
{{ include (print "readygate." .template) (dict "root" $ "name" .name "gate" .gate) }}
{{- end }}
