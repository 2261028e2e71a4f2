global:
  # Defaults for every gate.
  readygate:
    # Required. None is published yet: docs/image.md shows how to build and push one.
    image: ""

# Any image with busybox's sh and httpd.
image: busybox:1.37
replicas: 1

migration:
  # Try "exit 1" to see a release fail.
  script: echo migrating; sleep 3; echo done

gates:
  # An init container: the server starts only after its own migration.
  migrated:
    targets:
      - kind: Job
        name: '{{ include "example.migration" . }}'

  # After install and upgrade: Helm returns only when the release is up.
  up:
    targets:
      - kind: Job
        name: '{{ include "example.migration" . }}'
      - kind: Deployment,Service
        name: "{{ .Release.Name }}-web"

  # Before delete: an uninstall does not cut a migration short. Argo CD may not wait for this gate or the next.
  idle:
    targets:
      - kind: Job
        name: '{{ include "example.migration" . }}'
        for: finished
        # A Job that someone removed must not block the uninstall.
        assumeDoneAfter: 5s

  # After delete: Helm returns only when the server's Pods are gone.
  gone:
    targets:
      - kind: Pod
        selector:
          app.kubernetes.io/instance: "{{ .Release.Name }}"
          app.kubernetes.io/component: web
        for: deleted
