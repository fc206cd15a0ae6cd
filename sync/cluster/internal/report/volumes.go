package report

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/plan"
)

// Volume says whether a volume's PVC can be used.
func Volume(volume observe.Volume, conditions condition.Reporter) {
	switch claim := volume.Claim; {
	case claim == nil:
		conditions.Wait(condition.VolumesReady, "WaitingForVolume",
			"Waiting for PVC %s to be created. If that takes long, see the Cluster's Events.", volume.ClaimName)
	case claim.IsDeleted() && claim.IsUnbound() && !claim.HasHeldData:
		conditions.Wait(condition.VolumesReady, "WaitingForVolume", "Waiting for the unbound PVC %s to go.", claim.Name)
	case claim.IsDeleted():
		conditions.Stall(condition.VolumesReady, "VolumeDeleted",
			"PVC %s was deleted, and goes when its Pod stops. To keep the data, take a dump now, "+
				"or set its PersistentVolume's reclaim policy to Retain.", claim.Name)
	case claim.LacksClass():
		conditions.Hold(condition.VolumesReady, "StorageClassMissing",
			"PVC %s is not bound, and there is no StorageClass %s. Create it, or correct %s.storageClass.",
			claim.Name, claim.ClassName(), volume.Field)
	case !claim.IsBound():
		conditions.Wait(condition.VolumesReady, "WaitingForVolume",
			"Waiting for PVC %s to be bound. If that takes long, see its Events.", claim.Name)
	default:
		conditions.Pass(condition.VolumesReady, "VolumesBound", "Every volume is bound.")
	}
}

const afterDataLoss = "Restore them with their labels and annotations, " +
	"or delete the Cluster and what it retains to start afresh."

// LostVolumes names the PVCs that held data and are gone.
func LostVolumes(state *observe.State, lineup plan.Lineup, conditions condition.Reporter) {
	var lost, remaining, running []string
	for _, one := range lineup.All().In(observe.Lost) {
		lost = append(lost, one.LostClaims...)
		for _, claim := range one.Claims {
			remaining = append(remaining, claim.Name)
		}
		if one.Pod != nil && one.Pod.Status.Phase == corev1.PodRunning {
			running = append(running, one.Name)
		}
	}
	switch {
	case state.Initialized && !state.IsStaged && len(lineup.All()) == 0:
		// Only the PVCs of another generation tell that there has been data.
		conditions.Stall(condition.Initialized, "DataLost",
			"The PVCs of the instances that served are gone, and no empty ones will take their place. %s",
			afterDataLoss)
	case len(lost) == 0:
	case !lineup.HasData():
		conditions.Stall(condition.Initialized, "DataLost",
			"These PVCs held the Cluster's data and are gone, and no empty ones will take their place: %s. %s",
			strings.Join(lost, ", "), afterDataLoss)
	case len(remaining) > 0:
		conditions.Stall(condition.VolumesReady, "VolumeLost",
			"These PVCs are gone: %s. Restore them, or delete what is left of their instances: %s.",
			strings.Join(lost, ", "), strings.Join(remaining, ", "))
	case len(running) > 0:
		// A PVC that was deleted before its adoption is no child, and lasts as long as its Pod.
		conditions.Stall(condition.VolumesReady, "VolumeDeleted",
			"These Pods still run on deleted PVCs, which go when they stop: %s. Delete the Pods.",
			strings.Join(running, ", "))
	}
}

// Retention keeps a parent from being Ready while a foreground deletion would still take a child that it is
// to retain.
func Retention(child metav1.Object, policy api.DeletionPolicy, conditions condition.Reporter) {
	if policy == api.Delete || observe.IsRetained(child) || child.GetDeletionTimestamp() != nil {
		return
	}
	conditions.Wait(mc.ConditionChildrenOwned, "WaitingForOwners",
		"Waiting for the deletion policy to be recorded on %s. If that takes long, see the Events.", child.GetName())
}
