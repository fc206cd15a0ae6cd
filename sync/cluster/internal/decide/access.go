package decide

import (
	"slices"

	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
)

// jobsWithProgress are the roles of the Jobs whose manager writes its progress on the Job.
var jobsWithProgress = []string{
	names.JobImport,
	names.JobFullRecovery,
	names.JobSnapshotRecovery,
	names.JobBaseBackup,
	names.JobJoin,
	names.JobUpgrade,
}

// grantAccess names the managers' Leases, the Pods that they may label, and the existing Jobs that they may annotate.
func grantAccess(state *observe.State, d *draft) {
	instances := d.Lineup.All()
	d.Access.Leases = []string{contract.LeaseName(state.Name, state.Generation)}
	if staged := state.Staged; staged != nil {
		d.Access.Leases = append(d.Access.Leases, contract.LeaseName(state.Name, staged.Generation))
		instances = slices.Concat(instances, staged.Instances)
	}
	// The first instance is always named, because a rule without names would cover every Pod.
	d.Access.Pods = []string{names.Instance(state.Name, 1)}
	roles := jobsWithProgress
	if state.Spec.Bootstrap.FromOwnArchive {
		roles = append(slices.Clone(roles), names.JobInitDB)
	}
	for _, one := range instances {
		if one.Serial != 1 {
			d.Access.Pods = append(d.Access.Pods, one.Name)
		}
		for _, role := range roles {
			if job := mc.Jobs.Child(state.Objects, names.Job(one.Name, role)); job != nil {
				d.Access.Jobs = append(d.Access.Jobs, job.Name)
			}
		}
	}
}
