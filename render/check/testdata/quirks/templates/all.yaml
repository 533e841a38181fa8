apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  replicas: {{ .Values.replicas | default 1 }}
  strategy: {{ toJson .Values.strategy }}
  selector: {matchLabels: {app: app}}
  template:
    metadata: {labels: {app: app}}
    spec:
      volumes: [{name: scratch, emptyDir: {sizeLimit: {{ .Values.sizeLimit }}}}]
      containers:
        - name: app
          image: {{ printf "app:%s" .Values.tag | quote }}
          ports: {{ toJson .Values.ports }}
          args:
            - --host={{ .Values.server.host }}
            {{- if .Values.debug }}
            - --debug
            {{- end }}
          env:
            - name: REGION
              value: {{ .Values.region }}
            - name: MOTD
              value: {{ quote .Values.motd }}
            {{- range $name, $value := .Values.env }}
            - name: {{ $name }}
              value: {{ quote $value }}
            {{- end }}
---
apiVersion: v1
kind: Service
metadata: {name: app}
spec:
  selector: {app: app}
  ports: [{port: 80, targetPort: {{ .Values.targetPort }}}]
