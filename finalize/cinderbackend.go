package finalize

import (
	"context"
	"errors"
	"fmt"
	"time"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cinder"
)

// CinderBackend detaches a backend: it stops cinder-volume, and then removes it from the service
// registry. The files on the export are never touched.
func CinderBackend(_ context.Context, req *cinder.BackendRequest, res *mc.Response) {
	backend := req.Parent
	if req.NamespaceTerminating() {
		skipServiceRemove(res, "no Job can run in a namespace that is being deleted")
		return
	}
	if backend.ValidateIdentity() != nil {
		skipServiceRemove(res, "a backend with these names cannot have run")
		return
	}
	if !stopCinderProcesses(req.Observed, res, backend.Namespace, cinder.VolumeLabels(backend)) {
		// A running process registers again within seconds, so what a Job did earlier does not count.
		for _, job := range mc.Jobs.Children(req.Observed) {
			res.Release(job)
		}
		return
	}

	switch rollout, err := cinder.PublishedRollout(req); {
	case errors.Is(err, cinder.ErrCinderGone):
		skipServiceRemove(res, err.Error())
	case err != nil:
		res.Hold(mc.ConditionFinalized, "WaitingForParent", "%v. Its own conditions say why. %s", err, howToSkipServiceRemove(backend))
	case rollout.Schema.Release == "":
		skipServiceRemove(res, "its Cinder has never run")
	case rollout.Processes == nil:
		res.Hold(mc.ConditionFinalized, "WaitingForParent", "Waiting for Cinder %s to prepare its database. %s", backend.Spec.CinderRef.Name, howToSkipServiceRemove(backend))
	default:
		removeVolumeService(req, res, rollout.Processes.Volume)
	}
}

func removeVolumeService(req *cinder.BackendRequest, res *mc.Response, volume cinder.Process) {
	backend := req.Parent
	if req.Foreground() {
		// Metacontroller creates nothing yet, and may not call again when that changes.
		res.ResyncAfter(2 * time.Second)
	}
	job := cinder.ServiceRemoveJob(backend, volume)
	switch cinder.RunJob(req.Observed, res, job) {
	case cinder.JobSucceeded:
		res.Note(mc.ConditionFinalized, true, "ServiceRemoved", "Job %s removed the backend from the service registry.", job.Name)
		res.Finalized()
	case cinder.JobFailed:
		res.Stall(mc.ConditionFinalized, "ServiceRemoveJobFailed", "Job %[2]s failed. See why with: kubectl -n %[1]s logs job/%[2]s. Delete the Job to run it again. %[3]s",
			backend.Namespace, job.Name, howToSkipServiceRemove(backend))
	case cinder.JobPending:
		res.Wait(mc.ConditionFinalized, "Detaching", "Waiting for Job %s to remove the backend from the service registry. %s", job.Name, howToSkipServiceRemove(backend))
	}
}

func skipServiceRemove(res *mc.Response, why string) {
	res.Note(mc.ConditionFinalized, true, "ServiceRemoveSkipped", "The service registry is left as it is, because %s.", why)
	res.Finalized()
}

func howToSkipServiceRemove(backend *cinderv1.CinderBackend) string {
	return fmt.Sprintf("To let go and leave the backend in the registry, remove the finalizer %s with: kubectl -n %s edit cinderbackend %s",
		mc.Definition{Parent: cinder.Backends.Resource}.Finalizer(), backend.Namespace, backend.Name)
}
