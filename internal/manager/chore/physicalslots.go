package chore

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// physicalSlots keeps a replica's copies of the physical slots that users have made on the primary. A failure is only
// a warning, since the Cluster serves all the same.
type physicalSlots struct {
	layout postgres.Layout

	// updatedAt is the time of the last update, which was for the spec with the hash updatedFor.
	updatedAt  time.Time
	updatedFor string
	failure    string
}

// slotPositions has the oldest position that each slot keeps, by name. That is "" for one that keeps no WAL.
type slotPositions map[string]string

const listPhysicalSlots = `SELECT concat(slot_name, ' ', restart_lsn) FROM pg_replication_slots
WHERE slot_type = 'physical' AND NOT temporary`

func parseSlotPositions(rows []string) slotPositions {
	slots := slotPositions{}
	for _, row := range rows {
		name, position, _ := strings.Cut(row, " ")
		slots[name] = position
	}
	return slots
}

// Schedule has the shortest interval that the spec can ask for. Most runs find that theirs has not passed.
func (*physicalSlots) Schedule() Schedule {
	return Schedule{Name: "copying the physical slots", Interval: time.Second, Deadline: 5 * time.Second}
}

func (p *physicalSlots) Do(ctx context.Context, state State) Result {
	if !disk.Exists(p.layout.StandbySignal()) {
		*p = physicalSlots{layout: p.layout}
		return Result{}
	}
	setting := state.Input.Spec.ReplicationSlots
	if time.Since(p.updatedAt) >= setting.Interval() || p.updatedFor != state.Input.SpecHash {
		p.updatedAt = time.Now()
		p.updatedFor = state.Input.SpecHash
		// Without a primary there is nothing to copy, and the supervisor reports that.
		if originals, ok := p.readOriginals(ctx, setting); ok {
			p.noteOutcome(p.update(ctx, originals))
		}
	}
	failure := p.failure
	return Result{Report: func(report *contract.Report) { report.SlotCopyFailure = failure }}
}

func (p *physicalSlots) noteOutcome(err error) {
	if err == nil {
		p.failure = ""
		return
	}
	if err.Error() != p.failure {
		slog.Warn("the physical slots were not copied", "error", err)
	}
	p.failure = err.Error()
}

// readOriginals asks the primary that this replica streams from for the slots that are to be copied.
func (p *physicalSlots) readOriginals(ctx context.Context, setting v1alpha1.ReplicationSlots) (slotPositions, bool) {
	hosts, err := p.layout.Query(ctx, "SELECT sender_host FROM pg_stat_wal_receiver WHERE status = 'streaming'")
	if err != nil || len(hosts) == 0 {
		return nil, false
	}
	// A designated primary streams from outside the Cluster, and copies nothing from there.
	connInfo, err := p.layout.Query(ctx, "SHOW primary_conninfo")
	if err != nil || connInfo[0] != p.layout.PeerConnInfo(hosts[0]) {
		return nil, false
	}
	if !setting.SynchronizeReplicas.AreKept() {
		return nil, true
	}
	primary, err := postgres.Primary{Layout: p.layout, Address: hosts[0]}.Connect(ctx)
	if err != nil {
		return nil, false
	}
	defer primary.Close()
	rows, err := primary.Column(ctx, listPhysicalSlots)
	originals := parseSlotPositions(rows)
	maps.DeleteFunc(originals, func(name, _ string) bool {
		isReplicaSlot := contract.IsReplicaSlot(setting.HighAvailability, p.layout.Cluster, name)
		return isReplicaSlot || !setting.SynchronizeReplicas.Include(name)
	})
	return originals, err == nil
}

// update leaves alone the slots that users have made on this replica. It tells them from copies by its record.
func (p *physicalSlots) update(ctx context.Context, originals slotPositions) error {
	recorded, err := p.layout.SlotCopies()
	if err != nil || len(recorded)+len(originals) == 0 {
		return err
	}
	rows, err := p.layout.Query(ctx, listPhysicalSlots)
	if err != nil {
		return err
	}
	local := parseSlotPositions(rows)
	var copies []string
	var failures error
	for _, name := range slices.Sorted(maps.Keys(local)) {
		if slices.Contains(recorded, name) {
			copies = append(copies, name)
		} else if originals.has(name) {
			failures = errors.Join(failures, fmt.Errorf("%s: it has a slot of its own with that name", name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(originals)) {
		if !local.has(name) {
			copies = append(copies, name)
		}
	}
	slices.Sort(copies)
	// A copy is recorded before it is made, and until it has gone.
	if !slices.Equal(copies, recorded) {
		if err := p.layout.RecordSlotCopies(copies); err != nil {
			return fmt.Errorf("recording the copies: %w", err)
		}
	}
	for _, name := range copies {
		if err := p.layout.Execute(ctx, copyStatements(name, originals, local)...); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", name, err))
		}
	}
	return failures
}

func (s slotPositions) has(name string) bool {
	_, found := s[name]
	return found
}

// copyStatements bring one copy in step. None does anything once the replica has been promoted, or to a slot in use.
func copyStatements(name string, originals, local slotPositions) []string {
	slot := pgtext.Literal(name)
	ifUnused := " FROM pg_replication_slots WHERE slot_name = " + slot + " AND NOT active AND pg_is_in_recovery()"
	keepsWAL := originals[name] != ""
	var statements []string
	// A slot that keeps no WAL cannot be advanced, so it is made anew.
	if !originals.has(name) || keepsWAL != (local[name] != "") {
		statements = append(statements, "SELECT pg_drop_replication_slot(slot_name)"+ifUnused)
	}
	if originals.has(name) {
		statements = append(statements, fmt.Sprintf("SELECT pg_create_physical_replication_slot(%s, %t) "+
			"WHERE pg_is_in_recovery() AND %[1]s NOT IN (SELECT slot_name FROM pg_replication_slots)", slot, keepsWAL))
	}
	if keepsWAL && wal.ParseLSN(originals[name]) > wal.ParseLSN(local[name]) {
		position := "least(" + pgtext.Literal(originals[name]) + "::pg_lsn, pg_last_wal_replay_lsn())"
		statements = append(statements,
			"SELECT pg_replication_slot_advance(slot_name, "+position+")"+ifUnused+" AND restart_lsn < "+position)
	}
	return statements
}
