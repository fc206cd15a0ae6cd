package replication

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// LogicalSlots are the users' logical replication slots on one instance.
type LogicalSlots struct{ Layout postgres.Layout }

func (l LogicalSlots) dataDir() string { return l.Layout.Path(contract.DataDir) }

// Exist reads the files, so it needs no running server, and costs a Cluster without such slots no query.
func (l LogicalSlots) Exist() bool {
	slots, err := postgres.ReadSlots(l.dataDir())
	return err != nil || slices.ContainsFunc(slots, func(slot postgres.Slot) bool { return slot.Logical })
}

func (l LogicalSlots) hasSlotSync() bool {
	major, _ := postgres.MajorVersionOf(l.dataDir())
	return major >= v1alpha1.FirstVersionWithSlotSync
}

// Obstacle says why the replicas copy no slot. It is empty if they do.
func (l LogicalSlots) Obstacle(spec *v1alpha1.ClusterSpec) string {
	if !l.hasSlotSync() {
		return fmt.Sprintf("replicas can copy slots only from PostgreSQL %d on", v1alpha1.FirstVersionWithSlotSync)
	}
	if setting := spec.SettingAgainstSlotSync(); setting != "" {
		return "the value of " + setting + " keeps replicas from copying slots"
	}
	return ""
}

// The columns that older versions lack are read through JSON, where they are simply NULL. A copy is temporary until
// the standby could decode from its position. A slot that is still being made has no confirmed position.
const listLogicalSlots = `
SELECT slot_name, CASE
    WHEN wal_status = 'lost' OR fields->>'invalidation_reason' IS NOT NULL THEN 'invalidated'
    WHEN pg_is_in_recovery() AND fields->>'synced' = 'true' THEN 'copy'
    WHEN pg_is_in_recovery() THEN 'own'
    WHEN fields->>'failover' = 'true' THEN 'failover'
    ELSE 'unmarked' END
FROM pg_replication_slots slot, to_jsonb(slot) fields
WHERE slot_type = 'logical' AND NOT temporary AND (confirmed_flush_lsn IS NOT NULL OR wal_status = 'lost')
ORDER BY slot_name`

const listAwaitedSlots = `
SELECT name, EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = name AND active)
FROM regexp_split_to_table(lower(current_setting('synchronized_standby_slots', true)), '[\s,"]+') name
WHERE name <> '' AND NOT pg_is_in_recovery() ORDER BY name`

// Query runs one statement on the Pod's own server.
type Query func(ctx context.Context, statement string) ([][]string, error)

// Read asks the server for its slots, in either role.
func (l LogicalSlots) Read(ctx context.Context, query Query) (report contract.LogicalSlotReport, err error) {
	slots, err := query(ctx, listLogicalSlots)
	if err != nil {
		return report, fmt.Errorf("listing the logical slots: %w", err)
	}
	byState := map[string][]string{}
	for _, row := range slots {
		byState[row[1]] = append(byState[row[1]], row[0])
	}
	report = contract.LogicalSlotReport{
		Failover:    byState["failover"],
		Unmarked:    byState["unmarked"],
		Invalidated: byState["invalidated"],
		Copies:      byState["copy"],
		Own:         byState["own"],
	}
	awaited, err := query(ctx, listAwaitedSlots)
	if err != nil {
		return report, fmt.Errorf("reading synchronized_standby_slots: %w", err)
	}
	for _, row := range awaited {
		report.WaitsFor = append(report.WaitsFor, row[0])
		if isActive := row[1] == "t"; !isActive {
			report.HeldUpBy = append(report.HeldUpBy, row[0])
		}
	}
	return report, nil
}

// MarkForFailover has the replicas copy one of the primary's slots. PostgreSQL changes a slot only while nobody reads
// it. So a slot that is in use is left as it is, unless its consumer may be disconnected.
func (l LogicalSlots) MarkForFailover(ctx context.Context, query Query, slot string, disconnect bool) error {
	consumer := "FROM pg_replication_slots WHERE active AND slot_name = " + pgtext.Literal(slot)
	statements := []string{"ALTER_REPLICATION_SLOT " + pgtext.Identifier(slot) + " (FAILOVER true)"}
	if disconnect {
		// The change follows at once, and so gets the slot before the consumer is back.
		statements = slices.Insert(statements, 0, "SELECT pg_terminate_backend(active_pid) "+consumer)
	} else if inUse, err := query(ctx, "SELECT slot_name "+consumer); err != nil || len(inUse) > 0 {
		return err
	}
	slog.Info("turning failover on for a logical slot", "slot", slot)
	parameters := map[string]string{"replication": "database"}
	_, err := l.Layout.Session(ctx, postgres.MaintenanceDatabase, parameters, statements...)
	return err
}

// PrimaryParameters keep a primary's consumers behind the replicas that use the given slots.
func PrimaryParameters(slots []string) map[string]string {
	if len(slots) == 0 {
		return nil
	}
	return map[string]string{"synchronized_standby_slots": strings.Join(slots, ",")}
}

// StandbyParameters have a standby copy the primary's slots. The feedback keeps the catalog rows that the copies need.
func StandbyParameters() map[string]string {
	return map[string]string{"sync_replication_slots": "on", "hot_standby_feedback": "on"}
}
