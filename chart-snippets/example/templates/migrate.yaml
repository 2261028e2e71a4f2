# A plain Job, not a hook: Helm's --wait and Argo CD would hold a post-install hook back until the server is up.
# It has no TTL, so a Pod that starts next week still finds it.
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "example.migration" . }}
  labels: {{- include "example.labels" (list $ "migrate") | nindent 4 }}
  # Helm ignores these.
  annotations:
    # In the server's wave, a failed migration would end the sync only at the Deployment's progress deadline.
    argocd.argoproj.io/sync-wave: "-1"
    # The last release's Job stays until the new server is healthy.
    argocd.argoproj.io/sync-options: PruneLast=true
spec: {{- include "example.migrationSpec" . | nindent 2 }}
