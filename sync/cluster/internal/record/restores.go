package record

import "time"

// Restores is what a Cluster remembers of its restores in place and its major upgrades. A change goes into the
// ConfigMap first, and counts once it has come back from there. The PVCs have copies, in case that is lost.
type Restores struct {
	// Version counts the changes. Of several copies, the one with the highest counts.
	Version int `json:"version"`

	// Serving is the generation that clients reach.
	Serving Turn `json:"serving,omitzero"`
	// Staged is the generation that is to take its place, or nil.
	Staged *Staging `json:"staged,omitempty"`

	// Last is the latest request that was carried out. Only that one can be undone.
	Last Restore `json:"last,omitzero"`
	// Done are the hashes of the latest requests that must not be carried out again.
	Done []string `json:"done,omitempty"`
	// Discarded are the latest generations that were called off before they had ever served.
	Discarded []int `json:"discarded,omitempty"`

	// LastUpgrade is the latest major upgrade that was carried out. Only that one can be undone.
	LastUpgrade Upgrade `json:"lastUpgrade,omitzero"`
	// FailedUpgrade is zero unless an attempt at the one that is asked for has failed.
	FailedUpgrade FailedUpgrade `json:"failedUpgrade,omitzero"`

	// HighestGeneration and HighestTimeline have been given out, and never are again.
	HighestGeneration int    `json:"highestGeneration,omitempty"`
	HighestTimeline   uint64 `json:"highestTimeline,omitempty"`
}

// IsCuttingOver reports whether the serving generation is being stopped for the staged one.
func (r Restores) IsCuttingOver() bool { return r.Staged != nil && r.Staged.CutOver }

// Turn is the time during which one generation serves.
type Turn struct {
	Generation    int       `json:"generation,omitempty"`
	FirstTimeline uint64    `json:"firstTimeline,omitempty"`
	Since         time.Time `json:"since,omitzero"`
	// Edition is zero for a Cluster that has never had to do with a major upgrade.
	Edition Edition `json:"edition,omitzero"`
	// LeftUnarchivedWAL is the [Staging.LeavesUnarchivedWAL] with which it began.
	LeftUnarchivedWAL bool `json:"leftUnarchivedWAL,omitempty"`
}

// Staging is the preparation of a generation's turn.
type Staging struct {
	Generation int `json:"generation"`
	// Request is the hash of the request for which it is made. It is "" for kept volumes that come back.
	Request string `json:"request,omitempty"`
	// Edition is set if it has another major version than the serving generation.
	Edition Edition `json:"edition,omitzero"`
	// Stop is set with CutOver, for a major upgrade.
	Stop Stop `json:"stop,omitzero"`
	// FirstTimeline is 0 until restored data has said which timeline it is on.
	FirstTimeline uint64 `json:"firstTimeline,omitempty"`
	// CutOver is set once it is ready, and the serving generation is being stopped.
	CutOver bool `json:"cutOver,omitempty"`
	// LeavesUnarchivedWAL is set with CutOver if the serving generation had no primary, or could not archive.
	LeavesUnarchivedWAL bool `json:"leavesUnarchivedWAL,omitempty"`
	// MayHaveServed is set if the ConfigMap was lost during the cut-over, and with it perhaps the record of its end.
	MayHaveServed bool `json:"mayHaveServed,omitempty"`
}

// Restore is a request that was carried out.
type Restore struct {
	Request string `json:"request"`
	// Before is the generation that it has set aside, and After the one that it has made.
	Before int `json:"before"`
	After  int `json:"after"`
}
