# A Cluster that is backed up every night, and whose backups are proven. See docs/scheduled-backup.md.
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
kind: ScheduledBackup
metadata:
  name: nightly
  namespace: demo
spec:
  cluster:
    name: pg
  schedule: "0 3 * * *"
  timeZone: Europe/Berlin
  immediate: true
  # Each backup is restored into a scratch volume, and checked with pg_amcheck and with this SQL.
  drill:
    checks:
      - name: has-the-owner
        sql: SELECT count(*) = 1 FROM pg_roles WHERE rolname = 'app'
