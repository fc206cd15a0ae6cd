{{- /*
Each system gets a parent that refers to nothing, and so has no children. Its status shows that the role,
the token, the certificate and the network all work.
*/}}
{{- define "statehook.testMetadata" -}}
metadata:
  name: statehook-test
  namespace: {{ .Release.Namespace | quote }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}
{{- $systems := include "statehook.systems" . | fromYaml }}
{{- $parents := list }}
{{- if $systems.clusters }}
{{- $parents = append $parents "statehook.dev/v1alpha1/backups/statehook-test" }}
---
apiVersion: statehook.dev/v1alpha1
kind: Backup
{{ include "statehook.testMetadata" . }}
spec:
  cluster: {name: statehook-test-absent}
{{- end }}
{{- if $systems.databases }}
{{- $parents = append $parents "statehook.dev/v1alpha1/databases/statehook-test" }}
---
apiVersion: statehook.dev/v1alpha1
kind: Database
{{ include "statehook.testMetadata" . }}
spec:
  name: statehook_test
  serverRef: {name: statehook-test-absent}
{{- end }}
{{- if $systems.cinder }}
{{- $parents = append $parents "cinder.openstack.c5c3.io/v1alpha1/cinderbackends/statehook-test" }}
---
apiVersion: cinder.openstack.c5c3.io/v1alpha1
kind: CinderBackend
{{ include "statehook.testMetadata" . }}
spec:
  cinderRef: {name: statehook-test-absent}
  type: NFS
  nfs: {server: absent.invalid, path: /absent}
{{- end }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "statehook.testMetadata" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "statehook.testMetadata" . }}
rules:
  - apiGroups: [statehook.dev, cinder.openstack.c5c3.io]
    resources: [backups, databases, cinderbackends]
    resourceNames: [statehook-test]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "statehook.testMetadata" . }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: statehook-test}
subjects:
  - {kind: ServiceAccount, name: statehook-test, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: v1
kind: Pod
{{ include "statehook.testMetadata" . }}
    helm.sh/hook-weight: "1"
spec:
  restartPolicy: Never
  serviceAccountName: statehook-test
  {{- include "statehook.podSettings" . | nindent 2 }}
  containers:
    - name: test
      {{- include "statehook.containerSettings" . | nindent 6 }}
      command: [/manager, await-sync]
      args: {{ toJson $parents }}
      env:
        - {name: NAMESPACE, value: {{ .Release.Namespace | quote }}}
