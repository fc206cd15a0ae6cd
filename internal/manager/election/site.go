package election

import "slices"

// In a replica cluster, the holder runs a standby of a source outside the Cluster, and is called the designated
// primary. The record says whether the Cluster is one, since each manager hears of a new plan at another moment:
//
//   - A demotion is written first, and carried out afterwards. Every later holder inherits it.
//   - A promotion is written once the designated primary has its proof. That write is like a claim: it empties the
//     roster and the timeline, and the holder is then promoted as after any failover.
//
// A designated primary writes no WAL, so it has no heartbeats and no quorum. Any standby that has once streamed
// from it may succeed it: that loses nothing, because the successor gets what it lacks from the others.

// AnyPosition is the [Record.Final] of a designated primary. Its successor need not have all its WAL.
const AnyPosition = 1

// Site says whether the Cluster is a replica cluster.
type Site struct {
	// Epoch is that of the last [SiteWish] which was granted.
	Epoch int64 `json:"epoch,omitempty"`
	// Follows forbids the holder to accept writes.
	Follows bool `json:"follows,omitempty"`
	// DemotedOn is the timeline that the Cluster wrote on before it began to follow, or 0.
	DemotedOn uint64 `json:"demotedOn,omitempty"`
}

// SiteWish is what one manager's plan asks for.
type SiteWish struct {
	// Epoch is higher in a later wish.
	Epoch  int64 `json:"epoch,omitempty"`
	Follow bool  `json:"follow,omitempty"`
	// IsPromoting is set until the hooks have heard that a promotion is done.
	IsPromoting bool `json:"isPromoting,omitempty"`
}

// Designation is what a running designated primary knows of itself.
type Designation struct {
	// Epoch is that of the [Site] under which it runs as a standby. It is 0 for any other instance.
	Epoch int64
	// ProvenEpoch is that of the wish for a promotion which may now be granted, or 0.
	ProvenEpoch int64
}

// IsDesignated reports whether the instance runs as a designated primary.
func (f Facts) IsDesignated() bool { return f.Designation.Epoch != 0 }

// nextSite grants any newer wish but that for a promotion.
func nextSite(stored Record, v View) Site {
	site, wish := stored.Site, v.Site
	if wish.Epoch <= site.Epoch || (site.Follows && !wish.Follow) {
		return site
	}
	// A Cluster that was stopped has missed a demotion, and the other site may have commits since. So it needs a proof.
	if wish.IsPromoting && stored.Timeline != 0 && !v.Self.AcceptsWrites {
		wish = SiteWish{Epoch: wish.Epoch - 1, Follow: true}
	}
	if wish.Follow && !site.Follows {
		site.DemotedOn = stored.Timeline
	}
	site.Epoch = wish.Epoch
	site.Follows = wish.Follow
	return site
}

// siteWithoutLease goes by the newest plan that any member has. That is no older than the one last acted on.
func siteWithoutLease(v View) Site {
	wish := v.Site
	for _, ballot := range v.Ballots {
		if ballot.Site.Epoch > wish.Epoch {
			wish = ballot.Site
		}
	}
	switch {
	case wish.IsPromoting && !v.Self.WasPrimary:
		// The promotion still needs its proof.
		return Site{Epoch: wish.Epoch - 1, Follows: true}
	case wish.Follow && v.Self.WasPrimary:
		return Site{Epoch: wish.Epoch, Follows: true, DemotedOn: v.Self.Timeline}
	}
	return Site{Epoch: wish.Epoch, Follows: wish.Follow}
}

// runsAsDesignated is false of facts from before the record's last demotion.
func runsAsDesignated(stored Record, self Facts) bool {
	return stored.Site.Follows && self.IsDesignated() && self.Designation.Epoch == stored.Site.Epoch
}

// designatedRecord is the next record of a designated primary.
func designatedRecord(stored Record, v View) Record {
	next := stored
	next.Timing = v.Timing
	next.Asynchronous = nil
	isProven := !v.Site.Follow && v.Site.Epoch > stored.Site.Epoch && v.Self.Designation.ProvenEpoch == v.Site.Epoch
	if isProven {
		next.Site = Site{Epoch: v.Site.Epoch}
		next.IsDesignated = false
		next.Timeline = 0
		next.Roster = nil
		next.Quorum = v.Quorum
		return next
	}
	next.Site = nextSite(stored, v)
	next.IsDesignated = true
	next.Timeline = v.Self.Timeline
	next.Quorum = 0
	staying := without(v.Members, v.Leaving)
	next.Roster = union(intersection(stored.Roster, staying), v.Self.StreamingAmong(staying))
	return next
}

// passOnRoster keeps the roster of a designated primary for its successor. A standby that delays its replay may take
// as long before it streams from that one.
func (n *Node) passOnRoster(from Record, to *Record) {
	if !from.IsDesignated {
		return
	}
	to.IsDesignated = true
	to.Quorum = 0
	to.Roster = slices.DeleteFunc(union(from.Roster, []string{from.Holder}), func(name string) bool {
		return name == n.Name
	})
}
