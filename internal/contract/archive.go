package contract

// ArchiveReport is what a manager knows of the Cluster's archive.
type ArchiveReport struct {
	// Checked is set once a primary has searched the archive for holes, or a replica has all the WAL that
	// waits for the archive on the primary.
	Checked bool `json:"checked,omitempty"`
	// Failure says why WAL waits on this instance, or why the archive cannot be checked.
	Failure string `json:"failure,omitempty"`
	// Hole is the newest hole that the primary has found, or nil.
	Hole *ArchiveHole `json:"hole,omitempty"`
	// Oldest is the archive's first segment, for a store without base backups. A snapshot from before it lacks
	// its WAL.
	Oldest string `json:"oldest,omitempty"`
	// Recoverable comes from a primary with [RecoverableRange]. It may be out of date while there is a Failure.
	Recoverable *Recoverable `json:"recoverable,omitempty"`
}

// ArchiveHole is a run of WAL segments that the archive lacks, and that the primary no longer has.
type ArchiveHole struct {
	// First and Last are the names of missing segments.
	First string `json:"first"`
	Last  string `json:"last"`
	// BackupBefore and BackupAfter say whether a base backup in the store begins before it, and after it.
	BackupBefore bool `json:"backupBefore,omitempty"`
	BackupAfter  bool `json:"backupAfter,omitempty"`
}

// LegacyArchiveFailure ends the [Report.Problem] of a manager without [ArchiveCheck], while archiving fails.
const LegacyArchiveFailure = "WAL cannot be archived, and fills its volume meanwhile; the Pod's log says why"
