package cluster

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/internal/pgpod"
	"github.com/statehook/statehook/internal/podspec"
	mc "github.com/statehook/statehook/metacontroller"
)

const (
	scratchVolume = "scratch-data"
	inputVolume   = "input"
)

// podTemplate is the one shape that Jobs and instances share. Its main container runs
// `manager instance <command>` in the PostgreSQL image.
func (p *planner) podTemplate(of instance, container, command string) corev1.PodTemplateSpec {
	name, spec := p.cluster.Name, &p.cluster.Spec
	metadata := p.instanceMetadata("", of)
	metadata.Labels["app.kubernetes.io/version"] = strconv.Itoa(spec.MajorVersion())
	metadata.Annotations[annotationSpecHash] = p.specHash(of)

	volumes, mounts := p.podVolumes(of)
	pod := corev1.PodSpec{
		ServiceAccountName: name,
		EnableServiceLinks: new(false),
		SecurityContext:    podspec.PodSecurity(*spec.PostgresUID, *spec.PostgresGID),
		Volumes:            volumes,
		InitContainers: []corev1.Container{{
			Name:            "bootstrap-controller",
			Image:           p.OperatorImage,
			Command:         []string{"/manager", "bootstrap", pgpod.Manager},
			VolumeMounts:    []corev1.VolumeMount{{Name: scratchVolume, MountPath: pgpod.ScratchMount}},
			Resources:       spec.Resources,
			SecurityContext: podspec.ContainerSecurity(),
		}},
		Containers: []corev1.Container{{
			Name:            container,
			Image:           spec.ImageName,
			ImagePullPolicy: spec.ImagePullPolicy,
			Command:         []string{pgpod.Manager, "instance", command},
			Env: []corev1.EnvVar{
				podspec.FieldEnv(pgpod.EnvPodName, "metadata.name"),
				podspec.FieldEnv(pgpod.EnvNamespace, "metadata.namespace"),
				{Name: pgpod.EnvCluster, Value: name},
				// These make psql and pg_ctl work under kubectl exec.
				{Name: "PGDATA", Value: pgpod.DataDir},
				{Name: "PGHOST", Value: pgpod.SocketDir},
				{Name: "PGUSER", Value: "postgres"},
			},
			VolumeMounts:             mounts,
			Resources:                spec.Resources,
			SecurityContext:          podspec.ContainerSecurity(),
			TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		}},
	}
	if p.CreateAnyService {
		pod.Hostname, pod.Subdomain = of.name, anyService(name)
	}
	return corev1.PodTemplateSpec{ObjectMeta: metadata, Spec: pod}
}

func (p *planner) podVolumes(of instance) ([]corev1.Volume, []corev1.VolumeMount) {
	volumes := []corev1.Volume{podspec.EmptyDir(scratchVolume), podspec.MemoryDir("shm"), p.inputVolume()}
	mounts := []corev1.VolumeMount{
		{Name: scratchVolume, MountPath: pgpod.ScratchMount},
		{Name: scratchVolume, MountPath: "/run"},
		{Name: "shm", MountPath: "/dev/shm"},
		{Name: inputVolume, MountPath: pgpod.InputMount, ReadOnly: true},
	}
	for _, volume := range of.volumes {
		volumes = append(volumes, corev1.Volume{Name: volume.name, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: volume.claim},
		}})
		mounts = append(mounts, corev1.VolumeMount{Name: volume.name, MountPath: volume.mount})
	}
	return volumes, mounts
}

// inputVolume holds all that the manager reads, so that it needs no access to Secrets.
func (p *planner) inputVolume() corev1.Volume {
	name := p.cluster.Name
	secret := func(name string, items ...corev1.KeyToPath) corev1.VolumeProjection {
		return corev1.VolumeProjection{Secret: &corev1.SecretProjection{LocalObjectReference: corev1.LocalObjectReference{Name: name}, Items: items}}
	}
	return corev1.Volume{Name: inputVolume, VolumeSource: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{
		// PostgreSQL accepts a key that root owns if at most the group can read it.
		DefaultMode: new(int32(0o440)),
		Sources: []corev1.VolumeProjection{
			{ConfigMap: &corev1.ConfigMapProjection{
				LocalObjectReference: corev1.LocalObjectReference{Name: configMap(name)},
				Items:                []corev1.KeyToPath{{Key: pgpod.SpecFile, Path: pgpod.SpecFile}},
			}},
			secret(appSecret(name), corev1.KeyToPath{Key: corev1.BasicAuthPasswordKey, Path: pgpod.PasswordFile}),
			secret(serverSecret(name), corev1.KeyToPath{Key: corev1.TLSCertKey, Path: pgpod.CertFile}, corev1.KeyToPath{Key: corev1.TLSPrivateKeyKey, Path: pgpod.KeyFile}),
		},
	}}}
}

// specHash covers what the user asked for rather than the Pod that is rendered from it, so that a
// new statehook restarts nothing. A new input may enter it only when it is set.
func (p *planner) specHash(of instance) string {
	spec := &p.cluster.Spec
	inputs := map[string]string{
		"image":      spec.ImageName,
		"pullPolicy": string(spec.ImagePullPolicy),
		"user":       strconv.FormatInt(*spec.PostgresUID, 10) + ":" + strconv.FormatInt(*spec.PostgresGID, 10),
		"restart":    p.cluster.Annotations[api.RestartAnnotation],
		"subdomain":  strconv.FormatBool(p.CreateAnyService),
	}
	for _, volume := range of.volumes {
		inputs[volume.mount] = volume.claim
	}
	for kind, list := range map[string]corev1.ResourceList{"requests": spec.Resources.Requests, "limits": spec.Resources.Limits} {
		for name, quantity := range list {
			inputs[kind+"."+string(name)] = strconv.FormatInt(quantity.MilliValue(), 10)
		}
	}
	return mc.Hash(inputs)
}
