// Package build is the last step of a Cluster's sync. A function for each child turns the spec and one entry of
// the plan into an object. It decides nothing, reports no condition, and touches nothing.
package build

import (
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

// Children returns every child that a plan asks for.
func Children(cluster *observe.Cluster, decided *plan.Plan) []mc.Object {
	children := secrets(cluster, decided.Credentials)
	children = append(children, managersAccess(cluster, decided.Access)...)
	for _, wanted := range decided.Services {
		children = append(children, service(cluster, wanted))
	}
	if decided.PodMonitor {
		children = append(children, podMonitor(cluster))
	}
	if decided.Budget != nil {
		children = append(children, budget(cluster, *decided.Budget))
	}
	for _, wanted := range decided.Claims {
		children = append(children, claim(cluster.For(wanted.Instance), wanted))
	}
	for _, applied := range decided.KeptClaims {
		children = append(children, keptClaim(cluster, applied))
	}
	for _, applied := range decided.OutdatedCopies {
		children = append(children, withPresentRecord(cluster, applied))
	}
	for _, wanted := range decided.Jobs {
		buildJob := job
		if wanted.Origin.Role == names.JobUpgrade {
			buildJob = upgradeJob
		}
		children = append(children, buildJob(cluster.For(wanted.Instance), wanted))
	}
	for _, wanted := range decided.Pods {
		children = append(children, pod(cluster.For(wanted.Instance), wanted))
	}
	if decided.Config != nil {
		children = append(children, configMap(cluster, decided.Config))
	}
	return children
}
