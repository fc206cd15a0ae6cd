# One Cluster publishes a table, and another subscribes to it. See docs/logical-replication.md.
apiVersion: v1
kind: Secret
metadata:
  name: reader
  namespace: demo
stringData:
  username: reader
  password: change-this-password
---
apiVersion: statehook.dev/v1alpha1
kind: Cluster
metadata:
  name: source
  namespace: demo
spec:
  imageName: postgres:17
  storage:
    size: 1Gi
  bootstrap:
    initdb:
      postInitApplicationSQL:
        - CREATE TABLE orders (id int PRIMARY KEY)
  managed:
    roles:
      - name: reader
        login: true
        replication: true
        inRoles: [pg_read_all_data]
        passwordSecret:
          name: reader
---
apiVersion: statehook.dev/v1alpha1
kind: Publication
metadata:
  name: orders
  namespace: demo
spec:
  cluster:
    name: source
  dbname: app
  name: orders
  target:
    objects:
      - table:
          name: orders
---
apiVersion: statehook.dev/v1alpha1
kind: Cluster
metadata:
  name: sink
  namespace: demo
spec:
  imageName: postgres:17
  storage:
    size: 1Gi
  bootstrap:
    initdb:
      # Only rows are replicated, so the table must exist here too.
      postInitApplicationSQL:
        - CREATE TABLE orders (id int PRIMARY KEY)
  externalClusters:
    - name: source
      connectionParameters:
        host: source-rw
        user: reader
        dbname: app
        sslmode: verify-full
      password:
        name: reader
        key: password
      sslRootCert:
        name: source-ca
        key: ca.crt
---
apiVersion: statehook.dev/v1alpha1
kind: Subscription
metadata:
  name: orders
  namespace: demo
spec:
  cluster:
    name: sink
  dbname: app
  name: orders
  externalClusterName: source
  publicationName: orders
  # Deleting this object drops the subscription and its slot. The default, retain, lets it go on.
  subscriptionReclaimPolicy: delete
