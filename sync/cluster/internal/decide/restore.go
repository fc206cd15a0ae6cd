package decide

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/record"
	"github.com/statehook/statehook/sync/cluster/internal/spechash"
)

// maxRemembered is how many requests, and how many discarded generations, a Cluster remembers.
const maxRemembered = 32

// cutOverLimit is how long the staged instances wait for a Pod to stop. Clients have no primary meanwhile.
const cutOverLimit = 2 * time.Minute

// restoreInPlace carries out spec.restore, or undoes a major upgrade, by giving another generation its turn:
//
//  1. Stage a generation: a new one, or for an undo the kept one.
//  2. Run it beside the serving one, until all its instances are ready. A new one is first restored from the archive.
//  3. Cut over: stop the serving instances.
//  4. Once their Pods have gone, let the staged generation serve. The former one's volumes are kept.
//
// Each step is a change of [record.Restores], and the next waits until that has come back. A major upgrade
// has steps of its own in place of 2 to 4, in [advanceUpgrade].
func restoreInPlace(state *observe.State, d *draft) {
	if !state.Initialized {
		return
	}
	wanted := wantedStaging(state, d)
	staged := state.Restores.Staged
	switch {
	case staged == nil && wanted == nil:
	case staged == nil && state.CopiesShowCutOver():
		// If the ConfigMap were lost, the copies would take this generation for the serving one of that cut-over.
		d.conditions.Wait(conditionOf(wanted), "CuttingOver",
			"Waiting for the PVCs to record the end of the last cut-over. If the API server refuses their update, "+
				"`kubectl -n %s describe pgc/%s` shows its answer among the Events.", state.Namespace, state.Name)
	case staged == nil:
		beginStaging(*wanted, state, d)
	case (wanted == nil || !isSameStaging(*staged, *wanted)) && !hasTakenOver(state):
		callOff(*staged, d)
	case staged.IsUpgrade():
		advanceUpgrade(*staged, state, d)
	case staged.Request != "" && hasLostAllData(state.Staged):
		// It was a copy from the archive, so the next sync begins another.
		callOff(*staged, d)
	default:
		runStaged(state.Staged, d)
		advanceStaging(*staged, state, d)
	}
	if !reflect.DeepEqual(d.restores, state.Restores) {
		awaitRecord(cmp.Or(staged, wanted), state, d.conditions)
	}
	if state.HasHadRestore() {
		// An undo must start above it, and may be asked for when no manager runs that could say.
		d.restores.HighestTimeline = max(d.restores.HighestTimeline, servingTimeline(state))
	}
	if !reflect.DeepEqual(d.restores, state.Restores) {
		d.restores.Version++
	}
}

// awaitRecord takes the staging that the change is about, which may be nil.
func awaitRecord(staging *record.Staging, state *observe.State, conditions condition.Reporter) {
	const message = "Waiting for ConfigMap %s to record the next step of %s."
	if staging == nil || staging.ChangesVersion() {
		conditions.Wait(condition.Upgraded, "Upgrading", message, names.ConfigMap(state.Name), "the change of version")
		return
	}
	conditions.Wait(condition.Restored, "Restoring", message, names.ConfigMap(state.Name), "spec.restore")
}

// wantedStaging returns nil, and says why, if the spec asks for no other generation than the serving one. A restore
// comes before a change of version, since it is the more urgent.
func wantedStaging(state *observe.State, d *draft) *record.Staging {
	restore := wantedRestore(state, d.conditions)
	if restore == nil || refusesRestore(state, d.conditions) {
		return wantedVersion(state, d)
	}
	if state.WantedSpec.MajorVersion() != state.Spec.MajorVersion() {
		d.conditions.Wait(condition.Upgraded, "UpgradePending",
			"The major version changes once spec.restore is carried out, or is called off.")
	}
	return restore
}

func wantedRestore(state *observe.State, conditions condition.Reporter) *record.Staging {
	restore, restores := state.Spec.Restore, state.Restores
	request := spechash.Restore(restore)
	switch {
	case restore == nil:
		return nil
	case request == restores.Last.Request:
		return wantedKeptGeneration(state, conditions)
	case slices.Contains(restores.Done, request):
		conditions.Note(condition.Restored, true, "AlreadyDone",
			"spec.restore was carried out before, or is older than this Cluster's data, and is left alone. "+
				"To carry it out now, give it another id.")
		return nil
	case restore.Undo:
		conditions.Note(condition.Restored, false, "CalledOff", "spec.restore is not carried out while undo is set.")
		return nil
	}
	return &record.Staging{Generation: restores.HighestGeneration + 1, Request: request}
}

