package instance

import (
	"context"
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/chore/replication"
	"github.com/statehook/statehook/internal/manager/chore/space"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/election"
	"github.com/statehook/statehook/internal/manager/logging"
	"github.com/statehook/statehook/internal/manager/postgres"
)

const queryTimeout = 5 * time.Second

// observer finds the facts that the election rests on. It asks the running server, or reads a stopped one's files.
type observer struct {
	layout  postgres.Layout
	markers *markers
	// session is kept from one tick to the next.
	session *pgconn.PgConn

	facts       election.Facts
	segmentSize wal.SegmentSize
	// control is the control file as it was when PostgreSQL last stopped. It is empty if that could not be read.
	control postgres.Control
	// senders are a primary's, by the replica's name.
	senders map[string]walSender
	// streaming is set while a standby receives the WAL of the primary that it is to follow.
	streaming bool
	// delayedAt is when a standby was last seen to wait for recovery_min_apply_delay.
	delayedAt time.Time
}

// walSender is the primary's side of one replica's stream.
type walSender struct {
	pid int
	// flushed is how far the replica has the WAL on disk, and replayed how far it has applied it.
	flushed, replayed uint64
	// isCatchingUp is set until it has first reached the end of the WAL.
	isCatchingUp bool
}

func (o *observer) wal() wal.Dir { return wal.In(o.layout.Path(contract.DataDir), o.segmentSize) }

func (o *observer) volumes(spec *v1alpha1.ClusterSpec) space.Volumes {
	return space.Volumes{
		Layout:      o.layout,
		Spec:        spec,
		SegmentSize: o.segmentSize,
		EndOfWAL:    max(o.facts.LSN, o.control.Checkpoint()),
	}
}

// query runs a statement on the supervisor's session.
func (o *observer) query(ctx context.Context, statement string) ([][]string, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	slog.Log(ctx, logging.LevelTrace, "asking PostgreSQL", "statement", statement)
	if o.session == nil || o.session.IsClosed() {
		session, err := o.layout.Connect(ctx, postgres.MaintenanceDatabase, nil)
		if err != nil {
			return nil, err
		}
		o.session = session
	}
	return postgres.Rows(ctx, o.session, statement)
}

func (o *observer) closeSession() {
	if o.session != nil {
		_ = o.session.Close(context.Background())
		o.session = nil
	}
}

// readStopped knows a former primary's position. A standby's is known only once it runs.
func (o *observer) readStopped(ctx context.Context) error {
	o.closeSession()
	o.streaming = false
	control, err := postgres.ReadControl(ctx, o.layout.Path(contract.DataDir))
	o.control = control
	if err != nil {
		o.facts = election.Facts{System: o.facts.System}
		return err
	}
	o.segmentSize = control.SegmentSize()
	o.facts = election.Facts{System: control.System()}
	if o.markers.outOfService() {
		o.noteOutOfService()
	} else if !disk.Exists(o.layout.StandbySignal()) {
		o.facts.WasPrimary = true
		o.facts.PositionIsFinal = true
		o.facts.Timeline = control.Timeline()
		o.facts.LSN = control.Checkpoint()
	}
	return nil
}

// noteOutOfService is for stopped data that will never serve again.
func (o *observer) noteOutOfService() {
	o.facts = election.Facts{System: o.facts.System, PositionIsFinal: true, Ineligible: true}
}

// The name of a segment begins with its timeline, in eight hexadecimal digits.
const primaryState = `
SELECT pg_current_wal_flush_lsn(),
       left(pg_walfile_name(pg_current_wal_insert_lsn()), 8),
       current_setting('synchronous_standby_names')`

// readPrimary keeps the last facts if it fails. A query that a shutdown cuts short must not read as "no replica
// streams". The election makes the roster from these facts, so they hold what the server says, not what was asked.
func (o *observer) readPrimary(ctx context.Context, synchronous replication.Synchronous) error {
	own, err := o.query(ctx, primaryState)
	if err != nil {
		return err
	}
	replicas, err := o.query(ctx, streamingReplicas)
	if err != nil {
		return err
	}
	flushed, hexTimeline, standbyNames := own[0][0], own[0][1], own[0][2]
	timeline, _ := strconv.ParseUint(hexTimeline, 16, 64)
	facts := election.Facts{
		System:        o.facts.System,
		WasPrimary:    true,
		AcceptsWrites: true,
		Timeline:      timeline,
		LSN:           wal.ParseLSN(flushed),
	}
	if len(synchronous.Setting.Outsiders()) > 0 {
		if facts.StreamsByName, err = o.countStreams(ctx); err != nil {
			return err
		}
	}
	// The files were written for the facts of the tick before.
	if wanted := synchronous.Wanted(o.facts); standbyNames == synchronous.StandbyNames(wanted) {
		facts.Sync = wanted
	}
	o.senders = parseSenders(replicas)
	facts.Streaming = o.streamingInstances()
	o.facts = facts
	return nil
}

