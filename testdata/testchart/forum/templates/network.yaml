{{- if .Values.ingress.enabled }}
apiVersion: networking.k8s.io/v1
kind: Ingress
{{ include "base.metadata" . }}
  annotations: {{- include "base.render" (dict "value" .Values.ingress.annotations "context" .) | nindent 4 }}
spec:
  {{- if .Values.ingress.tls }}
  tls:
    - hosts: [{{ .Values.ingress.hostname | quote }}]
      secretName: {{ regexReplaceAll "[^a-z0-9]+" .Values.ingress.hostname "-" }}-tls
  {{- end }}
  rules:
    - host: {{ .Values.ingress.hostname }}
      http:
        paths:
          - path: {{ .Values.ingress.path }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "base.name" . }}
                port: {name: http}
{{- end }}
{{- if .Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "base.metadata" . }}
spec:
  podSelector:
    matchLabels: {{- include "base.selector" . | nindent 6 }}
  ingress:
    - from: {{- toYaml .Values.networkPolicy.from | nindent 8 }}
{{- end }}
