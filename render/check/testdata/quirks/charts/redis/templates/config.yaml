apiVersion: v1
kind: ConfigMap
metadata: {name: redis}
data: {size: {{ quote .Values.size }}}
