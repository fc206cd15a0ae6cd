package report

import (
	"slices"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
)

// setting is a part of the spec that an older manager ignores, although it reports the spec as applied.
type setting struct {
	capability contract.Capability
	isUsed     func(*v1alpha1.ClusterSpec) bool
	// shortcoming completes "the manager of an earlier statehook, which ...".
	shortcoming string
	// stalls keeps the Cluster from being Ready. It must be false if a release without the capability accepted
	// the setting, or a mere upgrade of statehook would stall a Cluster.
	stalls bool
}

// settings has an entry for each part of the spec that not every manager knows.
var settings = []setting{{
	capability:  contract.SynchronousReplication,
	isUsed:      func(spec *v1alpha1.ClusterSpec) bool { return spec.PostgreSQL.Synchronous != nil },
	shortcoming: "cannot apply spec.postgresql.synchronous",
	stalls:      true,
}, {
	capability: contract.ImpliedLibraries,
	isUsed:     func(spec *v1alpha1.ClusterSpec) bool { return len(spec.PostgreSQL.ImpliedLibraries()) > 0 },
	shortcoming: "neither preloads the libraries that spec.postgresql.parameters configure, " +
		"nor creates their extensions",
}, {
	capability: contract.DatabaseSettings,
	isUsed: func(spec *v1alpha1.ClusterSpec) bool {
		return len(spec.Databases.AllowedNamespaces)+len(spec.Databases.AllowedExtensions) > 0
	},
	shortcoming: "cannot apply spec.databases",
}, {
	capability:  contract.FailoverTiming,
	isUsed:      func(spec *v1alpha1.ClusterSpec) bool { return spec.Failover != v1alpha1.Failover{} },
	shortcoming: "cannot apply spec.primaryLease, spec.failoverDelay or spec.switchoverDelay",
	stalls:      true,
}, {
	capability:  contract.ZoneConstraint,
	isUsed:      func(spec *v1alpha1.ClusterSpec) bool { return len(spec.PostgreSQL.ZoneLabels()) > 0 },
	shortcoming: "cannot apply spec.postgresql.syncReplicaElectionConstraint",
	stalls:      true,
}, {
	capability:  contract.ArchiveClient,
	isUsed:      func(spec *v1alpha1.ClusterSpec) bool { return needsArchiveClient(spec.Backup.BarmanObjectStore) },
	shortcoming: "archives only to S3, without tags or maxParallel, and with gzip, bzip2 or snappy",
	stalls:      true,
}}

func needsArchiveClient(store *v1alpha1.ObjectStore) bool {
	if store == nil {
		return false
	}
	hasOtherProvider := store.AzureCredentials != nil || store.GoogleCredentials != nil
	hasTags := store.Tags != nil || store.HistoryTags != nil
	hasNewCompression := slices.Contains([]string{"lz4", "xz", "zstd"}, store.WAL.Compression)
	return hasOtherProvider || hasTags || hasNewCompression || store.WAL.MaxParallel != 0
}

// ignoredSetting is a setting that the spec uses, with a Pod that ignores it.
type ignoredSetting struct {
	setting
	pod string
}

func ignoredSettings(state *observe.State) []ignoredSetting {
	var ignored []ignoredSetting
	for _, candidate := range settings {
		old := state.Instances.Lacking(candidate.capability)
		if old != nil && candidate.isUsed(state.Spec) {
			ignored = append(ignored, ignoredSetting{setting: candidate, pod: old.Name})
		}
	}
	return ignored
}

func (s ignoredSetting) report(conditions condition.Reporter) {
	severity := conditions.Warn
	if s.stalls {
		severity = conditions.Stall
	}
	condition.ManagerTooOld(severity, condition.ConfigApplied, s.pod, s.shortcoming)
}
