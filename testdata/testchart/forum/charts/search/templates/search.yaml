apiVersion: apps/v1
kind: Deployment
{{ include "base.metadata" . }}
spec:
  selector:
    matchLabels: {{- include "base.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "base.labels" . | nindent 8 }}
    spec:
      containers:
        - name: search
          {{- include "base.image" . | nindent 10 }}
          args: ["--shards={{ .Values.shards }}", "--prefix={{ .Values.global.indexPrefix }}"]
