children:
- apiVersion: v1
  data:
    database: orders
    host: 127.0.0.1
    password: 6atmphiagtd5itr3fzkenney5cz5bwh7
    port: PORT
    uri: postgres://orders:6atmphiagtd5itr3fzkenney5cz5bwh7@127.0.0.1:PORT/orders
    username: orders
  kind: Secret
  metadata:
    annotations:
      statehook.dev/provisioned: "true"
    labels:
      controller-uid: d835f0eb-45b8-98e9-9a69-90b89ad32d76
      statehook.dev/database: orders
    name: orders-postgres
    namespace: demo
resyncAfterSeconds: 60
status:
  conditions:
  - lastTransitionTime: "2030-01-01T00:00:02Z"
    message: Everything that the spec asks for is in place.
    observedGeneration: 1
    reason: AllReady
    status: "True"
    type: Ready
  - lastTransitionTime: "2030-01-01T00:00:01Z"
    message: The server is at 127.0.0.1:PORT.
    observedGeneration: 1
    reason: ServerFound
    status: "True"
    type: ServerConfigured
  - lastTransitionTime: "2030-01-01T00:00:02Z"
    message: The Secret orders-postgres opens the database "orders".
    observedGeneration: 1
    reason: LoginWorks
    status: "True"
    type: Provisioned
  observedGeneration: 1
  secretName: orders-postgres
