package cinder

import (
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
)

// BackendRequest is a hook call for a CinderBackend.
type BackendRequest = mc.Request[*cinderv1.CinderBackend]

// ErrCinderGone means that a backend's Cinder does not exist, or is being deleted.
var ErrCinderGone = errors.New("does not exist or is being deleted")

// CustomizeBackend relates a backend's Cinder and its rollout, the Pods of its cinder-volume, and
// whatever may hold the name of one of its children.
func CustomizeBackend(backend *cinderv1.CinderBackend) []mc.Rule {
	namespace, cinder := backend.Namespace, backend.Spec.CinderRef.Name
	return []mc.Rule{
		CinderMetadata.Named(namespace, cinder),
		mc.ConfigMaps.Named(namespace, rolloutName(cinder)),
		mc.Deployments.Named(namespace, volumeName(backend)),
		mc.Jobs.Named(namespace, serviceRemoveName(backend)),
		mc.Pods.Labelled(namespace, VolumeLabels(backend)),
	}
}

// SyncBackend runs a backend's cinder-volume as its Cinder's rollout says.
func SyncBackend(_ context.Context, req *BackendRequest, res *mc.Response) {
	if refuseMove(req, res) {
		return
	}
	secret, haveSecret := wantBackendSecret(req.Parent, res)
	if !haveSecret {
		return
	}
	rollout, err := PublishedRollout(req)
	switch {
	case errors.Is(err, ErrCinderGone):
		if !cinderWasOrphaned(req) {
			res.Release(mc.Deployments.Child(req.Observed, volumeName(req.Parent)))
		}
		res.Hold(ConditionProjected, "WaitingForParent", "%v. Create it, or delete this backend.", err)
	case err != nil:
		res.Hold(ConditionProjected, "WaitingForParent", "%v. Its own conditions say why.", err)
	case rollout.Processes == nil:
		res.Wait(ConditionProjected, "WaitingForParent", "Waiting for Cinder %s to prepare its database.", req.Parent.Spec.CinderRef.Name)
	default:
		res.Pass(ConditionProjected, "ConfigProjected", "The backend's configuration is in Secret %s.", secret)
		wantDeployment(req.Observed, res, volumeDeployment(req.Parent, rollout, secret),
			progress{ConditionVolumeService, "VolumeServiceReady", "WaitingForVolumeService"})
	}
}

// PublishedRollout returns the rollout of a backend's Cinder, or an error that says why there is none.
func PublishedRollout(req *BackendRequest) (*Rollout, error) {
	namespace, name := req.Parent.Namespace, req.Parent.Spec.CinderRef.Name
	fail := func(cause error) (*Rollout, error) { return nil, fmt.Errorf("%s %s %w", Cinders.Kind, name, cause) }
	if !CinderMetadata.Known(req.Observed) {
		return fail(errors.New("is not shown in the request"))
	}
	cinder := CinderMetadata.Related(req.Observed, namespace, name)
	if cinder == nil || cinder.DeletionTimestamp != nil {
		return fail(ErrCinderGone)
	}
	// Only the Cinder's own word counts: not a stranger's ConfigMap, nor that of an earlier namesake.
	if configMap := mc.ConfigMaps.Related(req.Observed, namespace, rolloutName(name)); configMap != nil && metav1.IsControlledBy(configMap, cinder) {
		rollout, err := decodeRollout(configMap)
		if err != nil {
			return fail(fmt.Errorf("has no usable rollout: %w", err))
		}
		if rollout.CinderUID == cinder.UID {
			return rollout, nil
		}
	}
	return fail(fmt.Errorf("has not published ConfigMap %s", rolloutName(name)))
}

// cinderWasOrphaned reports whether the Cinder was deleted with --cascade=orphan, which asks for its
// processes to go on.
func cinderWasOrphaned(req *BackendRequest) bool {
	namespace, name := req.Parent.Namespace, req.Parent.Spec.CinderRef.Name
	cinder := CinderMetadata.Related(req.Observed, namespace, name)
	rollout := mc.ConfigMaps.Related(req.Observed, namespace, rolloutName(name))
	return cinder != nil && slices.Contains(cinder.Finalizers, metav1.FinalizerOrphanDependents) ||
		rollout != nil && metav1.GetControllerOfNoCopy(rollout) == nil
}
