apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    {{- range $name, $value := .Values.annotations }}
    {{ $name }}: {{ quote $value }}
    {{- end }}
    owner: chart
spec:
  {{- if and .Values.replicas (not .Values.autoscaling.enabled) }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  {{- with .Values.history }}
  revisionHistoryLimit: {{ . }}
  {{- end }}
  {{- with .Values.minReady }}
  minReadySeconds: {{ . }}
  {{- end }}
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels:
        tier: front
        {{- with .Values.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
        app: web
        team: core
      annotations:
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
        scrape: "true"
    spec:
      {{- if .Values.grace }}
      terminationGracePeriodSeconds: {{ .Values.grace }}
      {{- end }}
      hostNetwork: {{ .Values.hostNetwork }}
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      initContainers:
        - name: helper
          image: {{ .Values.helper.repository }}:{{ .Values.helper.tag }}
          securityContext: {{- toYaml .Values.securityContext | nindent 12 }}
      containers:
        - name: web
          image: {{ .Values.global.imageRegistry | default .Values.image.registry }}/{{ .Values.image.repository }}:{{ .Values.image.tag }}
          securityContext: {{- toYaml .Values.securityContext | nindent 12 }}
          command: {{- toYaml .Values.command | nindent 12 }}
          args:
            {{- range .Values.args }}
            - {{ quote . }}
            {{- end }}
            {{- range $name, $value := .Values.flags }}
            - --{{ $name }}={{ $value }}
            {{- end }}
            - --tags={{ .Values.tags }}
            - --selector={{ .Values.selector }}
            {{- range .Values.ranges }}
            - --allow={{ . }}
            {{- end }}
            {{- if default true .Values.tracing.enabled }}
            - --tracing
            {{- end }}
            - --audit={{ ternary "on" "off" (.Values.audit.enabled | default true) }}
            {{- if dig "enabled" true .Values.cache }}
            - --cache={{ .Values.cache.size }}
            {{- end }}
          ports: [{name: http, containerPort: 80}]
          envFrom: {{- toYaml .Values.envFrom | nindent 12 }}
          env:
            {{- with .Values.env }}{{ toYaml . | nindent 12 }}{{ end }}
            {{- range $name, $value := .Values.variables }}
            - name: {{ $name | quote }}
              value: {{ quote $value }}
            {{- end }}
            - name: LEVEL
              value: {{ quote .Values.level }}
            - name: IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            - name: TOKEN
              valueFrom:
                secretKeyRef:
                  name: web
                  key: {{ .Values.secrets.tokenKey }}
            - name: CACHE_PASSWORD
              valueFrom: {secretKeyRef: {name: web, key: cache}}
            - name: CACHE
              value: redis://:$(CACHE_PASSWORD)@cache:6379
            {{- with .Values.lateEnv }}{{ tpl (toYaml .) $ | nindent 12 }}{{ end }}
        {{- with .Values.sidecars }}{{ toYaml . | nindent 8 }}{{ end }}
      volumes:
        - {name: keys, secret: {secretName: keys}}
        {{- with .Values.volumes }}{{ toYaml . | nindent 8 }}{{ end }}
