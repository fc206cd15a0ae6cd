package backup

import (
	"context"
	"errors"
	"fmt"

	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/job"
)

// uploadToStore streams the instance into the store, and then deletes what the retention policy no longer needs.
func (j Job) uploadToStore(ctx context.Context) (contract.BackupResult, error) {
	store, err := barman.Open(j.Layout, j.Plan.Store)
	if err != nil {
		return contract.BackupResult{}, err
	}
	store.Limit = min(answerTimeout, j.patience())
	// This spares the server a checkpoint.
	if err := store.Ping(ctx); err != nil {
		return contract.BackupResult{}, storeError(err)
	}
	request, err := j.prepareUpload(ctx, store)
	if err != nil {
		return contract.BackupResult{}, storeError(err)
	}
	taken, err := store.TakeBackup(ctx, request)
	if err != nil {
		return contract.BackupResult{}, storeError(err)
	}
	return contract.BackupResult{
		ID:               taken.Backup.ID,
		ParentID:         taken.Backup.ParentID,
		WhyFull:          shorten(taken.WhyFull),
		StartedAt:        taken.Backup.Started,
		StoppedAt:        taken.Backup.Ended,
		RetentionProblem: j.prune(ctx, taken.Backup.Timeline, j.Plan.KeepWALFrom),
	}, nil
}

// prepareUpload checks the instance and the folder, and gives a replica a recent checkpoint.
func (j Job) prepareUpload(ctx context.Context, store *barman.Store) (protocol.Take, error) {
	conn, err := j.connect(ctx)
	if err != nil {
		return protocol.Take{}, err
	}
	defer func() { _ = conn.Close(ctx) }()
	system, err := conn.ask(ctx, "SELECT system_identifier FROM pg_control_system()")
	if err != nil {
		return protocol.Take{}, fmt.Errorf("reading the database's identity: %w", err)
	}
	if err := store.CheckSystem(ctx, system); err != nil {
		return protocol.Take{}, err
	}
	request := protocol.Take{
		Name:        j.Plan.Name,
		Source:      j.connInfo(j.Plan.Address, applicationName),
		System:      system,
		Incremental: j.Plan.Incremental,
		Patience:    j.patience(),
	}
	if j.Plan.PrimaryAddress == "" {
		return request, nil
	}
	request.Primary = j.connInfo(j.Plan.PrimaryAddress, applicationName)
	return request, j.refreshReplica(ctx, conn)
}

// storeError is hopeless if the store refuses the credentials.
func storeError(err error) error {
	if errors.Is(err, protocol.ErrRefused) {
		return job.Hopeless("check the credentials of spec.backup.barmanObjectStore: %w", err)
	}
	return err
}

// shorten makes a text fit into a termination message with the rest of the result.
func shorten(text string) string { return fmt.Sprintf("%.500s", text) }
