{{- if dig "prometheusRule" "enabled" false .Values.AsMap -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: statehook
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (include "statehook.labels" . | fromYaml) (.Values.prometheusRule.labels | default dict) | toYaml | nindent 4 }}
spec:
  {{- .Files.Get "files/alerts.yaml" | fromYaml | toYaml | nindent 2 }}
{{- end }}
