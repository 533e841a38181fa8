{{- define "forum.database" -}}
{{- if .Values.database.enabled -}}
{{ include "base.name" .Subcharts.database }}.{{ .Release.Namespace }}.svc.{{ .Values.global.clusterDomain }}:{{ .Values.databaseService.port }}
{{- else -}}
{{ required "externalDatabase.host is needed when database.enabled is false" .Values.externalDatabase.host }}:{{ .Values.externalDatabase.port }}
{{- end -}}
{{- end -}}

{{- define "forum.env" -}}
- name: DATABASE
  value: {{ include "forum.database" . | quote }}
{{- if .Values.sessions.enabled }}
- name: SESSIONS
  value: "{{ .Release.Name }}-sessions:{{ .Values.sessions.service.port }}"
{{- end }}
- name: ADMIN_PASSWORD
  valueFrom:
    secretKeyRef:
      name: {{ .Values.admin.existingSecret | default (include "base.name" .) }}
      key: password
{{- end -}}
