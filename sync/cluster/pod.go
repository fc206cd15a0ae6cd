package cluster

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/statehook/statehook/internal/pgpod"
	mc "github.com/statehook/statehook/metacontroller"
)

const (
	postgresContainer = "postgres"
	// Crash recovery and a final checkpoint can both take long on a large database.
	startDelaySeconds = 3600
	stopDelaySeconds  = 1800
)

// wantPod runs the instance. A Pod's spec cannot change, so an outdated or ended Pod is released,
// and a later call makes the new one.
func (p *planner) wantPod(of instance) {
	observed, wanted := mc.Pods.Child(p.Observed, of.name), p.pod(of)
	switch {
	case observed == nil && p.canStart(of):
		p.res.Want(wanted)
	case observed == nil:
	case mc.PodEnded(observed), observed.Annotations[annotationSpecHash] != wanted.Annotations[annotationSpecHash] && p.canStart(of):
		p.res.Release(observed)
		p.res.Wait(ConditionInstancesReady, "Restarting", "Pod %s is being replaced.", of.name)
	default:
		wanted.Spec = mc.Pods.Applied(p.Observed, of.name).Spec
		wanted.Annotations[annotationSpecHash] = observed.Annotations[annotationSpecHash]
		if observed.Annotations[annotationSpecHash] != p.specHash(of) {
			p.res.Wait(ConditionInstancesReady, "RestartPending", "Pod %s will be replaced once all its volumes are in place.", of.name)
		}
		p.res.Want(wanted)
	}
}

// canStart reports whether a new Pod would find its data. It also guards a restart, because a
// deleted claim lasts only as long as the Pod that uses it.
func (p *planner) canStart(of instance) bool {
	return !slices.ContainsFunc(of.volumes, func(volume volume) bool {
		claim := mc.Claims.Child(p.Observed, volume.claim)
		return !isReady(claim) || claim.DeletionTimestamp != nil
	})
}

func (p *planner) pod(of instance) *corev1.Pod {
	template := p.podTemplate(of, postgresContainer, "run")
	template.Name = of.name
	template.Labels[labelPodRole] = podRoleInstance
	template.Annotations[pgpod.InputAnnotation] = p.inputHash()
	template.Spec.TerminationGracePeriodSeconds = new(int64(stopDelaySeconds))

	main := &template.Spec.Containers[0]
	main.Ports = []corev1.ContainerPort{{Name: "postgresql", ContainerPort: pgpod.PostgresPort}, {Name: "status", ContainerPort: pgpod.StatusPort}}
	main.StartupProbe = probe("/startupz", 1, startDelaySeconds)
	main.ReadinessProbe = probe("/readyz", 2, 3)
	main.LivenessProbe = probe("/healthz", 10, 3)
	return &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
}

// inputHash is taken from the observed objects, so the kubelet can already see what it stands for.
func (p *planner) inputHash() string {
	name := p.cluster.Name
	return pgpod.Input{
		Spec:     []byte(p.remembered(pgpod.SpecFile)),
		Password: p.secretValue(appSecret(name), corev1.BasicAuthPasswordKey),
		Cert:     p.secretValue(serverSecret(name), corev1.TLSCertKey),
		Key:      p.secretValue(serverSecret(name), corev1.TLSPrivateKeyKey),
	}.Hash()
}

func probe(path string, periodSeconds, failures int32) *corev1.Probe {
	return &corev1.Probe{
		ProbeHandler:  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: path, Port: intstr.FromInt32(pgpod.StatusPort)}},
		PeriodSeconds: periodSeconds, TimeoutSeconds: 5, FailureThreshold: failures,
	}
}
