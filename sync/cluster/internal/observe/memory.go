package observe

import (
	"encoding/json"
	"maps"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/bounded"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
)

// Memory is what earlier syncs left in the Cluster's ConfigMap. Users can edit that too.
type Memory struct {
	// Data is the ConfigMap's. It is nil if there is none.
	Data map[string]string
	// UID is the ConfigMap's, or "".
	UID string
	// Plan is the one that the managers can see.
	Plan contract.Plan
	// FilledClaims names the PVCs that have held data.
	FilledClaims sets.Set[string]
	// DoneSwitchover is the last request for a switchover that was carried out.
	DoneSwitchover string
}

// ReadMemory returns an empty memory for a Cluster without its ConfigMap.
func ReadMemory(objects *mc.Observed, cluster string) Memory {
	var memory Memory
	if configMap := mc.ConfigMaps.Child(objects, names.ConfigMap(cluster)); configMap != nil {
		memory.Data = configMap.Data
		memory.UID = string(configMap.UID)
	}
	// A plan that cannot be read counts as empty, and the next one replaces it.
	_ = json.Unmarshal([]byte(memory.Data[contract.PlanFile]), &memory.Plan)
	memory.FilledClaims = sets.New(strings.Fields(memory.Data[names.VolumesKey])...)
	memory.DoneSwitchover = memory.Data[names.SwitchoverKey]
	return memory
}

var appArmorProfile = regexp.MustCompile(`^(runtime/default|unconfined|localhost/.+)$`)

// LastValid returns the parent with the spec that was last acted on, or nil.
//
// An earlier statehook may have accepted that spec, so it is not held to [v1alpha1.Cluster.Validate], which gets
// stricter over time. It only has to be runnable, as a user may have edited the ConfigMap.
func (m Memory) LastValid(parent *v1alpha1.Cluster) *v1alpha1.Cluster {
	last := m.LastSpec(parent)
	if last == nil || len(last.ValidateRunnable()) > 0 {
		return nil
	}
	return last
}

// LastSpec is [Memory.LastValid] without the validation, which takes as long as the reading. Build nothing from it.
func (m Memory) LastSpec(parent *v1alpha1.Cluster) *v1alpha1.Cluster {
	last := &v1alpha1.Cluster{ObjectMeta: parent.ObjectMeta}
	if err := bounded.Unmarshal([]byte(m.Data[contract.SpecFile]), &last.Spec); err != nil {
		return nil
	}
	last.Default()
	// The annotations are the present ones, and may be what is invalid.
	last.Annotations = maps.Clone(last.Annotations)
	maps.DeleteFunc(last.Annotations, func(key, value string) bool {
		return strings.HasPrefix(key, names.AppArmorPrefix) && !appArmorProfile.MatchString(value)
	})
	if last.Spec.ImageName == "" {
		return nil
	}
	return last
}

// RemembersSerial reports whether a PVC of the instance with that serial has held data.
func (m Memory) RemembersSerial(cluster string, serial int) bool {
	for claim := range m.FilledClaims {
		if names.Serial(cluster, claim) == serial {
			return true
		}
	}
	return false
}

// RemembersGeneration reports whether a PVC of any instance of that generation has held data.
func (m Memory) RemembersGeneration(cluster string, generation int) bool {
	for claim := range m.FilledClaims {
		if contract.GenerationOfSerial(names.Serial(cluster, claim)) == generation {
			return true
		}
	}
	return false
}
