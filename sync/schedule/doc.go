// Package schedule decides which children a ScheduledBackup has. It reads a request and writes a response, and
// touches nothing else.
//
// A run or a drill begins with an entry in the schedule's ConfigMap, its [memory]. The Backup or the Job is asked
// for only when that entry has come back, under a name that follows from it. The API server refuses to update a
// ConfigMap from a stale copy, so no cache that lags can begin a second run beside the first.
//
// A sync has three parts:
//
//	observe   observation.go answers questions about the request, and memory.go is what the ConfigMap holds
//	decide    runs.go makes the Backups, history.go drops old ones, and drills.go proves them;
//	          report.go and drillreport.go say how they stand
//	build     backup.go and drilljob.go make the children from values, and names.go names them
package schedule
