apiVersion: v1
kind: Service
metadata:
  name: web
  labels: {{- merge (dict) .Values.service.labels (dict "app" "web" "part" "shop") | toYaml | nindent 4 }}
spec:
  selector: {app: web}
  ports:
    - name: {{ .Values.service.portName }}
      port: 80
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec:
  tls: {{- toYaml .Values.ingress.tls | nindent 4 }}
  rules:
    {{- range .Values.ingress.hosts }}
    - host: {{ quote . }}
      http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}
    {{- end }}
