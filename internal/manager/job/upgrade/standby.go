package upgrade

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/source"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/manager/progress"
)

const (
	pollInterval = 50 * time.Millisecond
	// closeEnough is the most that a round of catching up may take for the copy to count as up to date.
	closeEnough = time.Second
)

// standby is the copy of the primary, on the old version.
type standby struct {
	*server
	primary postgres.Primary
	// isReplicaSlot tells statehook's own slots from the user's.
	isReplicaSlot func(name string) bool
	// settings are those that it has in any role.
	settings map[string]string
	// initdbFile is the primary's postgresql.conf, and alterSystem its postgresql.auto.conf as last seen.
	initdbFile, alterSystem []byte

	// replayed is where it was last seen, and followedAt when it was last seen to follow.
	replayed   uint64
	followedAt time.Time
}

// startStandby returns a copy that streams from the primary.
func (a attempt) startStandby(ctx context.Context) (*standby, error) {
	into := a.volumes
	into.DataDir = filepath.Join(a.workDir(contract.DataMount), "pgdata")
	if into.WALDir != "" {
		into.WALDir = a.workDir(contract.WALMount)
	}
	s := &standby{
		server:  newServer(a.layout, oldPort, a.before.Bin, into.DataDir),
		primary: postgres.Primary{Layout: a.layout, Address: a.Primary},
		isReplicaSlot: func(name string) bool {
			return contract.IsReplicaSlot(a.input.Spec.ReplicationSlots.HighAvailability, a.layout.Cluster, name)
		},
	}
	primary, err := source.Primary{Service: a.Primary}.Await(ctx, a.layout)
	if err != nil {
		return nil, err
	}
	// What the primary can tell by itself is refused before hours are spent on the copy.
	if err := s.inspectPrimary(ctx); err != nil {
		return nil, err
	}
	if err := primary.Clone(ctx, into); err != nil {
		return nil, fmt.Errorf("copying the primary: %w", err)
	}

	// The copy replays the WAL that came with it before it asks for more, which must still be there by then.
	session, err := s.primary.Connect(ctx)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	slot := "statehook_upgrade_" + strings.ToLower(rand.Text())
	if _, err := session.Column(ctx, "SELECT pg_create_physical_replication_slot('"+slot+"', true, true)"); err != nil {
		slog.Warn("the primary keeps no WAL for the copy", "error", err)
	}
	preloaded, err := session.Column(ctx, "SHOW shared_preload_libraries")
	if err != nil {
		return nil, fmt.Errorf("asking the primary for its libraries: %w", err)
	}
	if err := a.configureStandby(ctx, s, preloaded[0]); err != nil {
		return nil, fmt.Errorf("configuring the copy: %w", err)
	}

	progress.Say(ctx, "replaying the WAL of the copy")
	if err := s.start(ctx); err != nil {
		return nil, fmt.Errorf("starting the copy: %w", err)
	}
	if err := s.catchUp(ctx); err != nil {
		s.abort()
		return nil, err
	}
	return s, nil
}

func (a attempt) configureStandby(ctx context.Context, s *standby, preloaded string) error {
	control, err := s.readControl(ctx)
	if err != nil {
		return err
	}
	if s.initdbFile, err = os.ReadFile(s.file("postgresql.conf")); err != nil {
		return err
	}
	s.settings = a.layout.WALLimits(&a.input.Spec, control.SegmentSize())
	s.settings["min_wal_size"] = fmt.Sprintf("%dMB", 2*control.SegmentSize()>>20)
	s.settings["shared_buffers"] = "128MB"
	s.settings["shared_preload_libraries"] = librariesIn(a.before.Modules, preloaded)
	// pg_dump locks every table at once.
	s.settings["max_locks_per_transaction"] = control["max_locks_per_xact setting"]
	s.settings["max_connections"] = control["max_connections setting"]
	s.settings["max_prepared_transactions"] = control["max_prepared_xacts setting"]

	following := map[string]string{
		"primary_conninfo":              a.layout.PeerConnInfo(a.Primary),
		"wal_receiver_create_temp_slot": "on",
		"wal_receiver_timeout":          "5s",
		"wal_retrieve_retry_interval":   "250ms",
		// The replay waits for the rehearsal's dump, and not the other way round.
		"max_standby_archive_delay":   "-1",
		"max_standby_streaming_delay": "-1",
		// A standby starts no worker, but needs as many places for them as its primary.
		"max_worker_processes": control["max_worker_processes setting"],
		"max_wal_senders":      control["max_wal_senders setting"],
	}
	return errors.Join(
		// The primary's file may name a time zone or a locale that this image lacks.
		os.WriteFile(s.file("postgresql.conf"), nil, 0o600),
		os.WriteFile(s.file("standby.signal"), nil, 0o600),
		s.configure(s.settings, isolation, following),
	)
}

