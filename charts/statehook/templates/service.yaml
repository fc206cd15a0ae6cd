apiVersion: v1
kind: Service
metadata:
  name: statehook
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "statehook.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "statehook.labels" . | nindent 4 }}
  ports:
    - name: https
      port: 443
      targetPort: https
