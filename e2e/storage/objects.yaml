apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: standard
  annotations:
    storageclass.kubernetes.io/is-default-class: "true"
provisioner: e2e.statehook.test/disk
volumeBindingMode: Immediate
allowVolumeExpansion: true
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata:
  name: nfs.csi.k8s.io
spec:
  attachRequired: false
  fsGroupPolicy: File
  volumeLifecycleModes: [Ephemeral]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: fixed
provisioner: e2e.statehook.test/disk
volumeBindingMode: Immediate
allowVolumeExpansion: false
---
# As much of the CSI snapshotter's kind as statehook uses. There are no classes and no contents.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: volumesnapshots.snapshot.storage.k8s.io
  annotations:
    api-approved.kubernetes.io: unapproved, a stand-in for tests
spec:
  group: snapshot.storage.k8s.io
  names: {kind: VolumeSnapshot, plural: volumesnapshots}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [source]
              properties:
                volumeSnapshotClassName: {type: string, minLength: 1}
                source:
                  type: object
                  required: [persistentVolumeClaimName]
                  x-kubernetes-validations: [{rule: self == oldSelf}]
                  properties:
                    persistentVolumeClaimName: {type: string}
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
