package contract

import (
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
)

// A Cluster either accepts writes, or is a replica cluster, which follows a source outside it. The holder of a replica
// cluster's Lease is its designated primary: a standby that has the primary's label, and that the others stream from.

// SitePlan says which of the two a Cluster is to be. It is zero for one that has never been a replica cluster.
// Managers go by it, and not by spec.replica.
type SitePlan struct {
	// Epoch grows with each change of Follow, also if the plan was lost: see [NextEpoch]. The Lease records the last
	// one that was acted on, so a manager with an older plan can neither undo nor repeat a promotion.
	Epoch int64 `json:"epoch,omitempty"`
	// Follow asks for a replica cluster. One that accepts writes is demoted. Without it, one that follows is promoted.
	Follow bool `json:"follow,omitempty"`
	// Source is set with Follow, and stays until the promotion is reported as done. Its archive is in
	// BarmanObjectStore, with the ServerName set. The input has a [SecretFile] for each key that it names.
	Source *v1alpha1.ExternalCluster `json:"source,omitempty"`
	// MinApplyDelay is how long each commit waits before it is replayed. It stays for as long as Source.
	MinApplyDelay time.Duration `json:"minApplyDelay,omitempty"`
	// PromotionToken is the source's demotion token, or "".
	PromotionToken string `json:"promotionToken,omitempty"`
	// AcceptLoss is the user's word that the promotion of this Epoch may do without proof.
	AcceptLoss bool `json:"acceptLoss,omitempty"`
	// SkipArchive adds to AcceptLoss that it need not wait for the source's archive, which may be gone for good.
	SkipArchive bool `json:"skipArchive,omitempty"`
	// Rewind is the user's word that data with this [SiteReport.Divergence] may lose what the source lacks.
	Rewind string `json:"rewind,omitempty"`
}

// NextEpoch follows the highest one that the last plan or any report has.
func NextEpoch(highest int64, now time.Time) int64 { return max(highest+1, now.Unix()) }

// RequestedAt is when the hooks saw the last change of Follow, to the second.
func (p SitePlan) RequestedAt() time.Time { return time.Unix(p.Epoch, 0) }

// IsPromoting reports whether the plan asks for a promotion that is not known to be done.
func (p SitePlan) IsPromoting() bool { return !p.Follow && p.Source != nil }

// Archive is the source's, or nil.
func (p SitePlan) Archive() *v1alpha1.ObjectStore {
	if p.Source == nil {
		return nil
	}
	return p.Source.BarmanObjectStore
}

// HasConnection reports whether the source can be streamed from.
func (p SitePlan) HasConnection() bool {
	return p.Source != nil && len(p.Source.ConnectionParameters) > 0
}

// SitePhase is how far the holder of the Lease has come with a [SitePlan].
type SitePhase string

// The phases.
const (
	// SiteWritable is that of a primary which accepts writes, and of every instance that does not hold the Lease.
	SiteWritable SitePhase = ""
	// SiteDemoting lasts until the former primary runs as a standby, and has archived its last WAL or given up on that.
	SiteDemoting SitePhase = "Demoting"
	// SiteFollowing is that of a designated primary. [SiteReport.Problem] says whether it does follow.
	SiteFollowing SitePhase = "Following"
	// SitePromoting lasts from the request for a promotion until writes are accepted.
	SitePromoting SitePhase = "Promoting"
)

// Feed is the way by which a designated primary gets its WAL.
type Feed string

// The feeds.
const (
	FeedStreaming Feed = "streaming"
	FeedArchive   Feed = "archive"
	// FeedDelayed is none for now. After a break of its stream, PostgreSQL first replays all the WAL that it has.
	FeedDelayed Feed = "delayed"
)

// SiteReport is an instance's answer to a [SitePlan]. Only the holder of the Lease sets more than Epoch, Address and
// Divergence. A promotion is done once a report has its Epoch, and a [Report.Timeline].
type SiteReport struct {
	// Epoch is that of the last plan which the Cluster has acted on. A promotion that still waits has not.
	Epoch int64     `json:"epoch,omitempty"`
	Phase SitePhase `json:"phase,omitempty"`
	// Address is for the other managers of a replica cluster.
	Address string `json:"address,omitempty"`
	// Feed is set only while the designated primary follows. Otherwise Problem says why it does not, or what a
	// demotion or a promotion waits for.
	Feed    Feed   `json:"feed,omitempty"`
	Problem string `json:"problem,omitempty"`
	// LagBytes and LagSeconds are 0 below 64 MiB and 64 s, and are rounded down to a power of two above that.
	LagBytes   uint64 `json:"lagBytes,omitempty"`
	LagSeconds uint64 `json:"lagSeconds,omitempty"`
	// DemotionToken is set from the end of a demotion until WAL arrives from the new primary.
	DemotionToken string `json:"demotionToken,omitempty"`
	// Unproven says what a promotion would lose, or what cannot be known. It then waits for [SitePlan.AcceptLoss].
	Unproven string `json:"unproven,omitempty"`
	// Divergence names the point after which this instance has WAL that the source lacks. See [SitePlan.Rewind].
	Divergence string `json:"divergence,omitempty"`
}
