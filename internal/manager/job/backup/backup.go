// Package backup takes a base backup of an instance, from the Pod of a Backup's Job. The steps of its two methods are
// at the top of store.go and snapshot.go.
//
// It sends SQL to that instance and to the primary, and writes its result to one file. For an upload, the archiver
// streams from the instance into the object store. For snapshots, it reads VolumeSnapshots from the API server, and
// listens for the kubelet's readiness probe. After either, it deletes what is obsolete in the store.
package backup

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/job"
	"github.com/statehook/statehook/internal/manager/postgres"
)

const (
	// The kubelet cuts a longer termination message.
	maxMessageBytes = 4096
	applicationName = "statehook-backup"
	// answerTimeout bounds what a server or a store answers at once, if it answers at all.
	answerTimeout = time.Minute
)

// Job is one attempt at a backup. The hooks make another after any error but a [contract.HopelessError].
type Job struct {
	postgres.Layout
	Plan contract.BackupPlan
	// Snapshots are needed only if the plan has some.
	Snapshots Snapshots
	// ArchivePatience is how long the backup's end waits for an archive that takes no WAL. Zero means ten minutes.
	ArchivePatience time.Duration
}

// Run takes the backup. It writes the result to messageFile only if the backup is whole.
func (j Job) Run(ctx context.Context, messageFile string) error {
	take := j.uploadToStore
	if len(j.Plan.Snapshots) > 0 {
		take = j.takeWatchedSnapshots
	}
	result, err := take(ctx)
	if err != nil {
		return err
	}
	return writeResult(messageFile, result)
}

// takeWatchedSnapshots ends the wait for an archive that takes no WAL.
func (j Job) takeWatchedSnapshots(ctx context.Context) (contract.BackupResult, error) {
	watched, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() { cancel(j.watchArchive(watched)) }()
	result, err := j.takeSnapshots(watched)
	if err != nil {
		return contract.BackupResult{}, cmp.Or(context.Cause(watched), err)
	}
	result.RetentionProblem = j.pruneAfterSnapshots(ctx, result.Label)
	return result, nil
}

func (j Job) patience() time.Duration { return cmp.Or(j.ArchivePatience, barman.DefaultPatience) }

func writeResult(messageFile string, result contract.BackupResult) error {
	message, err := json.Marshal(result)
	if err != nil {
		return fmt.Errorf("encoding the result: %w", err)
	}
	if len(message) > maxMessageBytes {
		return job.Hopeless("the result has %d bytes, more than a Pod can report; "+
			"the Cluster has too many tablespaces for snapshots", len(message))
	}
	if err := os.WriteFile(messageFile, message, 0o600); err != nil {
		return fmt.Errorf("writing the result: %w", err)
	}
	return nil
}

// roundUpToSecond turns the end of a backup into a time that a status can hold, and that is a valid recovery target.
func roundUpToSecond(end time.Time) time.Time {
	return end.UTC().Truncate(time.Second).Add(time.Second)
}
