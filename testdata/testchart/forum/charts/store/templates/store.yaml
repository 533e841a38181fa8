apiVersion: v1
kind: Secret
{{ include "base.metadata" . }}
data:
  user: {{ .Values.auth.user | b64enc }}
  password: {{ include "base.password" (dict "given" .Values.auth.password "context" .) }}
---
{{ include "base.service" (dict "context" . "target" "store") }}
---
apiVersion: apps/v1
kind: StatefulSet
{{ include "base.metadata" . }}
spec:
  serviceName: {{ include "base.name" . }}
  replicas: {{ .Values.replicas }}
  podManagementPolicy: {{ .Values.podManagementPolicy }}
  selector:
    matchLabels: {{- include "base.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "base.labels" . | nindent 8 }}
    spec:
      containers:
        - name: store
          {{- include "base.image" . | nindent 10 }}
          args:
            - --peers={{ range $i := until (min 5 .Values.replicas | int) }}{{ if $i }},{{ end }}{{ include "base.name" $ }}-{{ $i }}{{ end }}
            {{- range $name, $value := .Values.settings }}
            - {{ printf "--%s=%v" (replace "_" "-" $name) $value | quote }}
            {{- end }}
          envFrom:
            - secretRef:
                name: {{ include "base.name" . }}
          ports:
            - name: store
              containerPort: {{ .Values.service.port }}
          resources: {{- include "base.resources" .Values | nindent 12 }}
          volumeMounts:
            - {name: data, mountPath: /data}
  {{- if not .Values.persistence.enabled }}
      volumes:
        - name: data
          emptyDir: {}
  {{- else }}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: {{- toYaml .Values.persistence.accessModes | nindent 10 }}
        {{- with .Values.persistence.storageClass | default .Values.global.storageClass }}
        storageClassName: {{ . }}
        {{- end }}
        resources:
          requests:
            storage: {{ .Values.persistence.size | quote }}
  {{- end }}
