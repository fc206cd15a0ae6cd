{{/* No name holds the release's: the CompositeControllers' names are fixed, so a cluster has one release. */}}
{{- define "statehook.labels" -}}
app.kubernetes.io/name: statehook
{{- end }}

{{- define "statehook.image" -}}
{{ required "image.repository must name statehook's image" .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{- define "statehook.host" -}}
statehook.{{ .Release.Namespace }}.svc
{{- end }}

{{/*
The generated data of the systems that are on, as YAML. `helm upgrade --reuse-values` brings no default
for a value that the installed chart lacked, so the templates read such values with dig.
*/}}
{{- define "statehook.systems" -}}
{{- $on := dict }}
{{- range $name, $system := .Files.Get "generated/systems.yaml" | fromYaml }}
  {{- if dig "systems" $name true $.Values.AsMap }}
    {{- $_ := set $on $name $system }}
  {{- end }}
{{- end }}
{{- if not $on }}
  {{- fail "every one of systems is off, which leaves nothing to install" }}
{{- end }}
{{- toYaml $on }}
{{- end }}

{{/* What the service's Pods and the test's have in common. */}}
{{- define "statehook.podSettings" -}}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  {{- if not .Values.assignedUsers }}
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  {{- end }}
  seccompProfile:
    type: RuntimeDefault
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . | quote }}
  {{- end }}
{{- end }}
{{- range $key, $value := pick .Values.AsMap "nodeSelector" "tolerations" "priorityClassName" }}
{{- if $value }}
{{ dict $key $value | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{- define "statehook.containerSettings" -}}
image: {{ include "statehook.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
resources:
  {{- toYaml .Values.resources | nindent 2 }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
{{- end }}
