package cinder

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
)

// The parent kinds.
var (
	Cinders        = mc.NewType[cinderv1.Cinder](mc.Resource{APIVersion: cinderv1.APIVersion, Kind: "Cinder", Plural: "cinders"})
	Backends       = mc.NewType[cinderv1.CinderBackend](mc.Resource{APIVersion: cinderv1.APIVersion, Kind: "CinderBackend", Plural: "cinderbackends"})
	BackupBackends = mc.NewType[cinderv1.CinderBackupBackend](mc.Resource{APIVersion: cinderv1.APIVersion, Kind: "CinderBackupBackend", Plural: "cinderbackupbackends"})
	// CinderMetadata is a Cinder as its satellites see it, so that a fault in its spec cannot reach them.
	CinderMetadata = mc.NewType[metav1.PartialObjectMetadata](Cinders.Resource)
)

// The conditions of a Cinder.
const (
	ConditionSecrets        = "SecretsReady"
	ConditionSecretValues   = "SecretValuesClean"
	ConditionConfig         = "ConfigReady"
	ConditionExtraConfig    = "ExtraConfigHealthy"
	ConditionDatabase       = "DatabaseReady"
	ConditionUpgradeCheck   = "UpgradeCheckClean"
	ConditionUpgradeSkips   = "UpgradeCoversAllBackends"
	ConditionRollout        = "RolloutPublished"
	ConditionDeployment     = "DeploymentReady"
	ConditionAPI            = "CinderAPIReady"
	ConditionScheduler      = "SchedulerReady"
	ConditionBackends       = "BackendsReady"
	ConditionVolumeServices = "VolumeServicesReady"
	ConditionBackupBackend  = "BackupBackendReady"
	ConditionBackupService  = "BackupServiceReady"
	ConditionAutoscaler     = "HPAReady"
	ConditionNetworkPolicy  = "NetworkPolicyReady"
	ConditionRoute          = "HTTPRouteReady"
	ConditionPurge          = "DBPurgeReady"
)

// The conditions of the satellites. A CinderBackupBackend also has [ConditionBackupService].
const (
	ConditionCredentials   = "CredentialsReady"
	ConditionProjected     = "ConfigProjected"
	ConditionVolumeService = "VolumeServiceReady"
	ConditionImageCache    = "ImageCacheUsable"
	ConditionSources       = "VolumeSourcesDistinct"
)

const (
	nameLabel      = "app.kubernetes.io/name"
	instanceLabel  = "app.kubernetes.io/instance"
	componentLabel = "app.kubernetes.io/component"
)

// The components. A volume process has "volume-<backend>", and a Job of the Cinder's is named "<cinder>-<component>".
const (
	apiComponent           = "api"
	schedulerComponent     = "scheduler"
	volumeComponent        = "volume"
	backupComponent        = "backup"
	configComponent        = "config"
	dbSyncComponent        = "db-sync"
	expandComponent        = "db-expand"
	migrateComponent       = "db-migrate"
	contractComponent      = "db-contract"
	purgeComponent         = "db-purge"
	countComponent         = "count"
	recountComponent       = "recount"
	serviceRemoveComponent = "service-remove"
)

// isSatellite reports whether a process of the rollout is run by backends, and not by the Cinder itself.
func isSatellite(process string) bool {
	return process == volumeComponent || process == backupComponent
}

// Labels are on every object of the named Cinder and of its satellites, Pods included.
func Labels(cinder string) map[string]string {
	return map[string]string{nameLabel: "cinder", instanceLabel: mc.LabelValue(cinder), "app.kubernetes.io/managed-by": "statehook"}
}

func labelsWith(cinder, key, value string) map[string]string {
	labels := Labels(cinder)
	labels[key] = mc.LabelValue(value)
	return labels
}

func selector(cinder, component string) map[string]string {
	return map[string]string{nameLabel: "cinder", instanceLabel: cinder, componentLabel: component}
}

func childMeta(name, cinder, component string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: name, Labels: labelsWith(cinder, componentLabel, component)}
}

func connectionSecretName(cinder string) string  { return cinder + "-db-connection" }
func transportSecretName(cinder string) string   { return cinder + "-transport-url" }
func serviceUserSecretName(cinder string) string { return cinder + "-authtoken" }
func rolloutName(cinder string) string           { return cinder + "-rollout" }
func nameOf(cinder, component string) string     { return cinder + "-" + component }

// volumeHost is a backend's identity in the service registry, by which its volumes are keyed.
func volumeHost(cinder, backend string) string { return cinder + "@" + backend }

func backendJobName(cinder, backend, component string) string {
	return nameOf(cinder+"-"+backend, component)
}
