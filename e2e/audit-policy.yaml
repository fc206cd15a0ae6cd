# Records what Metacontroller reads one by one and what it writes, so that tests can count both.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - level: Metadata
    users: [metacontroller, "system:serviceaccount:metacontroller:metacontroller"]
    verbs: [get, create, update, patch, delete, deletecollection]
  - level: None
