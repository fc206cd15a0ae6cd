package rollout

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api"
	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
)

// Process is all that the Pods of one process take from their Cinder. It is hashed into the [Stamp],
// so a new field needs omitempty or omitzero.
type Process struct {
	Software `json:",inline"`
	Logins   `json:",inline"`
	// Restart is the value of the Cinder's annotation statehook.dev/restart.
	Restart    string              `json:"restart,omitempty"`
	Deployment cinderv1.Deployment `json:"deployment"`

	// These are the API's alone. MinReplicas and MaxReplicas are set while it is autoscaled.
	UWSGI       cinderv1.UWSGI `json:"uwsgi,omitzero"`
	MinReplicas int32          `json:"minReplicas,omitempty"`
	MaxReplicas int32          `json:"maxReplicas,omitempty"`
	// PathPrefix is the path below which the API is served too.
	PathPrefix string `json:"pathPrefix,omitempty"`
}

// Software is the part of a [Process] that has to fit the database's schema.
type Software struct {
	Image      string            `json:"image"`
	PullPolicy corev1.PullPolicy `json:"pullPolicy"`
	// PullSecrets are the Pod's imagePullSecrets.
	PullSecrets []api.LocalRef `json:"pullSecrets,omitempty"`
	ConfigMap   string         `json:"configMap"`
	// Files are the keys of the ConfigMap that every process reads.
	Files []string `json:"files"`
	// Keystone is set if the configuration needs the service user's password.
	Keystone bool `json:"keystone,omitempty"`
	// User is the one that the Pods run as, in the form UID:GID. Empty means the user cinder of the image.
	User string `json:"user,omitempty"`
}

// Logins stand for the derived Secrets, whose change a Pod would not notice. The hashes are keyed, so
// that whoever reads one cannot test guesses at the password.
type Logins struct {
	ConnectionHash  string `json:"connectionHash"`
	TransportHash   string `json:"transportHash"`
	ServiceUserHash string `json:"serviceUserHash,omitempty"`
	BrokerPort      int    `json:"brokerPort"`
}
