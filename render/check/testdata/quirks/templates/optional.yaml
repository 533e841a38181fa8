{{- if .Values.budget }}
apiVersion: {{ ternary "policy/v1" "policy/v1beta1" (.Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget") }}
kind: PodDisruptionBudget
metadata: {name: app}
{{- end }}
{{- with .Values.widget }}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: app}
spec: {{- toYaml . | nindent 2 }}
{{- end }}
{{- if not .Values.external }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ .Values.account }}}
{{- end }}
