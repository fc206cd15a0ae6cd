package election_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/manager/election"
)

// wishFor gives each manager a new plan, in its own time. No manager goes back to an older one.
func (w *world) wishFor(follow bool) {
	wish := election.SiteWish{Epoch: w.wish.Epoch + 10, Follow: follow, IsPromoting: !follow}
	w.wish = wish
	for _, m := range w.machines {
		w.schedule(w.upTo(time.Minute), func() {
			if wish.Epoch > m.wished.Epoch {
				m.wished = wish
			}
		})
	}
}

// runDesignated copies what the others have. Its proof for a promotion is that it has every acknowledged commit.
func (m *machine) runDesignated() {
	if m.designation.Epoch == 0 {
		m.flushed, m.heard = map[string]uint64{}, map[string]time.Duration{}
	}
	m.running, m.serving, m.wasPrimary, m.source = true, false, false, election.Order{}
	for _, other := range m.machines {
		if other.running && !other.serving && isPrefix(m.wal, other.wal) {
			m.wal = slices.Clone(other.wal)
		}
	}
	m.designation = election.Designation{Epoch: m.decision.Site.Epoch}
	if m.wished.IsPromoting && isPrefix(m.acked, m.wal) {
		m.designation.ProvenEpoch = m.wished.Epoch
	}
}

// checkSite is called before a record replaces the Lease's.
func (w *world) checkSite(next election.Record) {
	last := w.lease.Record
	w.require(next.Site.Epoch >= last.Site.Epoch, "the Lease goes back from %+v to %+v", last.Site, next.Site)
	if last.Site.Follows && !next.Site.Follows {
		w.sitePromotions++
		isAskedFor := next.Site.Epoch > last.Site.Epoch && w.machine(next.Holder).wished.Epoch >= next.Site.Epoch
		w.require(isAskedFor && next.Holder == last.Holder, "the Cluster is promoted unasked, by %+v", next)
	}
	for _, m := range w.machines {
		w.require(!next.IsDesignated || !m.serving || w.freezes, "%s takes writes in a replica cluster", m.name)
	}
}

func TestNoHistoryHasAReplicaClusterTakeWritesUnasked(t *testing.T) {
	for _, r := range []rules{{instances: 3}, {instances: 3, quorum: 1}, {instances: 3, quorum: 1, freezes: true}} {
		t.Run(fmt.Sprintf("%+v", r), func(t *testing.T) {
			t.Parallel()
			r.sites, r.drift = true, tolerableDrift
			var promotions int
			for seed := range histories() {
				w := history(seed, r)
				require.NoError(t, w.violation, "seed %d", seed)
				promotions += w.sitePromotions
			}
			require.Greater(t, promotions, int(histories()))
		})
	}
}

func TestWithoutALeaseTheNewestPlanCounts(t *testing.T) {
	follow := election.SiteWish{Epoch: 10, Follow: true}
	promote := election.SiteWish{Epoch: 20, IsPromoting: true}
	for name, test := range map[string]struct {
		own, others election.SiteWish
		wasPrimary  bool
		want        election.Site
	}{
		"another has heard of the demotion": {
			others: follow, wasPrimary: true, want: election.Site{Epoch: 10, Follows: true, DemotedOn: 1},
		},
		"a promotion still needs its proof": {
			own: follow, others: promote, want: election.Site{Epoch: 19, Follows: true},
		},
		"one that is done is not repeated": {
			own: promote, others: follow, wasPrimary: true, want: election.Site{Epoch: 20},
		},
	} {
		node := election.Node{Name: "pg-1"}
		decision := node.Decide(election.View{
			Now:     time.Now(),
			Members: []string{"pg-1", "pg-2"},
			Site:    test.own,
			Self: election.Facts{
				System: "1", Timeline: 1, LSN: 2, PositionIsFinal: true, WasPrimary: test.wasPrimary,
			},
			Ballots: map[string]election.Ballot{"pg-2": {Timeline: 1, LSN: 1, Site: test.others}},
		})
		require.NotNil(t, decision.Write, name)
		assert.Equal(t, test.want, decision.Write.Site, name)
	}
}

func TestAClusterThatHasMissedItsDemotionStillNeedsAProof(t *testing.T) {
	for name, test := range map[string]struct {
		timeline uint64
		want     election.Site
	}{
		"it was stopped as a primary":      {1, election.Site{Epoch: 19, Follows: true, DemotedOn: 1}},
		"its promotion is asked for twice": {0, election.Site{Epoch: 20}},
	} {
		node := election.Node{Name: "pg-1", Pod: "a"}
		record := election.Record{Holder: "pg-1", Pod: "a", System: "1", Timeline: test.timeline}
		decision := node.Decide(election.View{
			Now:     time.Now(),
			Lease:   election.Lease{Version: "1", Record: record},
			Members: []string{"pg-1"},
			Site:    election.SiteWish{Epoch: 20, IsPromoting: true},
			Self:    election.Facts{System: "1", Timeline: 1, LSN: 2, WasPrimary: test.timeline != 0},
		})
		require.NotNil(t, decision.Write, name)
		assert.Equal(t, test.want, decision.Write.Site, name)
	}
}
