package contract

// The manager's probes, on [StatusPort].
const (
	StartupPath   = "/startupz"
	ReadinessPath = "/readyz"
	LivenessPath  = "/healthz"
)

// The parameters in the URL of a probe. Each may be absent. They are part of the Pod, so that a stricter probe reaches
// one instance at a time, and cannot take all replicas out of the Services at once.
const (
	// ProbeTypeParameter is a [v1alpha1.ProbeType].
	ProbeTypeParameter = "type"
	// MaximumLagParameter is in bytes.
	MaximumLagParameter = "maximumLag"
	// TimeoutParameter is how many seconds the server may take to answer the liveness probe.
	TimeoutParameter = "timeout"
	// StartDelayParameter is how many seconds the liveness probe gives the server to start. It is set for a Pod
	// without a startup probe.
	StartDelayParameter = "startDelay"
)
