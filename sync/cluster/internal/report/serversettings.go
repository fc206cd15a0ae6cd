package report

import (
	"reflect"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

// serverSettings warns of those that weaken a safety rule, the gravest first. It also names a manager that ignores one.
func serverSettings(state *observe.State, lineup plan.Lineup, conditions condition.Reporter) {
	spec := state.Spec
	if old := state.Instances.Lacking(contract.ServerSettings); old != nil {
		if fields := newServerSettings(spec); len(fields) > 0 {
			condition.ManagerTooOld(conditions.Stall, condition.ConfigApplied, old.Name,
				"cannot apply "+commaList(fields))
		}
	}

	synchronous := spec.PostgreSQL.Synchronous
	hasReplicas := *spec.Instances > 1
	if hasReplicas && synchronous.IsRequired() && synchronous.Quorum() == 0 {
		conditions.Warn(condition.SafeSettings, "CommitsMayBeOutside",
			"A failover may lose acknowledged commits, because standbys outside the Cluster are enough to confirm "+
				"them: %s. To rule that out, raise spec.postgresql.synchronous.number to %d.",
			commaList(synchronous.Outsiders()), len(synchronous.Outsiders())+1)
	}
	for _, one := range lineup.Active() {
		if undone := one.Report.UndoneParameters; len(undone) > 0 {
			conditions.Warn(condition.SafeSettings, "AlterSystemUndone",
				"%s has undone an ALTER SYSTEM of %s within the last hour, because statehook relies on another "+
					"value. It may have been in force for a moment. Change the Cluster's spec instead.",
				one.Name, commaList(undone))
		}
		if failure := one.Report.SlotCopyFailure; failure != "" {
			conditions.Warn(condition.SafeSettings, "SlotNotCopied",
				"A failover to %s may lose a physical replication slot, which it cannot copy: %s.", one.Name, failure)
		}
	}
	if hasReplicas && !spec.ReplicationSlots.HighAvailability.AreKept() {
		conditions.Warn(condition.SafeSettings, "NoReplicaSlots",
			"The primary keeps no WAL for its replicas beyond wal_keep_size, so one that falls further behind needs "+
				"the archive, or is replaced. Remove spec.replicationSlots.highAvailability.enabled to keep slots.")
	}
}

// newServerSettings names the fields in use that need [contract.ServerSettings].
func newServerSettings(spec *v1alpha1.ClusterSpec) []string {
	var fields []string
	add := func(field string, isUsed bool) {
		if isUsed {
			fields = append(fields, field)
		}
	}
	add("spec.logLevel", spec.LogLevel != "")
	add("spec.podSelectorRefs", len(spec.PodSelectors) > 0)
	add("spec.replicationSlots", !reflect.ValueOf(spec.ReplicationSlots).IsZero())
	add("spec.smartShutdownTimeout", spec.SmartShutdownTimeout > 0)
	add("spec.postgresql.enableAlterSystem", spec.PostgreSQL.EnableAlterSystem != nil)
	add("spec.postgresql.ldap", spec.PostgreSQL.LDAP != nil)
	add("spec.postgresql.pg_ident", len(spec.PostgreSQL.PgIdent) > 0)
	if synchronous := spec.PostgreSQL.Synchronous; synchronous != nil {
		const path = "spec.postgresql.synchronous."
		add(path+"failoverQuorum", synchronous.PreferredQuorum() > 0)
		add(path+"maxStandbyNamesFromCluster", synchronous.MaxStandbyNamesFromCluster != nil)
		add(path+"standbyNamesPre or standbyNamesPost", len(synchronous.Outsiders()) > 0)
	}
	return fields
}
