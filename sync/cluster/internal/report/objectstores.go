package report

import (
	"errors"
	"strings"

	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
)

// ObjectStore reports the results of [observe.WithObjectStores]: what is wrong, and what the Cluster does meanwhile.
func ObjectStore(resolved *v1alpha1.Cluster, problem *observe.StoreProblem, conditions condition.Reporter) {
	if problem == nil {
		return
	}
	var meanwhile string
	switch {
	case resolved == nil:
		meanwhile = "the spec is not carried out"
	case resolved.Spec.HasArchive():
		meanwhile = "the Cluster keeps its last archive, " +
			resolved.Spec.Backup.BarmanObjectStore.Named(resolved.Name).Address()
	default:
		meanwhile = "no WAL is archived"
	}
	storeProblem(problem, meanwhile, conditions)
}

// SourceStore is [ObjectStore] for the results of [observe.WithSourceStore].
func SourceStore(resolved *v1alpha1.Cluster, problem *observe.StoreProblem, conditions condition.Reporter) {
	switch {
	case problem == nil:
	case resolved.Spec.ReplicaSource().BarmanObjectStore != nil:
		storeProblem(problem, "the source keeps its last archive", conditions)
	default:
		storeProblem(problem, "the source's archive is not read", conditions)
	}
}

func storeProblem(problem *observe.StoreProblem, meanwhile string, conditions condition.Reporter) {
	switch {
	case problem.Unknown:
		conditions.Hold(condition.ReferencesFound, mc.ReasonRelatedUnknown,
			"The request's related objects do not cover ObjectStore %s. Until they do, %s. "+
				"Restart Metacontroller if this lasts.", problem.Name, meanwhile)
	case len(problem.Faults) > 0:
		faults := strings.ReplaceAll(errors.Join(problem.Faults...).Error(), "\n", ", ")
		conditions.Stall(condition.ReferencesFound, "ObjectStoreInvalid",
			"Correct ObjectStore %s. Until then, %s. Its faults: %s", problem.Name, meanwhile, faults)
	default:
		conditions.Hold(condition.ReferencesFound, "ObjectStoreMissing",
			"The spec refers to ObjectStore %s. Create it, with the apiVersion %s. Until then, %s.",
			problem.Name, v1alpha1.APIVersion, meanwhile)
	}
}
