// Package plan holds what one sync has decided: package decide writes it, and package build turns it into
// children. It is plain data, and touches nothing.
//
// This is not the plan that the managers read. That is contract.Plan, one file in the ConfigMap that [Config] holds.
//
// An observed child that a plan neither lists nor releases stays as it is.
package plan

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/service/foreign"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
	"github.com/statehook/statehook/sync/cluster/internal/record"
)

// Plan says which children a Cluster is to have, with all that the spec alone does not tell about them.
type Plan struct {
	// Lineup says which instances the Cluster has.
	Lineup Lineup

	Claims []Claim
	// KeptClaims are the PVCs that a restore in place has set aside, as they were last applied.
	KeptClaims []*corev1.PersistentVolumeClaim
	// OutdatedCopies are PVCs that stay as they were last applied, but for their copy of the record of restores.
	OutdatedCopies []*corev1.PersistentVolumeClaim

	Jobs        []Job
	Pods        []Pod
	Credentials Credentials
	Services    []Service
	Access      Access
	// PodMonitor is set if there is to be one.
	PodMonitor bool
	// Budget is nil if there is to be none.
	Budget *Budget
	// Config is nil if the ConfigMap stays as it is.
	Config *Config

	// Released are the children to delete. Nothing else deletes one.
	Released []mc.Object
}

// Release has a child deleted. A nil child is skipped, so a lookup can be passed as it is.
func (p *Plan) Release(child mc.Object) { p.Released = append(p.Released, child) }

// ReleaseClaims has an instance's PVCs deleted, and its data with them.
func (p *Plan) ReleaseClaims(one *observe.Instance) {
	for _, claim := range one.Claims {
		p.Release(claim.PersistentVolumeClaim)
	}
}

// ReleaseJobs has an instance's Jobs deleted.
func (p *Plan) ReleaseJobs(one *observe.Instance) {
	for _, job := range one.Jobs {
		p.Release(job.Job)
	}
}

// ReleaseWorkloads has an instance's Pod and Jobs deleted.
func (p *Plan) ReleaseWorkloads(one *observe.Instance) {
	p.Release(one.Pod)
	p.ReleaseJobs(one)
}

// Job fills an instance's volumes.
type Job struct {
	Instance *observe.Instance
	Origin   *Origin
	Hash     string
}

// Origin says where a new instance gets its data from, and how its Job goes about it.
type Origin struct {
	// Role is that of the Job, such as names.JobJoin.
	Role string
	// Args and Env are the manager's.
	Args []string
	Env  []corev1.EnvVar
	// Secrets and ConfigMaps are the keys that the Job reads as files.
	Secrets    []v1alpha1.KeyRef
	ConfigMaps []v1alpha1.KeyRef
	// Snapshots fill the PVCs before the Job starts. They are listed by the PVC's name.
	Snapshots map[string]*foreign.VolumeSnapshot
	// OldSpec is set for a major upgrade. It has the image and the extensions of the instances that serve.
	OldSpec *v1alpha1.ClusterSpec
}

// Pod runs an instance. If it exists, only its labels and annotations change.
type Pod struct {
	Instance *observe.Instance
	// InputHash goes into [contract.InputAnnotation].
	InputHash string
}

// Budget is the PodDisruptionBudget of the instances.
type Budget struct {
	MinAvailable int
	// KeepsUnready also protects the Pods that do not serve. Usually they are no loss, and must not hold up a drain.
	KeepsUnready bool
}

// Access names what the managers may write on.
type Access struct {
	Leases []string
	Pods   []string
	Jobs   []string
}

// Config is the Cluster's ConfigMap.
type Config struct {
	Data       map[string]string
	Provenance record.Provenance
	// ObeysPauses sets names.ObeysPausesAnnotation.
	ObeysPauses bool
	// Kept is the ConfigMap as it was last applied, if only its data may change.
	Kept *corev1.ConfigMap
}

// Adoption hands the objects that an earlier Cluster left behind to a new one of the same name.
type Adoption struct {
	Leftovers []mc.Leftover
	// StartJob is set while the Job does not exist.
	StartJob bool
	// FinishedJob is to be deleted. It may be nil.
	FinishedJob *batchv1.Job
}
