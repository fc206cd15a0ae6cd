package observe

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
)

// Instance is one PostgreSQL server: a set of volumes, and the Job or the Pod that uses them.
type Instance struct {
	Serial int
	Name   string
	Phase  Phase
	// Volumes are those that the spec asks for, with the data volume first.
	Volumes []Volume
	// PodHash is the hash of the Pod that the spec asks for.
	PodHash string

	// Claims are the PVCs that exist. DataClaim is one of them, or nil.
	Claims    []*Claim
	DataClaim *Claim
	// LostClaims names the PVCs that held its data and are gone.
	LostClaims []string
	// Filled is set once the data volume holds a finished data directory.
	Filled bool

	Jobs []Job
	// Pod is nil if there is none.
	Pod *corev1.Pod
	// Report is what the manager in the Pod says. It is empty until the manager has started.
	Report contract.Report
	// HasReadSpec is set if Report is about the present spec.
	HasReadSpec bool
	// HasAppliedInput is set if Report is about the present spec, plan, passwords and certificates.
	HasAppliedInput bool
	// HasCaughtUp is set for the primary, and for a healthy replica on its roster.
	HasCaughtUp bool

	Placement
}

// HasPrimaryLabel is true from a promotion until a successor takes the label off, also while the Pod is not ready.
func (i *Instance) HasPrimaryLabel() bool {
	return i.Pod != nil && contract.IsPrimary(i.Pod.Labels[contract.RoleLabel])
}

// IsHealthy reports whether the Pod is ready, and accepts writes or streams. A [Retired] instance may be healthy.
func (i *Instance) IsHealthy() bool {
	return mc.PodReady(i.Pod) && (i.HasPrimaryLabel() || i.Report.Streaming)
}

// HasData reports whether the instance has a data directory, and keeps it.
func (i *Instance) HasData() bool { return i.IsActive() && i.Phase != Initializing }

// IsActive reports whether the instance counts towards spec.instances.
func (i *Instance) IsActive() bool {
	return i.Phase != Lost && i.Phase != Departing && i.Phase != Detached
}

// CanNeverBePrimary is true of an instance that must be replaced, whatever the spec says.
func (i *Instance) CanNeverBePrimary() bool { return i.Phase == Retired || i.Phase == Diverged }

// HasConfirmedRetirement takes no report from the Pod of an earlier instance of the same name.
func (i *Instance) HasConfirmedRetirement() bool {
	if !i.Report.Retired {
		return false
	}
	return i.DataClaim == nil || !i.Pod.CreationTimestamp.Before(&i.DataClaim.CreationTimestamp)
}

// Lacks reports whether the instance's manager is known to lack a capability. That happens because an upgrade of
// statehook restarts no Pod. Of a manager that has not reported yet, nothing is known.
func (i *Instance) Lacks(capability contract.Capability) bool {
	hasReported := len(i.Report.Capabilities) > 0 || i.Report.Applied != ""
	return hasReported && !i.Report.Can(capability)
}

// IsOutdated reports whether the Pod differs from the one that the spec asks for.
func (i *Instance) IsOutdated() bool {
	return i.Pod != nil && i.Pod.Annotations[names.SpecHashAnnotation] != i.PodHash
}

// NeedsRestart reports whether the spec takes effect only with a new Pod, or with a restart of PostgreSQL.
func (i *Instance) NeedsRestart() bool { return i.IsOutdated() || i.Report.NeedsRestart }

// IsCrashLooping reports whether the kubelet waits before it starts the manager again.
func (i *Instance) IsCrashLooping() bool {
	return i.Pod != nil && slices.ContainsFunc(i.Pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
		waiting := c.State.Waiting
		return c.Name == names.PostgresContainer && waiting != nil && waiting.Reason == "CrashLoopBackOff"
	})
}

// CanStart reports whether a new Pod would find its data. It also guards a restart, because a deleted PVC
// lasts only as long as the Pod that uses it.
func (i *Instance) CanStart() bool {
	for _, volume := range i.Volumes {
		claim := volume.Claim
		if !claim.IsReady() || claim.IsDeleted() || claim.IsWithdrawn() {
			return false
		}
	}
	return true
}

// WaitsForWithdrawnClaim is true if the Pod cannot start, and is in the way of a PVC that is to be made again.
func (i *Instance) WaitsForWithdrawnClaim() bool {
	if i.Pod.Status.Phase == corev1.PodRunning {
		return false
	}
	mounted := MountedClaims(&i.Pod.Spec)
	return slices.ContainsFunc(i.Claims, func(claim *Claim) bool {
		return claim.IsWithdrawn() && claim.IsUnbound() && slices.Contains(mounted, claim.Name)
	})
}

// VolumeMismatch is the first [Volume.Mismatch], or "".
func (i *Instance) VolumeMismatch() string {
	for _, volume := range i.Volumes {
		if volume.Mismatch != "" {
			return volume.Mismatch
		}
	}
	return ""
}

// NeedsNewVolumes reports whether spec.storage.replace asks for another instance in place of this one.
func (i *Instance) NeedsNewVolumes() bool { return i.VolumeMismatch() != "" }

// MustMove is true of an instance that works, and is to be replaced for its volumes or for its node.
func (i *Instance) MustMove() bool { return i.NeedsNewVolumes() || i.IsOnCordonedNode }

// HasOnlyDeletedClaims is also true if no PVC is left.
func (i *Instance) HasOnlyDeletedClaims() bool {
	for _, claim := range i.Claims {
		if !claim.IsDeleted() {
			return false
		}
	}
	return true
}

// PodSpecs are those of its Pod and of its Jobs.
func (i *Instance) PodSpecs() []*corev1.PodSpec {
	var specs []*corev1.PodSpec
	if i.Pod != nil {
		specs = append(specs, &i.Pod.Spec)
	}
	for _, job := range i.Jobs {
		specs = append(specs, &job.Spec.Template.Spec)
	}
	return specs
}

// Instances is a list that is sorted by serial.
type Instances []*Instance

// First returns the first instance that passes a test, or nil.
func (list Instances) First(test func(*Instance) bool) *Instance {
	for _, one := range list {
		if test(one) {
			return one
		}
	}
	return nil
}

// Any reports whether an instance passes a test.
func (list Instances) Any(test func(*Instance) bool) bool { return list.First(test) != nil }

// Where returns a new list of the instances that pass a test.
func (list Instances) Where(test func(*Instance) bool) Instances {
	var passed Instances
	for _, one := range list {
		if test(one) {
			passed = append(passed, one)
		}
	}
	return passed
}

// In returns the instances that are in a phase.
func (list Instances) In(phase Phase) Instances {
	return list.Where(func(one *Instance) bool { return one.Phase == phase })
}

// Except returns all instances but one.
func (list Instances) Except(excluded *Instance) Instances {
	return list.Where(func(one *Instance) bool { return one != excluded })
}

// Named returns the instance of that name, or nil.
func (list Instances) Named(name string) *Instance {
	return list.First(func(one *Instance) bool { return one.Name == name })
}

// Lacking returns the first instance whose manager is known to lack a capability, or nil. The Pod of a detached one
// may be listed for ever, and does not count.
func (list Instances) Lacking(capability contract.Capability) *Instance {
	return list.First(func(one *Instance) bool { return one.Phase != Detached && one.Lacks(capability) })
}
