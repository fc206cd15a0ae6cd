package history

import (
	"math/rand/v2"
	"slices"
)

// namespace holds the parents of every history.
const namespace = "demo"

// start is the state in which a history begins.
type start struct {
	name, manifests string
	// settled starts are Ready, and the others just applied.
	settled bool
	// weight is how often it is drawn, up to maxWeight. It is higher for the kinds whose histories cost least.
	weight int
	// volumes is how many each CinderBackend has.
	volumes map[string]int
	// later are manifests that are applied once the first have settled, and actions follow those.
	later   string
	actions []string
	// opening has the first actions of each history. A lag belongs here, since a start's state has none.
	opening []string
	// pickOwn draws every other action, if it is set. It returns "" when it has none.
	pickOwn func(*picker, *rand.Rand) string
}

const maxWeight = 30

var starts = []start{
	{name: "database", manifests: server + database, settled: true, weight: 30},
	{name: "new database", manifests: server + database, weight: 20},
	{name: "database with logins", manifests: server + databaseWithLogins, settled: true, weight: 15},
	{name: "cluster", manifests: oneInstance, settled: true, weight: 8},
	{name: "new cluster", manifests: oneInstance, weight: 8},
	{name: "cluster without an image", manifests: withoutImage, settled: true, weight: 2},
	{name: "replicas", manifests: twoInstances, settled: true, weight: 8},
	{name: "backups", manifests: oneInstance + archive + backups, settled: true, weight: 3},
	{name: "new backups", manifests: oneInstance + archive + backups, weight: 3},
	{name: "schedule", manifests: oneInstance + archive + scheduledUploads, settled: true, weight: 3},
	{name: "scheduled snapshots", manifests: oneInstance + archive + scheduledSnapshots, weight: 2},
	{name: "database on a cluster", manifests: oneInstance + databaseOnCluster, settled: true, weight: 4},
	{name: "cinder", manifests: cinderWithBackend, settled: true, weight: 9},
	{name: "new cinder", manifests: cinderWithBackend, weight: 4},
	{
		name: "two backends", manifests: cinderWithBackend + secondBackend,
		settled: true, weight: 4, volumes: someVolumes,
	},
	{name: "drain", manifests: cinderWithBackend + drainingBackend, weight: 6, volumes: someVolumes},
	{name: "cinder with backups", manifests: cinderWithBackend + backupBackend, settled: true, weight: 3},
}

// archiveStarts also get the actions of [picker.pickArchiveAction]. Their histories cost the most.
var archiveStarts = []start{
	{
		name: "archive with new backups", manifests: replicasWithArchive, later: replicaBackups,
		settled: true, weight: 1,
	},
	{
		name: "archive with a staged restore", manifests: replicasWithArchive + replicaBackups,
		actions: []string{askForRestore, "await staged-replica"},
		settled: true, weight: 2,
	},
	{
		name: "archive at a cut-over", manifests: oneInstance + archive,
		actions: []string{askForRestore, "await stop"},
		settled: true, weight: 3,
	},
	{
		name: "archive after a restore", manifests: oneInstance + archive,
		actions: []string{askForRestore, "await primary", "settle"},
		settled: true, weight: 2,
	},
	{
		name: "archive with a staged undo", manifests: replicasWithArchive,
		actions: []string{askForRestore, "await primary", "settle", askForUndo, "await staged-replica"},
		settled: true, weight: 1,
	},
	{name: "archive of a plugin", manifests: withPlugin, settled: true, weight: 2},
	{name: "archive of a new cluster", manifests: withPlugin + fromOwnArchive, weight: 2},
}

// usesArchive reports whether a seed is one of those that are set aside for the [archiveStarts].
func usesArchive(seed uint64) bool {
	// Any remainder would do. With this one, the sabotages of the other starts are caught early.
	const oneIn, remainder = 12, 3
	return seed%oneIn == remainder
}

// unseenStarts have had the policy Delete for a moment, and Metacontroller's caches do not show what that did.
var unseenStarts = []start{
	{
		name: "database with an unseen policy", manifests: server + database,
		opening: unseenPolicy("Database/orders", "Secret"),
		settled: true, weight: 20,
	},
	{
		name: "cluster with an unseen policy", manifests: oneInstance,
		opening: unseenPolicy("Cluster/pg", "Secret", "ConfigMap", "PersistentVolumeClaim"),
		settled: true, weight: 10,
	},
}

