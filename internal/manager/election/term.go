package election

import (
	"slices"
	"time"
)

// reloadWait is the time for all of the server's processes to take up a new setting, which each does by itself.
const reloadWait = time.Second

// term is what a node knows while it holds the Lease. It keeps the roster and the quorum.
type term struct {
	// record is the last one that we are known to have written, and renewedAt when that was sent.
	record    Record
	renewedAt time.Time
	// maybeOnRoster lists the standbys that a write with an unknown outcome may have put on the roster.
	maybeOnRoster []string
	// shortestFence is that of the record, or of such a write.
	shortestFence time.Duration
	// deadline is when we must stop, if there is a possible successor.
	deadline time.Time

	// startLSN is our position when we began to accept writes. A standby that has reached it has all that earlier
	// terms acknowledged.
	startLSN uint64
	// lastStreamed is when each member last counted as present.
	lastStreamed map[string]time.Time
	welcome      welcome

	// syncInForce is the setting that the server has had since syncSince. All commits after syncLSN have obeyed it.
	syncInForce Sync
	syncSince   time.Time
	syncLSN     uint64
}

// lead renews the Lease, and keeps its record true.
func (t *term) lead(v View) Decision {
	stored := t.record
	if v.Lease.exists() {
		stored = v.Lease.Record
	}
	t.welcome.observe(stored.Holder, v)
	decision := Decision{
		Order:  Order{Role: Lead},
		Duties: Duties{Site: stored.Site, Roster: stored.Roster, Nearby: intersection(stored.Roster, v.Nearby)},
		Due:    t.renewedAt.Add(t.welcome.renewalInterval(v)),
	}
	next := stored
	switch {
	case runsAsDesignated(stored, v.Self):
		next = designatedRecord(stored, v)
		t.startLSN = 0
	case stored.IsDesignated:
		// The server is starting, and the roster stands meanwhile.
		t.startLSN = 0
		next.Site = nextSite(stored, v)
	default:
		next, decision.Sync = t.primaryRecord(stored, v)
	}

	renewalIsDue := !v.Lease.exists() || !v.Now.Before(decision.Due)
	rosterChanges := next.Quorum != stored.Quorum ||
		!slices.Equal(next.Roster, stored.Roster) ||
		!slices.Equal(next.Asynchronous, stored.Asynchronous)
	siteChanges := next.Site != stored.Site || next.IsDesignated != stored.IsDesignated
	termChanges := next.Timeline != stored.Timeline || next.Timing != stored.Timing
	if renewalIsDue || rosterChanges || siteChanges || termChanges {
		decision.Write = &next
	}
	return decision
}

// primaryRecord is the next record of a holder that may accept writes, and the setting that its server needs.
func (t *term) primaryRecord(stored Record, v View) (next Record, sync Sync) {
	if v.Quorum == 0 {
		v.Quorum = availableQuorum(v, stored)
	}
	roster := t.wantedRoster(v, stored.Roster)
	next = stored
	next.Site = nextSite(stored, v)
	next.Roster = roster
	next.Quorum = v.Quorum
	next.Asynchronous = nil
	next.Timing = v.Timing
	if v.Self.AcceptsWrites {
		next.Timeline = v.Self.Timeline
	}
	if next.Site.Follows && v.Self.WasPrimary {
		next.Site.DemotedOn = v.Self.Timeline
	}

	// The record must at all times describe every commit: at least Quorum of its confirmers have it. So the server
	// waits only for confirmers of the stored record, and for at least as many as it says.
	if v.Quorum > 0 {
		confirmers := chooseConfirmers(v, without(roster, v.Nearby), stored.confirmers())
		sync = Sync{Number: max(v.Quorum, stored.Quorum)}
		if stored.Quorum > 0 {
			sync.Names = intersection(confirmers, stored.confirmers())
		}
		// And the record drops a standby, or raises its quorum, only once that is true of all commits.
		t.watchSync(v)
		if !t.allCommitsMeet(v, Sync{Names: confirmers, Number: v.Quorum}) {
			confirmers = union(confirmers, stored.confirmers())
			next.Roster = union(roster, stored.Roster)
			if stored.Quorum != 0 {
				next.Quorum = min(v.Quorum, stored.Quorum)
			}
		}
		next.Asynchronous = without(next.Roster, confirmers)
	}
	return next, sync
}

