{{- if dig "serviceMonitor" "enabled" false .Values.AsMap -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: statehook
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (include "statehook.labels" . | fromYaml) (.Values.serviceMonitor.labels | default dict) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "statehook.labels" . | nindent 6 }}
  endpoints:
    - port: https
      scheme: https
      interval: {{ .Values.serviceMonitor.interval | default "30s" }}
      tlsConfig:
        serverName: {{ include "statehook.host" . }}
        ca:
          secret:
            name: {{ include "statehook.secretName" . | quote }}
            key: ca.crt
{{- end }}
