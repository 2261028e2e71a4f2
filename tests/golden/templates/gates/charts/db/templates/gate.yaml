{{ include "readygate.rbac" (dict "root" $ "gate" .Values.gate "serviceAccount" "db") }}