// librariesIn leaves out those of the list that came from the image of an extension, which this Pod does not have.
func librariesIn(dir, list string) string {
	var found []string
	for entry := range strings.SplitSeq(list, ",") {
		name := strings.TrimSuffix(filepath.Base(strings.Trim(entry, ` "`)), ".so")
		if disk.Exists(filepath.Join(dir, name+".so")) {
			found = append(found, `"`+name+`"`)
		}
	}
	return strings.Join(found, ",")
}

func (s *standby) readControl(ctx context.Context) (postgres.Control, error) {
	return postgres.ReadControlWith(ctx, filepath.Join(s.bin, "pg_controldata"), s.dataDir)
}

const describeReplay = `SELECT pg_last_wal_replay_lsn(), pg_last_wal_receive_lsn(),
  EXISTS (SELECT FROM pg_stat_wal_receiver WHERE status = 'streaming')`

// observe updates s.replayed. It fails once the copy has neither replayed anything nor been up to date for the limit.
func (s *standby) observe(ctx context.Context, limit time.Duration) (isStreaming bool, err error) {
	rows, err := s.rows(ctx, "postgres", describeReplay)
	if !s.isRunning() {
		return false, fmt.Errorf("following the primary: %w", s.failure())
	}
	if err != nil {
		return false, refuseIfLocale(fmt.Errorf("asking the copy how far it is: %w", err))
	}
	replayed, received := wal.ParseLSN(rows[0][0]), wal.ParseLSN(rows[0][1])
	isStreaming = rows[0][2] == "t"
	if replayed != s.replayed || (isStreaming && replayed >= received) {
		s.followedAt = time.Now()
	}
	s.replayed = replayed
	if time.Since(s.followedAt) <= limit {
		return isStreaming, nil
	}
	cause := "it has logged no error"
	if complaint := s.complaint.Load(); complaint != nil {
		cause = *complaint
	}
	return false, fmt.Errorf("the copy has not followed the primary for %s: %s", limit, cause)
}

// catchUp returns once the copy streams, and is hardly behind.
func (s *standby) catchUp(ctx context.Context) error {
	errTooSlow := fmt.Errorf("the copy has not caught up with the primary within %s", catchUpLimit)
	ctx, cancel := context.WithTimeoutCause(ctx, catchUpLimit, errTooSlow)
	defer cancel()
	s.followedAt = time.Now()
	var goal uint64
	var goalSetAt time.Time
	for {
		if goal == 0 {
			goal, goalSetAt = s.primaryPosition(ctx), time.Now()
		}
		isStreaming, err := s.observe(ctx, stallLimit)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			return err
		}
		hasArrived := isStreaming && goal != 0 && s.replayed >= goal
		isGoalFresh := time.Since(goalSetAt) < closeEnough
		if hasArrived && isGoalFresh {
			return nil
		}
		if goal > s.replayed {
			progress.Say(ctx, "catching up with the primary: %s behind", progress.Size(int64(goal-s.replayed)))
		}
		// A goal may also be one that a failover has taken back.
		if !isGoalFresh {
			goal = 0
		}
		_ = flow.Pause(ctx, pollInterval)
	}
}

// primaryPosition is 0 while there is no primary.
func (s *standby) primaryPosition(ctx context.Context) uint64 {
	session, err := s.primary.Connect(ctx)
	if err != nil {
		return 0
	}
	defer session.Close()
	position, err := session.Column(ctx, "SELECT pg_current_wal_flush_lsn()")
	if err != nil {
		return 0
	}
	return wal.ParseLSN(position[0])
}

// becomePrimary turns the stopped standby into what pg_upgrade wants: a primary that has shut down.
func (s *standby) becomePrimary(ctx context.Context) error {
	if err := errors.Join(os.Remove(s.file("standby.signal")), s.configure(s.settings, isolation)); err != nil {
		return fmt.Errorf("ending the copy's recovery: %w", err)
	}
	return s.while(ctx, func() error {
		// Any of these may have been made in the primary's last moment.
		if err := s.refuseLosses(ctx); err != nil {
			return err
		}
		return removeManagersObjects(ctx, s.server)
	})
}
