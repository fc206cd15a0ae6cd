# An archive in the form of CloudNativePG's Barman Cloud plugin, opened with the Pods' own identity.
# See docs/cloudnativepg.md.
apiVersion: statehook.dev/v1alpha1
kind: ObjectStore
metadata:
  name: archive
  namespace: demo
spec:
  retentionPolicy: 30d
  configuration:
    destinationPath: s3://backups/
    s3Credentials:
      inheritFromIAMRole: true
    wal:
      compression: gzip
  instanceSidecarConfiguration:
    env:
      - name: AWS_REGION
        value: eu-central-1
---
apiVersion: statehook.dev/v1alpha1
kind: Cluster
metadata:
  name: pg
  namespace: demo
spec:
  storage:
    size: 1Gi
  plugins:
    - name: barman-cloud.cloudnative-pg.io
      isWALArchiver: true
      parameters:
        barmanObjectName: archive
  serviceAccountTemplate:
    metadata:
      annotations:
        eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/pg-archive
