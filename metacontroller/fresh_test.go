package metacontroller_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
)

func claimOf(size string) *corev1.PersistentVolumeClaim {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: named("data")}
	claim.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(size)}
	return claim
}

// awaitingFresh has a widget with a PVC, which is finalized once that is fresh.
func awaitingFresh(t *testing.T) *hooktest.Harness {
	t.Helper()
	kind := controller(onlyAtFirst(claimOf("1Gi")))
	kind.Finalize = func(_ context.Context, _ *request, res *mc.Response) {
		if stale := res.AwaitFresh(mc.Claims.Resource); len(stale) > 0 {
			res.Wait(mc.ConditionFinalized, "Stale", "%v", stale)
			return
		}
		res.Finalized()
	}
	h := hooktest.New(t, kind)
	h.ApplyYAML(widgetYAML)
	h.MustSettle()
	return h
}

func TestAParentThatWasNeverEditedNeedsNoStamp(t *testing.T) {
	h := awaitingFresh(t)
	h.Lag(mc.Claims.Resource)
	h.Delete(theWidget, metav1.DeletePropagationBackground)
	require.NoError(t, h.Sync(t.Context(), theWidget))
	assert.Nil(t, h.Get(theWidget))
}

func TestTheWaitForAStampHasALimit(t *testing.T) {
	h := awaitingFresh(t)
	setCount(h, 2)
	h.Lag(mc.Claims.Resource)
	h.Delete(theWidget, metav1.DeletePropagationBackground)
	require.NoError(t, h.Sync(t.Context(), theWidget))
	assert.Equal(t, "[PersistentVolumeClaim data]", h.Condition(theWidget, mc.ConditionFinalized).Message)
	assert.Contains(t, string(h.Last(theWidget).Response), "resyncAfterSeconds")

	h.Now = h.Now.Add(5 * time.Minute)
	require.NoError(t, h.Sync(t.Context(), theWidget))
	assert.Nil(t, h.Get(theWidget))
}

// The API server would refuse the whole update.
func TestAKeptPVCThatWasGrownByHandIsNeverAskedToShrink(t *testing.T) {
	var applied *corev1.PersistentVolumeClaim
	h := settled(t, func(req *request, res *mc.Response) {
		onlyAtFirst(claimOf("1Gi"))(req, res)
		applied = mc.Claims.Applied(req.Observed, "data")
	})
	setCount(h, 2)
	h.MustSettle()
	hooktest.Edit(h, mc.Claims, "ns", "data", func(claim *corev1.PersistentVolumeClaim) {
		claim.Spec.Resources = claimOf("2Gi").Spec.Resources
	})
	require.NoError(t, h.Sync(t.Context(), theWidget))
	assert.Contains(t, string(h.Last(theWidget).Response), `"storage":"2Gi"`)
	assert.Equal(t, "2Gi", applied.Spec.Resources.Requests.Storage().String())
}
