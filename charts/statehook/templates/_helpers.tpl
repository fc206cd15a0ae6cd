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
