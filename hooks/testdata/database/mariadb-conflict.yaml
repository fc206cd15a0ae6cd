children:
- apiVersion: v1
  data:
    database: orders
    host: 127.0.0.1
    password: idpoaqo7dng4eo7vqkp7yk2f2g7d7wgu
    port: PORT
    uri: mysql://orders:idpoaqo7dng4eo7vqkp7yk2f2g7d7wgu@127.0.0.1:PORT/orders
    username: orders
  kind: Secret
  metadata:
    labels:
      controller-uid: 01ce59cd-79bf-d86f-3c64-936777e055a8
      statehook.dev/database: orders
    name: orders-mysql
    namespace: rival
resyncAfterSeconds: 60
status:
  conditions:
  - lastTransitionTime: "2030-01-01T00:00:04Z"
    message: The name "orders" belongs to the Database demo/orders. Nothing was changed.
      Delete this Database, which drops nothing of theirs, and create it with another
      spec.name. Or have the server's admin hand the database over, with the key adopt
      of the server Secret.
    observedGeneration: 1
    reason: NotOurs
    status: "False"
    type: Ready
  - lastTransitionTime: "2030-01-01T00:00:05Z"
    message: The name "orders" belongs to the Database demo/orders. Nothing was changed.
      Delete this Database, which drops nothing of theirs, and create it with another
      spec.name. Or have the server's admin hand the database over, with the key adopt
      of the server Secret.
    observedGeneration: 1
    reason: NotOurs
    status: "True"
    type: Stalled
  - lastTransitionTime: "2030-01-01T00:00:04Z"
    message: The server is at 127.0.0.1:PORT.
    observedGeneration: 1
    reason: ServerFound
    status: "True"
    type: ServerConfigured
  - lastTransitionTime: "2030-01-01T00:00:04Z"
    message: The name "orders" belongs to the Database demo/orders. Nothing was changed.
      Delete this Database, which drops nothing of theirs, and create it with another
      spec.name. Or have the server's admin hand the database over, with the key adopt
      of the server Secret.
    observedGeneration: 1
    reason: NotOurs
    status: "False"
    type: Provisioned
  observedGeneration: 1
  secretName: orders-mysql
