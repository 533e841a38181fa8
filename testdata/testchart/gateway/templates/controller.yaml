{{- $c := .Values.controller -}}
apiVersion: apps/v1
kind: {{ $c.kind }}
metadata:
  name: {{ include "gateway.fullname" . }}
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "gateway.labels" . | nindent 4 }}
spec:
  {{- if and (eq $c.kind "Deployment") (not $c.autoscaling.enabled) }}
  replicas: {{ $c.replicaCount }}
  {{- end }}
  revisionHistoryLimit: {{ $c.revisionHistoryLimit }}
  minReadySeconds: {{ $c.minReadySeconds }}
  {{- with $c.updateStrategy }}
  {{ eq $c.kind "Deployment" | ternary "strategy" "updateStrategy" }}: {{ toYaml . | nindent 4 }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "gateway.selector" . | nindent 6 }}
  template:
    metadata:
      annotations:
        checksum/config: {{ include (print $.Template.BasePath "/configmap.yaml") . | sha256sum }}
        {{- range $key, $value := $c.podAnnotations }}
        {{ $key }}: {{ tpl (toString $value) $ | quote }}
        {{- end }}
      labels:
        {{- include "gateway.labels" . | nindent 8 }}
        {{- with $c.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      serviceAccountName: {{ template "gateway.account" . }}
      terminationGracePeriodSeconds: {{ $c.terminationGracePeriodSeconds }}
      dnsPolicy: {{ $c.dnsPolicy }}
      hostNetwork: {{ $c.hostNetwork }}
      {{- with $c.priorityClassName }}
      priorityClassName: {{ . | quote }}
      {{- end }}
      {{- with .Values.imagePullSecrets }}
      imagePullSecrets: {{ toYaml . | nindent 8 }}
      {{- end }}
      {{- range $field, $value := pick $c "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" }}
      {{- if $value }}
      {{ $field }}: {{- include "gateway.render" (list $value $) | nindent 8 }}
      {{- end }}
      {{- end }}
      containers:
        - name: proxy
          image: {{ include "gateway.image" . | quote }}
          imagePullPolicy: {{ $c.image.pullPolicy }}
          args:
            - --config=$(POD_NAMESPACE)/{{ include "gateway.fullname" . }}
            - --log-level={{ $c.logLevel | lower }}
            {{- range $flag, $value := $c.extraArgs }}
            - {{ empty $value | ternary (printf "--%s" $flag) (printf "--%s=%v" $flag $value) | quote }}
            {{- end }}
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          {{- if $c.extraEnv }}
            {{- toYaml $c.extraEnv | nindent 12 }}
          {{- end }}
          ports:
          {{- range $name, $port := $c.ports }}
            - name: {{ $name }}
              containerPort: {{ $port }}
          {{- end }}
          {{- range $port := keys .Values.tcp | sortAlpha }}
            - name: tcp-{{ $port }}
              containerPort: {{ atoi $port }}
          {{- end }}
          {{- if $c.metrics.enabled }}
            - name: {{ $c.metrics.portName }}
              containerPort: {{ $c.metrics.port }}
          {{- end }}
          {{- if .Values.webhook.enabled }}
            - name: webhook
              containerPort: {{ .Values.webhook.port }}
          {{- end }}
          {{- range $kind, $probe := $c.probes }}
          {{ $kind }}Probe:
            httpGet:
              path: {{ $probe.path }}
              port: http
            {{- omit $probe "path" | toYaml | nindent 12 }}
          {{- end }}
          securityContext: {{ toYaml $c.securityContext | nindent 12 }}
          resources: {{ toYaml $c.resources | nindent 12 }}
          {{- if .Values.webhook.enabled }}
          volumeMounts:
            - {name: certificate, mountPath: /etc/webhook, readOnly: true}
      volumes:
        - name: certificate
          secret:
            secretName: {{ include "gateway.fullname" . }}-webhook
          {{- end }}
