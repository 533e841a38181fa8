{{- /* Helm renders templates in reverse order of name, so the others see these writes. */ -}}
{{- $values := deepCopy .Values._defaults }}
{{- with .Values.profile }}
  {{- $text := $.Files.Get (printf "files/profiles/%s.yaml" .) }}
  {{- if not $text }}{{ fail (cat "no profile is called" .) }}{{ end }}
  {{- $values = mustMergeOverwrite $values (fromYaml $text) }}
{{- end }}
{{- $_ := unset .Values "_defaults" }}
{{- $_ := set $ "Values" (mustMergeOverwrite $values .Values) }}
{{- if .Values.bucket }}
  {{- $_ := set .Values.storage "bucket" .Values.bucket }}
{{- end }}
{{- $_ := set .Values.storage "url" (printf "%s://%s" .Values.storage.provider (list .Values.storage.bucket .Values.storage.prefix | join "/" | clean)) }}
