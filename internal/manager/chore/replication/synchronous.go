package replication

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/manager/election"
)

// Nobody stands in an empty list of standbys, which PostgreSQL would take as leave not to wait.
const Nobody = "no replica has caught up"

// Synchronous works out which standbys a commit waits for.
type Synchronous struct {
	// Setting is the spec's. It is nil without synchronous replication.
	Setting *v1alpha1.Synchronous
	// Duties are empty unless the instance holds the Lease.
	Duties election.Duties
}

// Wanted is the standbys that a commit is to wait for.
func (s Synchronous) Wanted(facts election.Facts) election.Sync {
	switch {
	case s.Duties.Sync.Number > 0:
		// The election keeps this in step with the roster in the Lease.
		return s.Duties.Sync
	case s.Setting == nil:
		return election.Sync{}
	case s.Setting.Quorum() > 0:
		// A standby has this too, so that it is in force from the first moment after a promotion.
		return election.Sync{Number: s.Setting.Quorum()}
	}
	// With dataDurability "preferred", commits wait only for replicas that are there.
	present := facts.StreamingAmong(s.Duties.Roster)
	if apart := slices.DeleteFunc(slices.Clone(present), s.isNearby); len(apart) > 0 {
		present = apart
	}
	return election.Sync{Names: present, Number: min(int(s.Setting.Number), len(present))}
}

func (s Synchronous) isNearby(standby string) bool { return slices.Contains(s.Duties.Nearby, standby) }

// StandbyNames is the value of synchronous_standby_names for sync.
func (s Synchronous) StandbyNames(sync election.Sync) string {
	if sync.Number == 0 {
		return ""
	}
	method := "ANY"
	if s.Setting != nil && s.Setting.Method == v1alpha1.SynchronousFirst {
		method = "FIRST"
	}
	names := sync.Names
	if len(names) == 0 {
		names = []string{Nobody}
	}
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = pgtext.Identifier(name)
	}
	return fmt.Sprintf("%s %d (%s)", method, sync.Number, strings.Join(quoted, ", "))
}

// Check fails if a primary's commits lack their replicas, or do not wait as they should.
func (s Synchronous) Check(facts election.Facts) error {
	wanted := s.Wanted(facts)
	if present := len(facts.StreamingAmong(wanted.Names)); present < wanted.Number {
		if nearby := facts.StreamingAmong(s.Duties.Nearby); len(nearby) > 0 {
			return fmt.Errorf("commits wait, because they need %d synchronous replicas in another zone and %d are "+
				"there; %s may share the primary's zone; bring a replica to another one, or relax "+
				"spec.postgresql.syncReplicaElectionConstraint", wanted.Number, present, strings.Join(nearby, " and "))
		}
		return fmt.Errorf("commits wait, because they need %d synchronous replicas and %d are there; "+
			"bring a replica back, or relax spec.postgresql.synchronous", wanted.Number, present)
	}
	if !facts.Sync.Equal(wanted) {
		return errors.New("synchronous_standby_names is overridden; run ALTER SYSTEM RESET synchronous_standby_names")
	}
	return nil
}
