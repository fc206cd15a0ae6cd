package v1alpha1

import (
	"cmp"
	"math"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/internal/valid"
)

// Annotations by which a Cluster's user agrees to lose commits. A condition gives the value, which is good for one
// occasion only.
const (
	// AcceptLossAnnotation promotes a replica cluster that may lack some of its source's commits.
	AcceptLossAnnotation = api.KeyPrefix + "accept-loss"
	// RewindAnnotation has a former primary site discard the commits that its source never received.
	RewindAnnotation = api.KeyPrefix + "rewind"
)

// ReplicaCluster says which site accepts writes, and whom this one follows.
type ReplicaCluster struct {
	// Source is the entry of spec.externalClusters to follow. The write-ahead log (WAL) is streamed from its
	// connectionParameters, read from its archive, or both.
	// +kubebuilder:validation:MinLength=1
	Source string `json:"source"`
	// Enabled makes the Cluster follow source. A change to false promotes it, and a change to true demotes it. It
	// cannot be combined with primary. With neither, the Cluster follows.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`
	// Primary names the site that accepts writes. The Cluster follows source unless that is self.
	// +optional
	Primary string `json:"primary,omitempty"`
	// Self is this site's name, for comparison with primary. The default is the Cluster's name.
	// +optional
	Self string `json:"self,omitempty"`
	// PromotionToken is the status.demotionToken of the former primary site. With it, a promotion waits until the
	// Cluster has replayed all that the token stands for. A promotion does not need it.
	// +optional
	PromotionToken string `json:"promotionToken,omitempty"`
	// MinApplyDelay keeps the Cluster behind its source by this long, such as 8h. It cannot be combined with
	// promotionToken.
	// +optional
	MinApplyDelay *metav1.Duration `json:"minApplyDelay,omitempty"`
}

// SiteStatus is the part of a Cluster's status that is about spec.replica.
type SiteStatus struct {
	// Replica is set for a Cluster that has spec.replica, or that is being promoted.
	// +optional
	Replica *ReplicaStatus `json:"replica,omitempty"`
	// DemotionToken says where the WAL of a demoted Cluster ends. It can be given to the next primary site as
	// spec.replica.promotionToken.
	// +optional
	DemotionToken string `json:"demotionToken,omitempty"`
}

// ReplicaStatus says which role a site has, and how far it is behind its source.
type ReplicaStatus struct {
	// Role is Primary, Demoting, Replica or Promoting.
	Role SiteRole `json:"role"`
	// Source is the entry of spec.externalClusters that the Cluster follows.
	// +optional
	Source string `json:"source,omitempty"`
	// Streaming is true while the WAL comes from the source's server, and not from its archive.
	// +optional
	Streaming bool `json:"streaming,omitempty"`
	// LagSeconds is how far the replay is behind the source, rounded down to a power of two. It is 0 below 64 seconds,
	// and absent while the Cluster does not follow.
	// +optional
	LagSeconds *int64 `json:"lagSeconds,omitempty"`
	// LagBytes is the same lag in bytes of WAL. It is 0 below 64 MiB.
	// +optional
	LagBytes *int64 `json:"lagBytes,omitempty"`
}

// SiteRole is what a Cluster does among the sites that hold the same data.
type SiteRole string

// The values of [ReplicaStatus.Role].
const (
	SitePrimary   SiteRole = "Primary"
	SiteDemoting  SiteRole = "Demoting"
	SiteReplica   SiteRole = "Replica"
	SitePromoting SiteRole = "Promoting"
)

// IsReplicaCluster reports whether the spec asks to follow another server. It must have its defaults.
func (s *ClusterSpec) IsReplicaCluster() bool {
	switch r := s.ReplicaCluster; {
	case r == nil:
		return false
	case r.Enabled != nil:
		return *r.Enabled
	default:
		return r.Primary == "" || r.Primary != r.Self
	}
}

// ReplicaSource returns the external cluster that spec.replica names, even if the Cluster does not follow it now. It
// is nil without spec.replica.
func (s *ClusterSpec) ReplicaSource() *ExternalCluster {
	if s.ReplicaCluster == nil {
		return nil
	}
	return s.ExternalCluster(s.ReplicaCluster.Source)
}

