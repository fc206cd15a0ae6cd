package finalize_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/cinder"
)

const (
	serviceRemoveJob = "cinder-nfs-a-service-remove"
	backendFinalized = "finalize CinderBackend/nfs-a"
)

var removalThenRelease = []string{"create Job/" + serviceRemoveJob, backendFinalized}

func TestDetachRunsItsJobAfterThePodHasEnded(t *testing.T) {
	for _, propagation := range []metav1.DeletionPropagation{metav1.DeletePropagationBackground, metav1.DeletePropagationForeground} {
		t.Run(string(propagation), func(t *testing.T) {
			h := settledCinder(t)
			pod, endPod := lingerVolumePod(t, h)
			h.Delete(backendKey, propagation)
			assert.Subset(t, []string{"delete Deployment/cinder-volume-nfs-a"}, h.MustSettle())
			assert.Contains(t, h.Condition(backendKey, api.ConditionReady).Message, "pod/"+pod)

			endPod()
			assert.Equal(t, removalThenRelease, h.MustSettle())
			h.RequireReady(cinderKey)
		})
	}
}

func TestFailedServiceRemoveJobHoldsTheBackend(t *testing.T) {
	h := settledCinder(t)
	h.Pending["Job/"+serviceRemoveJob] = true
	h.Delete(backendKey, metav1.DeletePropagationBackground)
	h.MustSettle()
	hooktest.Edit(h, mc.Jobs, "demo", serviceRemoveJob, func(job *batchv1.Job) {
		job.Status.Conditions = []batchv1.JobCondition{{Type: batchv1.JobFailed, Status: corev1.ConditionTrue}}
	})
	clear(h.Pending)
	assert.Empty(t, h.MustSettle())
	hooktest.Golden(t, "cinderbackend-failed-job", h.Last(backendKey).Response)

	h.Delete(simulator.KeyFor(mc.Jobs.Resource, "demo", serviceRemoveJob), metav1.DeletePropagationBackground)
	assert.Equal(t, removalThenRelease, h.MustSettle())
}

func TestBackendWithAnInvalidSpecStillDetaches(t *testing.T) {
	h := settledCinder(t)
	hooktest.Edit(h, cinder.Backends, "demo", "nfs-a", func(b *cinderv1.CinderBackend) { b.Spec.NFS = nil })
	h.Delete(backendKey, metav1.DeletePropagationBackground)
	assert.Equal(t, append([]string{"delete Deployment/cinder-volume-nfs-a"}, removalThenRelease...), h.MustSettle())
}

func TestDetachWaitsForALostRollout(t *testing.T) {
	h := settledCinder(t)
	hooktest.Edit(h, cinder.Cinders, "demo", "cinder", func(c *cinderv1.Cinder) { c.Spec.Database.Port = -1 })
	h.Delete(simulator.KeyFor(mc.ConfigMaps.Resource, "demo", "cinder-rollout"), metav1.DeletePropagationBackground)
	h.Delete(backendKey, metav1.DeletePropagationBackground)
	assert.Equal(t, []string{"delete Deployment/cinder-volume-nfs-a"}, h.MustSettle())
	assert.Contains(t, h.Condition(backendKey, api.ConditionReady).Message, "remove the finalizer")

	hooktest.Edit(h, cinder.Cinders, "demo", "cinder", func(c *cinderv1.Cinder) { c.Spec.Database.Port = 3306 })
	assert.Subset(t, h.MustSettle(), removalThenRelease)
}

func TestBackendGoesWithoutAJob(t *testing.T) {
	for name, prepare := range map[string]func(*hooktest.Harness){
		"its Cinder is terminating": func(h *hooktest.Harness) {
			h.MustSettle()
			h.Delete(cinderKey, metav1.DeletePropagationBackground)
		},
		"its Cinder is gone": func(h *hooktest.Harness) {
			h.MustSettle()
			h.Delete(cinderKey, metav1.DeletePropagationBackground)
			h.MustSettle()
		},
		"its Cinder never ran": func(h *hooktest.Harness) {
			h.Pending["Job/cinder-db-sync"] = true
			h.MustSettle()
		},
		"it is orphaned": func(h *hooktest.Harness) {
			h.MustSettle()
			h.Delete(backendKey, metav1.DeletePropagationOrphan)
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newCinder(t)
			prepare(h)
			h.Delete(backendKey, metav1.DeletePropagationBackground)
			events := h.MustSettle()
			assert.Contains(t, events, backendFinalized)
			assert.NotContains(t, events, "create Job/"+serviceRemoveJob)
		})
	}
}

func TestBackendWithAReservedNameGoesWithoutAJob(t *testing.T) {
	h := settledCinder(t)
	key := h.ApplyYAML(`
apiVersion: cinder.openstack.c5c3.io/v1alpha1
kind: CinderBackend
metadata: {name: database, namespace: demo}
spec: {cinderRef: {name: cinder}, type: NFS, nfs: {server: nfs, path: /volumes}}`)[0]
	assert.Empty(t, h.MustSettle())
	h.Delete(key, metav1.DeletePropagationBackground)
	assert.Equal(t, []string{"finalize CinderBackend/database"}, h.MustSettle())
}

func TestNamespaceDeletionWaitsForNoCinderPod(t *testing.T) {
	h := settledCinder(t)
	lingerVolumePod(t, h)
	h.Delete(simulator.KeyFor(mc.Namespaces.Resource, "", "demo"), metav1.DeletePropagationBackground)
	assert.Equal(t, []string{"finalize Cinder/cinder", backendFinalized}, h.MustSettle())
}
