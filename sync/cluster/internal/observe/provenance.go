package observe

import (
	"encoding/json"

	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/record"
	"github.com/statehook/statehook/sync/cluster/internal/spechash"
)

// readProvenance follows the spec until there is data, and never changes afterwards.
func readProvenance(state *State, parent *v1alpha1.Cluster) record.Provenance {
	if !state.Initialized {
		return record.Provenance{
			Hash:      spechash.Bootstrap(state.Spec),
			Cluster:   state.UID,
			AsReplica: state.Spec.IsReplicaCluster(),
		}
	}
	if provenance, isRecorded := recordedProvenance(state); isRecorded {
		return provenance
	}
	return inferProvenance(parent, state.Objects, state.Memory)
}

// recordedProvenance asks the volumes first, and then the ConfigMap.
func recordedProvenance(state *State) (provenance record.Provenance, isRecorded bool) {
	var records []string
	for _, one := range state.Instances {
		if one.Filled {
			records = append(records, one.DataClaim.Annotations[names.ProvenanceAnnotation])
		}
	}
	if configMap := mc.ConfigMaps.Child(state.Objects, names.ConfigMap(state.Name)); configMap != nil {
		records = append(records, configMap.Annotations[names.ProvenanceAnnotation])
	}
	for _, text := range records {
		if json.Unmarshal([]byte(text), &provenance) == nil {
			return provenance, true
		}
	}
	return record.Provenance{}, false
}

// inferProvenance is for the volumes of an earlier statehook, which recorded none.
func inferProvenance(parent *v1alpha1.Cluster, objects *mc.Observed, memory Memory) record.Provenance {
	inferred := record.Provenance{Hash: spechash.Bootstrap(&parent.Spec), Cluster: parent.UID}
	for _, claim := range mc.Claims.Children(objects) {
		if claim.CreationTimestamp.Before(&parent.CreationTimestamp) {
			// An earlier Cluster of this name made it.
			inferred = record.Provenance{}
		}
	}
	if last := memory.LastValid(parent); last != nil {
		inferred.Hash = spechash.Bootstrap(&last.Spec)
	}
	return inferred
}
