package history

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/backup"
)

// maxRoundsOfAdvice is how often a person does what the conditions ask, before the history fails.
const maxRoundsOfAdvice = 8

// healer ends a history's faults, and requires that everything then comes to rest.
type healer struct {
	world   world
	driver  *driver
	user    *user
	ledger  *ledger
	ready   readyChecker
	verdict *verdict
}

func (h *healer) heal() {
	h.verdict.trace("(the faults end)")
	h.endFaults()
	for _, parent := range h.bringToRest() {
		h.verdict.fail(RuleConverges, "%s stays at %+v", parent, h.world.readyCondition(parent))
	}
	for _, parent := range h.world.Parents() {
		if h.world.isReadyForItsSpec(parent) {
			h.ready.check(parent)
		}
	}
	if h.ledger.audited {
		h.requireQuietResync()
	}
}

// endFaults mends the caches, the SQL server, the invalid specs and the user's missing Secrets and ObjectStore. It also
// ends a hibernation and a fence.
func (h *healer) endFaults() {
	h.world.catchUpAll()
	h.ledger.sqlDown = false
	h.user.resume()
	for _, k := range h.ledger.requests.manifestKeys() {
		exists := h.world.Peek(k) != nil
		if exists && h.ledger.requests.invalidNow[k] {
			// An empty edit brings back the last valid spec.
			h.user.edit(k, "{}")
		} else if !exists && (k.Kind == mc.Secrets.Kind || k == objectStoreKey) {
			h.user.applyAgain(k)
		}
	}
}

// bringToRest lets the cluster work, and does what the conditions ask of a person.
// It returns the parents that are still not at rest.
func (h *healer) bringToRest() []key {
	var restless []key
	for range maxRoundsOfAdvice {
		h.driver.settle()
		restless = slices.DeleteFunc(h.world.Parents(), h.isAtRest)
		if len(restless) == 0 || h.verdict.failed() {
			break
		}
		h.world.Now = h.world.Now.Add(time.Minute)
		h.bringNodesBack()
		for _, parent := range restless {
			h.followAdvice(parent)
			h.unblockBackend(parent)
			h.waitOutStop(parent)
			h.waitOutDrainPause(parent)
			h.waitOutLostPod(parent)
		}
	}
	return restless
}

// waitOutStop lets the time of a cold Backup run out, if no Cluster has granted its stop.
func (h *healer) waitOutStop(parent key) {
	if parent.Kind == kindBackup && h.world.readyCondition(parent).Reason == "Stopping" {
		h.world.Now = h.world.Now.Add(contract.StopLimit)
	}
}

// waitOutDrainPause lets the ten minutes pass for which a drain pauses after several failures.
func (h *healer) waitOutDrainPause(parent key) {
	if h.world.readyCondition(parent).Reason == "DrainInterrupted" {
		h.world.Now = h.world.Now.Add(10 * time.Minute)
	}
}

// waitOutLostPod lets the 15 minutes pass for which a change of authority waits for a Pod that has lost its data.
func (h *healer) waitOutLostPod(parent key) {
	if h.world.readyCondition(parent).Reason == "DataLost" && h.world.hasReason(parent, "ChangingAuthority") {
		h.world.Now = h.world.Now.Add(15 * time.Minute)
	}
}

func (h *healer) bringNodesBack() {
	for k, pod := range h.world.All(mc.Pods.Resource) {
		if isOnLostNode(pod) {
			h.world.SetStatus(k, map[string]any{"phase": "Pending"})
		}
	}
}

