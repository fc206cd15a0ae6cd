// Package condition names a Cluster's conditions, and holds the wording that several of them share.
// It touches nothing.
package condition

import (
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/sync/cluster/internal/names"
)

// The conditions of a Cluster, beside the ones that every kind has.
const (
	SecretsReady        = "SecretsReady"
	VolumesReady        = "VolumesReady"
	VolumesSized        = "VolumesSized"
	VolumeAttributes    = "VolumeAttributes"
	Initialized         = "Initialized"
	ConfigApplied       = "ConfigApplied"
	InstancesReady      = "InstancesReady"
	InstancesScaled     = "InstancesScaled"
	SwitchedOver        = "SwitchedOver"
	BootstrapApplied    = "BootstrapApplied"
	ReferencesFound     = "ReferencesFound"
	PodsCreated         = "PodsCreated"
	ContinuousArchiving = "ContinuousArchiving"
	DiskSpace           = "DiskSpace"
	LogicalSlots        = "LogicalSlots"
	VolumesInUse        = "VolumesInUse"
	ZonesApart          = "ZonesApart"
	Restored            = "Restored"
	VolumesKept         = "VolumesKept"
	Monitoring          = "Monitoring"
	SafeSettings        = "SafeSettings"
	CertificatesValid   = "CertificatesValid"
	VolumesGrowing      = "VolumesGrowing"
	Hibernated          = "Hibernated"
	Fenced              = "Fenced"
	Following           = "Following"
	Promoted            = "Promoted"
	Upgraded            = "Upgraded"
	ServicesReady       = "ServicesReady"
)

// ReasonArchivingFailed is the reason of [ContinuousArchiving] while WAL does not reach the store.
const ReasonArchivingFailed = "ArchivingFailed"

// The reasons of [Hibernated] under which a Cluster serves on, although it has the annotation.
const (
	ReasonWaitingForWork     = "WaitingForWork"
	ReasonAnnotationLeftOver = "AnnotationLeftOver"
)

// Reporter is the part of a metacontroller.Response that sets conditions. It cannot add or delete a child.
//
// Its first six methods are in rising order of severity. Of several reports for one condition, the first of
// the most severe stands. Wait, Hold and Stall keep the Cluster from being Ready.
type Reporter interface {
	Note(condition string, status bool, reason, format string, args ...any)
	Warn(condition, reason, format string, args ...any)
	Pass(condition, reason, format string, args ...any)
	Wait(condition, reason, format string, args ...any)
	Hold(condition, reason, format string, args ...any)
	Stall(condition, reason, format string, args ...any)

	HoldForPod(condition string, pod *corev1.Pod, imageSetting func(container string) string)
	HoldForJob(condition string, job *batchv1.Job, imageSetting func(container string) string)
	Overdue(since time.Time) bool
	ResyncAfter(delay time.Duration)
}

// Severity is a method of a [Reporter], such as Warn or Stall.
type Severity func(condition, reason, format string, args ...any)

// Quietly sets a condition to false without a warning, which would raise an alert.
func Quietly(conditions Reporter) Severity {
	return func(condition, reason, format string, args ...any) {
		conditions.Note(condition, false, reason, format, args...)
	}
}

// ManagerTooOld reports that a Pod's manager lacks a capability. The shortcoming follows the word "which".
func ManagerTooOld(severity Severity, condition, pod, shortcoming string) {
	severity(condition, "ManagerTooOld",
		"Pod %s runs the manager of an earlier statehook, which %s. "+
			"Give the annotation %s a new value to replace the Pods.",
		pod, shortcoming, api.RestartAnnotation)
}

// ImageSetting says where the image of a container in a Cluster's Pod or Job is chosen.
func ImageSetting(container string) string {
	if container == names.InitContainer || container == names.JobAdopt {
		return "the image that statehook was installed with, and spec.imagePullSecrets"
	}
	return "spec.imageName or the image catalog, and spec.imagePullSecrets"
}
