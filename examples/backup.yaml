# A Cluster that archives its WAL, and a Backup of each method. See docs/backup.md.
apiVersion: v1
kind: Secret
metadata:
  name: s3
  namespace: demo
stringData:
  id: replace-me
  key: replace-me
---
apiVersion: statehook.dev/v1alpha1
kind: Cluster
metadata:
  name: pg
  namespace: demo
spec:
  imageName: postgres:17
  storage:
    size: 1Gi
  walStorage:
    size: 1Gi
  tablespaces:
    - name: archive
      storage:
        size: 1Gi
  backup:
    retentionPolicy: 30d
    barmanObjectStore:
      destinationPath: s3://backups/
      s3Credentials:
        accessKeyId: {name: s3, key: id}
        secretAccessKey: {name: s3, key: key}
---
apiVersion: statehook.dev/v1alpha1
kind: Backup
metadata:
  name: uploaded
  namespace: demo
spec:
  cluster:
    name: pg
---
# This one needs the chart's value optionalKinds.volumesnapshots.
apiVersion: statehook.dev/v1alpha1
kind: Backup
metadata:
  name: snapped
  namespace: demo
spec:
  cluster:
    name: pg
  method: volumeSnapshot