func unseenPolicy(parent string, laggingKinds ...string) (actions []string) {
	for _, kind := range laggingKinds {
		actions = append(actions, "lag "+kind)
	}
	return append(actions,
		"edit "+parent+` {"deletionPolicy":"Delete"}`,
		"step",
		"edit "+parent+` {"deletionPolicy":"Retain"}`)
}

// usesUnseen reports whether a seed is one of those that are set aside for the [unseenStarts].
func usesUnseen(seed uint64) bool {
	const oneIn, remainder = 60, 11
	return seed%oneIn == remainder
}

// topicStarts each have actions of their own, and are in a file for their topic.
func topicStarts() []start {
	return slices.Concat(poolerStarts, siteStarts, upgradeStarts, logicalStarts)
}

// usesTopic reports whether a seed is one of those that are set aside for the [topicStarts].
func usesTopic(seed uint64) bool {
	const oneIn, remainder = 12, 7
	return seed%oneIn == remainder
}

// StartOf is the start of a seed's history.
func StartOf(seed uint64) string { return pickStart(seed, randomOf(seed)).name }

func pickStart(seed uint64, random *rand.Rand) start {
	options := starts
	if usesArchive(seed) {
		options = archiveStarts
	}
	if usesUnseen(seed) {
		options = unseenStarts
	}
	if usesTopic(seed) {
		options = topicStarts()
	}
	for {
		candidate := pick(random, options...)
		if random.IntN(maxWeight) < candidate.weight {
			return candidate
		}
	}
}

// findStart returns the start that a history's first line names.
func findStart(history History) (first start, found bool) {
	for _, candidate := range slices.Concat(starts, archiveStarts, unseenStarts, topicStarts()) {
		if len(history) > 0 && candidate.name == history[0] {
			return candidate, true
		}
	}
	return start{}, false
}

const server = `
---
apiVersion: v1
kind: Secret
metadata: {name: default, namespace: statehook, labels: {statehook.dev/server: "true"}}
stringData: {url: "postgres://admin:the-admins-password@postgres.example.com/postgres"}`

const database = `
---
apiVersion: statehook.dev/v1alpha1
kind: Database
metadata: {name: orders, namespace: demo}
spec: {name: orders}`

const databaseWithLogins = `
---
apiVersion: statehook.dev/v1alpha1
kind: Database
metadata: {name: orders, namespace: demo}
spec: {name: orders, logins: [{name: bi, access: ReadOnly}]}`

const databaseOnCluster = `
---
apiVersion: statehook.dev/v1alpha1
kind: Database
metadata: {name: orders, namespace: demo}
spec: {name: orders, clusterRef: {name: pg}}`

const oneInstance = `
---
apiVersion: statehook.dev/v1alpha1
kind: Cluster
metadata: {name: pg, namespace: demo}
spec: {imageName: "postgres:17", storage: {size: 2Gi}}`

const withoutImage = `
---
apiVersion: statehook.dev/v1alpha1
kind: Cluster
metadata: {name: pg, namespace: demo}
spec: {storage: {size: 2Gi}}`

const twoInstances = `
---
apiVersion: statehook.dev/v1alpha1
kind: Cluster
metadata: {name: pg, namespace: demo}
spec: {imageName: "postgres:17", instances: 2, storage: {size: 2Gi}, walStorage: {size: 1Gi}, lostNodeDelay: 2}`

// archive replaces the Cluster that comes before it.
const archive = `
---
apiVersion: v1
kind: Secret
metadata: {name: s3, namespace: demo}
stringData: {id: an-id, key: the-stores-own-key}
---
apiVersion: statehook.dev/v1alpha1
kind: Cluster
metadata: {name: pg, namespace: demo}
spec:
  imageName: "postgres:17"
  storage: {size: 2Gi}
  backup:
    barmanObjectStore:
      destinationPath: "s3://backups/"
      s3Credentials: {accessKeyId: {name: s3, key: id}, secretAccessKey: {name: s3, key: key}}`

