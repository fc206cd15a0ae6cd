package cluster_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/sync/cluster"
)

func (w world) applyCatalog(kind, namespace, entries string) {
	w.ApplyYAML(fmt.Sprintf(`{apiVersion: statehook.dev/v1alpha1, kind: %s, metadata: {name: images, namespace: %s},
spec: {images: [%s]}}`, kind, namespace, entries))
}

func fromCatalog(kind string, major int) string {
	return fmt.Sprintf(`{imageName: "",
imageCatalogRef: {apiGroup: postgresql.cnpg.io, kind: %s, name: images, major: %d}}`, kind, major)
}

func TestARunningClusterFollowsItsCatalogAndOutlivesIt(t *testing.T) {
	t.Parallel()
	w := readyWorld(t)
	w.applyCatalog("ImageCatalog", "demo", `{major: 17, image: "postgres:17"}, {major: 16, image: "not an image"}`)
	w.editYAML(t, fromCatalog("ImageCatalog", 17))
	assert.Empty(t, w.settleWorkloads(), "the image is the same")
	w.RequireReady(pg)

	w.applyCatalog("ImageCatalog", "demo", `{major: 17, image: "own/postgres:stable"}`)
	assert.Equal(t, restart, w.settleWorkloads())
	assert.Equal(t, "own/postgres:stable", w.status().Image)

	for entries, reason := range map[string]string{
		`{major: 18, image: "postgres:18"}`: "CatalogEntryMissing",
		`{major: 17, image: "postgres:18"}`: "CatalogInvalid",
	} {
		w.applyCatalog("ImageCatalog", "demo", entries)
		assert.Empty(t, w.settleWorkloads())
		w.requireFinding(t, cluster.ConditionReferencesFound, reason, "keeps its image, own/postgres:stable", false)
	}

	w.remove(cluster.ImageCatalogs.Resource, "images")
	w.remove(mc.Pods.Resource, "pg-1")
	w.editYAML(t, `{instances: 2}`)
	w.MustSettle()
	w.requireFinding(t, cluster.ConditionReferencesFound, "CatalogMissing", "ImageCatalog images", false)
	assert.Equal(t, "own/postgres:stable", w.image("pg-1"))
	assert.Equal(t, "own/postgres:stable", w.image("pg-2"))

	w.applyCatalog("ImageCatalog", "demo", `{major: 16, image: "postgres:16"}`)
	w.editYAML(t, fromCatalog("ImageCatalog", 16))
	assert.Empty(t, w.settleWorkloads())
	assert.Contains(t, w.ready().Message, "spec.imageCatalogRef.major: Forbidden: the data is of PostgreSQL 17")

	w.editYAML(t, `{imageCatalogRef: null, imageName: "own/postgres:stable", postgresMajorVersion: 17}`)
	assert.Empty(t, w.settleWorkloads())
	w.RequireReady(pg)
}

func TestANewClusterWaitsForItsCatalogAndTakesExtensionsFromIt(t *testing.T) {
	t.Parallel()
	const entry = `{major: 18, image: "postgres:18", extensions: [{name: unused, image: {reference: unused}}, %s]}`
	w := newWorld(t)
	w.applyCatalog("ImageCatalog", "other", `{major: 18, image: "postgres:18"}`)
	w.editYAML(t, fromCatalog("ImageCatalog", 18))
	w.editYAML(t, `postgresql: {extensions: [{name: pg_ivm, bin_path: [/tools/]}]}`)
	assert.Empty(t, w.settleWorkloads(), "the catalog is another namespace's")
	w.requireFinding(t, cluster.ConditionReferencesFound, "CatalogMissing", "the spec is not carried out", false)

	w.applyCatalog("ClusterImageCatalog", "ignored", fmt.Sprintf(entry, `{name: pg_ivm}`))
	w.editYAML(t, fromCatalog("ClusterImageCatalog", 18))
	assert.Empty(t, w.settleWorkloads())
	w.requireFinding(t, cluster.ConditionReferencesFound, "CatalogEntryMissing", "the extension pg_ivm", false)

	w.applyCatalog("ClusterImageCatalog", "ignored", fmt.Sprintf(entry, `{name: pg_ivm, image: {reference: "ivm:1"},
bin_path: [bin], ld_library_path: [system], env: [{name: IVM, value: "${image_root}/$${a}/$(HOME)"}]}`))
	w.Pending["Job/pg-1-initdb"] = true
	w.MustSettle()
	requireIVM(t, w.job("pg-1-initdb").Spec.Template.Spec, "ivm:1")
	clear(w.Pending)
	w.MustSettle()
	w.RequireReady(pg)
	requireIVM(t, w.pod("pg-1").Spec, "ivm:1")

	w.applyCatalog("ClusterImageCatalog", "ignored", `{major: 17, image: "postgres:17"}`)
	assert.Empty(t, w.settleWorkloads(), "the extensions are kept too")
	w.editYAML(t, `postgresql: {extensions: [{name: pg_ivm, image: {reference: "ivm:2"}}]}`)
	assert.Equal(t, restart, w.settleWorkloads())
	requireIVM(t, w.pod("pg-1").Spec, "ivm:2")
}

func requireIVM(t *testing.T, pod corev1.PodSpec, image string) {
	t.Helper()
	source := corev1.VolumeSource{Image: &corev1.ImageVolumeSource{Reference: image}}
	require.Contains(t, pod.Volumes, corev1.Volume{Name: "ext-pg-ivm", VolumeSource: source})
	main := pod.Containers[0]
	assert.Contains(t, main.VolumeMounts,
		corev1.VolumeMount{Name: "ext-pg-ivm", MountPath: "/extensions/pg_ivm", ReadOnly: true})
	assert.Contains(t, main.Env, corev1.EnvVar{Name: "IVM", Value: "/extensions/pg_ivm/$${a}/$$(HOME)"})
	assert.Contains(t, main.Env, corev1.EnvVar{
		Name: contract.EnvExtensions,
		Value: `{"names":["pg_ivm"],"extension_control_path":["/extensions/pg_ivm/share"],` +
			`"dynamic_library_path":["/extensions/pg_ivm/lib"],"LD_LIBRARY_PATH":["/extensions/pg_ivm/system"],` +
			`"PATH":["/extensions/pg_ivm/tools"]}`,
	})
}

func TestAnImageVolumeThatFailsOrIsDroppedIsReported(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.editYAML(t, `{imageName: "postgres:18", postgresql: {extensions: [{name: a, image: {reference: a}}]}}`)
	w.MustSettle()
	w.RequireReady(pg)

	w.setConditions("pg-1")
	hooktest.Edit(w.Harness, mc.Pods, "demo", "pg-1", func(pod *corev1.Pod) {
		waiting := &corev1.ContainerStateWaiting{Reason: "CreateContainerError", Message: "no such mount"}
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{State: corev1.ContainerState{Waiting: waiting}}}
	})
	w.MustSettle()
	w.requireFinding(t, cluster.ConditionConfigApplied, "PodCannotStart", "no such mount", false)

	hooktest.Edit(w.Harness, mc.Pods, "demo", "pg-1", func(pod *corev1.Pod) {
		pod.Spec.Volumes = pod.Spec.Volumes[:len(pod.Spec.Volumes)-1]
	})
	assert.Empty(t, w.settleWorkloads())
	w.requireFinding(t, cluster.ConditionConfigApplied, "ImageVolumesUnsupported", "ImageVolume", false)
}
