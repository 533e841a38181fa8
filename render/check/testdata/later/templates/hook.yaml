{{- if .Values.hook.enabled }}
apiVersion: batch/v1
kind: Job
metadata:
  name: prepare
  annotations:
    helm.sh/hook: {{ .Values.hook.event }}
spec:
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: {{ .Values.hook.account }}
      volumes: {{- toYaml .Values.hook.volumes | nindent 8 }}
      containers:
        - name: prepare
          image: registry.example.com/web:1.0
          envFrom: {{- toYaml .Values.hook.envFrom | nindent 12 }}
          volumeMounts: {{- toYaml .Values.hook.mounts | nindent 12 }}
{{- end }}
