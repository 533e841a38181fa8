{{- $scaling := .Values.controller.autoscaling }}
{{- if and $scaling.enabled (eq .Values.controller.kind "Deployment") }}
apiVersion: {{ .Capabilities.APIVersions.Has "autoscaling/v2" | ternary "autoscaling/v2" "autoscaling/v2beta2" }}
kind: HorizontalPodAutoscaler
metadata:
  name: {{ include "gateway.fullname" . }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: {{ include "gateway.fullname" . }}
  minReplicas: {{ $scaling.minReplicas }}
  maxReplicas: {{ $scaling.maxReplicas }}
  metrics:
  {{- range $resource, $percent := $scaling.targets }}
    - type: Resource
      resource:
        name: {{ $resource }}
        target:
          type: Utilization
          averageUtilization: {{ $percent }}
  {{- end }}
{{- end }}
{{- if or .Values.controller.pdb.enabled (gt (int .Values.controller.replicaCount) 1) }}
---
apiVersion: policy/{{ if semverCompare ">=1.21-0" .Capabilities.KubeVersion.Version }}v1{{ else }}v1beta1{{ end }}
kind: PodDisruptionBudget
metadata:
  name: {{ include "gateway.fullname" . }}
spec:
  {{- if hasKey .Values.controller.pdb "maxUnavailable" }}
  maxUnavailable: {{ .Values.controller.pdb.maxUnavailable }}
  {{- else }}
  minAvailable: {{ .Values.controller.pdb.minAvailable }}
  {{- end }}
  selector:
    matchLabels: {{- include "gateway.selector" . | nindent 6 }}
{{- end }}
