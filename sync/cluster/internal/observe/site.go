package observe

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
)

// SiteReport is what the holder of the Lease says about following a source. It is zero while there is no holder.
func (s *State) SiteReport() contract.SiteReport {
	if holder := s.siteHolder(); holder != nil {
		return holder.Report.Site
	}
	return contract.SiteReport{}
}

// siteHolder need not be ready, as it is not while it is demoted. Of two Pods with the label, the one that has acted
// on the later plan counts.
func (s *State) siteHolder() *Instance {
	holder := s.Primary
	for _, one := range s.Instances.Where((*Instance).HasPrimaryLabel) {
		if holder == nil || one.Report.Site.Epoch > holder.Report.Site.Epoch {
			holder = one
		}
	}
	return holder
}

// HighestSiteEpoch is the highest that the last plan or any manager has.
func (s *State) HighestSiteEpoch() int64 {
	highest := s.Memory.Plan.Site.Epoch
	for _, one := range s.Instances {
		highest = max(highest, one.Report.Site.Epoch)
	}
	return highest
}

// LastSitePlan is the plan in the ConfigMap, unless the managers are ahead of it. They are once a promotion is done,
// and also if the ConfigMap is stale or was lost.
func (s *State) LastSitePlan() contract.SitePlan {
	last, holder := s.Memory.Plan.Site, s.siteHolder()
	if holder == nil || holder.Report.Site.Epoch < last.Epoch {
		return last
	}
	report := holder.Report.Site
	isAhead := report.Epoch > last.Epoch
	acceptsWrites := report.Phase == contract.SiteWritable && holder.Report.Timeline != 0
	switch {
	case report.Phase != contract.SiteWritable && (isAhead || last.Source == nil):
		return contract.SitePlan{Epoch: report.Epoch, Follow: true, Source: last.Source}
	case acceptsWrites && (isAhead || last.IsPromoting()):
		return contract.SitePlan{Epoch: report.Epoch}
	}
	return last
}

// SiteRole sets what the spec asks for against what the managers have done.
func (s *State) SiteRole() v1alpha1.SiteRole {
	last := s.LastSitePlan()
	if !s.Spec.IsReplicaCluster() {
		if s.Initialized && (last.Follow || last.IsPromoting()) {
			return v1alpha1.SitePromoting
		}
		return v1alpha1.SitePrimary
	}
	holder := s.siteHolder()
	mayAcceptWrites := holder != nil && holder.Report.Site.Phase == contract.SiteWritable && holder.Report.Timeline != 0
	if s.Initialized && (!last.Follow || mayAcceptWrites || s.SiteReport().Phase == contract.SiteDemoting) {
		return v1alpha1.SiteDemoting
	}
	return v1alpha1.SiteReplica
}

// IsReplicaSite is true from the request for a demotion until the end of a promotion. Nothing can be written meanwhile.
func (s *State) IsReplicaSite() bool { return s.SiteRole() != v1alpha1.SitePrimary }

// Divergence is the [contract.SiteReport.Divergence] of the holder of the Lease, or else of any instance.
func (s *State) Divergence() string {
	divergence := s.SiteReport().Divergence
	for _, one := range s.Instances.Where((*Instance).IsActive) {
		divergence = cmp.Or(divergence, one.Report.Site.Divergence)
	}
	return divergence
}

// UnableToFollow returns an instance whose manager would accept writes whatever the plan says, or nil. A manager that
// has yet to report counts if another statehook has made its Pod.
func (s *State) UnableToFollow() *Instance {
	isPresentRelease := func(container corev1.Container) bool { return container.Image == s.Settings.OperatorImage }
	return s.Instances.First(func(one *Instance) bool {
		if one.Pod == nil || one.Phase == Detached || one.Report.Can(contract.ReplicaCluster) {
			return false
		}
		return one.Lacks(contract.ReplicaCluster) || !slices.ContainsFunc(one.Pod.Spec.InitContainers, isPresentRelease)
	})
}

// FollowsItself reports whether spec.replica.source has the Cluster's own archive, as it does if serverName is missing
// from a plugin.
func (s *State) FollowsItself() bool {
	source, own := s.Spec.ReplicaSource(), s.Spec.Backup.BarmanObjectStore
	return own != nil && own.Named(s.Name).Address() == source.BarmanObjectStore.Named(source.Name).Address()
}

// BeganAsReplica reports whether the data was copied for a replica cluster, and so has its source's passwords.
func (s *State) BeganAsReplica() bool {
	if !s.Initialized {
		return s.Spec.IsReplicaCluster()
	}
	provenance, _ := recordedProvenance(s)
	return provenance.AsReplica
}
