{{- define "archiver.name" }}{{ printf "%s-archiver" .Release.Name | trunc 40 | trimSuffix "-" }}{{ end }}

{{- define "archiver.image" }}{{ .Values.image.repository }}:{{ default .Chart.AppVersion .Values.image.tag }}{{ end }}

{{- define "archiver.pod" -}}
{{- $gates := list }}
{{- range .Values.featureGates }}
{{- $gates = append $gates (printf "%s=%t" .name .enabled) }}
{{- end -}}
containers:
- name: manager
  image: {{ include "archiver.image" . }}
  imagePullPolicy: {{ .Values.image.pullPolicy }}
  args:
  - --workers={{ .Values.workers }}
  - --log-format={{ .Values.logFormat }}
  {{- with $gates }}
  - --feature-gates={{ join "," . }}
  {{- end }}
  env:
  - name: REGION
    value: {{ dig "options" "region" "none" .Values.storage | quote }}
  {{- range $name, $value := .Values.env }}
  - name: {{ upper $name }}
    value: {{ quote $value }}
  {{- end }}
  resources: {{ toJson .Values.resources }}
  volumeMounts:
  - {name: config, mountPath: /etc/archiver}
  - {name: work, mountPath: /work}
volumes:
- name: config
  configMap:
    name: {{ include "archiver.name" . }}
- name: work
  {{- if .Values.persistence.enabled }}
  persistentVolumeClaim:
    claimName: {{ include "archiver.name" . }}
  {{- else }}
  emptyDir: {}
  {{- end }}
{{- end }}