// isAtRest accepts a parent that is not Ready only where its user has made that impossible.
func (h *healer) isAtRest(parent key) bool {
	did := h.ledger.requests.did
	ready := h.world.readyCondition(parent)
	// These have a next step that only waits for its time, whatever Ready says.
	if h.world.hasReason(parent, "ChangingAuthority") || h.world.hasReason(parent, "UpgradeRetrying") {
		return false
	}
	if parent == clusterKey && h.cannotRestore(ready.Reason) {
		return true
	}
	switch ready.Reason {
	case "DataLost", "VolumeLost", "VolumeDeleted", "SnapshotLost":
		return did[destroyedData]
	case mc.ReasonInvalidSpec:
		// The user has asked for a lower version than the data has.
		return strings.Contains(ready.Message, "cannot go back")
	case "DatabaseVanished":
		return did[droppedAfterRetaining]
	case "JobFailed":
		return did[destroyedData] && did[lostPartOfData]
	case mc.ReasonNameConflict:
		// A claim that was deleted before its adoption lasts as long as its Pod.
		return did[destroyedData] && strings.Contains(ready.Message, mc.Claims.Kind)
	case "DowngradeNotSupported", "UpgradePathInvalid", "UpgradeTargetChanged":
		return did[askedForInvalidUpgrade]
	case "NoBackends", "NoBackendTakesVolumes":
		return !slices.ContainsFunc(h.world.Parents(), func(k key) bool {
			return k.Kind == kindBackend && text(h.world.Peek(k), "spec", "drainTo") == ""
		})
	case "BackupFailed":
		// The next run will tell, and nothing can be done before.
		return did[destroyedData] || did[deletedScheduledBackup]
	case "WaitingForBackup", "RunOverdue", "WaitingForDrill", "DrillCannotStart", "DrillInterrupted":
		return h.waitsInVain(parent) || h.waitsForRetry(parent)
	case "WaitingForCluster", "WaitingForCertificates":
		return h.waitsInVain(parent)
	case "WaitingForParent", "ClusterMissing", "WaitingForPrimary", "WaitingForUpgrade":
		return h.waitsInVain(parent)
	case "WaitingForVolume":
		return parent.Kind == kindBackup && h.waitsInVain(parent)
	}
	return ready.Status == metav1.ConditionTrue && !isDeleting(h.world.Peek(parent))
}

// cannotRestore reports whether the user has taken away what the Cluster's spec.restore needs.
func (h *healer) cannotRestore(reason string) bool {
	did := h.ledger.requests.did
	switch reason {
	case "VolumesGone":
		return did[deletedKeptVolumes] || did[destroyedData]
	case "OtherArchive":
		return did[movedArchive]
	case "WaitingForBackup":
		name := requestOf(h.world.Peek(clusterKey)).backup
		return name != "" && !isCompleted(h.world.find(backup.Type.Resource, name))
	}
	return false
}

// waitsInVain reports whether the Cluster or Cinder that a parent needs is gone, or will never be Ready.
func (h *healer) waitsInVain(parent key) bool {
	for _, needed := range h.ledger.requests.manifestKeys() {
		if needed == parent || (needed.Kind != kindCinder && needed.Kind != kindCluster) {
			continue
		}
		if h.world.Peek(needed) == nil {
			return true
		}
		if h.world.readyCondition(needed).Status != metav1.ConditionTrue && h.isAtRest(needed) {
			return true
		}
	}
	return false
}

// waitsForRetry reports whether a schedule's drill has lost what it was to restore, or may not be tried again yet.
func (h *healer) waitsForRetry(parent key) bool {
	did := h.ledger.requests.did
	isSuspended := text(h.world.Peek(parent), "status", "nextScheduleTime") == ""
	isAboutDrill := strings.Contains(h.world.readyCondition(parent).Reason, "Drill")
	return isAboutDrill && (isSuspended || did[deletedScheduledBackup] || did[destroyedData])
}

func (h *healer) requireQuietResync() {
	// Time that passes is work for a schedule, and may make it late.
	if !slices.ContainsFunc(h.world.Parents(), isOfKind(kindSchedule)) {
		h.world.Now = h.world.Now.Add(time.Hour)
	}
	// A parent that waits in vain says so once its wait is overdue.
	isWaiting := func(parent key) bool { return !h.world.isReadyForItsSpec(parent) }
	if slices.ContainsFunc(h.world.Parents(), isWaiting) {
		h.driver.syncAll()
		h.driver.settle()
	}
	writesBefore := h.world.Writes()
	h.driver.syncAll()
	if h.world.Writes() != writesBefore {
		h.verdict.fail(RuleConverges, "a sync at rest writes")
	}
}
