package observe

import (
	"cmp"
	"slices"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/service/podspec"
	mc "github.com/statehook/statehook/metacontroller"
)

// WithSourceStore is [WithObjectStores] for the plugin of spec.replica.source, and comes before that. It also covers
// the site that accepts writes, so that a swap changes no variable and restarts no Pod.
//
// Without the ObjectStore, the source keeps its last archive. That is a problem only for a Cluster that follows it.
func WithSourceStore(parent *v1alpha1.Cluster, objects *mc.Observed, memory Memory) (*v1alpha1.Cluster, *StoreProblem) {
	plugin := parent.Spec.ReplicaPlugin()
	if plugin == nil {
		return parent, nil
	}
	resolved := *parent
	spec := &resolved.Spec
	resolver := storeResolver{parent: parent, objects: objects}
	store, problem := resolver.read(plugin.ObjectStoreName())
	if problem == nil {
		// Of two variables with one name, the Cluster's own counts.
		spec.Env = podspec.WithEnv(podspec.WithEnv(spec.Env, store.InstanceSidecarConfiguration.Env...), spec.Env...)
		setSourceArchive(spec, store.Configuration.Named(cmp.Or(plugin.ServerName(), parent.Name)))
		return &resolved, nil
	}
	if last := memory.LastValid(parent); last != nil {
		keepSourceArchive(spec, &last.Spec)
	}
	if !spec.IsReplicaCluster() {
		return &resolved, nil
	}
	return &resolved, problem
}

func keepSourceArchive(spec, last *v1alpha1.ClusterSpec) {
	source := last.ExternalCluster(spec.ReplicaCluster.Source)
	if source == nil || source.BarmanObjectStore == nil {
		return
	}
	setSourceArchive(spec, source.BarmanObjectStore)
	// The last spec does not tell which of its variables were the ObjectStore's.
	spec.Env = podspec.WithEnv(last.Env, spec.Env...)
}

func setSourceArchive(spec *v1alpha1.ClusterSpec, archive *v1alpha1.ObjectStore) {
	spec.ExternalClusters = slices.Clone(spec.ExternalClusters)
	source := spec.ReplicaSource()
	source.BarmanObjectStore = archive
	source.Plugin = nil
}
