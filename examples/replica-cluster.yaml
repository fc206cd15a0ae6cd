# Two sites that can swap roles. east accepts writes, and west streams from it. See docs/replica-clusters.md.
apiVersion: statehook.dev/v1alpha1
kind: Cluster
metadata:
  name: east
  namespace: demo
spec:
  imageName: postgres:17
  storage:
    size: 1Gi
  replica:
    primary: east
    source: west
  externalClusters:
    - name: west
      connectionParameters: {host: west-rw, user: streaming_replica, sslmode: verify-full}
      sslCert: {name: west-replication, key: tls.crt}
      sslKey: {name: west-replication, key: tls.key}
      sslRootCert: {name: west-ca, key: ca.crt}
---
apiVersion: statehook.dev/v1alpha1
kind: Cluster
metadata:
  name: west
  namespace: demo
spec:
  imageName: postgres:17
  storage:
    size: 1Gi
  bootstrap:
    pg_basebackup:
      source: east
  replica:
    primary: east
    source: east
  externalClusters:
    - name: east
      connectionParameters: {host: east-rw, user: streaming_replica, sslmode: verify-full}
      sslCert: {name: east-replication, key: tls.crt}
      sslKey: {name: east-replication, key: tls.key}
      sslRootCert: {name: east-ca, key: ca.crt}
