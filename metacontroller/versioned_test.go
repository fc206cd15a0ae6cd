package metacontroller_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/metacontroller/simulator"
)

func content(count int) map[string]string { return map[string]string{"count": strconv.Itoa(count)} }

func wantVersions(req *request, res *mc.Response) {
	res.WantVersionedConfigMap(named("config"), content(req.Parent.Spec.Count))
	res.WantVersionedSecret(named("config"), content(req.Parent.Spec.Count))
}

func requireVersions(t *testing.T, h *hooktest.Harness, resource mc.Resource, counts ...int) {
	t.Helper()
	var want, got []string
	for _, count := range counts {
		want = append(want, "config-"+mc.Hash(content(count)))
	}
	for _, version := range h.List(resource) {
		got = append(got, version.GetName())
		require.Equal(t, true, version.Object["immutable"])
	}
	require.ElementsMatch(t, want, got)
}

func goThrough(h *hooktest.Harness, counts ...int) {
	for _, count := range counts {
		setCount(h, count)
		h.MustSettle()
	}
}

func TestThreeOlderVersionsStay(t *testing.T) {
	h := settled(t, wantVersions)
	goThrough(h, 2, 3, 4, 5)
	requireVersions(t, h, mc.ConfigMaps.Resource, 5, 4, 3, 2)
	requireVersions(t, h, mc.Secrets.Resource, 5, 4, 3, 2)

	// Going back makes an old version the newest.
	goThrough(h, 2, 6)
	requireVersions(t, h, mc.ConfigMaps.Resource, 6, 2, 5, 4)
}

func TestAMountedVersionIsNeverPruned(t *testing.T) {
	h := settled(t, wantVersions)
	pod := h.ApplyYAML(fmt.Sprintf(`---
{apiVersion: v1, kind: Pod, metadata: {name: reader, namespace: ns, labels: {reads: w}}, spec: {
  volumes: [{name: v, projected: {sources: [{configMap: {name: config-%s}}]}}],
  containers: [{name: c, envFrom: [{secretRef: {name: config-%s}}]}]}}`, mc.Hash(content(1)), mc.Hash(content(2))))[0]
	goThrough(h, 2, 3, 4, 5, 6)
	requireVersions(t, h, mc.ConfigMaps.Resource, 6, 5, 4, 3, 1)
	requireVersions(t, h, mc.Secrets.Resource, 6, 5, 4, 3, 2)

	h.Delete(pod, metav1.DeletePropagationBackground)
	h.MustSettle()
	requireVersions(t, h, mc.ConfigMaps.Resource, 6, 5, 4, 3)
}

func TestNothingIsPrunedWhilePodsAreUnknown(t *testing.T) {
	blind := controller(wantVersions)
	blind.Children = slices.DeleteFunc(blind.Children, func(r mc.Resource) bool { return r.Kind == "Pod" })
	blind.Customize = func(*widget) []mc.Rule { return nil }
	h := hooktest.New(t, blind)
	require.Equal(t, []simulator.Key{theWidget}, h.ApplyYAML(widgetYAML))
	goThrough(h, 1, 2, 3, 4, 5)
	requireVersions(t, h, mc.ConfigMaps.Resource, 5, 4, 3, 2, 1)
}

// Stored objects are named by this hash, so another one would roll every workload.
func TestHashIsStableAndUnambiguous(t *testing.T) {
	assert.Equal(t, "df7a0a46", mc.Hash(map[string]string{"a": "bc", "d": ""}))
	assert.NotEqual(t, mc.Hash(map[string]string{"a": "bc"}), mc.Hash(map[string]string{"ab": "c"}))
}
