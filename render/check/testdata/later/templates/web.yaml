apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: {{ .Values.replicas }}
  {{- with .Values.strategy }}
  strategy: {{- toYaml . | nindent 4 }}
  {{- end }}
  selector:
    matchLabels: {app.kubernetes.io/name: web}
  template:
    metadata:
      labels: {app.kubernetes.io/name: web, tier: front}
    spec:
      hostNetwork: {{ .Values.hostNetwork }}
      dnsPolicy: {{ .Values.dnsPolicy }}
      dnsConfig: {{- toYaml .Values.dnsConfig | nindent 8 }}
      nodeName: {{ quote .Values.nodeName }}
      {{- with .Values.podResources }}
      resources: {{- toYaml . | nindent 8 }}
      {{- end }}
      topologySpreadConstraints: {{- toYaml .Values.spread | nindent 8 }}
      initContainers: {{- toYaml .Values.starters | nindent 8 }}
      containers:
        - name: web
          image: registry.example.com/web:1.0
          resources: {{- toYaml .Values.resources | nindent 12 }}
          args:
            - --upstream={{ .Values.upstream }}
            {{- range .Values.words }}
            - {{ . }}
            {{- end }}
            {{- range .Values.ranges }}
            - --allow={{ . }}
            {{- end }}
          volumeMounts:
            - {name: settings, mountPath: /etc/web.conf, subPath: web.conf}
            {{- with .Values.mounts }}{{ toYaml . | nindent 12 }}{{ end }}
        {{- with .Values.sidecars }}{{ toYaml . | nindent 8 }}{{ end }}
      volumes:
        - {name: settings, configMap: {name: web}}
        - {name: keys, secret: {secretName: web}}
        {{- if .Values.storage.enabled }}
        - name: data
          persistentVolumeClaim: {claimName: data}
        {{- end }}
        {{- with .Values.volumes }}{{ toYaml . | nindent 8 }}{{ end }}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  selector: {app.kubernetes.io/name: web}
  ports: [{port: 80}]
{{- if .Values.storage.enabled }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [{{ .Values.storage.mode }}]
  resources: {requests: {storage: 1Gi}}
{{- end }}
{{- if .Values.autoscaling.enabled }}
---
apiVersion: autoscaling/{{ .Values.autoscaling.version }}
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 4
  {{- with .Values.autoscaling.metrics }}
  metrics: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
