package observe

import (
	"encoding/json"
	"slices"

	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/record"
	"github.com/statehook/statehook/sync/cluster/internal/spechash"
)

// readRestores returns the ConfigMap's record, unless a PVC has a newer copy.
func readRestores(objects *mc.Observed, memory Memory) record.Restores {
	recorded, copied := decodeRestores(memory.Data[names.RestoresKey]), newestCopyOfRestores(objects)
	if recorded.Version >= copied.Version {
		return recorded
	}
	if copied.IsCuttingOver() {
		copied.Staged.MayHaveServed = true
	}
	return copied
}

func newestCopyOfRestores(objects *mc.Observed) (newest record.Restores) {
	for _, claim := range mc.Claims.Children(objects) {
		if copied := decodeRestores(claim.Annotations[names.RestoresAnnotation]); copied.Version > newest.Version {
			newest = copied
		}
	}
	return newest
}

// decodeRestores returns an empty record for one that is missing or cannot be read.
func decodeRestores(text string) (restores record.Restores) {
	if text == "" || json.Unmarshal([]byte(text), &restores) != nil || !isPlausible(restores) {
		return record.Restores{}
	}
	return restores
}

// CopiesShowCutOver reports whether the PVCs' newest copy of the record is from the middle of a cut-over.
func (s *State) CopiesShowCutOver() bool { return newestCopyOfRestores(s.Objects).IsCuttingOver() }

// UncopiedRestores returns the ConfigMap's record as text, or "" if a PVC has it too.
func UncopiedRestores(objects *mc.Observed, cluster string) string {
	recorded := ReadMemory(objects, cluster).Data[names.RestoresKey]
	if decodeRestores(recorded).Version <= newestCopyOfRestores(objects).Version {
		return ""
	}
	return recorded
}

// HasCopyOfRestores reports whether one of the generation's PVCs has the present record.
func (s *State) HasCopyOfRestores() bool {
	return s.Instances.Any(func(one *Instance) bool {
		if one.DataClaim == nil {
			return false
		}
		var copied record.Restores
		err := json.Unmarshal([]byte(one.DataClaim.Annotations[names.RestoresAnnotation]), &copied)
		return err == nil && copied.Version == s.Restores.Version
	})
}

// maxGeneration keeps the names of instances within the length of a replication slot's.
const maxGeneration = 9998

// isPlausible guards against an edit by hand.
func isPlausible(restores record.Restores) bool {
	isGivenOut := func(generation int) bool { return generation >= 0 && generation <= restores.HighestGeneration }
	serving, staged := restores.Serving.Generation, restores.Staged
	isStagedApart := staged == nil || (isGivenOut(staged.Generation) && staged.Generation != serving)
	hasVersion := restores.Version > 0
	return hasVersion && restores.HighestGeneration <= maxGeneration && isGivenOut(serving) && isStagedApart
}

// withRequestDone is for a Cluster that has no data yet. Its manifest may still have the request of an earlier Cluster
// of its name, which would take the new data back to that old target.
func withRequestDone(restores record.Restores, cluster *Cluster) record.Restores {
	request := spechash.Restore(cluster.Spec.Restore)
	if request != "" && !slices.Contains(restores.Done, request) {
		restores.Version++
		restores.Done = []string{request}
	}
	return restores
}

// Generation is the number of the instance's.
func (i *Instance) Generation() int { return contract.GenerationOfSerial(i.Serial) }

// Of returns the instances of one generation.
func (list Instances) Of(generation int) Instances {
	return list.Where(func(one *Instance) bool { return one.Generation() == generation })
}

// HasHadRestore reports whether any generation has ever taken another's place.
func (s *State) HasHadRestore() bool { return !s.Restores.Serving.Since.IsZero() }

// IsDiscarded reports whether the instance is of a generation that was called off before it had served.
func (s *State) IsDiscarded(one *Instance) bool {
	return slices.Contains(s.Restores.Discarded, one.Generation())
}

// KeptClaims names the PVCs that a restore in place or a major upgrade has set aside, and that are to stay.
func (s *State) KeptClaims() []string {
	var kept []string
	for _, one := range s.Kept {
		for _, claim := range one.Claims {
			if !claim.IsDeleted() && !s.IsDiscarded(one) {
				kept = append(kept, claim.Name)
			}
		}
	}
	return kept
}
