package hooks

import (
	"encoding/base64"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
	"github.com/statehook/statehook/sync/pooler"
)

// PretendPoolers is a simulator actor that has each running Pod of a Pooler report that its input works.
func PretendPoolers(world *simulator.World) {
	for key, pod := range world.All(mc.Pods.Resource) {
		name := text(pod, "metadata", "labels", pooler.Type.ParentLabel())
		if name == "" || podPhase(pod) != corev1.PodRunning {
			continue
		}
		input := world.Peek(simulator.KeyFor(mc.Secrets.Resource, key.Namespace, contract.PoolerInputName(name)))
		if input == nil {
			continue
		}
		files := contract.Input{}
		data, _, _ := unstructured.NestedStringMap(input.Object, "data")
		for file, encoded := range data {
			files[file], _ = base64.StdEncoding.DecodeString(encoded)
		}
		report := contract.PoolerReport{Applied: files.Hash(), LoginsWork: true}
		reports := simulator.KeyFor(mc.ConfigMaps.Resource, key.Namespace, contract.PoolerReportsName(name))
		world.Amend(reports, func(configMap *simulator.Object) {
			_ = unstructured.SetNestedField(configMap.Object, report.String(),
				"metadata", "annotations", contract.PoolerReportPrefix+key.Name)
		})
	}
}
