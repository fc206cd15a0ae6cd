package schedule

import (
	"context"
	"slices"
	_ "time/tzdata" // The service's image has no time zones of its own.

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/foreign"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// Type is the parent kind.
var Type = mc.NewType[v1alpha1.ScheduledBackup](mc.Resource{
	APIVersion: v1alpha1.APIVersion,
	Kind:       "ScheduledBackup",
	Plural:     "scheduledbackups",
})

// Children are the kinds that a ScheduledBackup owns.
var Children = []mc.Resource{
	mc.ConfigMaps.Resource,
	mc.Jobs.Resource,
	cluster.Backups.Resource,
	// It owns no snapshot. Declaring the kind is what tells the hooks that it exists.
	foreign.Snapshots.Resource,
}

// Related are the other kinds that it reads.
var Related = []mc.Resource{mc.Pods.Resource, cluster.Sources.Resource}

// The conditions of a ScheduledBackup, beside the ones that every kind has.
const (
	// ConditionScheduled says whether the runs begin when they are due.
	ConditionScheduled = "Scheduled"
	// ConditionBackedUp says how the last run has ended.
	ConditionBackedUp = "BackedUp"
	// ConditionProven says how the last drill has ended. It is present if the spec asks for drills.
	ConditionProven = "Proven"
)

const completeBody = "For curl, `statehook render --request` prints a complete body."

// Request is a hook call for a ScheduledBackup.
type Request = mc.Request[*v1alpha1.ScheduledBackup]

// Syncer answers for ScheduledBackups.
type Syncer struct {
	// Clusters render a drill's Pod.
	Clusters cluster.Settings
}

// Customize relates the Cluster, the specs that may name a Backup, and what a drill needs.
func (Syncer) Customize(schedule *v1alpha1.ScheduledBackup) []mc.Rule {
	namespace, clusterName := schedule.Namespace, schedule.Spec.Cluster.Name
	rules := []mc.Rule{
		cluster.Sources.Named(namespace, clusterName),
		cluster.SpecsRule(namespace),
		mc.ConfigMaps.Named(namespace, memoryName(schedule)),
	}
	if schedule.Spec.Drill == nil {
		return rules
	}
	return append(rules,
		mc.Pods.Labelled(namespace, parentLabel(schedule)),
		foreign.Snapshots.Labelled(namespace, map[string]string{contract.SnapshotOfLabel: mc.LabelValue(clusterName)}))
}

// Sync begins the run and the drill that are due, follows those that have begun, and drops old Backups.
func (s Syncer) Sync(_ context.Context, req *Request, res *mc.Response) {
	if !cluster.Sources.Known(req.Observed) {
		res.Hold(ConditionScheduled, mc.ReasonRelatedUnknown,
			"The request's related objects lack Clusters. %s", completeBody)
		return
	}
	seen, err := observe(req)
	if err != nil {
		res.RefuseSpec(err)
		return
	}
	if seen.secondOwners == nil {
		cluster.HoldForSecondOwner(res, ConditionScheduled, completeBody)
		return
	}

	next := seen.memory
	next.Runs = advanceRuns(seen, res)
	next.Drills = s.advanceDrills(seen, next.Runs, res)
	res.Want(buildMemory(seen.schedule, next))
	keepHistory(seen, res)

	reportCluster(seen, res)
	reportRuns(seen, next.Runs, res)
	reportDrills(seen, next.Drills, res)
	res.SetStatus(status(seen, next))
}

// Adopt goes on beside the Backups of an earlier schedule of this name, since those stay by design. Its ConfigMap
// or its Job are left only by an orphan deletion or a restore of the namespace, and must be handed over first.
func (s Syncer) Adopt(req *Request, res *mc.Response, unclaimed []mc.Leftover) {
	isNoBackup := func(leftover mc.Leftover) bool { return leftover.Resource.Kind != cluster.Backups.Kind }
	if slices.ContainsFunc(unclaimed, isNoBackup) {
		res.Stall(mc.ConditionChildrenOwned, mc.ReasonUnclaimedChildren,
			"An earlier ScheduledBackup of this name left objects behind, so no Backup is made. "+
				"Hand them to this one: %s", req.HandOverCommand(unclaimed))
		return
	}
	res.Note(mc.ConditionChildrenOwned, false, "EarlierBackups",
		"The Backups of an earlier ScheduledBackup of this name are outside the history limit. To bring them in: %s",
		req.HandOverCommand(unclaimed))
	if req.Invalid == nil {
		s.Sync(context.Background(), req, res)
	}
}
