package observe

import (
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/service/bounded"
	mc "github.com/statehook/statehook/metacontroller"
)

// RequestedStops are those that Backups with cold snapshots ask for, and whose time has not run out.
func (s *State) RequestedStops() []contract.Stop {
	var stops []contract.Stop
	toCluster := map[string]string{contract.ClusterLabel: s.Name}
	for _, request := range mc.ConfigMaps.AllRelated(s.Objects, s.Namespace, toCluster) {
		if len(request.OwnerReferences) == 0 {
			// Its Backup was deleted with --cascade=orphan, and takes no snapshots any more.
			continue
		}
		var stop contract.Stop
		err := bounded.Unmarshal([]byte(request.Annotations[contract.StopAnnotation]), &stop)
		if err == nil && stop.IsInForce(s.Objects.Now) {
			stops = append(stops, stop)
		}
	}
	return stops
}

// CanSpareInstance reports whether a new stop may begin: the spec is valid, and every instance with data is well.
func (s *State) CanSpareInstance() bool {
	isUnwell := func(one *Instance) bool { return one.HasData() && !one.HasCaughtUp }
	return !s.SpecInvalid && s.Primary != nil && !s.Instances.Any(isUnwell)
}

// CommitsWaitWithout reports whether synchronous commits would lack a replica without this one.
func (s *State) CommitsWaitWithout(replica *Instance) bool {
	if s.Primary == nil || replica == s.Primary {
		return false
	}
	needsOtherZone := len(s.Spec.PostgreSQL.ZoneLabels()) > 0
	others := s.Instances.Except(replica).Except(s.Primary).Where(func(one *Instance) bool {
		return one.HasCaughtUp && (!needsOtherZone || contract.AreApart(one.Zone, s.Primary.Zone))
	})
	return len(others) < s.Spec.PostgreSQL.Synchronous.Quorum()
}
