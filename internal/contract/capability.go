package contract

import "slices"

// Capability names one thing that a manager can do. An upgrade of statehook restarts no Pod, so a running manager
// may be older than the hooks. It ignores a field of the spec that it does not know, and still reports the spec as
// applied. The hooks therefore ask [Report.Can] before they rely on a feature.
//
// Running managers report these names, so a name never changes and is never reused.
type Capability string

const (
	// SynchronousReplication is spec.postgresql.synchronous.
	SynchronousReplication Capability = "synchronous-replication"
	// PlannedSwitchover is [Plan.Switchover], with the [Report.Roster] and the [Report.Spec] by which the hooks
	// choose a successor and the order of restarts.
	PlannedSwitchover Capability = "switchover"
	// Retirement is [Plan.Retiring] with [Report.Retired], and [Report.TooSmall]. It is needed to replace an
	// instance, or to give one up.
	Retirement Capability = "retirement"
	// ArchiveCheck is [Report.Archive]: a replica keeps WAL until it is archived, and a primary finds holes.
	ArchiveCheck Capability = "archive-check"
	// DiskSpaceControl is [Report.SpaceWarning], and limits on WAL that follow the size of its volume.
	DiskSpaceControl Capability = "disk-space"
	// ImpliedLibraries preloads the libraries that the spec's parameters configure, and creates their extensions.
	ImpliedLibraries Capability = "implied-libraries"
	// DatabaseSettings is spec.databases, and the SQL functions that Databases call.
	DatabaseSettings Capability = "database-settings"
	// FailoverTiming is spec.primaryLease, spec.failoverDelay and spec.switchoverDelay.
	FailoverTiming Capability = "failover-timing"
	// ZoneConstraint is spec.postgresql.syncReplicaElectionConstraint, with [Plan.Zones].
	ZoneConstraint Capability = "zones"
	// LogicalSlotFailover keeps logical replication slots on the replicas, and reports those that it cannot keep.
	LogicalSlotFailover Capability = "logical-slots"
	// ArchiveClient archives without barman-cloud, to any provider, with every compression and with tags.
	ArchiveClient Capability = "archive-client"
	// ReplicaBackup says that a base backup can be taken from the replicas of this primary.
	ReplicaBackup Capability = "replica-backup"
	// RecoverableRange reports what the store can restore.
	RecoverableRange Capability = "recoverable-range"
	// ColdSnapshot stops PostgreSQL while [Plan.Stopped] names the instance.
	ColdSnapshot Capability = "cold-snapshot"
	// Metrics serves metrics on [MetricsPort], by spec.monitoring.
	Metrics Capability = "metrics"
	// ManagedRoles is spec.managed.roles.
	ManagedRoles Capability = "managed-roles"
	// RequestedRoles is [RequestedRolesFile], with [Report.RoleProblems].
	RequestedRoles Capability = "requested-roles"
	// ServerSettings is pg_ident, ldap, replicationSlots and the other settings of the server that release 0.1.0 lacks.
	ServerSettings Capability = "server-settings"
	// OwnCertificates is spec.certificates.
	OwnCertificates Capability = "own-certificates"
	// VolumeGrowth is [Report.Growth].
	VolumeGrowth Capability = "volume-growth"
	// Fencing keeps PostgreSQL stopped while [Plan.Fenced] names the instance.
	Fencing Capability = "fencing"
	// Pooling lets Poolers look logins up.
	Pooling Capability = "pooling"
	// PoolerPause has the Poolers pause before a planned shutdown.
	PoolerPause Capability = "pooler-pause"
	// ReplicaCluster is spec.replica, with [Plan.Site] and [Report.Site].
	ReplicaCluster Capability = "replica-cluster"
	// MajorUpgrade is [Plan.Upgrade].
	MajorUpgrade Capability = "major-upgrade"
	// LogicalReplication keeps Publications and Subscriptions, and fills in [Report.Logical].
	LogicalReplication Capability = "logical-replication"
)

// Capabilities lists what the manager of this release can do. A new [Capability] is reported only once it is here.
func Capabilities() []Capability {
	return []Capability{
		SynchronousReplication,
		PlannedSwitchover,
		Retirement,
		ArchiveCheck,
		DiskSpaceControl,
		ImpliedLibraries,
		DatabaseSettings,
		FailoverTiming,
		ZoneConstraint,
		LogicalSlotFailover,
		ArchiveClient,
		ReplicaBackup,
		RecoverableRange,
		ColdSnapshot,
		Metrics,
		ManagedRoles,
		RequestedRoles,
		ServerSettings,
		OwnCertificates,
		VolumeGrowth,
		Fencing,
		Pooling,
		PoolerPause,
		ReplicaCluster,
		MajorUpgrade,
		LogicalReplication,
	}
}

// Protocol is what release 0.1.0 has in place of capabilities. Its hooks take a manager that reports
// less for one that can do nothing, so every manager goes on reporting it. It never changes again.
const Protocol = 1

// protocolCapabilities is what [Protocol] stands for in the report of a manager of release 0.1.0.
var protocolCapabilities = []Capability{SynchronousReplication, PlannedSwitchover, Retirement}

// Can reports whether the manager that wrote the report has a capability.
func (r Report) Can(capability Capability) bool {
	if len(r.Capabilities) == 0 && r.Protocol >= Protocol {
		return slices.Contains(protocolCapabilities, capability)
	}
	return slices.Contains(r.Capabilities, capability)
}
