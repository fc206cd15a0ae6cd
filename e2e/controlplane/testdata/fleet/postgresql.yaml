# The PostgreSQL kinds of one tenant in the benchmarks: eight parents, with the Backup that the schedule makes.
# Both Clusters have the volumes and the settings of examples/cluster.yaml.
apiVersion: v1
kind: Secret
metadata: {name: reader, namespace: demo}
stringData: {username: reader, password: change-this-password}
---
apiVersion: statehook.dev/v1alpha1
kind: ObjectStore
metadata: {name: archive, namespace: demo}
spec:
  retentionPolicy: 30d
  configuration:
    destinationPath: s3://backups/
    s3Credentials: {inheritFromIAMRole: true}
---
apiVersion: statehook.dev/v1alpha1
kind: ImageCatalog
metadata: {name: postgresql, namespace: demo}
spec:
  images: [{major: 17, image: "postgres:17"}]
---
apiVersion: statehook.dev/v1alpha1
kind: Cluster
metadata: {name: pg, namespace: demo}
spec:
  imageName: postgres:17
  postgresUID: 999
  postgresGID: 999
  storage: {size: 1Gi}
  walStorage: {size: 1Gi}
  tablespaces: [{name: archive, storage: {size: 1Gi}}]
  postgresql: {parameters: {max_connections: "50"}}
  plugins:
    - name: barman-cloud.cloudnative-pg.io
      isWALArchiver: true
      parameters: {barmanObjectName: archive}
---
apiVersion: statehook.dev/v1alpha1
kind: Cluster
metadata: {name: other, namespace: demo}
spec:
  imageCatalogRef: {kind: ImageCatalog, name: postgresql, major: 17}
  postgresUID: 999
  postgresGID: 999
  storage: {size: 1Gi}
  walStorage: {size: 1Gi}
  tablespaces: [{name: archive, storage: {size: 1Gi}}]
  postgresql: {parameters: {max_connections: "50"}}
  externalClusters:
    - name: pg
      connectionParameters: {host: pg-rw, user: reader, dbname: app}
      password: {name: reader, key: password}
---
apiVersion: statehook.dev/v1alpha1
kind: DatabaseRole
metadata: {name: reader, namespace: demo}
spec:
  cluster: {name: pg}
  name: reader
  login: true
  replication: true
  passwordSecret: {name: reader}
---
apiVersion: statehook.dev/v1alpha1
kind: Publication
metadata: {name: orders, namespace: demo}
spec:
  cluster: {name: pg}
  dbname: app
  name: orders
  target: {objects: [{table: {name: orders}}]}
---
apiVersion: statehook.dev/v1alpha1
kind: Subscription
metadata: {name: orders, namespace: demo}
spec:
  cluster: {name: other}
  dbname: app
  name: orders
  externalClusterName: pg
  publicationName: orders
---
apiVersion: statehook.dev/v1alpha1
kind: Pooler
metadata: {name: pooler, namespace: demo}
spec:
  cluster: {name: pg}
  instances: 2
  pgbouncer: {poolMode: transaction}
---
apiVersion: statehook.dev/v1alpha1
kind: ScheduledBackup
metadata: {name: yearly, namespace: demo}
spec:
  cluster: {name: pg}
  # It makes one Backup at once, and is seldom due while a benchmark runs.
  schedule: "0 3 1 1 *"
  immediate: true
  method: plugin
  pluginConfiguration: {name: barman-cloud.cloudnative-pg.io}
  drill: {}
