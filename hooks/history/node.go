package history

import (
	"encoding/json"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/hooks"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/backup"
	"github.com/statehook/statehook/sync/schedule"
)

// inUseFinalizer keeps a Pod until its processes have ended, and a claim until its Pods have.
const inUseFinalizer = "history/in-use"

// admit gives each new Pod and claim the delay that its deletion has in a cluster.
func admit(o *object) {
	switch o.GetKind() {
	case mc.Pods.Kind:
		o.SetFinalizers([]string{inUseFinalizer})
		o.Object["status"] = map[string]any{"phase": "Pending"}
	case mc.Claims.Kind:
		o.SetFinalizers([]string{inUseFinalizer})
	}
}

// node stands in for the kubelet and for what runs in the Pods, and makes their faults.
type node struct {
	world    world
	disks    *disks
	requests *requests
	backends backends
	verdict  *verdict
}

// actors are what the node does in each of its turns, in order.
func (n *node) actors() []func(*simulator.World) {
	return []func(*simulator.World){
		n.finishDeletions,
		n.failJobsOnPartialData,
		n.failOverdueColdBackups,
		n.backends.runJobs,
		simulator.Succeed(n.mustNotSucceed),
		n.reportDiskState,
		hooks.PretendManagers,
		hooks.PretendPoolers,
		hooks.PretendBackups,
		hooks.PretendDrills,
		hooks.PretendSnapshotter,
	}
}

// finishDeletions lets the deleted Pods go, and the deleted claims that no running Pod mounts.
func (n *node) finishDeletions(*simulator.World) {
	var mounted []string
	for k, pod := range n.world.All(mc.Pods.Resource) {
		if isDeleting(pod) {
			n.world.removeFinalizers(k)
		} else if isRunning(pod) {
			mounted = append(mounted, claimsOf(pod)...)
		}
	}
	for k, claim := range n.world.All(mc.Claims.Resource) {
		if isDeleting(claim) && !slices.Contains(mounted, k.Name) {
			n.world.removeFinalizers(k)
		}
	}
}

// failJobsOnPartialData fails a Job that finds a data directory without the content of its other volumes.
func (n *node) failJobsOnPartialData(*simulator.World) {
	for k, job := range n.world.All(mc.Jobs.Resource) {
		if n.disks.replacedClaim(job) != "" {
			n.requests.did[lostPartOfData] = true
			n.failJob(k)
		}
	}
}

// failOverdueColdBackups ends the Jobs that have waited too long for their instance to stop.
func (n *node) failOverdueColdBackups(*simulator.World) {
	for k, job := range n.world.All(mc.Jobs.Resource) {
		var plan contract.BackupPlan
		isOverdue := n.world.Now.Sub(job.GetCreationTimestamp().Time) > contract.StopLimit
		if isOverdue && json.Unmarshal([]byte(annotation(job, backup.PlanAnnotation)), &plan) == nil &&
			plan.SnapshotOptions.Cold {
			n.failJob(k)
		}
	}
}

// mustNotSucceed picks the Pods and Jobs that [simulator.Succeed] leaves alone.
func (n *node) mustNotSucceed(k key) bool {
	if k.Kind != mc.Pods.Kind && k.Kind != mc.Jobs.Kind {
		return false
	}
	workload := n.world.Peek(k)
	if isRunning(workload) || isOnLostNode(workload) {
		return true
	}
	// The Jobs of Backups and of drills have actors of their own.
	if annotation(workload, backup.PlanAnnotation) != "" || annotation(workload, schedule.DrillAnnotation) != "" {
		return true
	}
	// The pretended managers complete that of an upgrade.
	if hooks.IsUpgradeJob(workload) {
		return true
	}
	// A new replica has nothing to copy without a primary.
	if label(workload, jobRoleLabel) == "join" && n.primaryOf(workload) == nil {
		return true
	}
	// A manager exits at its start if the plan does not know its generation.
	if plan, exists := n.world.managersPlan(); exists && isInstancePod(workload) {
		if _, known := plan.For(generationOf(workload)); !known {
			return true
		}
	}
	return n.lacksVolume(workload)
}

