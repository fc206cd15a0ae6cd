package build

import (
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/internal/service/podspec"
	"github.com/statehook/statehook/sync/cinder/internal/config"
	"github.com/statehook/statehook/sync/cinder/internal/names"
)

// BackupDeployment runs the cinder-backup of a CinderBackupBackend.
func BackupDeployment(s Satellite) *appsv1.Deployment {
	pod := newBackupPod(s)
	if s.AsFirstRelease {
		return s.deployment(pod)
	}
	reportSoon(pod)
	// cinder-backup sets its driver up only once. If the store was away then, only a restart helps.
	pod.container().StartupProbe = &corev1.Probe{
		ProbeHandler:     corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: heartbeatProbe(s.Names.Host)}},
		PeriodSeconds:    5,
		TimeoutSeconds:   5,
		FailureThreshold: 36,
	}
	return s.deployment(pod)
}

// reportSoon has the scheduler hear of a working driver by the time of the first heartbeat, after 10 s. The report at
// the start may come before the driver is set up, and by default backups then fail for up to two minutes.
func reportSoon(pod *pod) {
	pod.addEnv(corev1.EnvVar{Name: "OS_DEFAULT__BACKUP_DRIVER_STATS_POLLING_INTERVAL", Value: "10"})
	pod.addEnv(corev1.EnvVar{Name: "OS_DEFAULT__PERIODIC_INTERVAL", Value: "1"})
	pod.addEnv(corev1.EnvVar{Name: "OS_DEFAULT__PERIODIC_FUZZY_DELAY", Value: "0"})
}

// BackupWaitJob ends once the process runs no backup and no restore, and at the latest after that many seconds.
//
// A long grace period would do the same, but Kubernetes would then put off the deletion of the namespace by half of it.
func BackupWaitJob(s Satellite, timeoutSeconds int64) *batchv1.Job {
	command := python(s.Names.Host, connectScript, awaitBackupsScript)
	job := newSatelliteJobPod(s.Names, s.Rollout, names.BackupWait, command).job(s.Names.BackupWaitJob())
	job.Spec.ActiveDeadlineSeconds = &timeoutSeconds
	return job
}

// BackupClaim marks a CinderBackupBackend as the only one of its Cinder.
func BackupClaim(satellite names.Satellite) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		ObjectMeta: Metadata(satellite.Claim(), satellite.Cinder, names.Backup),
		Data:       map[string]string{names.ClaimHolderKey: satellite.Backend},
	}
}

func newBackupPod(s Satellite) *pod {
	pod := s.newPod([]string{"cinder-backup", "--config-dir", config.SharedDir, "--config-dir", config.BackupDir})
	// Each thread would otherwise keep the memory of its largest chunk.
	pod.addEnv(corev1.EnvVar{Name: "MALLOC_ARENA_MAX", Value: "2"})

	files := items(config.BackupFile)
	if bucket := s.Record.S3; bucket != nil {
		// The driver has no options for these. Many stores refuse the checksums that boto3 would add.
		pod.addEnv(corev1.EnvVar{Name: "AWS_DEFAULT_REGION", Value: bucket.Region})
		pod.addEnv(corev1.EnvVar{Name: "AWS_REQUEST_CHECKSUM_CALCULATION", Value: "when_required"})
		pod.addEnv(corev1.EnvVar{Name: "AWS_EC2_METADATA_DISABLED", Value: "true"})
		if bucket.HasCABundle {
			files = append(files, items(config.CABundleFile)...)
		}
	}
	pod.mountReadOnly(config.BackupDir, podspec.SecretVolume("backup-config", s.Secret, files...))
	return pod
}
