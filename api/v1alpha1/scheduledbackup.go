package v1alpha1

import (
	"cmp"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api"
)

// ScheduledBackup makes Backups of a Cluster on a schedule, and can prove that they restore.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=pgsb,categories=statehook
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Cluster,type=string,JSONPath=`.spec.cluster.name`
// +kubebuilder:printcolumn:name=Schedule,type=string,JSONPath=`.spec.schedule`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type ScheduledBackup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what to back up, when, and how.
	Spec ScheduledBackupSpec `json:"spec"`
	// Status reports the runs.
	// +optional
	Status ScheduledBackupStatus `json:"status,omitzero"`
}

// ScheduledBackupSpec says what to back up, when, and how.
type ScheduledBackupSpec struct {
	// Cluster names the Cluster to back up, in the same namespace. It cannot change.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="spec.cluster cannot change"
	Cluster api.LocalRef `json:"cluster"`
	// Schedule says when a Backup is made.
	Schedule string `json:"schedule"`
	// Method is that of the Backups.
	// +kubebuilder:default=barmanObjectStore
	// +kubebuilder:validation:Enum=barmanObjectStore;volumeSnapshot;plugin
	// +optional
	Method string `json:"method,omitempty"`

	BackupOptions `json:",inline"`
}

// ScheduledBackupStatus reports the runs.
type ScheduledBackupStatus struct {
	api.Status `json:",inline"`
}

// Default implements [api.Parent].
func (s *ScheduledBackup) Default() { s.Spec.Method = cmp.Or(s.Spec.Method, MethodObjectStore) }

// Validate implements [api.Parent].
func (s *ScheduledBackup) Validate() field.ErrorList { return nil }
