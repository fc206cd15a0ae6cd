apiVersion: barmancloud.cnpg.io/v1
kind: ObjectStore
metadata: {name: archive}
spec:
  configuration:
    destinationPath: s3://backups/
    s3Credentials: {inheritFromIAMRole: true}
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: shop
  annotations:
    cnpg.io/fencedInstances: '["shop-2"]'
spec:
  instances: 3
  imageName: postgres:17
  storage: {size: 20Gi} # enough for two years
  bootstrap:
    recovery: {source: before, database: shop}
  externalClusters:
    - name: before
      plugin:
        name: barman-cloud.cloudnative-pg.io
        parameters: {barmanObjectName: archive, serverName: shop-v1}
  plugins:
    - name: barman-cloud.cloudnative-pg.io
      parameters: {barmanObjectName: archive, serverName: shop-v2}
  postgresql:
    pg_hba: [hostssl all reports all cert]
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: topology.kubernetes.io/zone
      whenUnsatisfiable: DoNotSchedule
      labelSelector:
        matchExpressions: [{key: cnpg.io/cluster, operator: In, values: [shop]}]
  managed:
    services:
      additional:
        - selectorType: rw
          serviceTemplate:
            metadata:
              name: outside
              annotations:
                external-dns.alpha.kubernetes.io/hostname: db.example.com
            spec:
              type: LoadBalancer
              ports: [{name: postgres, port: 5432, nodePort: 30432}]
---
apiVersion: postgresql.cnpg.io/v1
kind: Pooler
metadata: {name: pooler-shop-rw}
spec:
  cluster: {name: shop}
  pgbouncer:
    parameters: {max_client_conn: 1000}
  template:
    spec:
      containers: []
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: DoNotSchedule
          labelSelector:
            matchLabels: {cnpg.io/poolerName: pooler-shop-rw}
---
apiVersion: postgresql.cnpg.io/v1
kind: Publication
metadata: {name: everything}
spec:
  cluster: {name: shop}
  name: everything
  dbname: shop
  target: {allTables: true}
  parameters: {publish_via_partition_root: true}
---
apiVersion: postgresql.cnpg.io/v1
kind: Backup
metadata: {name: first}
spec: {cluster: {name: shop}}
---
# Another cluster, which is not moved.
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: wiki}
spec: {instances: 1, storage: {size: 1Gi}}
---
apiVersion: postgresql.cnpg.io/v1
kind: Database
metadata: {name: pages}
spec: {cluster: {name: wiki}, name: pages, owner: app}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data: {url: "postgres://shop-rw.default.svc/shop"}
