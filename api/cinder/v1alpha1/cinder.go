package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
)

// Cinder runs the API and the scheduler of OpenStack's block storage service. Storage is added with
// CinderBackends and a CinderBackupBackend.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=statehook
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Release",type=string,JSONPath=`.status.installedRelease`
// +kubebuilder:printcolumn:name="Target",type=string,JSONPath=`.status.targetRelease`,priority=1
// +kubebuilder:printcolumn:name="Upgrade",type=string,JSONPath=`.status.upgradeProgress`
// +kubebuilder:printcolumn:name="Endpoint",type=string,JSONPath=`.status.endpoint`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 43",message="metadata.name may have at most 43 characters"
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^[a-z][^.]*$')",message="metadata.name must start with a letter and have no dot"
type Cinder struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what to run, and which database and message broker it uses.
	Spec CinderSpec `json:"spec"`
	// Status reports what runs.
	// +optional
	Status CinderStatus `json:"status,omitzero"`
}

// CinderSpec says what to run, and which database and message broker it uses.
//
// +kubebuilder:validation:XValidation:rule="has(self.keystoneEndpoint) == has(self.serviceUser)",message="set keystoneEndpoint and serviceUser together"
// +kubebuilder:validation:XValidation:rule="has(self.keystoneEndpoint) || !has(self.gateway)",message="gateway needs keystoneEndpoint: without it, anyone is an administrator"
type CinderSpec struct {
	// OpenStackRelease is the release in the image, 2025.1 or later. Change it, together with the
	// image, to the next release for an upgrade, or back to abort one.
	// +kubebuilder:validation:MaxLength=6
	// +kubebuilder:validation:Pattern=`^\d{4}\.[12]$`
	// +kubebuilder:validation:XValidation:rule="self >= '2025.1'",message="must be 2025.1 or later"
	OpenStackRelease string `json:"openStackRelease"`
	// Image runs every process and Job, those of the backends included.
	Image Image `json:"image"`
	// Database is the MariaDB or MySQL database in which Cinder records its volumes.
	Database Database `json:"database"`
	// Messaging is the RabbitMQ broker through which the processes talk.
	Messaging Messaging `json:"messaging"`
	// API sizes the block storage API.
	// +optional
	API API `json:"api,omitzero"`
	// Scheduler sizes cinder-scheduler.
	// +optional
	Scheduler Process `json:"scheduler,omitzero"`
	// Volume sizes the cinder-volume of each backend.
	// +optional
	// +kubebuilder:validation:XValidation:rule="!has(self.deployment) || !has(self.deployment.replicas) || self.deployment.replicas == 1",message="deployment.replicas must be 1: two processes cannot share a backend"
	Volume Process `json:"volume,omitzero"`
	// Backup sizes cinder-backup, which runs while a CinderBackupBackend is attached.
	// +optional
	// +kubebuilder:validation:XValidation:rule="!has(self.deployment) || !has(self.deployment.replicas) || self.deployment.replicas == 1",message="deployment.replicas must be 1: two processes cannot share a backend"
	Backup Process `json:"backup,omitzero"`
	// Jobs sizes and places the Pods of all Jobs. What it leaves unset of priority and placement is the API's.
	// +optional
	Jobs PodSettings `json:"jobs,omitzero"`
	// DBPurge deletes old rows that Cinder has only flagged as deleted.
	// +optional
	DBPurge DBPurge `json:"dbPurge,omitzero"`

	OpenStack `json:",inline"`
	Exposure  `json:",inline"`
	Overrides `json:",inline"`

	// SecretStoreRef is refused. The Secrets may come from any source.
	// +optional
	SecretStoreRef *api.Refused `json:"secretStoreRef,omitempty"`
	// TargetClusterRef is refused. The processes run in the Cinder's own cluster.
	// +optional
	TargetClusterRef *api.Refused `json:"targetClusterRef,omitempty"`
}

// DBPurge schedules cinder-manage db purge.
type DBPurge struct {
	// RetentionDays is the number of days for which a deleted row stays. The default is 30.
	// +optional
	// +kubebuilder:validation:Minimum=1
	RetentionDays *int32 `json:"retentionDays,omitempty"`
	// Schedule says when the purge runs, in a CronJob's format and without a time zone. The default is "1 0 * * *".
	// +optional
	Schedule string `json:"schedule,omitempty"`
	// Suspend pauses the schedule.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
}

// Image names a container image.
// +kubebuilder:validation:XValidation:rule="has(self.tag) || has(self.digest)",message="set tag or digest"
type Image struct {
	// Repository is the image's name, without tag or digest.
	// +kubebuilder:validation:Pattern=`^[a-z0-9]+([._:/-][a-z0-9]+)*$`
	Repository string `json:"repository"`
	// Tag selects the image. One that starts with another release than openStackRelease is refused.
	// +optional
	// +kubebuilder:validation:Pattern=`^[a-zA-Z0-9_][a-zA-Z0-9._-]{0,127}$`
	Tag string `json:"tag,omitempty"`
	// Digest pins the image, whatever the tag says.
	// +optional
	// +kubebuilder:validation:Pattern=`^sha256:[a-f0-9]{64}$`
	Digest string `json:"digest,omitempty"`
	// PullPolicy says when the image is pulled. The default is IfNotPresent with a digest, and Always without one.
	// +optional
	// +kubebuilder:validation:Enum=Always;IfNotPresent;Never
	PullPolicy string `json:"pullPolicy,omitempty"`
}

// Reference is the image as a container names it.
func (i Image) Reference() string {
	reference := i.Repository
	if i.Tag != "" {
		reference += ":" + i.Tag
	}
	if i.Digest != "" {
		reference += "@" + i.Digest
	}
	return reference
}

// CinderStatus reports what runs.
type CinderStatus struct {
	api.Status `json:",inline"`
	// Endpoint is the API's URL: the gateway's if there is one, or else the Service's.
	// +optional
	Endpoint string `json:"endpoint,omitempty"`
	// InstalledRelease is the release whose schema the database holds.
	// +optional
	InstalledRelease string `json:"installedRelease,omitempty"`
	// TargetRelease is the release of an upgrade that is under way.
	// +optional
	TargetRelease string `json:"targetRelease,omitempty"`
	// UpgradePhase is Expanding, Migrating, RollingUpdate or Contracting during an upgrade.
	// +optional
	UpgradePhase string `json:"upgradePhase,omitempty"`
	// UpgradeProgress is the phase with its place among all phases, such as "RollingUpdate (3/4)".
	// +optional
	UpgradeProgress string `json:"upgradeProgress,omitempty"`
	// UpgradedProcesses lists those of scheduler, volume, backup and api that an upgrade under way has
	// finished rolling, in that order. A process without a Deployment is left out.
	// +optional
	// +listType=atomic
	UpgradedProcesses []string `json:"upgradedProcesses,omitempty"`
	// VolumeServices lists the backends that have a volume Deployment, sorted by name.
	// +optional
	// +listType=atomic
	VolumeServices []VolumeService `json:"volumeServices,omitempty"`
}

// VolumeService is the cinder-volume of one backend.
type VolumeService struct {
	// Backend is the CinderBackend's name.
	Backend string `json:"backend"`
	// Host is the backend's identity in Cinder's service registry, CINDER@BACKEND.
	Host string `json:"host"`
}
