package cinder

import (
	"crypto/md5"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api"
	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	"github.com/statehook/statehook/internal/podspec"
)

func volumeDeployment(backend *cinderv1.CinderBackend, rollout *Rollout, secret string) *appsv1.Deployment {
	pod := newPod(backend.Spec.CinderRef.Name, volumeComponent(backend), rollout.Processes.Volume,
		"cinder-volume", "--config-dir", configDir, "--config-dir", backendsDir, "--config-dir", volumeDir)
	pod.mountConfig(backendsDir, podspec.SecretVolume("backend-config", secret, file(backendConf), corev1.KeyToPath{Key: sharesKey, Path: sharesFile(backend)}))
	pod.mountConfig(volumeDir, podspec.SecretVolume("volume-config", secret, file(volumeConf)))
	pod.mount(mountPoint(backend.Spec.NFS), exportVolume("export", backend.Spec.NFS))
	pod.listenOnBroker(rollout.Schema.Release)
	pod.restartOn(api.RestartAnnotation+"-backend", backend.Annotations[api.RestartAnnotation])
	// Two processes must never serve one backend, not even during a roll.
	return pod.deployment(volumeName(backend), appsv1.DeploymentStrategy{Type: appsv1.RecreateDeploymentStrategyType})
}

// mountPoint is where the driver looks for an export. Finding it mounted, it needs no privilege.
func mountPoint(nfs *cinderv1.NFS) string {
	return fmt.Sprintf("%s/%x", exportsDir, md5.Sum([]byte(nfs.Share())))
}

// exportVolume is inline, so that a backend binds no PersistentVolume and leaves none behind.
func exportVolume(name string, nfs *cinderv1.NFS) corev1.Volume {
	return corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{CSI: &corev1.CSIVolumeSource{
		Driver:           "nfs.csi.k8s.io",
		VolumeAttributes: map[string]string{"server": nfs.Server, "share": nfs.Path, "mountOptions": nfs.MountOptions},
	}}}
}
