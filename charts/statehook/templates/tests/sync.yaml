{{- /*
Each system gets a parent that refers to nothing, and so runs nothing. Its status shows that the role, the token,
the certificate and the network all work. The Pod makes them, so that one which a failed run left is not in the next one's way.
*/}}
{{- define "statehook.testMetadata" -}}
metadata:
  name: statehook-test
  namespace: {{ .Release.Namespace | quote }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}
{{- define "statehook.testParents" -}}
clusters:
  backups:
    apiVersion: statehook.dev/v1alpha1
    kind: Backup
    spec:
      cluster: {name: statehook-test-absent}
databases:
  databases:
    apiVersion: statehook.dev/v1alpha1
    kind: Database
    spec:
      name: statehook_test
      serverRef: {name: statehook-test-absent}
cinder:
  cinderbackends:
    apiVersion: cinder.openstack.c5c3.io/v1alpha1
    kind: CinderBackend
    spec:
      cinderRef: {name: statehook-test-absent}
      type: NFS
      nfs: {server: absent.invalid, path: /absent}
{{- end }}
{{- $parents := dict }}
{{- range $name, $_ := include "statehook.systems" . | fromYaml }}
{{- $parents = merge $parents (get (include "statehook.testParents" $ | fromYaml) $name) }}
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
    resources: {{ keys $parents | sortAlpha | toJson }}
    verbs: [create, get, delete]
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
      command: [/manager, selftest, {{ toJson $parents | quote }}]
      env:
        - {name: NAMESPACE, value: {{ .Release.Namespace | quote }}}
