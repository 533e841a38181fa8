{{- if .Values.reports.enabled }}
apiVersion: batch/v1
kind: CronJob
metadata:
  name: {{ include "archiver.name" . }}-report
spec:
  schedule: {{ quote .Values.reports.schedule }}
  concurrencyPolicy: {{ .Values.reports.concurrencyPolicy }}
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: report
              image: {{ include "archiver.image" . }}
              args: [report, {{ .Values.reports.greeting | quote }}]
{{- end }}
