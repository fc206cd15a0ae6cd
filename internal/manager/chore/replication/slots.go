// Package replication is what a primary needs for its replicas: their login, their slots, the list of those that
// a commit waits for, and their copies of users' slots. It sends SQL to the Pod's own server, and reads the files of
// its slots.
package replication

import (
	"context"
	"slices"
	"strings"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// Slots are the managers' replication slots on one instance. Each call has the time limit of [postgres.Layout.Execute].
type Slots struct {
	Layout postgres.Layout
	// Setting is the spec's.
	Setting v1alpha1.ReplicaSlots
}

// The replication role may run what pg_rewind and backups need. It can read all data anyway.
const createReplicationRole = `
DO $$ DECLARE routine regprocedure; BEGIN
  IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'streaming_replica' AND rolreplication
                 AND pg_has_role(oid, 'pg_read_all_settings', 'member')) THEN
    IF to_regrole('streaming_replica') IS NULL THEN CREATE ROLE streaming_replica; END IF;
    ALTER ROLE streaming_replica LOGIN REPLICATION PASSWORD NULL;
    GRANT pg_read_all_settings, pg_read_all_stats TO streaming_replica;
    FOR routine IN SELECT oid FROM pg_proc WHERE pronamespace = 'pg_catalog'::regnamespace AND proname IN (
      'pg_ls_dir', 'pg_stat_file', 'pg_read_binary_file', 'pg_control_checkpoint', 'pg_switch_wal',
      'pg_create_restore_point', 'pg_backup_start', 'pg_backup_stop', 'pg_start_backup', 'pg_stop_backup')
    LOOP EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO streaming_replica', routine); END LOOP;
  END IF;
END $$`

// KeepFor is for a primary. It lets the plan's other instances log in, and keeps a slot for each, so that no WAL goes
// before they have it.
func (s Slots) KeepFor(ctx context.Context, plan contract.Plan) error {
	if err := s.Layout.Execute(ctx, createReplicationRole); err != nil {
		return err
	}
	return s.KeepOnStandbyFor(ctx, plan)
}

// KeepOnStandbyFor is the part of [Slots.KeepFor] that writes no WAL, for a designated primary.
func (s Slots) KeepOnStandbyFor(ctx context.Context, plan contract.Plan) error {
	var slots []string
	for _, instance := range slices.Concat(plan.Members, plan.Joining) {
		if instance != s.Layout.Instance && s.Setting.AreKept() {
			slots = append(slots, contract.ReplicaSlot(s.Setting, instance))
		}
	}
	return s.Layout.Execute(ctx, s.dropOtherSlots(slots), createMissingSlots(slots))
}

// DropAll is for a standby. The slots from its time as the primary would keep WAL for ever.
func (s Slots) DropAll(ctx context.Context) error {
	return s.Layout.Execute(ctx, s.dropOtherSlots(nil))
}

func createMissingSlots(slots []string) string {
	return "SELECT pg_create_physical_replication_slot(name, true) FROM unnest(" + textArray(slots) + ") name " +
		"WHERE name NOT IN (SELECT slot_name FROM pg_replication_slots)"
}

// dropOtherSlots also drops those that have lost their WAL. PostgreSQL 18 never lets a replica use
// one again, even after it has caught up from the archive.
func (s Slots) dropOtherSlots(kept []string) string {
	return "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots " +
		"WHERE slot_type = 'physical' AND NOT active " +
		"AND slot_name ~ " + pgtext.Literal(contract.ReplicaSlotPattern(s.Setting, s.Layout.Cluster)) + " " +
		"AND (wal_status = 'lost' OR slot_name <> ALL (" + textArray(kept) + "))"
}

func textArray(slots []string) string {
	return pgtext.Literal("{"+strings.Join(slots, ",")+"}") + "::text[]"
}
