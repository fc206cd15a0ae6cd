package cluster

import (
	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
)

// The conditions of a Cluster, beside the ones that every kind has.
const (
	ConditionSecretsReady     = condition.SecretsReady
	ConditionVolumesReady     = condition.VolumesReady
	ConditionVolumesSized     = condition.VolumesSized
	ConditionVolumeAttributes = condition.VolumeAttributes
	ConditionInitialized      = condition.Initialized
	ConditionConfigApplied    = condition.ConfigApplied
	ConditionInstancesReady   = condition.InstancesReady
	ConditionInstancesScaled  = condition.InstancesScaled
	ConditionSwitchedOver     = condition.SwitchedOver
	ConditionBootstrapApplied = condition.BootstrapApplied
	ConditionReferencesFound  = condition.ReferencesFound
	ConditionPodsCreated      = condition.PodsCreated
	// ConditionContinuousArchiving says whether a recovery from the archive would reach the present.
	ConditionContinuousArchiving = condition.ContinuousArchiving
	// ConditionDiskSpace is present while a volume is nearly full, or a manager is too old to tell.
	// It has no bearing on Ready.
	ConditionDiskSpace = condition.DiskSpace
	// ConditionVolumesInUse is present while there are PVCs of an instance that was replaced for a lost node.
	// It has no bearing on Ready.
	ConditionVolumesInUse = condition.VolumesInUse
	// ConditionZonesApart says whether spec.postgresql.syncReplicaElectionConstraint can be met.
	ConditionZonesApart = condition.ZonesApart
	// ConditionLogicalSlots says whether logical replication slots would survive a change of primary.
	// It has no bearing on Ready.
	ConditionLogicalSlots = condition.LogicalSlots
	// ConditionRestored says how far spec.restore has come.
	ConditionRestored = condition.Restored
	// ConditionVolumesKept is present while there are PVCs that a restore in place has set aside.
	// It has no bearing on Ready.
	ConditionVolumesKept = condition.VolumesKept
	// ConditionMonitoring is present while a part of spec.monitoring does not work. It has no bearing on Ready.
	ConditionMonitoring = condition.Monitoring
	// ConditionSafeSettings is present while a setting weakens a safety rule. It has no bearing on Ready.
	ConditionSafeSettings = condition.SafeSettings
	// ConditionCertificatesValid says whether the certificates of spec.certificates can be used.
	ConditionCertificatesValid = condition.CertificatesValid
	// ConditionVolumesGrowing is about the volumes that grow by themselves.
	ConditionVolumesGrowing = condition.VolumesGrowing
	// ConditionHibernated says how far a hibernation has come.
	ConditionHibernated = condition.Hibernated
	// ConditionFenced says whether the instances that the user has fenced are stopped.
	ConditionFenced = condition.Fenced
	// ConditionFollowing says whether a replica cluster follows its source.
	ConditionFollowing = condition.Following
	// ConditionPromoted says how far the promotion of a replica cluster has come.
	ConditionPromoted = condition.Promoted
	// ConditionUpgraded says how far a major upgrade has come.
	ConditionUpgraded = condition.Upgraded
	// ConditionServicesReady says whether the Services of spec.managed.services.additional are as the spec asks.
	ConditionServicesReady = condition.ServicesReady
)

// DefaultPostgresImage is CloudNativePG's "system" flavour.
const DefaultPostgresImage = "ghcr.io/cloudnative-pg/postgresql:18.6-system-trixie"

// Request is a hook call for a Cluster.
type Request = mc.Request[*v1alpha1.Cluster]

// Settings are the service's own, and apply to every Cluster.
type Settings struct {
	// OperatorImage holds the manager binary.
	OperatorImage string
	// OperatorVersion is recorded on the children.
	OperatorVersion string
	// CreateAnyService adds the Service <name>-any, and makes it the subdomain of the Pods.
	CreateAnyService bool
	// DefaultImage is for a new Cluster without spec.imageName. Empty means [DefaultPostgresImage].
	DefaultImage string
	// AssignedUsers runs a new Cluster that names no user as the one that OpenShift assigns to its namespace.
	AssignedUsers bool
	// ClusterDomain is the DNS domain of the Kubernetes cluster. Empty means cluster.local.
	ClusterDomain string
	// ManagerEvents lets the managers create Events.
	ManagerEvents bool
}
