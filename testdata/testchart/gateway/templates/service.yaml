{{- with .Values.controller.service }}
{{- if .enabled }}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "gateway.fullname" $ }}
  labels: {{- include "gateway.labels" $ | nindent 4 }}
  {{- with .annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .type }}
  sessionAffinity: {{ .sessionAffinity }}
  {{- if .externalTrafficPolicy }}
  externalTrafficPolicy: {{ .externalTrafficPolicy }}
  {{- end }}
  {{- if .sourceRanges }}
  loadBalancerSourceRanges: {{ toJson .sourceRanges }}
  {{- end }}
  selector: {{- include "gateway.selector" $ | nindent 4 }}
  ports:
  {{- $service := . }}
  {{- range $name, $port := .ports }}
  - name: {{ $name }}
    port: {{ $port }}
    targetPort: {{ $name }}
    {{- if and (has $service.type (list "NodePort" "LoadBalancer")) (index $service.nodePorts $name) }}
    nodePort: {{ index $service.nodePorts $name }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
