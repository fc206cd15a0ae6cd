# What release 0.1.0 stores for a Cluster of PostgreSQL 16, from its own `statehook render --settle`.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  annotations:
    cnpg.io/instanceSerial: "1"
    cnpg.io/nodeSerial: "1"
    cnpg.io/operatorVersion: 0.1.0
    cnpg.io/pvcStatus: ready
  labels:
    app.kubernetes.io/component: database
    app.kubernetes.io/instance: pg
    app.kubernetes.io/managed-by: statehook
    app.kubernetes.io/name: postgresql
    cnpg.io/cluster: pg
    cnpg.io/instanceName: pg-1
    cnpg.io/instanceRole: primary
    cnpg.io/pvcRole: PG_DATA
    controller-uid: 7b2cc295-2df5-6462-fa89-c1e334b4d32b
    role: primary
    statehook.dev/cluster: pg
  name: pg-1
  namespace: demo
  ownerReferences:
  - apiVersion: v1
    kind: Namespace
    name: kube-system
    uid: dbd5d0e9-44b5-88be-a16f-3b0444857e7a
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
---
apiVersion: v1
data:
  plan.json: '{"members":["pg-1"]}'
  spec.json: '{"instances":1,"imageName":"postgres:16","postgresUID":26,"postgresGID":26,"storage":{"size":"1Gi"},"bootstrap":{"initdb":{"database":"app","owner":"app"}},"enablePDB":true,"startDelay":3600,"stopDelay":1800,"deletionPolicy":"Retain"}'
  volumes: pg-1
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/component: database
    app.kubernetes.io/instance: pg
    app.kubernetes.io/managed-by: statehook
    app.kubernetes.io/name: postgresql
    cnpg.io/cluster: pg
    controller-uid: 7b2cc295-2df5-6462-fa89-c1e334b4d32b
    statehook.dev/cluster: pg
  name: pg-config
  namespace: demo
  ownerReferences:
  - apiVersion: v1
    kind: Namespace
    name: kube-system
    uid: dbd5d0e9-44b5-88be-a16f-3b0444857e7a
