# One PostgreSQL server, with its WAL and a tablespace on volumes of their own.
# The login appears in the Secret pg-app. See docs/cluster.md.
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
  walStorage:
    size: 1Gi
  tablespaces:
    - name: archive
      storage:
        size: 1Gi
  postgresql:
    parameters:
      max_connections: "50"
