package instance

import (
	"context"
	"strconv"
	"time"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/election"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// recovery is what a designated primary says of itself, beyond its [election.Facts].
type recovery struct {
	// receiver is the process that receives WAL, or "". sendersEnd is how far the WAL goes at its other end.
	receiver   string
	sendersEnd uint64
	// lastCommit is the time of the last one that was replayed, or zero.
	lastCommit time.Time
	// hasExhaustedVolume is set once the server has come to the end of the WAL that it started with.
	hasExhaustedVolume bool
	// The replay waits: for recovery_min_apply_delay, for pg_wal_replay_resume, or for a query.
	isDelayed, isPaused, isBlocked bool
}

// designatedState reads the receiver before the positions, which are final if that has ended.
const designatedState = `
SELECT (SELECT pid FROM pg_stat_wal_receiver WHERE status = 'streaming') AS receiver,
       (SELECT latest_end_lsn FROM pg_stat_wal_receiver) AS senders_end,
       pg_last_wal_replay_lsn() AS replayed,
       pg_last_wal_receive_lsn() AS received,
       extract(epoch FROM pg_last_xact_replay_timestamp()) AS last_commit,
       pg_is_wal_replay_paused() AS paused,
       (SELECT wait_event FROM pg_stat_activity WHERE backend_type = 'startup') AS waits_for`

// delayMemory bridges the moments between two delayed commits.
const delayMemory = 3 * time.Second

// readDesignated keeps the last facts if it fails. epoch is that of the Lease.
func (o *observer) readDesignated(ctx context.Context, epoch int64) (recovery, error) {
	rows, err := o.query(ctx, designatedState)
	if err != nil {
		return recovery{}, err
	}
	replicas, err := o.query(ctx, streamingReplicas)
	if err != nil {
		return recovery{}, err
	}
	row := rows[0]
	facts := election.Facts{
		System:      o.facts.System,
		Designation: election.Designation{Epoch: epoch},
		Replayed:    wal.ParseLSN(row[2]),
		LSN:         max(wal.ParseLSN(row[2]), wal.ParseLSN(row[3])),
	}
	if facts.Timeline, err = o.replayTimeline(ctx); err != nil {
		return recovery{}, err
	}
	o.senders = parseSenders(replicas)
	facts.Streaming = o.streamingInstances()
	o.facts = facts

	waitsFor := row[6]
	if waitsFor == "RecoveryApplyDelay" {
		o.delayedAt = time.Now()
	}
	state := recovery{
		receiver:           row[0],
		sendersEnd:         wal.ParseLSN(row[1]),
		hasExhaustedVolume: row[3] != "" || waitsFor == "RecoveryRetrieveRetryInterval",
		isDelayed:          time.Since(o.delayedAt) < delayMemory,
		isPaused:           row[5] == "t",
		isBlocked:          facts.Replayed < facts.LSN && waitsFor != "" && waitsFor != "RecoveryApplyDelay",
	}
	if seconds, err := strconv.ParseFloat(row[4], 64); err == nil {
		state.lastCommit = time.UnixMilli(int64(seconds * 1000))
	}
	return state, nil
}

// replayTimeline spares the server a login while it has heard of no later timeline.
func (o *observer) replayTimeline(ctx context.Context) (uint64, error) {
	known := o.facts.Timeline
	if o.facts.IsDesignated() && !disk.Exists(o.wal().File(wal.HistoryFile(known+1))) {
		return known, nil
	}
	timeline, _, err := o.identify(ctx)
	return timeline, err
}

// isBaseBackup is true of stopped data that is not consistent until it has replayed WAL which it may lack.
func isBaseBackup(layout postgres.Layout, control postgres.Control) bool {
	hasBegun := control.InBackup() || wal.ParseLSN(control["Backup start location"]) != 0
	return hasBegun || disk.Exists(layout.Path(contract.DataDir, "backup_label"))
}

// consistentFrom is the position that stopped data has reached for certain. A replica's may have changes from after
// its last restartpoint.
func consistentFrom(control postgres.Control) uint64 {
	return max(control.Checkpoint()+1, wal.ParseLSN(control["Minimum recovery ending location"]))
}
