children:
- apiVersion: v1
  data:
    database: b3JkZXJz
    host: cG9zdGdyZXMuZXhhbXBsZS5jb20=
    password: NmF0bXBoaWFndGQ1aXRyM2Z6a2VubmV5NWN6NWJ3aDc=
    port: NTQzMg==
    uri: cG9zdGdyZXM6Ly9vcmRlcnM6NmF0bXBoaWFndGQ1aXRyM2Z6a2VubmV5NWN6NWJ3aDdAcG9zdGdyZXMuZXhhbXBsZS5jb206NTQzMi9vcmRlcnM=
    username: b3JkZXJz
  kind: Secret
  metadata:
    annotations:
      statehook.dev/provisioned: "true"
    labels:
      controller-uid: d835f0eb-45b8-98e9-9a69-90b89ad32d76
      statehook.dev/database: orders
    name: orders-postgres
    namespace: demo
finalized: true
status:
  conditions:
  - lastTransitionTime: "2030-01-01T00:00:04Z"
    message: The finalizer is released.
    observedGeneration: 3
    reason: Deleted
    status: "False"
    type: Ready
  - lastTransitionTime: "2030-01-01T00:00:04Z"
    message: Nothing was dropped, because spec.name is in use by the server's admin.
    observedGeneration: 3
    reason: NothingDropped
    status: "True"
    type: Finalized
  observedGeneration: 3
  secretName: orders-postgres