func (n *node) lacksVolume(workload *object) bool {
	for _, name := range claimsOf(workload) {
		claim := n.world.find(mc.Claims.Resource, name)
		if claim == nil || isDeleting(claim) {
			return true
		}
	}
	return false
}

// primaryOf returns the Pod of the running primary in the generation of a Pod or a Job, or nil.
func (n *node) primaryOf(workload *object) *object {
	for _, pod := range n.world.All(mc.Pods.Resource) {
		isPeer := generationOf(pod) == generationOf(workload)
		if isPeer && contract.IsPrimary(label(pod, contract.RoleLabel)) && isRunning(pod) {
			return pod
		}
	}
	return nil
}

// reportDiskState has each manager report what its volume remembers, which a new Pod's report lacks.
func (n *node) reportDiskState(*simulator.World) {
	for k, pod := range n.world.All(mc.Pods.Resource) {
		data := n.disks.ofInstance(pod)
		if isRunning(pod) && (data.retired || data.diverged) {
			report := contract.ReadReport(pod.GetAnnotations())
			report.Retired = data.retired
			report.Diverged = data.diverged
			n.world.setAnnotation(k, contract.ReportAnnotation, report.String())
		}
	}
}

func (n *node) failJob(k key) {
	job := n.world.Peek(k)
	if hasEnded(job) {
		return
	}
	n.backends.kill(job)
	n.world.SetStatus(k, map[string]any{
		"failed":     int64(1),
		"conditions": []any{map[string]any{"type": "Failed", "status": "True"}},
	})
	for podKey, pod := range n.world.All(mc.Pods.Resource) {
		if metav1.IsControlledBy(pod, job) {
			n.world.SetStatus(podKey, map[string]any{"phase": "Failed"})
		}
	}
}

// failOver moves the role to a replica that could win an election, whatever the plan says of it.
func (n *node) failOver(to key) {
	former := n.primaryOf(n.world.Peek(to))
	if former == nil || !n.canBePromoted(n.world.Peek(to)) {
		return
	}
	generation := contract.Generation{IsStaged: label(former, contract.RoleLabel) == contract.StagedPrimary}
	if generation.IsStaged && former.GetName() != to.Name {
		n.verdict.count(ReachedStagedFailover)
	}
	n.world.setLabel(simulator.KeyOf(former), contract.RoleLabel, generation.Label(contract.Replica))
	n.world.setLabel(to, contract.RoleLabel, generation.Label(contract.Primary))
}

func (n *node) canBePromoted(pod *object) bool {
	data := n.disks.ofInstance(pod)
	return isInstancePod(pod) && isRunning(pod) && !isDeleting(pod) && data.served && !data.retired && !data.diverged
}

// diverge leaves a running replica unable to follow its primary.
func (n *node) diverge(k key) {
	pod := n.world.Peek(k)
	if isReplica(pod) && isRunning(pod) && n.primaryOf(pod) != nil {
		n.disks.write(pod, func(data *disk) { data.diverged = true })
	}
}

// loseNode stops a replica, and leaves on its Pod what the control plane does when a node falls silent.
func (n *node) loseNode(k key) {
	pod := n.world.Peek(k)
	if !isReplica(pod) || !isRunning(pod) {
		return
	}
	since := n.world.Now.Format(time.RFC3339)
	n.world.SetStatus(k, map[string]any{"phase": "Pending", "reason": "NodeLost", "conditions": []any{
		map[string]any{"type": "Ready", "status": "False", "lastTransitionTime": since},
		map[string]any{"type": "ContainersReady", "status": "True"},
	}})
}

func isOnLostNode(pod *object) bool { return text(pod, "status", "reason") == "NodeLost" }

// mirrorImages gives a Pod's init containers another image, as a registry mirror's webhook does.
func (n *node) mirrorImages(k key) {
	pod := n.world.Get(k)
	for _, container := range items(pod, "spec", "initContainers") {
		container["image"] = "mirrored"
	}
	n.world.Update(pod)
}
