{{- /* These are templates because Helm never upgrades what is in crds/. */}}
{{- $paths := list }}
{{- range include "statehook.systems" . | fromYaml }}
{{- $paths = concat $paths .crds }}
{{- end }}
{{- range $paths | uniq | sortAlpha }}
{{- $crd := $.Files.Get . | fromYaml }}
{{- /* Deleting a CRD deletes its parents, and what they own. */}}
{{- $_ := set $crd.metadata.annotations "helm.sh/resource-policy" "keep" }}
{{- $_ := set $crd.metadata "labels" (include "statehook.labels" $ | fromYaml) }}
---
{{ toYaml $crd }}
{{- end }}
