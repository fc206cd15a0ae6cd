// Package limits says how long a bootstrap Job waits for anything outside its Pod. When a limit is over, the
// attempt fails, so that the Cluster's condition shows the cause. The package touches nothing.
package limits

import "time"

// These are variables only so that tests can shorten them.
var (
	// External is for an entry of spec.externalClusters to take connections.
	External = time.Minute
	// Primary is for the Cluster's own primary to take connections.
	Primary = 10 * time.Minute
	// Failover is for the Cluster to have a primary, before a restore in place does without one.
	Failover = 30 * time.Second
	// LatestWAL is for the primary to archive the segment that a restore in place has had it close.
	LatestWAL = time.Minute
	// Volume is for another Pod to leave the data volume.
	Volume = 5 * time.Minute
	// Query is for the answer to a query of the source's catalogs.
	Query = time.Minute
	// TableLock is for a table that is locked at the source of an import.
	TableLock = 5 * time.Minute
	// CloneStall is for further data from pg_basebackup.
	CloneStall = 15 * time.Minute
	// DumpStall is for further data from pg_dump, which is silent while it reads a large catalog.
	DumpStall = 30 * time.Minute
)
