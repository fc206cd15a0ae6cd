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
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/service/foreign"
	"github.com/statehook/statehook/internal/service/pki"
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
	KeptClaims  []*corev1.PersistentVolumeClaim
	Jobs        []Job
	Pods        []Pod
	Credentials Credentials
	Services    []Service
	Access      Access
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

// Claim is the PVC of one of an instance's volumes.
type Claim struct {
	Instance *observe.Instance
	Volume   observe.Volume
	Spec     corev1.PersistentVolumeClaimSpec
	// Role is the instance's: primary, replica or "".
	Role string
	// Initializing keeps Pods off a data volume that a Job has yet to fill.
	Initializing bool
	// Detached keeps them off for good.
	Detached bool
	// BackupFiles are the annotations that hold the backup label and the tablespace map of its snapshot.
	BackupFiles map[string]string
	// Partners names the instance's other PVCs with data. Only a filled data volume has any.
	Partners []string
	// Provenance is recorded on a data volume.
	Provenance record.Provenance
	// Unused marks a PVC that was added to an instance with data, and is not bound yet.
	Unused bool
	// Withdrawal is the mark of a PVC that is about to be made again, or "".
	Withdrawal string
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
}

// Pod runs an instance. If it exists, only its labels and annotations change.
type Pod struct {
	Instance *observe.Instance
	// InputHash goes into [contract.InputAnnotation].
	InputHash string
}

// Credentials are the Secrets. One that is nil or absent here stays as it is.
type Credentials struct {
	// Logins are those of the application and of the superuser.
	Logins []Login
	Admin  *Admin
	// Authority has issued the Certificates.
	Authority    *pki.Pair
	Certificates []Certificate
	// Input holds the managers' secret files, by name.
	Input map[string][]byte
	// KeptMetadata holds, by a Secret's name, the metadata that it keeps in place of the spec's.
	KeptMetadata map[string]metav1.ObjectMeta
}

// Login is a generated Secret with which a client connects.
type Login struct {
	Secret   string
	Role     string
	Database string
	Password string
}

// Admin is the login of [contract.AdminRole].
type Admin struct {
	Password string
	// CACert is the one that the instances have. It is nil until they have one.
	CACert []byte
}

// Certificate is a Secret with a certificate and its key.
type Certificate struct {
	Secret string
	Pair   pki.Pair
}

// Service leads to the instances that have a label.
type Service struct {
	Name            string
	Label, Value    string
	IncludesUnready bool
	// Generation is the value of names.GenerationLabel that they must have too, or "".
	Generation string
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
