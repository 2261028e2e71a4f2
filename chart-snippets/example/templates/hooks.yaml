{{ include "readygate.hook" (dict "root" $ "gate" .Values.gates.up "name" "up" "hooks" "post-install,post-upgrade") }}
{{ include "readygate.hook" (dict "root" $ "gate" .Values.gates.idle "name" "idle" "hooks" "pre-delete") }}
{{ include "readygate.hook" (dict "root" $ "gate" .Values.gates.gone "name" "gone" "hooks" "post-delete") }}
