apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {name: web}
  template:
    metadata:
      labels: {name: web}
    spec:
      containers:
        - name: web
          {{- include "web.image" . | nindent 10 }}
          resources:
            limits:
              memory: {{ .Values.memory }}
