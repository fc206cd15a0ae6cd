package cinder

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api"
	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
)

// Processes says what each long-running process should run now. It is part of the [Rollout].
type Processes struct {
	API       Process `json:"api"`
	Scheduler Process `json:"scheduler"`
	Volume    Process `json:"volume"`
}

// Process is all that the Pods of one process take from their Cinder.
type Process struct {
	Software `json:",inline"`
	// The hashes stand for the derived Secrets, whose change a Pod would not notice.
	ConnectionHash string `json:"connectionHash"`
	TransportHash  string `json:"transportHash"`
	BrokerPort     int    `json:"brokerPort"`
	// Restart is the value of the Cinder's [api.RestartAnnotation].
	Restart   string             `json:"restart,omitempty"`
	Replicas  int32              `json:"replicas"`
	Resources cinderv1.Resources `json:"resources"`
}

// Software is the part of a [Process] that has to fit the database's schema.
type Software struct {
	Image      string            `json:"image"`
	PullPolicy corev1.PullPolicy `json:"pullPolicy"`
	ConfigMap  string            `json:"configMap"`
}

// newProcesses returns what the spec asks for.
func newProcesses(cinder *cinderv1.Cinder, logins logins, configMap string) Processes {
	spec := cinder.Spec
	sized := func(deployment cinderv1.Deployment) Process {
		return Process{
			Software:       Software{Image: spec.Image.Reference(), PullPolicy: corev1.PullPolicy(spec.Image.PullPolicy), ConfigMap: configMap},
			ConnectionHash: logins.connectionHash,
			TransportHash:  logins.transportHash,
			BrokerPort:     logins.transport.Port,
			Restart:        cinder.Annotations[api.RestartAnnotation],
			Replicas:       *deployment.Replicas,
			Resources:      *deployment.Resources,
		}
	}
	return Processes{API: sized(spec.API.Deployment), Scheduler: sized(spec.Scheduler.Deployment), Volume: sized(spec.Volume.Deployment)}
}