// availableQuorum is as much of the preferred quorum as the standbys that stream can meet.
func availableQuorum(v View, stored Record) int {
	if !v.Self.AcceptsWrites {
		// Nobody is absent from a primary that is still starting.
		return min(v.PreferredQuorum, stored.Quorum)
	}
	candidates := without(stored.Roster, union(v.Nearby, v.Leaving))
	return min(v.PreferredQuorum, len(v.Self.StreamingAmong(candidates)))
}

// chooseConfirmers keeps to [View.MaxConfirmers]. Commits wait during a change, so a present confirmer stays for as
// long as it streams, or no other does.
func chooseConfirmers(v View, candidates, present []string) []string {
	if v.MaxConfirmers == 0 || len(candidates) <= v.MaxConfirmers {
		return candidates
	}
	streaming := v.Self.StreamingAmong(candidates)
	absent := without(candidates, streaming)
	byPreference := slices.Concat(
		intersection(streaming, present),
		without(streaming, present),
		intersection(absent, present),
		without(absent, present))
	return slices.Sorted(slices.Values(byPreference[:v.MaxConfirmers]))
}

// wantedRoster adds the standbys that have caught up, and drops those that have been absent for long or are leaving.
func (t *term) wantedRoster(v View, roster []string) []string {
	if v.Self.AcceptsWrites && t.startLSN == 0 {
		t.startLSN = v.Self.LSN
	}
	var wanted []string
	for _, name := range slices.Sorted(slices.Values(v.Members)) {
		flushed, streaming := v.Self.Streaming[name]
		// Nobody is absent from a primary that is still starting.
		if streaming || !v.Self.AcceptsWrites || t.lastStreamed[name].IsZero() {
			t.lastStreamed[name] = v.Now
		}
		stays := slices.Contains(roster, name) && v.Now.Sub(t.lastStreamed[name]) < v.Timing.absenceLimit()
		hasCaughtUp := streaming && t.startLSN != 0 && flushed >= t.startLSN
		if stays || hasCaughtUp {
			wanted = append(wanted, name)
		}
	}
	// A leaving standby serves on while commits would wait without it.
	staying := without(wanted, v.Leaving)
	if len(without(staying, v.Nearby)) < v.Quorum {
		return wanted
	}
	return staying
}

// watchSync notes from which position on the server's present setting has been in force.
func (t *term) watchSync(v View) {
	if !v.Self.AcceptsWrites || !v.Self.Sync.Equal(t.syncInForce) {
		t.syncInForce = v.Self.Sync
		t.syncSince = v.Now
		t.syncLSN = 0
	}
	if t.syncLSN == 0 && v.Now.Sub(t.syncSince) >= reloadWait {
		t.syncLSN = v.Self.LSN
	}
}

// allCommitsMeet reports whether a setting is in force, and is also true of all that was committed before.
func (t *term) allCommitsMeet(v View, setting Sync) bool {
	if t.syncLSN == 0 || !t.syncInForce.Equal(setting) {
		return false
	}
	haveEarlierCommits := 0
	for _, name := range setting.Names {
		if v.Self.Streaming[name] >= t.syncLSN {
			haveEarlierCommits++
		}
	}
	return haveEarlierCommits >= setting.Number
}

// union is sorted.
func union(a, b []string) []string {
	both := slices.Concat(a, b)
	slices.Sort(both)
	return slices.Compact(both)
}

func intersection(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(name string) bool { return !slices.Contains(b, name) })
}

func without(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(name string) bool { return slices.Contains(b, name) })
}
