apiVersion: v1
kind: Pod
metadata:
  name: {{ include "gateway.fullname" . }}-reach
  annotations:
    helm.sh/hook: test
spec:
  restartPolicy: Never
  containers:
    - name: reach
      image: {{ include "gateway.image" . }}
      args: [get, "http://{{ include "gateway.fullname" . }}:{{ .Values.controller.service.ports.http }}/ready"]
