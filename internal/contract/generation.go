package contract

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A generation is a set of instances with one history of the data, one Lease and one primary. A Cluster begins with
// generation 0, and each restore in place makes another. At any time one generation serves, and one may be staged:
// it runs, but has no clients and does not archive. Of the others only the volumes are kept.

// SerialsPerGeneration puts the generation into an instance's name, where no edit and no stale cache can change it.
// pg-1 is of generation 0, and pg-101 of generation 1.
const SerialsPerGeneration = 100

// TimelineGap is how far a staged generation's first timeline is above the serving one's. The numbers between them are
// left for the changes of primary that happen meanwhile, so that no two timelines in the archive have one number.
const TimelineGap = 10

// The values of the role labels in a staged generation. No Service for clients selects them.
const (
	StagedPrimary = "staged-primary"
	StagedReplica = "staged-replica"
)

// IsPrimary reports whether a role label marks the primary of any generation.
func IsPrimary(role string) bool { return role == Primary || role == StagedPrimary }

// Generation describes the instances that a [Plan] is for.
type Generation struct {
	Number int `json:"number,omitempty"`
	// FirstTimeline is the lowest one that its primary may write on. It is 0 until a restore has begun.
	FirstTimeline uint64 `json:"firstTimeline,omitempty"`
	// ServesSince is when it took another's place.
	ServesSince time.Time `json:"servesSince,omitzero"`
	IsStaged    bool      `json:"isStaged,omitempty"`
}

// Label is the value of the role labels for [Primary], [Replica] or "".
func (g Generation) Label(role string) string {
	switch {
	case g.IsStaged && role == Primary:
		return StagedPrimary
	case g.IsStaged && role == Replica:
		return StagedReplica
	}
	return role
}

// GenerationOfSerial is the number of an instance's generation.
func GenerationOfSerial(serial int) int { return (serial - 1) / SerialsPerGeneration }

// GenerationOf is [GenerationOfSerial] for an instance's name.
func GenerationOf(instance string) int {
	serial, _ := strconv.Atoi(instance[strings.LastIndex(instance, "-")+1:])
	return GenerationOfSerial(serial)
}

// LeaseName has a dot for the later generations, which no Cluster's own name can have.
func LeaseName(cluster string, generation int) string {
	if generation == 0 {
		return cluster
	}
	return fmt.Sprintf("%s.%d", cluster, generation)
}

// For returns the plan of a generation. ok is false if that neither serves nor is staged.
func (p Plan) For(generation int) (plan Plan, ok bool) {
	switch {
	case p.Generation.Number == generation:
		return p, true
	case p.Staged != nil && p.Staged.Generation.Number == generation:
		return *p.Staged, true
	}
	return Plan{}, false
}
