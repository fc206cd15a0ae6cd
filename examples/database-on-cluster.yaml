# A Cluster, and a database on it. No server Secret is needed. See docs/database.md.
apiVersion: statehook.dev/v1alpha1
kind: Cluster
metadata:
  name: pg
  namespace: demo
spec:
  imageName: postgres:17
  # These are optional, and any user will do. 999 is the image's own.
  postgresUID: 999
  postgresGID: 999
  storage:
    size: 1Gi
---
# Its login and the Cluster's CA appear in the Secret orders-postgres.
apiVersion: statehook.dev/v1alpha1
kind: Database
metadata:
  name: orders
  namespace: demo
spec:
  name: orders
  clusterRef:
    name: pg
  extensions: [citext]
  # Deleting this object drops the database. The default, Retain, leaves it on the Cluster.
  deletionPolicy: Delete
