# The service runs this image, and PostgreSQL Pods copy their manager from it. None is published:
# push the one that `make dist` builds to where every node can pull it.
image:
  repository: statehook
  # Empty means the chart's appVersion.
  tag: ""
  # For the service's own Pods.
  pullPolicy: IfNotPresent
  # Names of Secrets, for the service's own Pods. A Cluster names its own in spec.imagePullSecrets.
  pullSecrets: []

# A system that is off has no CRDs, controllers or rights. Delete its parents before you switch it off:
# their finalizers would hang.
systems:
  # Cluster, Backup, ScheduledBackup, DatabaseRole, Pooler, Publication and Subscription.
  clusters: true
  # Database. It also installs the CRD of Cluster, to which a Database may refer.
  databases: true
  # Cinder, CinderBackend and CinderBackupBackend. Their CRDs have the names of the C5C3 operator's.
  cinder: true

# Kinds of other projects. Install a kind's CRD before you switch it on: without it, Metacontroller
# stops acting on every parent that could use the kind.
optionalKinds:
  # For Backups of the method volumeSnapshot, and for restoring from them.
  volumesnapshots: false
  # The Prometheus Operator's PodMonitor, for a Cluster's spec.monitoring.enablePodMonitor.
  podmonitors: false
  # The Gateway API's HTTPRoute, for a Cinder's spec.gateway.
  httproutes: false
  # mariadb-operator's Database, User and Grant, for a Cinder's spec.database.clusterRef.
  mariadb: false
  # The VerticalPodAutoscaler, for a Cinder's verticalAutoscaling.
  verticalPodAutoscaler: false

# The image of a new Cluster that has no spec.imageName. Its tag must show the PostgreSQL version.
# A change leaves existing Clusters as they are.
defaultPostgresImage: ghcr.io/cloudnative-pg/postgresql:18.6-system-trixie

# Add each Cluster's <name>-any Service, and make it the subdomain of its Pods. A change restarts them.
createAnyService: false

# For OpenShift. The service's own Pods name no user, and new Clusters and Cinders run as the user that is
# assigned to their namespace. A change restarts no database. Leave it on for as long as such Clusters exist.
assignedUsers: false

# The DNS domain of the Kubernetes cluster, for certificates and for the URIs in Secrets. Empty means the one
# that the service finds in its own Pod. A change restarts no database.
clusterDomain: ""

# Record each transition of a parent as an Event, for `kubectl describe`. A change restarts no database.
events: true

# Obey the annotation statehook.dev/failure-scenario in the namespaces that start with this. Empty means nowhere.
faultNamespacePrefix: ""

# debug, info, warn or error.
logLevel: info

# A Secret in the release's namespace with the keys token, ca.crt, tls.crt and tls.key. The certificate
# must be valid for statehook.<namespace>.svc. If this is empty, the chart generates them once and keeps
# them. `helm template` and Argo CD cannot see what was generated before, so they need this value.
existingSecret: ""

# Each new text here, such as a date, replaces the generated token and CA. With existingSecret, it has
# the service and Metacontroller read that Secret again.
rotateCredentials: ""

metacontroller:
  # The account that Metacontroller runs as. The chart binds its ClusterRole to it.
  serviceAccount:
    name: metacontroller
    namespace: metacontroller
  # The labels of its Pods, in that namespace. Empty means those of its own manifests and chart.
  podLabels: {}

# Admits only Metacontroller's Pods to the service.
networkPolicy:
  # true, false or auto. auto is true, except in an upgrade of an installation that has no such policy.
  enabled: auto
  # More peers, as in a NetworkPolicy's `from`. Prometheus needs one.
  alsoFrom: []

# The service keeps no state, so any replica can answer any call.
replicas: 2

# Lets a drain take one replica at a time.
podDisruptionBudget:
  enabled: true

# For each replica. A request holds a parent with all its children, and may be 64 MiB.
resources:
  requests:
    cpu: 50m
    memory: 64Mi
  limits:
    memory: 512Mi

# Where the service's Pods run.
nodeSelector: {}
tolerations: []
priorityClassName: ""

# These two need the CRDs of the Prometheus Operator. Their labels are for its selectors.
serviceMonitor:
  enabled: false
  labels: {}
  interval: 30s
# Each of the three switches installs one set of alerts.
prometheusRule:
  # On the service itself: files/alerts.yaml. They need serviceMonitor.
  enabled: false
  # On PostgreSQL: files/alerts-clusters.yaml. They cover the Clusters that Prometheus scrapes.
  clusters: false
  # On the state of every parent, on backups and on drills: files/alerts-parents.yaml. They need kubeStateMetrics.
  parents: false
  labels: {}

# For a kube-state-metrics that you run: files/kube-state-metrics.yaml as the ConfigMap statehook-kube-state-metrics,
# and the right to read the parents.
kubeStateMetrics:
  enabled: false
  # The account that it runs as. The ConfigMap goes into that namespace.
  serviceAccount:
    name: ""
    namespace: ""

# files/dashboard.json as a ConfigMap, for the sidecar that loads Grafana's dashboards.
grafanaDashboard:
  enabled: false
  # Empty means the release's.
  namespace: ""
  # Beside grafana_dashboard: "1", which the sidecar usually looks for.
  labels: {}
