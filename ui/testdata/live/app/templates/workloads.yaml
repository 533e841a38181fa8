apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {{ toJson .Values.labels }}
spec:
  replicas: {{ .Values.replicas }}
  {{- with .Values.strategy }}
  strategy: {{ toJson . }}
  {{- end }}
  selector:
    matchLabels:
      tier: {{ .Values.tier }}
  template:
    metadata:
      labels:
        tier: {{ .Values.tier }}
    spec:
      {{- with .Values.serviceAccount.name }}
      serviceAccountName: {{ . }}
      {{- end }}
      {{- with .Values.podSpec }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
      containers:
        - name: web
          image: "web:{{ .Values.tag }}"
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
{{- if .Values.job.enabled }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: migrate
          image: migrate:1
          command:
            - {{ .Values.job.command }}
{{- end }}
{{- if .Values.store.enabled }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: store
spec:
  replicas: 1
  persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}
  selector:
    matchLabels: {part: store}
  template:
    metadata:
      labels: {part: store}
    spec:
      containers:
        - name: store
          image: store:1
          volumeMounts: [{name: data, mountPath: /data}]
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: {{ .Values.store.size }}
{{- end }}
