{{- $host := include "statehook.host" . }}
{{- $secret := dict "namespace" .Release.Namespace "name" (include "statehook.secretName" .) }}
{{- range $name, $system := include "statehook.systems" . | fromYaml }}
{{- range $system.controllers }}
{{- /* Metacontroller does not start a controller that names a kind which the cluster lacks. */}}
{{- $children := list }}
{{- $switches := .switches }}
{{- range .controller.spec.childResources }}
{{- if or (not (hasKey $switches .resource)) (get $.Values.optionalKinds (get $switches .resource)) }}
{{- $children = append $children . }}
{{- end }}
{{- end }}
{{- $_ := set .controller.spec "childResources" $children }}
---
apiVersion: {{ .controller.apiVersion }}
kind: {{ .controller.kind }}
metadata:
  name: {{ .controller.metadata.name }}
  labels:
    {{- include "statehook.labels" $ | nindent 4 }}
    {{- /* For Metacontroller's --target-label-selector. */}}
    statehook.dev/system: {{ $name }}
spec:
  {{- toYaml .controller.spec | nindent 2 }}
  endpointConfigs:
  - host: {{ $host }}
    caBundle:
      secretRef:
        {{- merge (dict "key" "ca.crt") $secret | toYaml | nindent 8 }}
    authorization:
      type: Bearer
      secretRef:
        {{- merge (dict "key" "token") $secret | toYaml | nindent 8 }}
  hooks:
    {{- range $hook, $route := .routes }}
    {{ $hook }}:
      version: v2
      webhook:
        url: https://{{ $host }}{{ $route }}?hash={{ include "statehook.controllerHash" $ }}
    {{- end }}
{{- end }}
{{- end }}
