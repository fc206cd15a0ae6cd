package build

import (
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	"github.com/statehook/statehook/internal/service/podspec"
	"github.com/statehook/statehook/sync/cinder/internal/config"
	"github.com/statehook/statehook/sync/cinder/internal/hash"
	"github.com/statehook/statehook/sync/cinder/internal/names"
	"github.com/statehook/statehook/sync/cinder/internal/rollout"
)

// containerName is that of every Pod's one container.
const containerName = "cinder"

// brokerProbe is a program of the image. It succeeds while the container is connected to the broker.
const brokerProbe = "/var/lib/openstack/bin/cinder-amqp-ready"

// pod is the template of a Pod with one Cinder container, while it is put together.
type pod struct {
	corev1.PodTemplateSpec
	cinder    string
	component string
	process   *rollout.Process
}

// newPod returns what all Pods share: the shared configuration, the logins and scratch space.
func newPod(cinder, component string, process *rollout.Process, settings cinderv1.PodSettings, command []string) *pod {
	p := &pod{cinder: cinder, component: component, process: process}
	p.Labels = names.ComponentLabels(cinder, component)
	p.Annotations = map[string]string{}
	user := rollout.UserOf(process)
	p.Spec = corev1.PodSpec{
		AutomountServiceAccountToken: new(false),
		EnableServiceLinks:           new(false),
		SecurityContext:              podspec.PodSecurity(user.UID, user.GID),
		PriorityClassName:            ptr.Deref(settings.PriorityClassName, ""),
		NodeSelector:                 settings.NodeSelector,
		Tolerations:                  settings.Tolerations,
		Affinity:                     settings.Affinity,
		Containers: []corev1.Container{{
			Name:            containerName,
			Image:           process.Image,
			ImagePullPolicy: process.PullPolicy,
			Command:         podspec.Literals(command),
			Resources:       settings.Resources.Requirements(),
			SecurityContext: podspec.ContainerSecurity(),
		}},
	}
	for _, secret := range process.PullSecrets {
		p.Spec.ImagePullSecrets = append(p.Spec.ImagePullSecrets, corev1.LocalObjectReference{Name: secret.Name})
	}
	if user != rollout.ImageUser {
		// The image has no entry for this user. Python takes its name and its home from these instead.
		p.addEnv(corev1.EnvVar{Name: "USER", Value: "cinder"})
		p.addEnv(corev1.EnvVar{Name: "HOME", Value: config.StateDir})
	}
	p.addLogins()
	p.mountReadOnly(config.SharedDir, podspec.ConfigMapVolume("config", process.ConfigMap, items(process.Files...)...))
	p.mountCertificates()
	p.mount(config.StateDir, podspec.EmptyDir("state"))
	p.mount("/tmp", podspec.EmptyDir("tmp"))
	return p
}

// addLogins passes each login in a variable that oslo.config reads. Its hash rolls the Pod when it changes.
func (p *pod) addLogins() {
	p.Annotations[names.CinderAnnotationPrefix+"db-connection-hash"] = p.process.ConnectionHash
	p.addEnv(podspec.SecretEnv("OS_DATABASE__CONNECTION", names.ConnectionSecret(p.cinder), names.ConnectionKey))

	p.Annotations[names.CinderAnnotationPrefix+"transport-url-hash"] = p.process.TransportHash
	p.addEnv(podspec.SecretEnv("OS_DEFAULT__TRANSPORT_URL", names.TransportSecret(p.cinder), names.TransportKey))

	if !p.process.Keystone {
		return
	}
	p.Annotations[names.CinderAnnotationPrefix+"authtoken-hash"] = p.process.ServiceUserHash
	for _, section := range config.KeystoneSections {
		variable := "OS_" + strings.ToUpper(section) + "__PASSWORD"
		p.addEnv(podspec.SecretEnv(variable, names.ServiceUserSecret(p.cinder), names.PasswordKey))
	}
}

// mountCertificates is for every Pod, with or without TLS: one that restarts after TLS was turned on
// reads the new URL, and needs the files.
func (p *pod) mountCertificates() {
	databaseFiles := items(names.CAKey, corev1.TLSCertKey, corev1.TLSPrivateKeyKey)
	database := podspec.SecretVolume("database-tls", names.ConnectionSecret(p.cinder), databaseFiles...)
	database.Secret.Optional = new(true)
	p.mountReadOnly(config.DatabaseTLSDir, database)

	broker := podspec.SecretVolume("broker-ca", names.TransportSecret(p.cinder), items(names.CAKey)...)
	broker.Secret.Optional = new(true)
	p.mountReadOnly(config.BrokerCADir, broker)
}

func (p *pod) container() *corev1.Container { return &p.Spec.Containers[0] }

func (p *pod) addEnv(variable corev1.EnvVar) {
	p.container().Env = append(p.container().Env, variable)
}

func (p *pod) mount(dir string, volume corev1.Volume) {
	p.addVolume(volume, corev1.VolumeMount{Name: volume.Name, MountPath: dir})
}

func (p *pod) mountReadOnly(dir string, volume corev1.Volume) {
	p.addVolume(volume, corev1.VolumeMount{Name: volume.Name, MountPath: dir, ReadOnly: true})
}

func (p *pod) addVolume(volume corev1.Volume, mount corev1.VolumeMount) {
	p.Spec.Volumes = append(p.Spec.Volumes, volume)
	p.container().VolumeMounts = append(p.container().VolumeMounts, mount)
}

// listenOnBroker sets up a process that serves no HTTP. The command is its readiness probe.
func (p *pod) listenOnBroker(installedRelease string, probe []string) {
	// Such a process pins its peers' RPC versions when it starts, so a new release must restart it.
	p.Annotations[names.InstalledReleaseAnnotation] = installedRelease
	p.addEnv(corev1.EnvVar{Name: "CINDER_AMQP_PORT", Value: strconv.Itoa(p.process.BrokerPort)})
	p.container().ReadinessProbe = &corev1.Probe{
		ProbeHandler:     corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: probe}},
		PeriodSeconds:    5,
		TimeoutSeconds:   5,
		FailureThreshold: 2,
	}
}

// allowMemoryForCopies raises a lower limit. The default is too small for a second store's client and its buffers.
func (p *pod) allowMemoryForCopies() {
	least := resource.MustParse("1Gi")
	resources := &p.container().Resources
	if limit, isLimited := resources.Limits[corev1.ResourceMemory]; isLimited && limit.Cmp(least) < 0 {
		*resources = *resources.DeepCopy()
		resources.Limits[corev1.ResourceMemory] = least
	}
}

// restartOn makes a change of the value roll the Pods.
func (p *pod) restartOn(annotation, value string) {
	if value != "" {
		p.Annotations[annotation] = value
	}
}

// workloadMetadata is that of the Deployment or Job with this spec. It has the Pod's labels.
func (p *pod) workloadMetadata(name string, spec any) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name:        name,
		Labels:      p.Labels,
		Annotations: map[string]string{names.SpecHashAnnotation: hash.Of(spec)},
	}
}

// items mounts each key as a file of the same name.
func items(keys ...string) []corev1.KeyToPath {
	var files []corev1.KeyToPath
	for _, key := range keys {
		files = append(files, corev1.KeyToPath{Key: key, Path: key})
	}
	return files
}
