children:
- apiVersion: v1
  data:
    database: b3JkZXJz
    host: cG9zdGdyZXMuZXhhbXBsZS5jb20=
    password: THo5TWc0WHI1LVVuNlZ4Mk9iNS1KZzVEaThTeDQtTnIxSHc2TWs3
    port: NTQzMg==
    uri: cG9zdGdyZXM6Ly9vcmRlcnM6THo5TWc0WHI1LVVuNlZ4Mk9iNS1KZzVEaThTeDQtTnIxSHc2TWs3QHBvc3RncmVzLmV4YW1wbGUuY29tOjU0MzIvb3JkZXJz
    username: b3JkZXJz
  kind: Secret
  metadata:
    annotations:
      statehook.dev/finalized-for: d835f0eb-45b8-98e9-9a69-90b89ad32d76/3
      statehook.dev/provisioned: "true"
      statehook.dev/provisioned-at: server/default/orders
    labels:
      controller-uid: d835f0eb-45b8-98e9-9a69-90b89ad32d76
      statehook.dev/database: orders
    name: orders-postgres
    namespace: demo
    ownerReferences:
    - apiVersion: v1
      kind: Namespace
      name: kube-system
      uid: dbd5d0e9-44b5-88be-a16f-3b0444857e7a
resyncAfterSeconds: 4
status:
  conditions:
  - lastTransitionTime: "2030-01-01T00:00:04Z"
    message: 'Nothing is dropped until the spec is corrected: spec.deletionPolicy:
      Unsupported value: "delete": supported values: "Retain", "Delete". To let the
      Database go without a drop, set spec.deletionPolicy to Retain.'
    observedGeneration: 3
    reason: InvalidSpec
    status: "False"
    type: Ready
  - lastTransitionTime: "2030-01-01T00:00:06Z"
    message: 'Nothing is dropped until the spec is corrected: spec.deletionPolicy:
      Unsupported value: "delete": supported values: "Retain", "Delete". To let the
      Database go without a drop, set spec.deletionPolicy to Retain.'
    observedGeneration: 3
    reason: InvalidSpec
    status: "True"
    type: Stalled
  - lastTransitionTime: "2030-01-01T00:00:04Z"
    message: 'Nothing is dropped until the spec is corrected: spec.deletionPolicy:
      Unsupported value: "delete": supported values: "Retain", "Delete". To let the
      Database go without a drop, set spec.deletionPolicy to Retain.'
    observedGeneration: 3
    reason: InvalidSpec
    status: "False"
    type: Finalized
  observedGeneration: 3
  secretName: orders-postgres
