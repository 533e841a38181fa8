{{- define "gateway.name" -}}
{{- default .Chart.Name .Values.nameOverride | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "gateway.fullname" -}}
{{- $name := include "gateway.name" . -}}
{{- .Values.fullnameOverride | default (ternary .Release.Name (printf "%s-%s" .Release.Name $name) (contains $name .Release.Name)) | trunc 50 | trimSuffix "-" -}}
{{- end -}}

{{- define "gateway.selector" -}}
app.kubernetes.io/name: {{ include "gateway.name" . }}
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end -}}

{{- define "gateway.labels" -}}
{{ include "gateway.selector" . }}
app.kubernetes.io/version: {{ .Values.controller.image.tag | default .Chart.AppVersion | quote }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- with .Values.commonLabels }}
{{ toYaml . }}
{{- end }}
{{- end -}}

{{- define "gateway.account" -}}
{{- coalesce .Values.serviceAccount.name (and .Values.serviceAccount.create (include "gateway.fullname" .)) "default" -}}
{{- end -}}

{{- define "gateway.image" -}}
{{- with .Values.controller.image -}}
{{ list .registry (required "controller.image.repository is needed" .repository) | compact | join "/" }}:{{ .tag | default $.Chart.AppVersion }}{{ with .digest }}@{{ . }}{{ end }}
{{- end -}}
{{- end -}}

{{/* Takes a list of a value and the root. */}}
{{- define "gateway.render" -}}
{{- $value := first . -}}
{{- if typeIs "string" $value -}}
{{ tpl $value (last .) }}
{{- else -}}
{{ tpl (toYaml $value) (last .) }}
{{- end -}}
{{- end -}}
