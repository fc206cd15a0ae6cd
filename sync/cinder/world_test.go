package cinder_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	"github.com/statehook/statehook/hooks"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/cinder"
)

const namespace = "demo"

var (
	cinderKey  = simulator.KeyFor(cinder.Cinders.Resource, namespace, "cinder")
	backendKey = simulator.KeyFor(cinder.Backends.Resource, namespace, "nfs-a")

	// rollOfAll is the Cinder's new word, and then each process following it.
	rollOfAll = []string{"update ConfigMap/cinder-rollout", "update Deployment/cinder", "update Deployment/cinder-scheduler", "update Deployment/cinder-volume-nfs-a"}
)

// world holds the example: a Cinder with one backend.
type world struct {
	*hooktest.Harness
	t *testing.T
}

func newWorld(t *testing.T) world {
	t.Helper()
	h := hooktest.New(t, hooks.Cinder(), hooks.CinderBackend())
	h.ApplyFile("../../examples/cinder.yaml")
	return world{h, t}
}

func settledWorld(t *testing.T) world {
	t.Helper()
	w := newWorld(t)
	w.MustSettle()
	w.RequireReady(cinderKey)
	w.RequireReady(backendKey)
	return w
}

func (w world) editCinder(change func(*cinderv1.Cinder)) {
	hooktest.Edit(w.Harness, cinder.Cinders, namespace, cinderKey.Name, change)
}

func (w world) editBackend(change func(*cinderv1.CinderBackend)) {
	hooktest.Edit(w.Harness, cinder.Backends, namespace, backendKey.Name, change)
}

func (w world) setSecret(name, key, value string) {
	hooktest.Edit(w.Harness, mc.Secrets, namespace, name, func(secret *corev1.Secret) { secret.Data[key] = []byte(value) })
}

func (w world) setTag(tag string) {
	w.editCinder(func(c *cinderv1.Cinder) { c.Spec.Image.Tag = tag })
}

func (w world) remove(resource mc.Resource, name string) {
	w.Delete(simulator.KeyFor(resource, namespace, name), metav1.DeletePropagationBackground)
}

func (w world) deployment(name string) *appsv1.Deployment {
	return hooktest.Get(w.Harness, mc.Deployments, namespace, name)
}

func (w world) setDBSyncStatus(status batchv1.JobStatus) {
	hooktest.Edit(w.Harness, mc.Jobs, namespace, "cinder-db-sync", func(job *batchv1.Job) { job.Status = status })
}

func (w world) failDBSync() {
	w.setDBSyncStatus(batchv1.JobStatus{Conditions: []batchv1.JobCondition{{Type: batchv1.JobFailed, Status: corev1.ConditionTrue}}})
}

func (w world) assertNotReady(parent simulator.Key, reason, inMessage string) {
	w.t.Helper()
	ready := w.Condition(parent, api.ConditionReady)
	assert.Equal(w.t, reason, ready.Reason, ready.Message)
	assert.Contains(w.t, ready.Message, inMessage)
}
