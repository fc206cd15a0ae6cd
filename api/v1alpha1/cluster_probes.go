package v1alpha1

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api/internal/valid"
)

// Probes change how the kubelet checks an instance.
type Probes struct {
	// Startup holds the other probes back until it has passed once. It is tried every second by default, for
	// startDelay. If it never passes, the container restarts. Without it, Liveness enforces startDelay.
	// +optional
	Startup TypedProbe `json:"startup,omitzero"`
	// Readiness decides whether the Services lead to the instance. By default it is tried every 2 seconds, and may fail
	// 3 times.
	// +optional
	Readiness TypedProbe `json:"readiness,omitzero"`
	// Liveness restarts the container of a server that hangs. By default it is tried every 10 seconds, and may fail 6
	// times.
	// +optional
	Liveness LivenessProbe `json:"liveness,omitzero"`
}

// ProbeTiming has the numbers of a probe, as in a container's spec. One that is not set keeps its default.
type ProbeTiming struct {
	// InitialDelaySeconds is the time from the container's start to the first try.
	// +optional
	InitialDelaySeconds int32 `json:"initialDelaySeconds,omitempty"`
	// TimeoutSeconds is how long one try may take. The default is 5.
	// +optional
	TimeoutSeconds int32 `json:"timeoutSeconds,omitempty"`
	// PeriodSeconds is the time between two tries. If failureThreshold is set, the default is 10.
	// +optional
	PeriodSeconds int32 `json:"periodSeconds,omitempty"`
	// SuccessThreshold is how many tries in a row must pass. Only readiness can have more than 1.
	// +optional
	SuccessThreshold int32 `json:"successThreshold,omitempty"`
	// FailureThreshold is how many tries in a row must fail for the probe to fail.
	// +optional
	FailureThreshold int32 `json:"failureThreshold,omitempty"`
	// TerminationGracePeriodSeconds is how long PostgreSQL may take to stop once the probe has failed. The default is
	// stopDelay for startup, and 5 for liveness. Readiness has none.
	// +optional
	TerminationGracePeriodSeconds *int64 `json:"terminationGracePeriodSeconds,omitempty"`
}

// TypedProbe is a probe that can check different things.
type TypedProbe struct {
	ProbeTiming `json:",inline"`

	// Type says what a server that the manager has started must do to pass. With pg_isready, it accepts connections.
	// With query, the default, it also lets the superuser in. With streaming, a replica also receives WAL.
	// +optional
	Type ProbeType `json:"type,omitempty"`
	// MaximumLag is how many bytes of its primary's WAL a replica may have left to replay, such as 16Mi. It needs the
	// type streaming.
	// +optional
	MaximumLag *resource.Quantity `json:"maximumLag,omitempty"`
}

// ProbeType says what a [TypedProbe] checks.
//
// +kubebuilder:validation:Enum=pg_isready;query;streaming
type ProbeType string

// The values of [TypedProbe.Type].
const (
	ProbeIsReady   ProbeType = "pg_isready"
	ProbeQuery     ProbeType = "query"
	ProbeStreaming ProbeType = "streaming"
)

// LivenessProbe restarts the container of a server that hangs.
type LivenessProbe struct {
	ProbeTiming `json:",inline"`

	// IsolationCheck is for manifests of CloudNativePG. Here a primary that is cut off always stops, within the time
	// that primaryLease sets. A change restarts nothing.
	// +optional
	IsolationCheck IsolationCheck `json:"isolationCheck,omitzero"`
}

// IsolationCheck is CloudNativePG's way to stop a primary that is cut off.
type IsolationCheck struct {
	// Enabled cannot switch statehook's fencing off. With false, the condition SafeSettings says so.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`
	// RequestTimeout is refused unless it is CloudNativePG's default, 1000.
	// +optional
	RequestTimeout int32 `json:"requestTimeout,omitempty"`
	// ConnectionTimeout is refused unless it is CloudNativePG's default, 1000.
	// +optional
	ConnectionTimeout int32 `json:"connectionTimeout,omitempty"`
}

func (p *Probes) validate(path *field.Path) field.ErrorList {
	startup, readiness, liveness := path.Child("startup"), path.Child("readiness"), path.Child("liveness")
	const onlyOnce = "must be 1"
	return slices.Concat(
		p.Startup.validate(startup),
		valid.If(p.Startup.SuccessThreshold <= 1, startup.Child("successThreshold"), p.Startup.SuccessThreshold,
			onlyOnce),
		p.Readiness.validate(readiness),
		valid.If(p.Readiness.TerminationGracePeriodSeconds == nil, readiness.Child("terminationGracePeriodSeconds"),
			valid.Omitted, "a readiness probe stops no container"),
		p.Liveness.validateTiming(liveness),
		valid.If(p.Liveness.SuccessThreshold <= 1, liveness.Child("successThreshold"), p.Liveness.SuccessThreshold,
			onlyOnce),
		p.Liveness.IsolationCheck.validate(liveness.Child("isolationCheck")))
}

func (t *ProbeTiming) validateTiming(path *field.Path) field.ErrorList {
	return slices.Concat(
		notNegative(path.Child("initialDelaySeconds"), t.InitialDelaySeconds),
		notNegative(path.Child("timeoutSeconds"), t.TimeoutSeconds),
		notNegative(path.Child("periodSeconds"), t.PeriodSeconds),
		notNegative(path.Child("successThreshold"), t.SuccessThreshold),
		notNegative(path.Child("failureThreshold"), t.FailureThreshold),
		valid.Positive(path.Child("terminationGracePeriodSeconds"), t.TerminationGracePeriodSeconds))
}

func (p *TypedProbe) validate(path *field.Path) field.ErrorList {
	errs := slices.Concat(
		p.validateTiming(path),
		valid.EmptyOrOneOf(path.Child("type"), p.Type, ProbeIsReady, ProbeQuery, ProbeStreaming))
	if p.MaximumLag == nil {
		return errs
	}
	lag, lagPath := p.MaximumLag, path.Child("maximumLag")
	return slices.Concat(errs,
		valid.If(p.Type == ProbeStreaming, lagPath, lag.String(), "needs type: streaming"),
		valid.If(lag.Sign() >= 0 && lag.CmpInt64(1<<60) <= 0, lagPath, lag.String(), "must be from 0 to 1Ei"))
}

func (c *IsolationCheck) validate(path *field.Path) field.ErrorList {
	refuse := func(name string, milliseconds int32) field.ErrorList {
		return valid.If(milliseconds == 0 || milliseconds == 1000, path.Child(name), milliseconds,
			"remove it: primaryLease says how soon a primary that is cut off stops")
	}
	return slices.Concat(refuse("requestTimeout", c.RequestTimeout), refuse("connectionTimeout", c.ConnectionTimeout))
}
