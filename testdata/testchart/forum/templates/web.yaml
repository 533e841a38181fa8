apiVersion: apps/v1
kind: Deployment
{{ include "base.metadata" . }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "base.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "base.labels" . | nindent 8 }}
      annotations:
        checksum/secret: {{ include (print .Template.BasePath "/secret.yaml") . | sha256sum }}
        {{- with .Values.podAnnotations }}
        {{- include "base.render" (dict "value" . "context" $) | nindent 8 }}
        {{- end }}
    spec:
      containers:
        - name: web
          {{- include "base.image" . | nindent 10 }}
          env: {{- include "forum.env" . | nindent 12 }}
          ports:
            - {name: http, containerPort: 3000}
          resources: {{- include "base.resources" .Values | nindent 12 }}
          volumeMounts:
            - {name: site, mountPath: /etc/forum}
        {{- with .Values.sidecars }}
        {{- include "base.render" (dict "value" . "context" $) | nindent 8 }}
        {{- end }}
      volumes:
        - name: site
          configMap:
            name: {{ include "base.name" . }}
---
apiVersion: v1
kind: ConfigMap
{{ include "base.metadata" . }}
data:
  admin: {{ .Values.admin.user | quote }}
  site.json: |
    {{- set (deepCopy .Values.site) "url" (tpl .Values.site.url .) | toPrettyJson | nindent 4 }}
---
{{ include "base.service" (dict "context" . "target" "http") }}
