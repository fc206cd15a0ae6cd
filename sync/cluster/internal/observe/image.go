package observe

import (
	"cmp"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/record"
)

// WithImage returns the parent itself if it names an image or a catalog. Otherwise it returns a copy with the image
// that the Cluster has had so far, or with the default.
func WithImage(parent *v1alpha1.Cluster, objects *mc.Observed, memory Memory, defaultImage string) *v1alpha1.Cluster {
	if parent.Spec.ImageName != "" || parent.Spec.ImageCatalog != nil {
		return parent
	}
	image := imageSoFar(objects, memory)
	complete := *parent
	complete.Spec.ImageName = cmp.Or(image.Name, defaultImage)
	complete.Spec.PostgresMajorVersion = image.MajorVersion
	return &complete
}

// imageSoFar is that of the serving generation, and zero for a new Cluster. Pods come last, because admission may have
// changed their image.
func imageSoFar(objects *mc.Observed, memory Memory) record.Image {
	serving := readRestores(objects, memory).Serving
	isServing := func(child metav1.Object) bool {
		return contract.GenerationOf(child.GetLabels()[names.InstanceLabel]) == serving.Generation
	}
	records := []string{memory.Data[contract.SpecFile]}
	for _, claim := range mc.Claims.Children(objects) {
		if isServing(claim) {
			records = append(records, claim.Annotations[names.ImageAnnotation])
		}
	}
	recorded := serving.Edition.Image
	for _, text := range records {
		var image record.Image
		err := json.Unmarshal([]byte(text), &image)
		// A stale ConfigMap may be from before an upgrade.
		if err == nil && image.Name != "" && (recorded.Name == "" || image.Major() == recorded.Major()) {
			return image
		}
	}
	if recorded.Name != "" {
		return recorded
	}
	for _, pod := range mc.Pods.Children(objects) {
		for _, container := range pod.Spec.Containers {
			if isServing(pod) && container.Name == names.PostgresContainer && container.Image != "" {
				return record.Image{Name: container.Image}
			}
		}
	}
	return record.Image{}
}
