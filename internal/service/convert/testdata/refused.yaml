apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: standby
  annotations:
    cnpg.io/podPatch: '[{"op": "remove", "path": "/spec/volumes/0"}]'
spec:
  instanzes: 2
  storage: {size: 1Gi}
  replica: {enabled: true, source: main}
  plugins:
    - name: backups.example.org
  externalClusters:
    - name: main
      barmanObjectStore:
        destinationPath: s3://backups/
        s3Credentials: {inheritFromIAMRole: true}
        data:
          additionalCommandArgs: [--sse-kms-key-id=not-for-the-log]
---
apiVersion: postgresql.cnpg.io/v1
kind: FailoverQuorum
metadata:
  name: standby
