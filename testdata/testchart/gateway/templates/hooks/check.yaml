{{- if and .Values.webhook.enabled .Values.webhook.check.enabled }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "gateway.fullname" . }}-check
  annotations:
    "helm.sh/hook": pre-install,pre-upgrade
    "helm.sh/hook-weight": "-5"
    "helm.sh/hook-delete-policy": before-hook-creation,hook-succeeded
spec:
  backoffLimit: {{ .Values.webhook.check.backoffLimit }}
  ttlSecondsAfterFinished: {{ .Values.webhook.check.ttlSecondsAfterFinished }}
  template:
    spec:
      restartPolicy: {{ .Values.webhook.check.restartPolicy }}
      containers:
        - name: check
          image: {{ include "gateway.image" . }}
          args: [check, {{ .Values.controller.config | toJson | quote }}]
{{- end }}
