package protocol

import (
	"fmt"
	"time"

	"github.com/statehook/statehook/internal/common/wal"
)

// The commands for base backups.
const (
	// ListBackups reads the description of every backup.
	ListBackups Command[Nothing, Backups] = "backup-list"
	// TakeBackup reports the bytes of the files as it receives them, and then [AllObjects].
	TakeBackup Command[Take, Taken] = "backup-take"
	// RestoreBackup reports the bytes of the objects as it receives them. For an incremental backup, it then reports
	// [AllObjects], with the bytes that it has combined. Damage to the backup is hopeless.
	RestoreBackup Command[Restore, Nothing] = "backup-restore"
	// PruneBackups deletes the backups and the WAL that a recovery window does not need.
	PruneBackups Command[Prune, Nothing] = "backup-prune"
)

// AllObjects is [Progress.Finished] once a backup has been uploaded or downloaded.
const AllObjects = "*"

// Backup is a finished base backup.
type Backup struct {
	ID, Name string
	// ParentID is that of the backup which an incremental one builds on.
	ParentID       string
	Started, Ended time.Time
	// BeginWAL and EndWAL are the first and the last file without which it cannot be used.
	BeginWAL, EndWAL string
	// EndLSN and Timeline are the position at which it ends.
	EndLSN, Timeline uint64
	Tablespaces      []string
	// Size is that of the databases, in bytes. It is 0 if barman-cloud did not record it.
	Size int64
	// Major is the version of PostgreSQL.
	Major       int
	SegmentSize wal.SegmentSize
}

// Backups are those of a store.
type Backups struct {
	// Whole have all their objects, and so have all that they build on. The oldest is first.
	Whole []Backup
	// Broken says what is wrong with each of the other finished ones, by ID.
	Broken map[string]string
}

// Take asks for a backup.
type Take struct {
	Name string
	// Source is the connection string of the server to copy. Primary is that of its primary, if it is a replica.
	Source, Primary string
	// System is the identifier that the database must have, unless it is empty.
	System string
	// Incremental asks for only what has changed since the last backup, if that is possible.
	Incremental bool
	// Patience is how long the server may send nothing, and the archive may take no WAL.
	Patience time.Duration
}

// Taken is a backup that is in the store with its WAL.
type Taken struct {
	Backup Backup
	// WhyFull says why it is not incremental, if that was asked for.
	WhyFull string
}

// Restore asks for a backup's files.
type Restore struct {
	ID      string
	DataDir string
	// Tablespaces has the directory of each, by name.
	Tablespaces map[string]string
}

// Prune is a recovery window.
type Prune struct {
	// Since is its first moment.
	Since time.Time
	// Timeline is the one that the database is on.
	Timeline uint64
	// KeepWALFrom is a segment from which on all WAL is needed anyway, or empty.
	KeepWALFrom string
}

// ArchiveStuck is the error of a backup of either method that has waited in vain for its WAL. failing names the file
// whose archiving keeps failing, or is empty.
func ArchiveStuck(patience time.Duration, failing string) error {
	cause := "the archive does not answer"
	if failing != "" {
		cause = "archiving " + failing + " keeps failing"
	}
	return fmt.Errorf("the backup cannot end without its WAL, and none was archived for %s: %s; "+
		"see the Cluster's conditions", patience, cause)
}
