package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/flow"
)

// A snapshot is "cut" once the storage has fixed its moment. It may become ready to use much later.
const (
	cutPollInterval = 500 * time.Millisecond
	cutTimeout      = time.Hour
)

// Snapshots tells how far the snapshots of this attempt have come.
type Snapshots interface {
	// Cut returns a snapshot's UID once it is cut, and until then an error that says why it is not.
	Cut(ctx context.Context, name string) (uid string, err error)
}

// takeSnapshots keeps one backup open while all volumes are cut. PostgreSQL aborts a backup when its
// session ends, so a stop that succeeds proves that it was open all along.
func (j Job) takeSnapshots(ctx context.Context) (contract.BackupResult, error) {
	if j.Plan.SnapshotOptions.Cold {
		return j.awaitColdSnapshots(ctx)
	}
	conn, err := j.connect(ctx)
	if err != nil {
		return contract.BackupResult{}, err
	}
	defer func() { _ = conn.Close(ctx) }()
	functions, err := backupFunctionsOf(ctx, conn)
	if err != nil {
		return contract.BackupResult{}, err
	}
	startedAt, err := conn.now(ctx)
	if err != nil {
		return contract.BackupResult{}, err
	}
	options := j.Plan.SnapshotOptions
	if err := j.startBackup(ctx, conn, functions, !options.SpreadCheckpoint); err != nil {
		return contract.BackupResult{}, fmt.Errorf("starting the backup: %w", err)
	}

	uids, err := j.awaitCuts(ctx, conn)
	if err != nil {
		return contract.BackupResult{}, err
	}

	waitForArchive := j.Plan.Store != nil && !options.SkipArchiveWait
	slog.Info("all snapshots are cut; stopping the backup", "waitForArchive", waitForArchive)
	stop := "SELECT labelfile, spcmapfile, lsn FROM " + fmt.Sprintf(functions.stop, waitForArchive)
	files, err := queryRow(ctx, conn.PgConn, stop)
	if err != nil {
		return contract.BackupResult{}, fmt.Errorf("stopping the backup: %w", err)
	}
	stoppedAt, err := conn.now(ctx)
	if err != nil {
		return contract.BackupResult{}, err
	}
	return contract.BackupResult{
		StartedAt:     startedAt,
		StoppedAt:     roundUpToSecond(stoppedAt),
		Cut:           contract.SnapshotDigest(uids),
		Label:         []byte(files[0]),
		TablespaceMap: []byte(files[1]),
		EndLSN:        wal.ParseLSN(files[2]),
	}, nil
}

// backupFunctions are formats of SQL calls. start takes the backup's label, and whether its checkpoint is immediate.
// stop takes whether to wait for the archive.
type backupFunctions struct{ start, stop string }

// backupFunctionsOf is needed because PostgreSQL 15 has renamed them.
func backupFunctionsOf(ctx context.Context, conn *session) (backupFunctions, error) {
	isRenamed, err := conn.ask(ctx, "SELECT current_setting('server_version_num')::int >= 150000")
	if err != nil {
		return backupFunctions{}, fmt.Errorf("reading the server's version: %w", err)
	}
	if isRenamed == "f" {
		return backupFunctions{start: "pg_start_backup(%s, %t, false)", stop: "pg_stop_backup(false, %t)"}, nil
	}
	return backupFunctions{start: "pg_backup_start(%s, %t)", stop: "pg_backup_stop(%t)"}, nil
}

// startBackup returns once the server has made a checkpoint.
func (j Job) startBackup(ctx context.Context, conn *session, functions backupFunctions, isImmediate bool) error {
	setting, err := conn.ask(ctx, "SELECT setting FROM pg_settings WHERE name = 'checkpoint_timeout'")
	if err != nil {
		return err
	}
	seconds, _ := strconv.Atoi(setting)
	// A checkpoint that is under way has to end first.
	limit := j.patience() + 2*time.Duration(seconds)*time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("the checkpoint has not ended within %s", limit))
	defer cancel()
	start := fmt.Sprintf(functions.start, pgtext.Literal(j.Plan.Name), isImmediate)
	if _, err := queryRow(ctx, conn.PgConn, "SELECT "+start); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// awaitCuts has the snapshots taken, and returns their UIDs by name.
func (j Job) awaitCuts(ctx context.Context, conn *session) (map[string]string, error) {
	probe, err := j.serveReadiness()
	if err != nil {
		return nil, err
	}
	defer func() { _ = probe.Close() }()

	slog.Info("the backup has begun; waiting for the snapshots")
	deadline := time.Now().Add(cutTimeout)
	for {
		uids, notYet := j.readCuts(ctx)
		if notYet == nil {
			return uids, nil
		}
		if time.Now().After(deadline) {
			return nil, fmt.Errorf("the snapshots were not taken within %s: %w", cutTimeout, notYet)
		}
		if err := flow.Pause(ctx, cutPollInterval); err != nil {
			return nil, errors.Join(err, notYet)
		}
		if _, err := conn.ask(ctx, "SELECT 1"); err != nil {
			return nil, fmt.Errorf("the connection that held the backup broke: %w", err)
		}
	}
}

// serveReadiness turns the container ready. That tells the hook that the backup has begun, and it asks for the
// snapshots.
func (j Job) serveReadiness() (*http.Server, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(j.Host, strconv.Itoa(j.StatusPort)))
	if err != nil {
		return nil, fmt.Errorf("listening for the readiness probe: %w", err)
	}
	routes := http.NewServeMux()
	routes.HandleFunc(contract.BackupBegunPath, func(http.ResponseWriter, *http.Request) {})
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 5 * time.Second}
	go func() { _ = server.Serve(listener) }()
	return server, nil
}

// readCuts fails unless every snapshot is cut.
func (j Job) readCuts(ctx context.Context) (map[string]string, error) {
	uids := map[string]string{}
	for _, snapshot := range j.Plan.Snapshots {
		uid, err := j.Snapshots.Cut(ctx, snapshot.Name)
		if err != nil {
			return nil, fmt.Errorf("VolumeSnapshot %s: %w", snapshot.Name, err)
		}
		uids[snapshot.Name] = uid
	}
	return uids, nil
}
