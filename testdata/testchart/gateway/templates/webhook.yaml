{{- if .Values.webhook.enabled }}
{{- $name := printf "%s-webhook" (include "gateway.fullname" .) }}
{{- $tls := pick .Values.webhook.certificate "ca" "cert" "key" }}
{{- if not (and $tls.ca $tls.cert $tls.key) }}
  {{- $days := int .Values.webhook.certificate.days }}
  {{- /* Finding RSA keys would take most of the time of the tests that render this again and again. */}}
  {{- $ca := genCAWithKey (printf "%s-ca" $name) $days (genPrivateKey "ecdsa") }}
  {{- $signed := genSignedCertWithKey $name nil (list (printf "%s.%s.svc" $name .Release.Namespace)) $days $ca (genPrivateKey "ecdsa") }}
  {{- $tls = dict "ca" $ca.Cert "cert" $signed.Cert "key" $signed.Key }}
{{- end }}
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  name: {{ $name }}
data:
  tls.crt: {{ b64enc $tls.cert }}
  tls.key: {{ b64enc $tls.key }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
spec:
  selector: {{- include "gateway.selector" . | nindent 4 }}
  ports:
    - {name: https, port: 443, targetPort: webhook}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ $name }}
webhooks:
  - name: routes.gateway.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: {{ .Values.webhook.failurePolicy }}
    timeoutSeconds: {{ .Values.webhook.timeoutSeconds }}
    namespaceSelector: {{ toJson .Values.webhook.namespaceSelector }}
    rules:
      - apiGroups: [networking.k8s.io]
        apiVersions: [v1]
        operations: [CREATE, UPDATE]
        resources: [ingresses]
    clientConfig:
      caBundle: {{ b64enc $tls.ca }}
      service:
        name: {{ $name }}
        namespace: {{ .Release.Namespace }}
{{- end }}
