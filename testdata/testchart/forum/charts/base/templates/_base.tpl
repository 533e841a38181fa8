{{- define "base.name" -}}
{{- printf "%s-%s" .Release.Name (.Values.nameOverride | default .Chart.Name) | trunc 52 | trimSuffix "-" -}}
{{- end -}}

{{- define "base.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end -}}

{{- define "base.labels" -}}
{{- merge (include "base.selector" . | fromYaml) ((.Values.global).labels | default dict) (dict "app.kubernetes.io/managed-by" .Release.Service) | toYaml -}}
{{- end -}}

{{- define "base.metadata" -}}
metadata:
  name: {{ include "base.name" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "base.labels" . | nindent 4 }}
{{- end -}}

{{- define "base.image" -}}
image: {{ with (.Values.global).registry }}{{ . }}/{{ end }}{{ .Values.image.repository }}:{{ .Values.image.tag | toString }}
imagePullPolicy: {{ .Values.image.pullPolicy | default "IfNotPresent" }}
{{- end -}}

{{- define "base.render" -}}
{{- $text := kindIs "string" .value | ternary .value (toYaml .value) -}}
{{- if contains "{{" $text }}{{ tpl $text .context }}{{ else }}{{ $text }}{{ end -}}
{{- end -}}

{{- define "base.resources" -}}
{{- $memory := dict "small" 128 "medium" 512 "large" 2048 -}}
{{- if .resources -}}
{{ toYaml .resources }}
{{- else if hasKey $memory .preset -}}
requests:
  memory: {{ get $memory .preset }}Mi
limits:
  memory: {{ mul 2 (get $memory .preset) }}Mi
{{- else -}}
{{ printf "preset must be one of %s" (keys $memory | sortAlpha | join ", ") | fail }}
{{- end -}}
{{- end -}}

{{/* The given password, else the one in the cluster, else a new one; in base64. */}}
{{- define "base.password" -}}
{{- $kept := (lookup "v1" "Secret" .context.Release.Namespace (include "base.name" .context)).data -}}
{{- if .given }}{{ .given | toString | b64enc | quote }}
{{- else if $kept }}{{ $kept.password | quote }}
{{- else }}{{ randAlphaNum 20 | b64enc | quote }}
{{- end -}}
{{- end -}}

{{- define "base.service" -}}
apiVersion: v1
kind: Service
{{ include "base.metadata" .context }}
spec:
  type: {{ .context.Values.service.type }}
  selector: {{- include "base.selector" .context | nindent 4 }}
  ports:
    - name: {{ .target }}
      port: {{ .context.Values.service.port }}
      targetPort: {{ .target }}
{{- end -}}
