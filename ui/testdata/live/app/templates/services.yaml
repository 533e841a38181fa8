apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  {{- with .Values.service.clusterIP }}
  clusterIP: {{ . }}
  {{- end }}
  selector:
    tier: {{ .Values.tier }}
  ports:
    - port: 80
      {{- with .Values.service.nodePort }}
      nodePort: {{ . }}
  type: NodePort
      {{- end }}
{{- with .Values.adminService.nodePort }}
---
apiVersion: v1
kind: Service
metadata:
  name: admin
spec:
  type: NodePort
  selector:
    tier: {{ $.Values.tier }}
  ports:
    - port: 81
      nodePort: {{ . }}
{{- end }}
