package plan

import (
	"cmp"
	"slices"

	"github.com/statehook/statehook/sync/cluster/internal/observe"
)

// Lineup is the list of a Cluster's instances as one sync has decided it. It starts as the observed list, which
// never changes, and takes the instances that the sync adds, forgets or gives up.
type Lineup struct {
	all      observe.Instances
	active   observe.Instances
	retiring []string
}

// NewLineup starts from the observed instances.
func NewLineup(observed observe.Instances) Lineup {
	return Lineup{all: observed, active: observed.Where((*observe.Instance).IsActive)}
}

// All returns every instance, also those that are lost, departing or detached.
func (l *Lineup) All() observe.Instances { return l.all }

// Active returns the instances that count towards spec.instances.
func (l *Lineup) Active() observe.Instances { return l.active }

// HasData reports whether any active instance has a data directory.
func (l *Lineup) HasData() bool { return l.active.Any((*observe.Instance).HasData) }

// Retiring names the instances that are being given up.
func (l *Lineup) Retiring() []string { return l.retiring }

// IsRetiring reports whether an instance is being given up.
func (l *Lineup) IsRetiring(one *observe.Instance) bool { return slices.Contains(l.retiring, one.Name) }

// Add takes in a new instance.
func (l *Lineup) Add(one *observe.Instance) {
	l.all = sortedWith(l.all, one)
	l.active = sortedWith(l.active, one)
}

// Forget drops a lost instance of which nothing is left.
func (l *Lineup) Forget(one *observe.Instance) { l.all = l.all.Except(one) }

// Retire asks an instance's manager never to become the primary. The instance stays active.
func (l *Lineup) Retire(one *observe.Instance) { l.retiring = append(l.retiring, one.Name) }

// Dismiss is [Lineup.Retire] for an instance whose PVCs are being deleted. It is no longer active.
func (l *Lineup) Dismiss(one *observe.Instance) {
	l.Retire(one)
	l.Deactivate(one)
}

// Deactivate makes an instance count no longer.
func (l *Lineup) Deactivate(one *observe.Instance) { l.active = l.active.Except(one) }

// sortedWith returns a new list, because the old one may be the observed one.
func sortedWith(list observe.Instances, one *observe.Instance) observe.Instances {
	longer := append(slices.Clone(list), one)
	slices.SortFunc(longer, func(a, b *observe.Instance) int { return cmp.Compare(a.Serial, b.Serial) })
	return longer
}
