// Package report tells users how a Cluster is doing: the status, and the conditions that belong to no operation.
// It cannot change the plan, and touches nothing.
package report

import (
	"slices"

	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

// Status counts the instances, sorts their PVCs into lists, and says what can be recovered.
func Status(state *observe.State, lineup plan.Lineup) *v1alpha1.ClusterStatus {
	status := &v1alpha1.ClusterStatus{Image: state.Spec.ImageName, KeptPVC: state.KeptClaims()}
	status.SiteStatus = siteStatus(state)
	fillRecoverableRange(status, state)
	for _, one := range lineup.All() {
		if one.DataClaim != nil && one.Phase != observe.Detached {
			status.Instances++
		}
		if mc.PodReady(one.Pod) {
			status.ReadyInstances++
		}
		// During a failover, two Pods may be seen with the label. The ready one counts.
		if one.HasPrimaryLabel() && (status.CurrentPrimary == "" || mc.PodReady(one.Pod)) {
			status.CurrentPrimary = one.Name
		}
		isActive := slices.Contains(lineup.Active(), one)
		for _, claim := range one.Claims {
			switch {
			case !isActive:
				status.UnusablePVC = append(status.UnusablePVC, claim.Name)
			case one.Phase == observe.Initializing:
				status.InitializingPVC = append(status.InitializingPVC, claim.Name)
			case one.Pod == nil:
				status.DanglingPVC = append(status.DanglingPVC, claim.Name)
			case claim.IsGrowing():
				status.ResizingPVC = append(status.ResizingPVC, claim.Name)
			default:
				status.HealthyPVC = append(status.HealthyPVC, claim.Name)
			}
		}
	}
	return status
}