const backups = `
---
apiVersion: statehook.dev/v1alpha1
kind: Backup
metadata: {name: snapped, namespace: demo}
spec: {cluster: {name: pg}, method: volumeSnapshot}`

const replicasWithArchive = archive + `
  instances: 2
  lostNodeDelay: 2`

// replicaBackups have the default target, which is a replica.
const replicaBackups = `
---
apiVersion: statehook.dev/v1alpha1
kind: Backup
metadata: {name: uploaded, namespace: demo}
spec: {cluster: {name: pg}}
---
apiVersion: statehook.dev/v1alpha1
kind: Backup
metadata: {name: cold, namespace: demo}
spec: {cluster: {name: pg}, method: volumeSnapshot, online: false}`

const (
	askForRestore = "request Cluster/pg " + restoreToNoon
	askForUndo    = `amend-request Cluster/pg {"undo":true}`
)

const withPlugin = `
---
apiVersion: statehook.dev/v1alpha1
kind: ObjectStore
metadata: {name: archive, namespace: demo}
spec: {configuration: {destinationPath: "s3://backups/", s3Credentials: {inheritFromIAMRole: true}}}
---
apiVersion: statehook.dev/v1alpha1
kind: Cluster
metadata: {name: pg, namespace: demo}
spec:
  imageName: "postgres:17"
  storage: {size: 2Gi}
  plugins: [{name: barman-cloud.cloudnative-pg.io, isWALArchiver: true, parameters: {barmanObjectName: archive}}]`

// fromOwnArchive continues a Cluster's spec, as Git has it after a disaster: with the request of an earlier restore.
const fromOwnArchive = `
  deletionPolicy: Delete
  bootstrap: {fromOwnArchive: true}
  restore: ` + restoreToNoon + `
`

const scheduledUploads = `
---
apiVersion: statehook.dev/v1alpha1
kind: ScheduledBackup
metadata: {name: nightly, namespace: demo}
spec: {cluster: {name: pg}, schedule: "0 12 * * *", immediate: true, historyLimit: 1, drill: {}}`

const scheduledSnapshots = `
---
apiVersion: statehook.dev/v1alpha1
kind: ScheduledBackup
metadata: {name: nightly, namespace: demo}
spec:
  cluster: {name: pg}
  schedule: "0 12 * * *"
  immediate: true
  historyLimit: 1
  method: volumeSnapshot
  deletionPolicy: Delete`

const cinderWithBackend = `
---
apiVersion: v1
kind: Secret
metadata: {name: db, namespace: demo}
stringData: {username: cinder, password: the-databases-password}
---
apiVersion: v1
kind: Secret
metadata: {name: broker, namespace: demo}
stringData: {transport_url: "rabbit://cinder:the-brokers-password@rabbitmq:5672/"}
---
apiVersion: cinder.openstack.c5c3.io/v1alpha1
kind: Cinder
metadata: {name: cinder, namespace: demo}
spec:
  openStackRelease: "2025.1"
  image: {repository: cinder, tag: "2025.1"}
  api: {deployment: {replicas: 1}}
  database: {host: mariadb, database: cinder, secretRef: {name: db}}
  messaging: {secretRef: {name: broker}}
---
apiVersion: cinder.openstack.c5c3.io/v1alpha1
kind: CinderBackend
metadata: {name: nfs, namespace: demo}
spec: {cinderRef: {name: cinder}, type: NFS, nfs: {server: nfs, path: /volumes}}`

const secondBackend = `
---
apiVersion: cinder.openstack.c5c3.io/v1alpha1
kind: CinderBackend
metadata: {name: nfs-b, namespace: demo}
spec:
  cinderRef: {name: cinder}
  type: NFS
  nfs: {server: nfs, path: /volumes-b}`

const drainingBackend = secondBackend + `
  drainTo: nfs`

const backupBackend = `
---
apiVersion: cinder.openstack.c5c3.io/v1alpha1
kind: CinderBackupBackend
metadata: {name: backups, namespace: demo}
spec: {cinderRef: {name: cinder}, type: NFS, nfs: {server: nfs, path: /backups}}`
