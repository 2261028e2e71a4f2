{{- $name := print .Release.Name "-web" }}
{{- $gate := .Values.gates.migrated }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
{{ include "readygate.rbac" (dict "root" $ "gate" $gate "serviceAccount" $name) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{- include "example.labels" (list $ "web") | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "example.labels" (list $ "web") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "example.labels" (list $ "web") | nindent 8 }}
    spec:
      serviceAccountName: {{ $name }}
      terminationGracePeriodSeconds: 2
      initContainers:
        {{- include "readygate.initContainer" (dict "root" $ "gate" $gate) | nindent 8 }}
      containers:
        - name: web
          image: {{ .Values.image | quote }}
          command: [busybox, httpd, -f, -p, "8080", -h, /tmp]
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            tcpSocket: {port: http}
            periodSeconds: 1
          securityContext: {{- include "example.securityContext" . | nindent 12 }}
          volumeMounts:
            - {name: site, mountPath: /tmp}
      volumes:
        - {name: site, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{- include "example.labels" (list $ "web") | nindent 4 }}
spec:
  selector: {{- include "example.labels" (list $ "web") | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: http}
