package v1alpha1

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/internal/crontab"
	"github.com/statehook/statehook/api/internal/valid"
)

// The values of [ScheduledBackupSpec.BackupOwnerReference].
const (
	BackupOwnerNone    = "none"
	BackupOwnerSelf    = "self"
	BackupOwnerCluster = "cluster"
)

const (
	defaultHistoryLimit = 10
	// Every Backup of the history is in each call of the schedule's hook.
	maxHistoryLimit  = 500
	defaultFullEvery = 7
)

// ScheduledBackup makes Backups of a Cluster on a schedule, and can prove that they restore.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=pgsb,categories=statehook
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Cluster,type=string,JSONPath=`.spec.cluster.name`
// +kubebuilder:printcolumn:name=Schedule,type=string,JSONPath=`.spec.schedule`
// +kubebuilder:printcolumn:name=Next,type=string,JSONPath=`.status.nextScheduleTime`
// +kubebuilder:printcolumn:name=Last,type=date,JSONPath=`.status.lastScheduleTime`
// +kubebuilder:printcolumn:name=Last Good,type=date,JSONPath=`.status.lastSuccessfulTime`
// +kubebuilder:printcolumn:name=Proven,type=date,JSONPath=`.status.lastProof.time`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type ScheduledBackup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what to back up, when, and how.
	Spec ScheduledBackupSpec `json:"spec"`
	// Status reports the runs and the drills.
	// +optional
	Status ScheduledBackupStatus `json:"status,omitzero"`
}

// ScheduledBackupSpec says what to back up, when, and how.
type ScheduledBackupSpec struct {
	// Cluster names the Cluster to back up, in the same namespace. It cannot change.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="spec.cluster cannot change"
	Cluster api.LocalRef `json:"cluster"`
	// Schedule says when a Backup is made. Five fields mean what they do in crontab, and six begin with the second.
	// A descriptor such as @daily or "@every 6h" works too.
	// +kubebuilder:validation:MaxLength=256
	Schedule string `json:"schedule"`
	// TimeZone is that of the schedule and of drill.schedule, such as Europe/Berlin. The default is UTC.
	// +optional
	TimeZone string `json:"timeZone,omitempty"`
	// Suspend starts no further Backup or drill. Those that have begun go on.
	// +optional
	Suspend bool `json:"suspend,omitempty"`
	// Immediate makes the first Backup as soon as the ScheduledBackup is created.
	// +optional
	Immediate bool `json:"immediate,omitempty"`
	// HistoryLimit is how many finished Backups are kept as objects. The default is 10. Dropping one deletes nothing
	// from an object store, and its snapshots follow the deletionPolicy.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=500
	// +optional
	HistoryLimit *int32 `json:"historyLimit,omitempty"`
	// BackupOwnerReference says what becomes of the Backups when the ScheduledBackup is deleted. With none, the
	// default, and with cluster, they stay. With self, the Backups of uploads go, and their data stays in the store.
	// +kubebuilder:default=none
	// +kubebuilder:validation:Enum=none;self;cluster
	// +optional
	BackupOwnerReference string `json:"backupOwnerReference,omitempty"`
	// Method says how the backups are taken, as in a Backup.
	// +kubebuilder:default=barmanObjectStore
	// +kubebuilder:validation:Enum=barmanObjectStore;volumeSnapshot;plugin
	// +optional
	Method string `json:"method,omitempty"`
	// DeletionPolicy is that of the Backups. With Delete, which is for the method volumeSnapshot, the snapshots of a
	// Backup are deleted when it leaves the history.
	// +kubebuilder:default=Retain
	// +optional
	DeletionPolicy api.DeletionPolicy `json:"deletionPolicy,omitempty"`
	// FullEvery goes with incremental, and makes one of so many Backups a full one. The default is 7.
	// +kubebuilder:validation:Minimum=1
	// +optional
	FullEvery *int32 `json:"fullEvery,omitempty"`
	// Drill has the backups restored into scratch volumes and checked.
	// +optional
	Drill *Drill `json:"drill,omitempty"`

	BackupOptions `json:",inline"`
}

