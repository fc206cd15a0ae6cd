package observe

import (
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/podspec"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
)

// WithAssignedUser returns a copy of the parent that runs as the user of its namespace. It returns the parent itself
// if that names a user, or if there is none to assign.
//
// PostgreSQL runs only as the owner of its files. So a Cluster that has written some keeps its user, whatever
// becomes of the namespace's ranges.
func WithAssignedUser(parent *v1alpha1.Cluster, objects *mc.Observed, memory Memory) *v1alpha1.Cluster {
	if UserOf(&parent.Spec) != defaultUser {
		return parent
	}
	user, found := ownerOfFiles(parent, objects, memory)
	if !found {
		user, found = podspec.AssignedUser(objects, parent.Namespace)
	}
	if !found {
		return parent
	}
	return WithUser(parent, user)
}

// WithUser returns a copy of the parent that runs as that user.
func WithUser(parent *v1alpha1.Cluster, user podspec.User) *v1alpha1.Cluster {
	changed := *parent
	changed.Spec.PostgresUID = &user.UID
	changed.Spec.PostgresGID = &user.GID
	return &changed
}

// UserOf takes a spec with its defaults.
func UserOf(spec *v1alpha1.ClusterSpec) podspec.User {
	return podspec.User{UID: *spec.PostgresUID, GID: *spec.PostgresGID}
}

// defaultUser stands for "not set", because the API server fills it in before a hook sees the spec.
var defaultUser = func() podspec.User {
	var cluster v1alpha1.Cluster
	cluster.Default()
	return UserOf(&cluster.Spec)
}()

// ownerOfFiles reports false while nothing has been written to the Cluster's volumes.
func ownerOfFiles(parent *v1alpha1.Cluster, objects *mc.Observed, memory Memory) (podspec.User, bool) {
	if len(memory.FilledClaims) > 0 {
		if last := memory.LastValid(parent); last != nil {
			return UserOf(&last.Spec), true
		}
	}
	for _, claim := range mc.Claims.Children(objects) {
		isData := claim.Labels[contract.VolumeRoleLabel] == contract.DataVolume
		if !isData || claim.Annotations[names.ClaimStatusAnnotation] == names.ClaimInitializing {
			continue
		}
		if user, isRecorded := podspec.ParseUser(claim.Annotations[names.UserAnnotation]); isRecorded {
			return user, true
		}
		// The PVC was filled while the service assigned no users.
		return defaultUser, true
	}
	for _, job := range mc.Jobs.Children(objects) {
		// A Job whose Pods are refused has written nothing.
		hasHadPod := job.Status.Active+job.Status.Succeeded+job.Status.Failed > 0
		if hasHadPod && job.Labels[names.JobRoleLabel] != names.JobAdopt {
			return podspec.UserOf(&job.Spec.Template.Spec)
		}
	}
	return podspec.User{}, false
}
