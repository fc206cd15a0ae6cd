package cluster_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/sync/cluster"
)

func TestAVolumeGrowsOnlyWhenKubernetesAllowsIt(t *testing.T) {
	for name, tc := range map[string]struct {
		size, want, warning string
		fixedSize, unbound  bool
	}{
		"larger":            {size: "2Gi", want: "2Gi"},
		"another spelling":  {size: "1073741824", want: "1Gi"},
		"smaller":           {size: "1G", want: "1Gi", warning: "ShrinkSkipped"},
		"class cannot grow": {size: "2Gi", want: "1Gi", warning: "ExpansionNotAllowed", fixedSize: true},
		"not bound":         {size: "2Gi", want: "1Gi", warning: "NotBound", unbound: true},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Pending["PersistentVolumeClaim/pg-1-wal"] = tc.unbound
			w.edit(func(c *v1alpha1.Cluster) { c.Spec.WalStorage.StorageClass = new("standard") })
			hooktest.Edit(w.Harness, mc.StorageClasses, "", "standard", func(c *storagev1.StorageClass) { c.AllowVolumeExpansion = new(!tc.fixedSize) })
			w.MustSettle()

			w.edit(func(c *v1alpha1.Cluster) {
				c.Spec.WalStorage = &v1alpha1.Storage{Size: new(resource.MustParse(tc.size)), StorageClass: new("for-new-volumes")}
			})
			assert.Empty(t, w.settleWorkloads())
			claim := hooktest.Get(w.Harness, mc.Claims, "demo", "pg-1-wal")
			assert.Equal(t, tc.want, claim.Spec.Resources.Requests.Storage().String())
			assert.Equal(t, "standard", *claim.Spec.StorageClassName)
			assert.Equal(t, tc.warning, w.Condition(pg, cluster.ConditionVolumesSized).Reason)
			assert.Equal(t, !tc.unbound, w.ready().Status == metav1.ConditionTrue)
		})
	}
}

func TestTheDeletionPolicyDecidesWhatOutlivesTheCluster(t *testing.T) {
	for name, tc := range map[string]struct {
		synced, atDeletion api.DeletionPolicy
		cascade            metav1.DeletionPropagation
		kept               bool
	}{
		"Retain":                      {api.Retain, api.Retain, metav1.DeletePropagationBackground, true},
		"Retain in the foreground":    {api.Retain, api.Retain, metav1.DeletePropagationForeground, true},
		"Delete":                      {api.Delete, api.Delete, metav1.DeletePropagationBackground, false},
		"Delete in the foreground":    {api.Delete, api.Delete, metav1.DeletePropagationForeground, false},
		"Delete, but orphaning":       {api.Delete, api.Delete, metav1.DeletePropagationOrphan, true},
		"Retain at the last moment":   {api.Delete, api.Retain, metav1.DeletePropagationBackground, true},
		"Delete at the last moment":   {api.Retain, api.Delete, metav1.DeletePropagationBackground, false},
		"misspelt at the last moment": {api.Delete, "delete", metav1.DeletePropagationBackground, true},
	} {
		t.Run(name, func(t *testing.T) {
			w := readyWorld(t)
			w.edit(func(c *v1alpha1.Cluster) { c.Spec.DeletionPolicy = tc.synced })
			w.MustSettle()
			w.edit(func(c *v1alpha1.Cluster) { c.Spec.DeletionPolicy = tc.atDeletion })
			w.Delete(pg, tc.cascade)
			w.MustSettle()

			require.Nil(t, w.Get(pg))
			left := len(w.List(mc.Claims.Resource)) + len(w.List(mc.Secrets.Resource)) + len(w.List(mc.ConfigMaps.Resource))
			assert.Equal(t, map[bool]int{true: 7}[tc.kept], left)
		})
	}
}

func TestNoVolumeIsMadeThatCouldNotBeRetained(t *testing.T) {
	w := newWorld(t)
	hooktest.Edit(w.Harness, mc.Namespaces, "", "kube-system", func(n *corev1.Namespace) { n.UID = "" })
	assert.Empty(t, w.MustSettle())
	assert.Equal(t, "RetentionUnknown", w.ready().Reason)
}