// ApplyDelay is minApplyDelay, or 0. The receiver may be nil.
func (r *ReplicaCluster) ApplyDelay() time.Duration {
	if r == nil || r.MinApplyDelay == nil {
		return 0
	}
	return r.MinApplyDelay.Duration
}

func (r *ReplicaCluster) setDefaults(cluster string) {
	if r != nil {
		r.Self = cmp.Or(r.Self, cluster)
	}
}

// maxApplyDelay is the limit of PostgreSQL's recovery_min_apply_delay.
const maxApplyDelay = math.MaxInt32 * time.Millisecond

func (c *Cluster) validateReplicaCluster(path *field.Path) field.ErrorList {
	spec := &c.Spec
	r := spec.ReplicaCluster
	if r == nil {
		return nil
	}
	path = path.Child("replica")
	isSite := func(name string) bool { return name == "" || name == c.Name || spec.ExternalCluster(name) != nil }
	const mustBeSite = "must be the Cluster's name, or that of an entry of spec.externalClusters"
	source := spec.ReplicaSource()
	canBeFollowed := source != nil && (len(source.ConnectionParameters) > 0 || source.hasArchive())
	delay := r.ApplyDelay()
	return slices.Concat(
		valid.If(canBeFollowed, path.Child("source"), r.Source,
			"must name an entry of spec.externalClusters that has connectionParameters or an archive"),
		valid.If(isSite(r.Self), path.Child("self"), r.Self, mustBeSite),
		valid.If(isSite(r.Primary), path.Child("primary"), r.Primary, mustBeSite),
		valid.If(r.Enabled == nil || r.Primary == "", path.Child("enabled"), valid.Omitted, "excludes primary"),
		valid.If(delay >= 0 && delay <= maxApplyDelay,
			path.Child("minApplyDelay"), delay.String(), "must be from 0s to 596h"),
		spec.validatePromotionToken(path.Child("promotionToken")))
}

func (s *ClusterSpec) validatePromotionToken(path *field.Path) field.ErrorList {
	r := s.ReplicaCluster
	switch {
	case r.PromotionToken == "":
		return nil
	case r.MinApplyDelay != nil:
		return valid.Invalid(path, valid.Omitted, "excludes minApplyDelay")
	case s.IsReplicaCluster():
		return valid.Invalid(path, valid.Omitted, "is only for the site that is to accept writes; remove it")
	}
	if _, err := ParseDemotionToken(r.PromotionToken); err != nil {
		return valid.Invalid(path, valid.Omitted, "must be another Cluster's status.demotionToken: "+err.Error())
	}
	return nil
}

// ValidateReplicaBootstrap names what keeps a Cluster without data from starting as a replica cluster. A Cluster that
// has data can be demoted whatever its bootstrap was.
func (s *ClusterSpec) ValidateReplicaBootstrap() field.ErrorList {
	if !s.IsReplicaCluster() {
		return nil
	}
	path := field.NewPath("spec", "bootstrap")
	recovery := s.Bootstrap.Recovery
	switch {
	case recovery == nil && s.Bootstrap.PgBaseBackup == nil:
		return valid.Invalid(path, valid.Omitted,
			"a new replica cluster must start from a copy of its source; write pg_basebackup or recovery")
	case s.Bootstrap.FromOwnArchive:
		return valid.Invalid(path.Child("fromOwnArchive"), true,
			"a new replica cluster must start from a copy of its source; remove it, and archive under a new serverName")
	case recovery != nil && recovery.RecoveryTarget != nil:
		target := *recovery.RecoveryTarget
		onlyPicksBackup := target == RecoveryTarget{BackupID: target.BackupID}
		return valid.If(onlyPicksBackup, path.Child("recovery", "recoveryTarget"), valid.Omitted,
			"a replica cluster replays all WAL, so only backupID may be set; to lag, write replica.minApplyDelay")
	}
	return nil
}
