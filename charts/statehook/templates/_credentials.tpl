{{- define "statehook.secretName" -}}
{{- $generated := "statehook-generated" }}
{{- if eq .Values.existingSecret $generated }}
{{- fail (printf "existingSecret cannot be %s, which Helm would delete: copy it to another name" $generated) }}
{{- end }}
{{- .Values.existingSecret | default $generated }}
{{- end }}

{{- define "statehook.rotation" -}}
{{- .Values.rotateCredentials | default "" }}
{{- end }}

{{/*
The Secret's data, as YAML: what the cluster holds, or else new. It is empty for an existing Secret that
Helm cannot see. New data is random, so the first call remembers it for the other templates.
*/}}
{{- define "statehook.credentials" -}}
{{- if not (hasKey .Values "_credentials") }}
  {{- $stored := lookup "v1" "Secret" .Release.Namespace (include "statehook.secretName" .) }}
  {{- $data := $stored.data | default dict }}
  {{- $rotated := has (include "statehook.rotation" .) (list "" (dig "metadata" "annotations" "statehook.dev/rotation" "" $stored)) }}
  {{- if not (or .Values.existingSecret (and $data $rotated)) }}
    {{- $host := include "statehook.host" . }}
    {{- $ca := genCA "statehook" 3650 }}
    {{- $server := genSignedCert "statehook" nil (list $host) 3650 $ca }}
    {{- $data = dict "token" (randAlphaNum 48 | b64enc) "ca.crt" (b64enc $ca.Cert) "tls.crt" (b64enc $server.Cert) "tls.key" (b64enc $server.Key) }}
  {{- end }}
  {{- $_ := set .Values "_credentials" $data }}
{{- end }}
{{- toYaml .Values._credentials }}
{{- end }}

{{/* Changes with what the service reads only when it starts. */}}
{{- define "statehook.serviceHash" -}}
{{- $data := include "statehook.credentials" . | fromYaml }}
{{- list (get $data "token") (get $data "tls.crt") (include "statehook.rotation" .) | toJson | sha256sum | trunc 16 }}
{{- end }}

{{/*
Changes with what Metacontroller keeps until a CompositeController changes: the token, the CA, and the
answers of the customize hook.
*/}}
{{- define "statehook.controllerHash" -}}
{{- $data := include "statehook.credentials" . | fromYaml }}
{{- list .Chart.AppVersion .Values.image.tag (get $data "token") (get $data "ca.crt") (include "statehook.rotation" .) | toJson | sha256sum | trunc 16 }}
{{- end }}
