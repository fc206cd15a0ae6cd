package decide

import (
	"cmp"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/report"
)

// unknownSource stands in for one that was taken out of the spec while the ConfigMap was lost. Nothing can be proved
// with it, so the promotion needs the user's word.
var unknownSource = &v1alpha1.ExternalCluster{Name: "unknown"}

// followSite tells the managers whether the Cluster is to follow a source or to accept writes. They carry out the
// demotion or the promotion, and only they can tell whether that loses commits.
func followSite(state *observe.State, d *draft) {
	last := state.LastSitePlan()
	switch {
	case state.Spec.IsReplicaCluster():
		d.site = planFollowing(last, state)
	case !state.Initialized:
		// The bootstrap makes a primary's data.
		d.site = contract.SitePlan{}
	case last.Follow || last.IsPromoting():
		d.site = planPromotion(last, state)
	default:
		d.site = last
	}
	if !state.Pauses.Hibernate || len(state.Instances.Where(hasPod)) > 0 {
		report.Site(state, d.site, d.conditions)
	}
}

func hasPod(one *observe.Instance) bool { return one.Pod != nil }

// planFollowing leaves the last plan as it is while a demotion would be unsafe.
func planFollowing(last contract.SitePlan, state *observe.State) contract.SitePlan {
	if state.FollowsItself() && state.Initialized {
		return last
	}
	plan := contract.SitePlan{
		Epoch:         last.Epoch,
		Follow:        true,
		Source:        withServerName(state.Spec.ReplicaSource()),
		MinApplyDelay: state.Spec.ReplicaCluster.ApplyDelay(),
	}
	if !last.Follow {
		// An old manager would take over from the demoted primary, and accept writes. So would staged instances.
		if state.UnableToFollow() != nil || state.Staged != nil {
			return last
		}
		plan.Epoch = contract.NextEpoch(state.HighestSiteEpoch(), state.Objects.Now)
	}
	// A word that was left in the manifest must not reach the managers before they have reported that divergence.
	word := state.Annotations[v1alpha1.RewindAnnotation]
	if word == state.Divergence() || (last.Follow && word == last.Rewind) {
		plan.Rewind = word
	}
	return plan
}

// planPromotion keeps the source that was followed, since the edit that asks for the promotion may remove or change it.
func planPromotion(last contract.SitePlan, state *observe.State) contract.SitePlan {
	plan := contract.SitePlan{
		Epoch:         last.Epoch,
		Source:        cmp.Or(last.Source, withServerName(state.Spec.ReplicaSource()), unknownSource),
		MinApplyDelay: last.MinApplyDelay,
	}
	if last.Follow {
		plan.Epoch = contract.NextEpoch(state.HighestSiteEpoch(), state.Objects.Now)
	}
	if replica := state.Spec.ReplicaCluster; replica != nil {
		plan.PromotionToken = replica.PromotionToken
		if replica.Source == plan.Source.Name {
			plan.Source = correctedSource(plan.Source, withServerName(state.Spec.ReplicaSource()))
		}
	}
	word := state.Annotations[v1alpha1.AcceptLossAnnotation]
	plan.SkipArchive = word == report.ConsentWithoutArchive(plan.Epoch)
	plan.AcceptLoss = word == report.Consent(plan.Epoch) || plan.SkipArchive
	return plan
}

// correctedSource lets the user mend the source of a promotion that waits. Its archive cannot be taken away, because
// that may hold commits which the Cluster has yet to replay.
func correctedSource(followed, inSpec *v1alpha1.ExternalCluster) *v1alpha1.ExternalCluster {
	corrected := *inSpec
	corrected.BarmanObjectStore = cmp.Or(inSpec.BarmanObjectStore, followed.BarmanObjectStore)
	return &corrected
}

// withServerName returns a copy whose archive names its folder. It takes nil.
func withServerName(source *v1alpha1.ExternalCluster) *v1alpha1.ExternalCluster {
	if source == nil {
		return nil
	}
	named := *source
	named.BarmanObjectStore = source.BarmanObjectStore.Named(source.Name)
	named.Plugin = nil
	return &named
}

// sourceFiles are the Secrets of the source in the managers' plan, which the spec may no longer name. A file that is
// nil here stays as it is.
func sourceFiles(state *observe.State) map[string][]byte {
	source := state.Memory.Plan.Site.Source
	if source == nil {
		return nil
	}
	files := map[string][]byte{}
	for _, ref := range append(source.SecretRefs(), source.BarmanObjectStore.SecretRefs()...) {
		files[contract.SecretFile(ref)] = state.ReferencedValue(ref)
	}
	return files
}

// refusesReplicaBootstrap says why spec.bootstrap cannot make the first data of a replica cluster, if it cannot.
func refusesReplicaBootstrap(one *observe.Instance, state *observe.State, d *draft) bool {
	faults := state.Spec.ValidateReplicaBootstrap()
	if len(faults) == 0 {
		return false
	}
	d.conditions.Stall(condition.Initialized, "WrongBootstrap", "%v", faults.ToAggregate())
	d.ReleaseJobs(one)
	return true
}

// refusesRestore says why a restore in place, or its undo, is not carried out on a replica cluster.
func refusesRestore(state *observe.State, conditions condition.Reporter) bool {
	if !state.IsReplicaSite() {
		return false
	}
	conditions.Stall(condition.Restored, "ReplicaCluster",
		"spec.restore cannot be carried out on a replica cluster, whose data must stay its source's. "+
			"Take it back, or it is carried out after the next promotion.")
	return true
}
