{{- $enabled := dig "networkPolicy" "enabled" "auto" .Values.AsMap }}
{{- if kindIs "string" $enabled }}
  {{- /* An upgrade must not cut off a caller that works. */}}
  {{- $enabled = or .Release.IsInstall (lookup "networking.k8s.io/v1" "NetworkPolicy" .Release.Namespace "statehook") }}
{{- end }}
{{- if $enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: statehook
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "statehook.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "statehook.labels" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: https
      from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: {{ .Values.metacontroller.serviceAccount.namespace | quote }}
          podSelector:
            {{- with .Values.metacontroller.podLabels }}
            matchLabels:
              {{- toYaml . | nindent 14 }}
            {{- else }}
            matchExpressions:
              - key: app.kubernetes.io/name
                operator: In
                values: [metacontroller, metacontroller-helm]
            {{- end }}
        {{- with dig "networkPolicy" "alsoFrom" list .Values.AsMap }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
