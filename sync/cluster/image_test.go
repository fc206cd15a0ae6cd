package cluster_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

func (w world) image(pod string) string { return w.pod(pod).Spec.Containers[0].Image }

func TestInstancesAndASizeAreEnough(t *testing.T) {
	w := newWorld(t)
	w.edit(func(c *v1alpha1.Cluster) { c.Spec = v1alpha1.ClusterSpec{} })
	w.editYAML(t, `{instances: 3, storage: {size: 1Gi}}`)
	w.MustSettle()
	w.RequireReady(pg)
	assert.Equal(t, cluster.DefaultPostgresImage, w.image("pg-3"))
	assert.Equal(t, cluster.DefaultPostgresImage, w.status().Image)
}

func TestAClusterKeepsTheDefaultImageThatItStartedWith(t *testing.T) {
	loseConfigMap := func(w world) { w.remove(mc.ConfigMaps.Resource, "pg-config") }
	for name, mishap := range map[string]func(world){
		"status wiped":           func(w world) { w.SetStatus(pg, nil) },
		"ConfigMap and Pod lost": func(w world) { loseConfigMap(w); w.remove(mc.Pods.Resource, "pg-1") },
		"known only to the Pod":  func(w world) { w.forget("statehook.dev/image"); loseConfigMap(w) },
		"adopted":                func(w world) { w.applyAgain(t, `{imageName: ""}`) },
	} {
		w := newWorld(t)
		w.settings.DefaultImage = "first:16"
		w.editYAML(t, `{imageName: ""}`)
		w.MustSettle()
		w.settings.DefaultImage = "second:18"
		mishap(w)
		w.editYAML(t, `{instances: 2}`)
		w.MustSettle()
		w.RequireReady(pg)
		assert.Equal(t, []string{"first:16", "first:16"}, []string{w.image("pg-1"), w.image("pg-2")}, name)
	}
}

func TestRemovingTheImageNameRestartsNothing(t *testing.T) {
	w := newWorld(t)
	w.editYAML(t, `{imageName: "own:latest", postgresMajorVersion: 16}`)
	w.MustSettle()
	w.editYAML(t, `{imageName: "", postgresMajorVersion: 0}`)
	assert.Empty(t, w.MustSettle())
	w.RequireReady(pg)

	w.editYAML(t, `{imageName: "own:15"}`)
	assert.Empty(t, w.settleWorkloads())
	assert.Contains(t, w.ready().Message, "the data is of PostgreSQL 16")
}