// wantedKeptGeneration follows the field undo of the last request, in either direction.
func wantedKeptGeneration(state *observe.State, conditions condition.Reporter) *record.Staging {
	restores, undo := state.Restores, state.Spec.Restore.Undo
	generation := restores.Last.After
	if undo {
		generation = restores.Last.Before
	}
	since := restores.Serving.Since.UTC().Format(time.RFC3339)
	isStaged := restores.Staged != nil && restores.Staged.Generation == generation
	switch {
	case generation == restores.Serving.Generation && undo:
		conditions.Note(condition.Restored, true, "Undone", "The data from before the restore serves since %s.", since)
	case generation == restores.Serving.Generation:
		conditions.Note(condition.Restored, true, "Restored", "The restored data serves since %s.", since)
	case isStaged && state.Staged.Instances.Any(hasKeptData), state.Kept.Of(generation).Any(hasKeptData):
		return &record.Staging{Generation: generation}
	default:
		conditions.Stall(condition.Restored, "VolumesGone",
			"The volumes that spec.restore.undo asks for were deleted, so the present data goes on serving. "+
				"Change undo back, or restore to a time.")
	}
	return nil
}

func hasKeptData(one *observe.Instance) bool { return one.HasData() && !one.DataClaim.IsDeleted() }

func hasLostAllData(generation *observe.State) bool {
	mayHaveData := func(one *observe.Instance) bool { return one.HasData() || one.Pod != nil }
	return len(generation.Instances.In(observe.Lost)) > 0 && !generation.Instances.Any(mayHaveData)
}

// hasTakenOver reports whether the staged primary has been given its turn, by a ConfigMap that is lost or that the
// cache does not show yet. It is then too late to call that off.
func hasTakenOver(state *observe.State) bool {
	primary := state.Staged.Primary
	hasRole := primary != nil && state.Staged.RoleOf(primary) == contract.Primary
	return state.Restores.Staged.CutOver && (hasRole || clientsReachStaged(state))
}

// isSameStaging compares a new generation by its request, because each attempt has another number.
func isSameStaging(staged, wanted record.Staging) bool {
	if wanted.Request != "" {
		return staged.Request == wanted.Request
	}
	return staged.Request == "" && staged.Generation == wanted.Generation
}

func beginStaging(wanted record.Staging, state *observe.State, d *draft) {
	if wanted.Request == "" {
		// Kept data must not go on with its old timeline, which the archive has left behind.
		wanted.FirstTimeline = max(servingTimeline(state), d.restores.HighestTimeline) + contract.TimelineGap
		d.restores.HighestTimeline = wanted.FirstTimeline
	}
	d.restores.HighestGeneration = max(d.restores.HighestGeneration, wanted.Generation)
	d.restores.Staged = &wanted
}

// servingTimeline is 0 if no manager says.
func servingTimeline(state *observe.State) (timeline uint64) {
	for _, one := range state.Instances {
		timeline = max(timeline, one.Report.Timeline)
	}
	return timeline
}

// callOff leaves the serving generation as it is. If its Pods were stopped already, it gets new ones.
func callOff(staged record.Staging, d *draft) {
	d.restores.Staged = nil
	if staged.Request != "" && !staged.MayHaveServed {
		d.restores.Discarded = withLatest(d.restores.Discarded, staged.Generation)
	}
}

// withLatest returns a new list, without the oldest items if it would get too long.
func withLatest[T any](list []T, item T) []T {
	list = append(slices.Clone(list), item)
	return list[max(0, len(list)-maxRemembered):]
}

// advanceStaging takes the steps from a running staged generation to a serving one.
func advanceStaging(staged record.Staging, state *observe.State, d *draft) {
	d.restores.Staged = &staged
	primary := state.Staged.Primary
	switch {
	case clientsReachStaged(state):
		cutOver(staged, state, d)
	case primary == nil:
		// In a cut-over too: the present data serves again, rather than none.
		staged.CutOver = false
	case staged.FirstTimeline == 0:
		staged.FirstTimeline = primary.Report.Timeline
		d.restores.HighestTimeline = max(d.restores.HighestTimeline, staged.FirstTimeline)
	case servingTimeline(state) >= staged.FirstTimeline:
		staged.CutOver = false
		d.conditions.Stall(conditionOf(&staged), "TimelineTaken",
			"The primary has changed so often meanwhile that it has reached the timeline %d, which the "+
				"staged instances use. Call it off, and ask for it again.", staged.FirstTimeline)
	case staged.CutOver:
		cutOver(staged, state, d)
	case d.staged.isReady && primary.Report.Timeline >= staged.FirstTimeline:
		staged.CutOver = true
		staged.LeavesUnarchivedWAL = !isArchiving(state.Primary)
	}
	if staged.ChangesVersion() {
		d.conditions.Wait(condition.Upgraded, "Undoing", "Waiting for the instances of the former version to be ready.")
	} else {
		d.conditions.Wait(condition.Restored, "Restoring", "Waiting for the staged instances to be ready.")
	}
}

