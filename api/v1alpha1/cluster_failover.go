package v1alpha1

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api/internal/valid"
)

const (
	// DefaultLeaseSeconds is the default of [PrimaryLease.LeaseDurationSeconds].
	DefaultLeaseSeconds = 12
	// minLeaseSeconds leaves a full second between the primary's deadline and a replica's first move.
	minLeaseSeconds = 3
	maxLeaseSeconds = 600
)

// Failover says how soon a replica takes over from the primary. A change restarts nothing.
type Failover struct {
	// PrimaryLease sets the timing of the Lease that the primary holds.
	// +optional
	PrimaryLease PrimaryLease `json:"primaryLease,omitzero"`
	// FailoverDelay is how many seconds the replicas go on waiting for a silent primary after its Lease has run out.
	// The default is 0. It does not delay a switchover, or the handover of a primary that shuts down.
	// +kubebuilder:validation:Minimum=0
	// +optional
	FailoverDelay int32 `json:"failoverDelay,omitempty"`
	// SwitchoverDelay is how many seconds the primary may take to shut down in a switchover. Then it is stopped at
	// once, and the switchover is called off so that no commit is lost. The default is stopDelay.
	// +kubebuilder:validation:Minimum=0
	// +optional
	SwitchoverDelay int32 `json:"switchoverDelay,omitempty"`
}

// PrimaryLease is the timing of the Lease. It is enough to set its duration.
type PrimaryLease struct {
	// LeaseDurationSeconds is how long the replicas wait for a primary that has gone silent. The default is 12.
	// +kubebuilder:validation:Minimum=3
	// +kubebuilder:validation:Maximum=600
	// +optional
	LeaseDurationSeconds int32 `json:"leaseDurationSeconds,omitempty"`
	// RenewDeadlineSeconds is how long a primary goes on that reaches neither the API server nor its replicas. The
	// default, and the most, is two thirds of leaseDurationSeconds. The rest is the margin in which it stops.
	// +kubebuilder:validation:Minimum=1
	// +optional
	RenewDeadlineSeconds int32 `json:"renewDeadlineSeconds,omitempty"`
	// RetryPeriodSeconds is how often the primary renews the Lease. The default is a quarter of renewDeadlineSeconds,
	// and the most is half of it.
	// +kubebuilder:validation:Minimum=1
	// +optional
	RetryPeriodSeconds int32 `json:"retryPeriodSeconds,omitempty"`
}

// Duration is leaseDurationSeconds, or its default.
func (l PrimaryLease) Duration() time.Duration {
	return seconds(cmp.Or(l.LeaseDurationSeconds, DefaultLeaseSeconds))
}

// RenewDeadline is renewDeadlineSeconds, or its default.
func (l PrimaryLease) RenewDeadline() time.Duration {
	return cmp.Or(seconds(l.RenewDeadlineSeconds), l.latestRenewDeadline())
}

// RetryPeriod is retryPeriodSeconds, or its default.
func (l PrimaryLease) RetryPeriod() time.Duration {
	return cmp.Or(seconds(l.RetryPeriodSeconds), l.RenewDeadline()/4)
}

func (l PrimaryLease) latestRenewDeadline() time.Duration { return l.Duration() * 2 / 3 }

// SwitchoverLimit is switchoverDelay, or its default.
func (s *ClusterSpec) SwitchoverLimit() time.Duration {
	return seconds(cmp.Or(s.SwitchoverDelay, s.StopDelay))
}

func seconds(count int32) time.Duration { return time.Duration(count) * time.Second }

func (f Failover) validateFailover(path *field.Path) field.ErrorList {
	return slices.Concat(
		f.PrimaryLease.validate(path.Child("primaryLease")),
		notNegative(path.Child("failoverDelay"), f.FailoverDelay),
		notNegative(path.Child("switchoverDelay"), f.SwitchoverDelay))
}

// validate names only the first field that is wrong, because the limits of each follow from the one before.
func (l PrimaryLease) validate(path *field.Path) field.ErrorList {
	switch {
	case l.Duration() < seconds(minLeaseSeconds) || l.Duration() > seconds(maxLeaseSeconds):
		return valid.Invalid(path.Child("leaseDurationSeconds"), l.LeaseDurationSeconds,
			fmt.Sprintf("must be between %d and %d", minLeaseSeconds, maxLeaseSeconds))
	case l.RenewDeadlineSeconds < 0 || l.RenewDeadline() > l.latestRenewDeadline():
		return valid.Invalid(path.Child("renewDeadlineSeconds"), l.RenewDeadlineSeconds,
			fmt.Sprintf("must be between 1 and two thirds of the Lease's duration of %s, "+
				"or the primary might still run when a replica takes over", l.Duration()))
	case l.RetryPeriodSeconds < 0 || l.RetryPeriod() > l.RenewDeadline()/2:
		return valid.Invalid(path.Child("retryPeriodSeconds"), l.RetryPeriodSeconds,
			fmt.Sprintf("must be between 1 and half of the renew deadline of %s, "+
				"or one late renewal would stop the primary", l.RenewDeadline().Round(time.Millisecond)))
	}
	return nil
}

func notNegative(path *field.Path, value int32) field.ErrorList {
	return valid.If(value >= 0, path, value, "must not be negative")
}
