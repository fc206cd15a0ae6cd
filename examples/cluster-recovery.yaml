# A new Cluster from the archive of the one in backup.yaml, as it was at a point in time. See docs/bootstrap.md.
apiVersion: statehook.dev/v1alpha1
kind: Cluster
metadata:
  name: restored
  namespace: demo
spec:
  imageName: postgres:17
  storage:
    size: 1Gi
  # Each of the source's tablespaces needs a volume.
  tablespaces:
    - name: archive
      storage:
        size: 1Gi
  bootstrap:
    recovery:
      source: pg
      recoveryTarget:
        targetTime: "2030-01-02T03:04:05Z"
  externalClusters:
    - name: pg
      barmanObjectStore:
        destinationPath: s3://backups/
        s3Credentials:
          accessKeyId: {name: s3, key: id}
          secretAccessKey: {name: s3, key: key}
