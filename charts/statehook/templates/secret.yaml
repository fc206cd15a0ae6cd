{{- if not .Values.existingSecret -}}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "statehook.secretName" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "statehook.labels" . | nindent 4 }}
  annotations:
    statehook.dev/rotation: {{ include "statehook.rotation" . | quote }}
data:
  {{- include "statehook.credentials" . | nindent 2 }}
{{- end }}
