apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: statehook-metacontroller
  labels:
    {{- include "statehook.labels" . | nindent 4 }}
rules:
  {{- .Files.Get "generated/rules.yaml" | fromYamlArray | toYaml | nindent 2 }}
  {{- range include "statehook.systems" . | fromYaml }}
  {{- toYaml .rules | nindent 2 }}
  {{- range $switch, $rules := .optionalRules }}
  {{- if get $.Values.optionalKinds $switch }}
  {{- toYaml $rules | nindent 2 }}
  {{- end }}
  {{- end }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: statehook-metacontroller
  labels:
    {{- include "statehook.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: statehook-metacontroller
subjects:
  - kind: ServiceAccount
    name: {{ .Values.metacontroller.serviceAccount.name | quote }}
    namespace: {{ .Values.metacontroller.serviceAccount.namespace | quote }}
