# A SQL server, registered once by its admin. Replace the URL with your own; mysql:// works too.
apiVersion: v1
kind: Secret
metadata:
  name: default
  namespace: statehook
  labels:
    statehook.dev/server: "true"
stringData:
  url: postgres://admin:change-me@postgres.example.com:5432/postgres
---
# A database on that server. Its login appears in the Secret orders-postgres.
apiVersion: statehook.dev/v1alpha1
kind: Database
metadata:
  name: orders
  namespace: demo
spec:
  name: orders
  # Deleting this object drops the database. The default, Retain, leaves it on the server.
  deletionPolicy: Delete
