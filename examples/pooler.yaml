# PgBouncer in front of a Cluster. Applications connect to the Service shop-pooler, with their usual logins.
apiVersion: statehook.dev/v1alpha1
kind: Cluster
metadata:
  name: shop
  namespace: demo
spec:
  instances: 3
  imageName: ghcr.io/cloudnative-pg/postgresql:18.6-system-trixie
  storage:
    size: 1Gi
---
apiVersion: statehook.dev/v1alpha1
kind: Pooler
metadata:
  name: shop-pooler
  namespace: demo
spec:
  cluster:
    name: shop
  instances: 2
  pgbouncer:
    poolMode: transaction
    parameters:
      max_client_conn: "1000"
      default_pool_size: "20"
