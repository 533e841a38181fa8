{{- $selector := dict "app" (include "archiver.name" .) -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "archiver.name" . }}
spec:
  replicas: {{ .Values.leaderElection.enabled | ternary .Values.replicas (min 1 .Values.replicas) }}
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (dict) $selector .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        checksum/storage: {{ toJson .Values.storage | sha1sum | trunc 12 | quote }}
    spec:
      {{- mergeOverwrite (include "archiver.pod" . | fromYaml) .Values.podSpecPatch | toYaml | nindent 6 }}
