# The service runs this image, and PostgreSQL Pods copy their manager from it. None is published:
# build images/statehook/Dockerfile, and push it to where every node can pull it.
image:
  repository: statehook
  # Empty means the chart's appVersion.
  tag: ""
  # For the service's own Pods.
  pullPolicy: IfNotPresent

# The service keeps no state, so any replica can answer any call.
replicas: 2

# For each replica. A request holds a parent with all its children, and may be 64 MiB.
resources:
  requests:
    cpu: 50m
    memory: 64Mi
  limits:
    memory: 512Mi

# Add each Cluster's <name>-any Service, and make it the subdomain of its Pods.
createAnyService: false

# Kinds of other projects, by their plural. Install a kind's CRD before you switch it on: without it,
# Metacontroller stops acting on every parent that could use the kind.
optionalKinds:
  # For Backups of the method volumeSnapshot, and for restoring from them.
  volumesnapshots: false
  # The Gateway API's HTTPRoute, for a Cinder's spec.gateway.
  httproutes: false
  # mariadb-operator's Database, User and Grant, for a Cinder's spec.database.clusterRef.
  mariadb: false

# Obey the annotation statehook.dev/failure-scenario in the namespaces that start with this. Empty means nowhere.
faultNamespacePrefix: ""

# debug, info, warn or error.
logLevel: info

# A Secret in the release's namespace with the keys token, ca.crt, tls.crt and tls.key. The certificate
# must be valid for statehook.<namespace>.svc. If this is empty, the chart generates them once and keeps
# them. `helm template` and Argo CD cannot see what was generated before, so they need this value.
existingSecret: ""

metacontroller:
  # The account that Metacontroller runs as. The chart binds its ClusterRole to it.
  serviceAccount:
    name: metacontroller
    namespace: metacontroller
