{{- /* These are templates because Helm never upgrades what is in crds/. */}}
{{- range $path, $_ := .Files.Glob "generated/crds/*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- /* Deleting a CRD deletes its parents, and what they own. */}}
{{- $_ := set $crd.metadata.annotations "helm.sh/resource-policy" "keep" }}
{{- $_ := set $crd.metadata "labels" (include "statehook.labels" $ | fromYaml) }}
---
{{ toYaml $crd }}
{{- end }}