// cutOver stops the serving instances, and then gives the staged ones their turn.
func cutOver(staged record.Staging, state *observe.State, d *draft) {
	// If the ConfigMap is lost later, the PVCs must tell that the staged turn may have come. Clients are served until
	// they can, since the API server may keep refusing that update.
	if !state.Staged.HasCopyOfRestores() {
		d.isCuttingOver = hasTakenOver(state)
		d.conditions.Wait(conditionOf(&staged), "CuttingOver",
			"Waiting for the staged PVCs to record the cut-over. The present instances serve until then.")
		return
	}
	d.isCuttingOver = true
	var running []string
	for _, one := range state.Instances {
		d.ReleaseWorkloads(one)
		// A lost node or a hung volume may keep a Pod for ever. The Services and the archive both shut it out.
		if left := timeLeftToStop(one, state); left > 0 {
			d.conditions.ResyncAfter(left)
			running = append(running, one.Name)
		}
	}
	if len(running) > 0 {
		d.conditions.Wait(conditionOf(&staged), "CuttingOver",
			"The staged instances take over once these Pods have stopped, or after %s: %s.",
			stopLimit(state), strings.Join(running, ", "))
		return
	}

	beginTurn(staged, state, d)
}

// beginTurn records that the staged generation serves.
func beginTurn(staged record.Staging, state *observe.State, d *draft) {
	edition := d.restores.Serving.Edition
	if staged.ChangesVersion() {
		edition = staged.Edition
		d.restores.LastUpgrade.UndoneAt = nowInSeconds(state)
		// What the last restore has set aside is of the other version.
		d.restores.Last = record.Restore{}
	}
	if staged.Request != "" {
		before := d.restores.Serving.Generation
		d.restores.Last = record.Restore{Request: staged.Request, Before: before, After: staged.Generation}
		d.restores.Done = withLatest(d.restores.Done, staged.Request)
	}
	d.restores.Serving = record.Turn{
		Generation:        staged.Generation,
		FirstTimeline:     staged.FirstTimeline,
		Since:             nowInSeconds(state),
		Edition:           edition,
		LeftUnarchivedWAL: staged.LeavesUnarchivedWAL,
	}
	d.restores.Staged = nil
}

func isArchiving(primary *observe.Instance) bool {
	return primary != nil && (primary.Report.Archive == nil || primary.Report.Archive.Failure == "")
}

// stopLimit begins after a smart shutdown, during which a primary still takes commits from its open sessions.
func stopLimit(state *observe.State) time.Duration {
	return state.Spec.SmartShutdownLimit() + cutOverLimit
}

func timeLeftToStop(one *observe.Instance, state *observe.State) time.Duration {
	switch pod := one.Pod; {
	case pod == nil, one.LostNode != "", one.Phase == observe.Detached:
		return 0
	case pod.DeletionTimestamp == nil:
		return stopLimit(state)
	default:
		// The timestamp is the end of the grace period.
		grace := time.Duration(ptr.Deref(pod.DeletionGracePeriodSeconds, 0)) * time.Second
		return pod.DeletionTimestamp.Add(stopLimit(state) - grace).Sub(state.Objects.Now)
	}
}

// unlessCuttingOver skips an operation that would start, move or report on the instances that are being stopped.
func unlessCuttingOver(run operation) operation {
	return func(state *observe.State, d *draft) {
		if !d.isCuttingOver {
			run(state, d)
		}
	}
}

// keepSetAside leaves the generations that neither serve nor are staged their PVCs, and nothing else.
func keepSetAside(state *observe.State, d *draft) {
	for _, one := range state.Kept {
		d.ReleaseWorkloads(one)
		if state.IsDiscarded(one) {
			// They hold a copy, to which no client has ever written.
			d.ReleaseClaims(one)
		}
	}
	spare := releasableSpares(state)
	for _, one := range spare {
		d.ReleaseClaims(one)
	}
	kept := state.KeptClaims()
	for _, name := range kept {
		if spare.Named(names.Instance(state.Name, names.Serial(state.Name, name))) == nil {
			d.KeptClaims = append(d.KeptClaims, mc.Claims.Applied(state.Objects, name))
		}
	}
	if len(kept) == 0 {
		return
	}
	message := fmt.Sprintf("A restore in place or a major upgrade has set these PVCs aside: %s. "+
		"When you no longer need them, run `kubectl -n %s delete pvc -l %s=%s`.",
		strings.Join(kept, ", "), state.Namespace, names.KeptLabel, state.Name)
	if state.Restores.Serving.LeftUnarchivedWAL {
		d.conditions.Warn(condition.VolumesKept, "NotAllArchived",
			"%s They were not archiving at the end, so they may have the only copy of their last commits.", message)
	} else {
		d.conditions.Note(condition.VolumesKept, true, "SetAside", "%s", message)
	}
}

// updateCopiesOfRecord is for an invalid spec, under which nothing else writes a PVC. A cut-over may just have ended,
// and the PVCs must know that if the ConfigMap is lost.
func updateCopiesOfRecord(state *observe.State, d *draft) {
	if state.Restores.Version == 0 || state.HasCopyOfRestores() {
		return
	}
	for _, one := range state.Instances.Where(hasKeptData) {
		d.OutdatedCopies = append(d.OutdatedCopies, mc.Claims.Applied(state.Objects, one.DataClaim.Name))
	}
}