// ScheduledBackupStatus reports the runs and the drills. If it is lost, it is made again from the children.
type ScheduledBackupStatus struct {
	api.Status `json:",inline"`
	// NextScheduleTime is when the next run is due. It is absent while the schedule is suspended.
	// +optional
	NextScheduleTime *metav1.Time `json:"nextScheduleTime,omitempty"`
	// LastScheduleTime is when the last run was due.
	// +optional
	LastScheduleTime *metav1.Time `json:"lastScheduleTime,omitempty"`
	// LastBackup names the Backup of the last run, whatever has become of it.
	// +optional
	LastBackup string `json:"lastBackup,omitempty"`
	// LastSuccessfulTime is when the last run that succeeded has ended.
	// +optional
	LastSuccessfulTime *metav1.Time `json:"lastSuccessfulTime,omitempty"`
	// LastSuccessfulBackup names the Backup of that run.
	// +optional
	LastSuccessfulBackup string `json:"lastSuccessfulBackup,omitempty"`
	// NextDrillTime is when the next drill is due, if drills have a schedule of their own.
	// +optional
	NextDrillTime *metav1.Time `json:"nextDrillTime,omitempty"`
	// LastProof describes the last drill that passed.
	// +optional
	LastProof *Proof `json:"lastProof,omitempty"`
}

// Timetable is a schedule that has been read.
// +kubebuilder:object:generate=false
type Timetable interface {
	// Next returns the first moment after the given one.
	Next(after time.Time) time.Time
	// Latest returns the last moment that is after since, and not after now. It is zero if there is none.
	Latest(since, now time.Time) time.Time
}

// Timetable reads spec.schedule or spec.drill.schedule, in the spec's time zone.
func (s *ScheduledBackupSpec) Timetable(schedule string) (Timetable, error) {
	zone, err := crontab.Zone(s.TimeZone)
	if err != nil {
		return nil, err
	}
	parsed, err := crontab.Parse(schedule, zone)
	if err != nil {
		return nil, err
	}
	return parsed, nil
}

// BackupSpec is the spec that the schedule's Backups start from.
func (s *ScheduledBackupSpec) BackupSpec() BackupSpec {
	return BackupSpec{
		Cluster:        s.Cluster,
		Method:         s.Method,
		DeletionPolicy: s.DeletionPolicy,
		BackupOptions:  s.BackupOptions,
	}
}

// Default implements [api.Parent].
func (s *ScheduledBackup) Default() {
	spec := &s.Spec
	spec.HistoryLimit = cmp.Or(spec.HistoryLimit, new(int32(defaultHistoryLimit)))
	spec.BackupOwnerReference = cmp.Or(spec.BackupOwnerReference, BackupOwnerNone)
	spec.Method = cmp.Or(spec.Method, MethodObjectStore)
	spec.DeletionPolicy = cmp.Or(spec.DeletionPolicy, api.Retain)
	if spec.Incremental {
		spec.FullEvery = cmp.Or(spec.FullEvery, new(int32(defaultFullEvery)))
	}
	if spec.Drill != nil {
		spec.Drill.setDefaults()
	}
}

// Validate implements [api.Parent].
func (s *ScheduledBackup) Validate() field.ErrorList {
	return slices.Concat(
		valid.If(s.Name != metav1.NamespaceSystem,
			field.NewPath("metadata", "name"), s.Name, "is the name of the second owner of its Backups"),
		refuseAnnotations(s.Annotations, backupAnnotations),
		s.Spec.validate(field.NewPath("spec")))
}

func (s *ScheduledBackupSpec) validate(path *field.Path) field.ErrorList {
	backup := s.BackupSpec()
	limit := *s.HistoryLimit
	return slices.Concat(
		validateSchedule(path.Child("schedule"), s.Schedule),
		validateTimeZone(path.Child("timeZone"), s.TimeZone),
		valid.If(limit >= 1 && limit <= maxHistoryLimit,
			path.Child("historyLimit"), limit, fmt.Sprintf("must be from 1 to %d", maxHistoryLimit)),
		valid.OneOf(path.Child("backupOwnerReference"), s.BackupOwnerReference,
			BackupOwnerNone, BackupOwnerSelf, BackupOwnerCluster),
		valid.Positive(path.Child("fullEvery"), s.FullEvery),
		valid.If(s.FullEvery == nil || s.Incremental, path.Child("fullEvery"), valid.Omitted, "needs incremental"),
		backup.validate(path),
		s.Drill.validate(path.Child("drill")))
}

func validateSchedule(path *field.Path, schedule string) field.ErrorList {
	_, err := crontab.Parse(schedule, time.UTC)
	switch {
	case err == nil:
		return nil
	case len(schedule) > crontab.MaxLength:
		return valid.Invalid(path, valid.Omitted, err.Error())
	}
	return valid.Invalid(path, schedule, err.Error())
}

func validateTimeZone(path *field.Path, name string) field.ErrorList {
	if _, err := crontab.Zone(name); err != nil {
		return valid.Invalid(path, fmt.Sprintf("%.100s", name), err.Error())
	}
	return nil
}
