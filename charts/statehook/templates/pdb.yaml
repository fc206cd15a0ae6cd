{{- if dig "podDisruptionBudget" "enabled" true .Values.AsMap -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: statehook
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "statehook.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "statehook.labels" . | nindent 6 }}
{{- end }}
