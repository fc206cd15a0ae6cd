# A Cinder with volumes and backups on NFS. It needs a MariaDB database, a RabbitMQ broker, two exports and
# the CSI driver nfs.csi.k8s.io: put their addresses and logins here. See docs/cinder.md.
apiVersion: v1
kind: Secret
metadata:
  name: cinder-database
  namespace: demo
stringData:
  username: cinder
  password: replace-this-password
---
apiVersion: v1
kind: Secret
metadata:
  name: cinder-broker
  namespace: demo
stringData:
  transport_url: rabbit://cinder:replace-this-one-too@rabbitmq.demo.svc:5672/
---
apiVersion: cinder.openstack.c5c3.io/v1alpha1
kind: Cinder
metadata:
  name: cinder
  namespace: demo
spec:
  openStackRelease: "2025.1"
  image:
    repository: localhost/statehook-cinder
    tag: "2025.1"
    pullPolicy: IfNotPresent
  database:
    host: mariadb.demo.svc
    database: cinder
    secretRef:
      name: cinder-database
  messaging:
    secretRef:
      name: cinder-broker
  api:
    deployment:
      replicas: 1
---
apiVersion: cinder.openstack.c5c3.io/v1alpha1
kind: CinderBackend
metadata:
  name: nfs-a
  namespace: demo
spec:
  cinderRef:
    name: cinder
  type: NFS
  nfs:
    server: nfs-server.demo.svc.cluster.local
    path: /volumes
---
apiVersion: cinder.openstack.c5c3.io/v1alpha1
kind: CinderBackupBackend
metadata:
  name: backups
  namespace: demo
spec:
  cinderRef:
    name: cinder
  type: NFS
  nfs:
    server: nfs-server.demo.svc.cluster.local
    path: /backups
