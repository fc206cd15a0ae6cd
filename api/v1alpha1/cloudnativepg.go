package v1alpha1

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api"
)

// This file lists what CloudNativePG 1.30 has and statehook lacks, each with what to write in its place.

const (
	orConvert       = ", or let `statehook convert` do it"
	useSynchronous  = "write postgresql.synchronous, with number, method and dataDurability" + orConvert
	noBarmanOptions = "remove it: statehook has an archive client of its own, and does not run barman-cloud; " +
		"`statehook convert` keeps the options that have a field here"
	secretIsNeeded = "remove it: the Secret must exist"
)

// clusterFields has the advice for each field of a Cluster. A key is the path below spec, without the indexes of lists.
var clusterFields = map[string]string{
	"bootstrap.initdb.options":             "write dataChecksums, encoding, locale or walSegmentSize" + orConvert,
	"bootstrap.recovery.backup.endpointCA": "remove it: the Backup records its store's endpointCA",

	"externalClusters.password.optional":    secretIsNeeded,
	"externalClusters.sslCert.optional":     secretIsNeeded,
	"externalClusters.sslKey.optional":      secretIsNeeded,
	"externalClusters.sslRootCert.optional": secretIsNeeded,

	"postgresql.ldap.bindSearchAuth.bindPassword.optional": secretIsNeeded,

	"postgresql.promotionTimeout": "remove it: a promotion takes as long as the replay of WAL needs",

	"primaryLease.releasedLeaseDurationSeconds": "remove it: a Lease that was given up is taken at once",

	"serviceAccountTemplate.metadata.name": "write serviceAccountName, with an account of your own, or remove it",

	"maxSyncReplicas": useSynchronous,
	"minSyncReplicas": useSynchronous,
}

// objectStoreFields has the advice for the fields below any barmanObjectStore.
var objectStoreFields = map[string]string{
	"data.additionalCommandArgs":        noBarmanOptions,
	"data.restoreAdditionalCommandArgs": noBarmanOptions,
	"wal.archiveAdditionalCommandArgs":  noBarmanOptions,
	"wal.restoreAdditionalCommandArgs":  noBarmanOptions,
}

// backupFields has the advice for a Backup and a ScheduledBackup.
var backupFields = map[string]string{
	"pluginConfiguration.parameters": "remove it: the Cluster's own plugin names the ObjectStore",
}

var databaseFields = map[string]string{
	"cluster":               "write clusterRef, or have `statehook convert` translate the whole Database",
	"databaseReclaimPolicy": "write deletionPolicy, with Retain or Delete",
	"ensure":                "remove it; to drop the database, delete the Database under deletionPolicy: Delete",
}

var (
	listIndex     = regexp.MustCompile(`\[\d+\]`)
	inObjectStore = regexp.MustCompile(`^spec\.(backup|externalClusters\[\d+\])\.barmanObjectStore\.`)
)

// ExplainField implements [api.FieldExplainer].
func (*Cluster) ExplainField(path string) string {
	if store := inObjectStore.FindString(path); store != "" {
		return explainField(objectStoreFields, strings.TrimPrefix(path, store))
	}
	return explainField(clusterFields, path)
}

// ExplainField implements [api.FieldExplainer].
func (*Backup) ExplainField(path string) string { return explainField(backupFields, path) }

// ExplainField implements [api.FieldExplainer].
func (*ScheduledBackup) ExplainField(path string) string { return explainField(backupFields, path) }

// ExplainField implements [api.FieldExplainer].
func (*Database) ExplainField(path string) string { return explainField(databaseFields, path) }

func explainField(fields map[string]string, path string) string {
	key := listIndex.ReplaceAllString(strings.TrimPrefix(path, "spec."), "")
	advice, known := fields[key]
	if !known {
		return ""
	}
	return "statehook does not support this field of CloudNativePG's; " + advice
}

// validateUnsupported covers the fields that the CRD names in order to refuse them.
func (c *Cluster) validateUnsupported(path *field.Path) field.ErrorList {
	errs := api.ValidateRefused(c.Spec.UnsupportedFields, path)
	for _, err := range errs {
		err.Detail = c.ExplainField(err.Field)
	}
	return errs
}

// unsupportedAnnotation is one with which users change what CloudNativePG does. statehook refuses it, so that nobody
// relies on it. The annotations that CloudNativePG itself writes are harmless, and are not listed.
type unsupportedAnnotation struct {
	// offValue asks for nothing, and so is accepted, as an empty value is.
	offValue string
	advice   string
}

var clusterAnnotations = map[string]unsupportedAnnotation{
	"alpha.cnpg.io/enableInstancePprof": {"false", "remove it: the manager serves no profiles"},
	"alpha.cnpg.io/failoverQuorum":      {"", "write postgresql.synchronous.failoverQuorum" + orConvert},
	"alpha.cnpg.io/livenessPinger":      {"", "write probes.liveness.isolationCheck" + orConvert},
	"cnpg.io/coredumpFilter":            {"", "remove it: the node's filter applies"},
	"cnpg.io/forceLegacyBackup":         {"false", "remove it"},
	"cnpg.io/podPatch":                  {"[]", "write affinity, env, resources or inheritedMetadata"},
	"cnpg.io/reconcilePodSpec":          {"enabled", "write primaryUpdateStrategy: supervised for the primary"},
	"cnpg.io/reconciliationLoop":        {"enabled", "remove it: a Cluster cannot be paused"},
	"cnpg.io/skipEmptyWalArchiveCheck":  {"disabled", "write a new serverName and fromOwnArchive" + orConvert},
	"cnpg.io/skipWalArchiving":          {"disabled", "remove it, and backup.barmanObjectStore or plugins"},
	"cnpg.io/validation":                {"enabled", "remove it: a spec is always validated"},
	"kubectl.kubernetes.io/restartedAt": {"", "write the annotation " + api.RestartAnnotation},
}

var backupAnnotations = map[string]unsupportedAnnotation{
	"cnpg.io/volumeSnapshotDeadline": {"", "remove it"},
}

func refuseAnnotations(annotations map[string]string, unsupported map[string]unsupportedAnnotation) field.ErrorList {
	var errs field.ErrorList
	for _, name := range slices.Sorted(maps.Keys(unsupported)) {
		value := annotations[name]
		if value == "" || value == unsupported[name].offValue {
			continue
		}
		errs = append(errs, field.Forbidden(field.NewPath("metadata", "annotations").Key(name),
			"this annotation of CloudNativePG's is not supported; "+unsupported[name].advice))
	}
	return errs
}
