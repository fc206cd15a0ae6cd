package cinder

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/internal/podspec"
)

const (
	serviceUser = 42424

	annotationPrefix           = "cinder.c5c3.io/"
	installedReleaseAnnotation = annotationPrefix + "installed-release"
)

// pod builds the template of a Pod with one Cinder container.
type pod struct {
	corev1.PodTemplateSpec
	cinder, component string
	process           Process
}

// newPod returns what all Pods share: the shared configuration, both logins and scratch space.
func newPod(cinder, component string, process Process, command ...string) *pod {
	p := &pod{cinder: cinder, component: component, process: process}
	p.ObjectMeta = metav1.ObjectMeta{
		Labels: componentLabels(cinder, component),
		Annotations: map[string]string{
			annotationPrefix + "db-connection-hash": process.ConnectionHash,
			annotationPrefix + "transport-url-hash": process.TransportHash,
		},
	}
	p.Spec = corev1.PodSpec{
		AutomountServiceAccountToken: new(false),
		EnableServiceLinks:           new(false),
		SecurityContext:              podspec.PodSecurity(serviceUser, serviceUser),
		Containers: []corev1.Container{{
			Name:            "cinder",
			Image:           process.Image,
			ImagePullPolicy: process.PullPolicy,
			Env: []corev1.EnvVar{
				podspec.SecretEnv("OS_DATABASE__CONNECTION", connectionSecretName(cinder), connectionKey),
				podspec.SecretEnv("OS_DEFAULT__TRANSPORT_URL", transportSecretName(cinder), transportKey),
			},
			Resources:       process.Resources.Requirements(),
			SecurityContext: podspec.ContainerSecurity(),
		}},
	}
	for _, word := range command {
		p.container().Command = append(p.container().Command, podspec.Literal(word))
	}
	p.mountConfig(configDir, podspec.ConfigMapVolume("config", process.ConfigMap, file(cinderConf)))
	p.mount(stateDir, podspec.EmptyDir("state"))
	p.mount("/tmp", podspec.EmptyDir("tmp"))
	return p
}

func (p *pod) container() *corev1.Container { return &p.Spec.Containers[0] }

func (p *pod) mount(dir string, volume corev1.Volume) {
	p.Spec.Volumes = append(p.Spec.Volumes, volume)
	p.container().VolumeMounts = append(p.container().VolumeMounts, corev1.VolumeMount{Name: volume.Name, MountPath: dir})
}

// mountConfig mounts a directory for --config-dir. Every file in one is read, so each process has
// directories of its own, and cannot register under another's identity.
func (p *pod) mountConfig(dir string, volume corev1.Volume) {
	p.mount(dir, volume)
	mounts := p.container().VolumeMounts
	mounts[len(mounts)-1].ReadOnly = true
}

// listenOnBroker sets up a process that serves no HTTP.
func (p *pod) listenOnBroker(installedRelease string) {
	// Such a process pins its peers' RPC versions when it starts, so a new release must restart it.
	p.Annotations[installedReleaseAnnotation] = installedRelease
	container := p.container()
	container.Env = append(container.Env, corev1.EnvVar{Name: "CINDER_AMQP_PORT", Value: strconv.Itoa(p.process.BrokerPort)})
	container.ReadinessProbe = &corev1.Probe{
		ProbeHandler:  corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: []string{"/var/lib/openstack/bin/cinder-amqp-ready"}}},
		PeriodSeconds: 3, TimeoutSeconds: 5, FailureThreshold: 3,
	}
}

// restartOn makes a change of the value roll the Pods.
func (p *pod) restartOn(annotation, value string) {
	if value != "" {
		p.Annotations[annotation] = value
	}
}

func file(key string) corev1.KeyToPath { return corev1.KeyToPath{Key: key, Path: key} }

// specHashAnnotation on a workload tells whether the observed one is the one that is wanted.
const specHashAnnotation = api.KeyPrefix + "spec-hash"

func (p *pod) workloadMeta(name string, spec any) metav1.ObjectMeta {
	metadata := childMeta(name, p.cinder, p.component)
	metadata.Annotations = map[string]string{specHashAnnotation: hashOf(spec)}
	return metadata
}

func sameSpec(a, b metav1.Object) bool {
	return a.GetAnnotations()[specHashAnnotation] == b.GetAnnotations()[specHashAnnotation]
}
