apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: statehook-metacontroller
  labels:
    {{- include "statehook.labels" . | nindent 4 }}
rules:
  {{- .Files.Get "generated/rules.yaml" | fromYamlArray | toYaml | nindent 2 }}
  {{- $optional := .Files.Get "generated/optional-rules.yaml" | fromYaml }}
  {{- range $plural, $on := .Values.optionalKinds }}
  {{- if not (and (hasKey $optional $plural) (kindIs "bool" $on)) }}
  {{- fail (printf "optionalKinds.%s: the keys are %s, and each is true or false" $plural (keys $optional | sortAlpha | join ", ")) }}
  {{- else if $on }}
  {{- get $optional $plural | toYaml | nindent 2 }}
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