// streamingInstances holds the position that each of the Cluster's own standbys has flushed.
func (o *observer) streamingInstances() map[string]uint64 {
	streaming := map[string]uint64{}
	for name, sender := range o.senders {
		// A standby outside the Cluster may have the replicas' certificate too.
		isInstance := strings.HasPrefix(name, o.layout.Cluster+"-")
		if isInstance && !sender.isCatchingUp {
			streaming[name] = sender.flushed
		}
	}
	return streaming
}

// countStreams counts those that may confirm commits, by their name.
func (o *observer) countStreams(ctx context.Context) (map[string]int, error) {
	rows, err := o.query(ctx, `SELECT lower(application_name) FROM pg_stat_replication
		WHERE sync_priority > 0 AND state = 'streaming' AND flush_lsn IS NOT NULL`)
	streams := map[string]int{}
	for _, row := range rows {
		streams[row[0]]++
	}
	return streams, err
}

// A replica that never flushes, such as a base backup's, has no position.
const streamingReplicas = `SELECT application_name, flush_lsn, replay_lsn, pid, state FROM pg_stat_replication
WHERE usename = '` + contract.ReplicationRole + `' AND state IN ('streaming', 'catchup') AND flush_lsn IS NOT NULL`

// parseSenders reads the rows of [streamingReplicas].
func parseSenders(rows [][]string) map[string]walSender {
	senders := map[string]walSender{}
	for _, row := range rows {
		pid, _ := strconv.Atoi(row[3])
		senders[row[0]] = walSender{
			pid:          pid,
			flushed:      wal.ParseLSN(row[1]),
			replayed:     wal.ParseLSN(row[2]),
			isCatchingUp: row[4] == "catchup",
		}
	}
	return senders
}

// sendersOfSuccessors picks the named replica, and those on the roster that have the most WAL. One that is still
// catching up counts too: it may be promoted, and would otherwise lack the last commits.
func (o *observer) sendersOfSuccessors(roster []string, successor string) (pids []int) {
	if !o.facts.AcceptsWrites {
		return nil
	}
	var furthest uint64
	for _, name := range roster {
		furthest = max(furthest, o.senders[name].flushed)
	}
	for _, name := range roster {
		if sender, connected := o.senders[name]; connected && (name == successor || sender.flushed == furthest) {
			pids = append(pids, sender.pid)
		}
	}
	return pids
}

// standbyState takes the primary's address and timeline. A detached standby has no more WAL coming once it has a
// received position, which is set when the WAL on disk has been replayed, or once its startup process waits for more.
const standbyState = `
SELECT greatest(pg_last_wal_receive_lsn(), pg_last_wal_replay_lsn()) AS position,
       pg_last_wal_replay_lsn() AS replayed,
       EXISTS (SELECT FROM pg_stat_wal_receiver
               WHERE status = 'streaming' AND sender_host = %s AND received_tli = %d) AS streaming,
       current_setting('primary_conninfo') = '' AND NOT EXISTS (SELECT FROM pg_stat_wal_receiver)
         AND (pg_last_wal_receive_lsn() IS NOT NULL
              OR EXISTS (SELECT FROM pg_stat_activity
                         WHERE backend_type = 'startup' AND wait_event = 'RecoveryRetrieveRetryInterval')) AS detached,
       EXISTS (SELECT FROM pg_stat_activity
               WHERE backend_type = 'startup' AND wait_event = 'RecoveryApplyDelay') AS delayed`

// readStandby is told the order that the standby is configured for. Under Detach, it looks for a final position.
func (o *observer) readStandby(ctx context.Context, following election.Order, goal goal) error {
	o.facts = election.Facts{System: o.facts.System}
	rows, err := o.query(ctx, fmt.Sprintf(standbyState, pgtext.Literal(following.Address), following.Timeline))
	if err != nil {
		return err
	}
	row := rows[0]
	o.facts.LSN = wal.ParseLSN(row[0])
	o.facts.Replayed = wal.ParseLSN(row[1])
	o.streaming = row[2] == "t"
	isDetached := row[3] == "t"
	if isDelayed := row[4] == "t"; isDelayed {
		o.delayedAt = time.Now()
	}
	// A delayed standby turns to another server only when it has replayed all that it has. In a replica cluster
	// it need not: the holder gets from it what that lacks.
	if goal.delaysReplay() && time.Since(o.delayedAt) < delayMemory {
		o.streaming = following.Role == election.Follow
		isDetached = true
	}
	if goal.order.Role != election.Detach || !isDetached {
		return nil
	}
	// A final position is read anew, after the receiver was seen to be gone.
	timeline, lsn, err := o.identify(ctx)
	if err != nil {
		return err
	}
	o.facts.Timeline = timeline
	o.facts.LSN = max(lsn, o.facts.LSN)
	o.facts.PositionIsFinal = true
	return nil
}

// identify returns the timeline that a standby replays, and its position on it. No SQL function has the first.
func (o *observer) identify(ctx context.Context) (timeline, lsn uint64, err error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	parameters := map[string]string{"replication": "true"}
	rows, err := o.layout.Session(ctx, postgres.MaintenanceDatabase, parameters, "IDENTIFY_SYSTEM")
	if err != nil {
		return 0, 0, err
	}
	timeline, err = strconv.ParseUint(rows[0][1], 10, 64)
	return timeline, wal.ParseLSN(rows[0][2]), err
}
