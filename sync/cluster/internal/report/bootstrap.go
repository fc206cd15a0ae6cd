package report

import (
	"fmt"

	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
	"github.com/statehook/statehook/sync/cluster/internal/spechash"
)

// Bootstrap says so when the data is not what spec.bootstrap describes. The instances run all the same.
func Bootstrap(state *observe.State, _ plan.Lineup, conditions condition.Reporter) {
	isAdopted := state.Provenance.Cluster != state.UID
	isSameBootstrap := state.Provenance.Hash == spechash.Bootstrap(state.Spec)
	// A replica cluster's bootstrap names its source, which may well move, or be removed after a promotion.
	if !isAdopted && (isSameBootstrap || state.Provenance.AsReplica) {
		return
	}

	role := names.BootstrapRole(&state.Spec.Bootstrap)
	_, method := state.Spec.Bootstrap.Application()
	path := "spec.bootstrap." + method
	if role == names.JobImport {
		path += ".import"
	}
	skipped := path + " was not carried out, " +
		"because this Cluster runs on the volumes that an earlier one of its name left behind."
	cure := fmt.Sprintf("To carry it out, apply the manifest under another name. Or give up the present data: "+
		"set deletionPolicy: Delete, delete the Cluster %s, and apply it again.", state.Name)

	// A warning raises an alert, and nobody misses an empty database.
	copiesData := role != names.JobInitDB
	severity := condition.Quietly(conditions)
	if copiesData {
		severity = conditions.Warn
	}
	switch {
	case !isAdopted:
		severity(condition.BootstrapApplied, "BootstrapChanged",
			"%s has changed since the data was made, and is not carried out again. %s", path, cure)
	case isSameBootstrap:
		severity(condition.BootstrapApplied, "VolumesAdopted",
			"%s The same bootstrap made them, and they have every change since. %s", skipped, cure)
	case !copiesData:
		severity(condition.BootstrapApplied, "VolumesAdopted", "%s %s", skipped, cure)
	default:
		conditions.Stall(condition.BootstrapApplied, "BootstrapSkipped",
			"%s %s To keep the present data, remove %s, and leave the application's database and owner as they are.",
			skipped, cure, path)
	}
}
