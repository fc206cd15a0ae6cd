// Package backup decides which children a Backup has. It reads a request and writes a response, and
// touches nothing else.
//
// A Backup does not see its Cluster. It makes a ConfigMap, the request, and the Cluster answers with a
// [cluster.BackupSource] that names its instances. A Job then takes the backup, and another ConfigMap, the
// record, keeps its result. Once the record exists, nothing runs again. From then on, the Cluster's
// [cluster.BackupCatalog] tells whether the store still has the backup.
//
// A sync has three parts:
//
//	observe   observation.go answers questions about the request
//	decide    start.go, follow.go and finish.go are the stages of a Backup's life, of which one applies;
//	          they share snapshots.go, cold.go and owners.go, and say how the Backup stands through outcome.go;
//	          refusal.go and plan.go belong to the start, and pruned.go to the finish
//	build     job.go, rbac.go, request.go, record.go and volumesnapshot.go make the children from values
package backup
