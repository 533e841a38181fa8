{{- if .Values.serviceAccount.create }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ .Values.serviceAccount.name }}
{{- end }}
{{- with .Values.binding.role }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: web
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ . }}
subjects: [{kind: ServiceAccount, name: default}]
{{- end }}
{{- with .Values.budget.apiVersion }}
---
apiVersion: {{ . }}
kind: PodDisruptionBudget
metadata:
  name: web
spec:
  maxUnavailable: 1
{{- end }}
{{- with .Values.hook.apiVersion }}
---
apiVersion: {{ . }}
kind: PodDisruptionBudget
metadata:
  name: hook
  annotations:
    helm.sh/hook: pre-upgrade
spec:
  maxUnavailable: 1
{{- end }}
{{- if .Values.widget.defined }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.{{ .Values.widget.group }}
spec:
  group: {{ .Values.widget.group }}
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
{{- end }}
{{- with .Values.widget.group }}
---
apiVersion: {{ . }}/v1
kind: Widget
metadata:
  name: web
spec:
  size: {{ $.Values.widget.size }}
{{- end }}
{{- with .Values.elsewhere.namespace }}
{{- if $.Values.elsewhere.create }}
---
apiVersion: v1
kind: Namespace
metadata:
  name: {{ . }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: far
  namespace: {{ . }}
{{- end }}
