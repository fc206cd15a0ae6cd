package cinder

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
)

const (
	// satelliteLabel is "volume" or "backup", on a satellite's Secrets, Deployment and Pods.
	satelliteLabel = api.KeyPrefix + "satellite"
	// jobOfLabel is the component of the satellite that a Job and its Pods belong to.
	jobOfLabel = api.KeyPrefix + "job-of"
)

// ErrCinderGone means that a satellite's Cinder does not exist, or is being deleted.
var ErrCinderGone = errors.New("does not exist or is being deleted")

// Satellite is what the hooks of both kinds of backend share. Its process is made from two things alone:
// the Cinder's rollout, and a versioned Secret. So it can follow the first while the second is on hold.
type Satellite struct {
	*mc.Observed
	Kind   mc.Resource
	Parent metav1.Object
	Store  *cinderv1.Store

	// reportedLocation outlives the Secrets, which foreground deletion removes.
	reportedLocation string
	// process is the key in [Rollout.Processes].
	process, component string
	// host is its identity in the service registry.
	host                  string
	secretBase, removeJob string
	readiness             progress
	// render returns the content of a new Secret, given that of its store. It is nil for an invalid spec.
	render func(res *mc.Response, content *content) bool
	// newPod returns the process's Pod, with what it mounts of that Secret.
	newPod func(process *Process, secret string, record record) *pod
}

// Cinder is the name of the satellite's Cinder.
func (s *Satellite) Cinder() string { return s.Store.CinderRef.Name }

// Labels select the Deployment and the Pods of its process.
func (s *Satellite) Labels() map[string]string {
	return labelsWith(s.Cinder(), componentLabel, s.component)
}

func (s *Satellite) deploymentName() string { return nameOf(s.Cinder(), s.component) }

func (s *Satellite) rules() []mc.Rule {
	namespace := s.Parent.GetNamespace()
	rules := []mc.Rule{
		CinderMetadata.Named(namespace, s.Cinder()),
		mc.ConfigMaps.Named(namespace, rolloutName(s.Cinder())),
		mc.Deployments.Named(namespace, s.deploymentName()),
		mc.Jobs.Named(namespace, s.removeJob),
		mc.Pods.Labelled(namespace, s.Labels()),
		mc.Pods.Labelled(namespace, labelsWith(s.Cinder(), jobOfLabel, s.component)),
	}
	if rbd := s.Store.RBD; rbd != nil {
		rules = append(rules, mc.Secrets.Named(namespace, rbd.KeySecretRef.Name))
	}
	return rules
}

// Run runs the process as the Cinder's rollout says.
func (s *Satellite) Run(res *mc.Response) {
	secret, record := s.wantSecret(res)
	res.SetStatus(&cinderv1.BackendStatus{Location: record.Location})
	rollout, err := s.Rollout()
	switch {
	case record.Cinder != "" && record.Cinder != s.Cinder():
	case errors.Is(err, ErrCinderGone):
		if !s.cinderWasOrphaned() {
			res.Release(mc.Deployments.Child(s.Observed, s.deploymentName()))
		}
		res.Hold(ConditionProjected, "WaitingForParent", "%v. Create it, or delete this backend.", err)
	case err != nil:
		res.Hold(ConditionProjected, "WaitingForParent", "%v. Its own conditions say why.", err)
	case rollout.Processes[s.process] == nil:
		res.Wait(ConditionProjected, "WaitingForParent", "Waiting for Cinder %s to prepare its database.", s.Cinder())
	case secret == "":
		res.Wait(ConditionProjected, "WaitingForProjection", "Waiting for the backend's first configuration. Its other conditions say what is missing.")
	default:
		res.Pass(ConditionProjected, "ConfigProjected", "The backend's configuration is in Secret %s.", secret)
		wantDeployment(s.Observed, res, s.deployment(rollout, secret, record), s.readiness)
	}
}

func (s *Satellite) deployment(rollout *Rollout, secret string, record record) *appsv1.Deployment {
	pod := s.newPod(rollout.Processes[s.process], secret, record)
	pod.Labels[satelliteLabel] = s.process
	pod.mountStores(secret, record)
	pod.listenOnBroker(rollout.Schema.Release, "sh", "-c", brokerProbe+` && exec python3 -c "$@"`, "sh", connectScript+heartbeatScript, s.host)
	pod.restartOn(api.RestartAnnotation+"-backend", s.Parent.GetAnnotations()[api.RestartAnnotation])
	deployment := pod.deployment(s.deploymentName(), rollout, s.process)
	if record.RBD != nil {
		deployment.Annotations[cephNetworksAnnotation] = strings.Join(record.RBD.Networks, " ")
	}
	return deployment
}

// Rollout returns that of the satellite's Cinder, or an error that says why there is none.
func (s *Satellite) Rollout() (*Rollout, error) {
	namespace, name := s.Parent.GetNamespace(), s.Cinder()
	fail := func(cause error) (*Rollout, error) { return nil, fmt.Errorf("%s %s %w", Cinders.Kind, name, cause) }
	if !CinderMetadata.Known(s.Observed) {
		return fail(errors.New("is not shown in the request"))
	}
	cinder := CinderMetadata.Related(s.Observed, namespace, name)
	if cinder == nil || cinder.DeletionTimestamp != nil {
		return fail(ErrCinderGone)
	}
	// Only the Cinder's own word counts: not a stranger's ConfigMap, nor that of an earlier namesake.
	if configMap := mc.ConfigMaps.Related(s.Observed, namespace, rolloutName(name)); configMap != nil && metav1.IsControlledBy(configMap, cinder) {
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
func (s *Satellite) cinderWasOrphaned() bool {
	namespace := s.Parent.GetNamespace()
	cinder, rollout := CinderMetadata.Related(s.Observed, namespace, s.Cinder()), mc.ConfigMaps.Related(s.Observed, namespace, rolloutName(s.Cinder()))
	return cinder != nil && slices.Contains(cinder.Finalizers, metav1.FinalizerOrphanDependents) ||
		rollout != nil && metav1.GetControllerOfNoCopy(rollout) == nil
}
