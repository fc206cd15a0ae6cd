package cluster

import (
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/pgpod"
	mc "github.com/statehook/statehook/metacontroller"
)

// keyVolumes lists the claims that hold the Cluster's data, a line for each. It is absent until there is any.
const keyVolumes = "volumes"

func configMap(cluster string) string { return cluster + "-config" }

// wantConfigMap hands the spec to the managers. It is also the Cluster's memory, which a wiped
// status is not, and so it is retained along with the volumes that it describes.
func (p *planner) wantConfigMap(first instance) {
	spec, err := json.Marshal(p.cluster.Spec)
	if err != nil {
		panic("a decoded spec cannot be encoded: " + err.Error())
	}
	if string(spec) != p.remembered(pgpod.SpecFile) {
		p.res.Wait(ConditionConfigApplied, "Applying", "Waiting for ConfigMap %s to take the spec.", configMap(p.cluster.Name))
	}
	data := map[string]string{pgpod.SpecFile: string(spec)}
	if filled := p.filledClaims(); len(filled) > 0 || p.hasData(first) {
		for _, volume := range first.volumes {
			if mc.Claims.Child(p.Observed, volume.claim) != nil && !slices.Contains(filled, volume.claim) {
				filled = append(filled, volume.claim)
			}
		}
		data[keyVolumes] = strings.Join(filled, "\n")
	}
	p.res.Want(&corev1.ConfigMap{ObjectMeta: p.retained(p.metadata(configMap(p.cluster.Name))), Data: data})
}

func (p *planner) remembered(key string) string {
	if memory := mc.ConfigMaps.Child(p.Observed, configMap(p.cluster.Name)); memory != nil {
		return memory.Data[key]
	}
	return ""
}

func (p *planner) filledClaims() []string { return strings.Fields(p.remembered(keyVolumes)) }

// lastValid returns the Cluster with the spec that was last acted on, or nil.
func (p *planner) lastValid() *v1alpha1.Cluster {
	last := &v1alpha1.Cluster{ObjectMeta: p.cluster.ObjectMeta}
	if json.Unmarshal([]byte(p.remembered(pgpod.SpecFile)), &last.Spec) != nil {
		return nil
	}
	// Users can edit the ConfigMap too.
	if last.Default(); len(last.Validate()) > 0 {
		return nil
	}
	return last
}
