package report

import (
	"cmp"
	"fmt"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/condition"
	"github.com/statehook/statehook/sync/cluster/internal/names"
	"github.com/statehook/statehook/sync/cluster/internal/observe"
)

// toleratedLag is PostgreSQL's archive_timeout here, by which a site that is fed by an archive is behind at times.
const toleratedLag = 5 * time.Minute

// Consent is the value of [v1alpha1.AcceptLossAnnotation] for the promotion of that epoch, and for no other.
func Consent(epoch int64) string { return fmt.Sprintf("promotion-%d", epoch) }

// ConsentWithoutArchive is a [Consent] that also gives up what only the source's archive has.
func ConsentWithoutArchive(epoch int64) string { return Consent(epoch) + "-without-archive" }

// Site says whether a replica cluster follows its source, or how far its promotion has come. plan is the next one.
func Site(state *observe.State, plan contract.SitePlan, conditions condition.Reporter) {
	unusedAppSecret(state, conditions)
	switch {
	case state.Spec.IsReplicaCluster():
		following(state, plan, conditions)
	case plan.IsPromoting():
		promotion(state, plan, conditions)
	case plan.Epoch != 0:
		conditions.Pass(condition.Promoted, "Promoted", "The Cluster follows no other, and accepts writes.")
	}
}

// unusedAppSecret is about a Cluster that got spec.replica after its password was generated, but before it had data.
func unusedAppSecret(state *observe.State, conditions condition.Reporter) {
	secret := names.AppSecret(state.Name)
	application, _ := state.Spec.Bootstrap.Application()
	if application.Secret == nil && state.BeganAsReplica() && mc.Secrets.Child(state.Objects, secret) != nil {
		conditions.Warn(condition.SafeSettings, "AppSecretUnused",
			"The password in Secret %s does not work, because the data has come with its source's passwords. "+
				"Delete that Secret.", secret)
	}
}

func following(state *observe.State, plan contract.SitePlan, conditions condition.Reporter) {
	site := state.SiteReport()
	source := state.Spec.ReplicaCluster.Source
	isCurrent := plan.Follow && site.Epoch == plan.Epoch && site.Phase == contract.SiteFollowing
	switch old := state.UnableToFollow(); {
	case state.FollowsItself():
		conditions.Stall(condition.Following, "SourceIsOwnArchive",
			"spec.replica is not carried out, because the archive of %s is this Cluster's own. "+
				"Give its entry in spec.externalClusters the source's serverName.", source)
	case !state.Initialized:
		conditions.Note(condition.Following, false, "WaitingForData", "Waiting for the first copy of the data.")
	case old != nil && (!plan.Follow || old.Lacks(contract.ReplicaCluster)):
		condition.ManagerTooOld(conditions.Stall, condition.Following, old.Name,
			"cannot apply spec.replica, so the Cluster goes on accepting writes")
	case !plan.Follow:
		conditions.Hold(condition.Following, "WaitingForStagedInstances",
			"The Cluster goes on accepting writes until its restore or its upgrade has ended, or is called off.")
	case state.Divergence() != "":
		divergence(state, plan, conditions)
	case state.SiteRole() == v1alpha1.SiteDemoting:
		conditions.Wait(condition.Following, "Demoting",
			"Waiting for the primary to stop accepting writes, and to follow %s.%s", source, reportedProblem(site))
	case !isCurrent:
		conditions.Wait(condition.Following, "WaitingForPrimary",
			"Waiting for the managers to choose the instance that follows %s.%s", source, reportedProblem(site))
	case site.Feed == "":
		conditions.Hold(condition.Following, "NotFollowing",
			"The Cluster gets no WAL from %s. Check that, and its entry in spec.externalClusters.%s",
			source, reportedProblem(site))
	default:
		feed(state, site, conditions)
	}
}

func feed(state *observe.State, site contract.SiteReport, conditions condition.Reporter) {
	replica := state.Spec.ReplicaCluster
	lag := time.Duration(site.LagSeconds) * time.Second
	var pending string
	if len(state.Spec.ManagedObjects.Roles) > 0 {
		pending = " Its roles are the source's, so spec.managed.roles takes effect only after a promotion."
	}
	switch {
	case lag > replica.ApplyDelay()+toleratedLag:
		conditions.Warn(condition.Following, "Lagging",
			"The Cluster follows %s, but is at least %s behind.%s", replica.Source, lag, pending)
	case site.Feed == contract.FeedDelayed:
		conditions.Warn(condition.Following, "WaitingForDelay",
			"The stream from %s was broken, and PostgreSQL connects again only when it has replayed what it has, "+
				"in up to %s. Until then only %[1]s and its archive have the newer WAL, and one of them must keep it.",
			replica.Source, replica.ApplyDelay())
	case site.Feed == contract.FeedStreaming:
		conditions.Pass(condition.Following, "Streaming", "The Cluster streams from %s.%s", replica.Source, pending)
	default:
		conditions.Pass(condition.Following, "ReadingArchive",
			"The Cluster follows the archive of %s.%s", replica.Source, pending)
	}
}

func divergence(state *observe.State, plan contract.SitePlan, conditions condition.Reporter) {
	point, source := state.Divergence(), state.Spec.ReplicaCluster.Source
	problem := reportedProblem(state.SiteReport())
	if plan.Rewind == point {
		conditions.Hold(condition.Following, "Rewinding",
			"Waiting for the instances to discard what they have after %s, and to follow %s.%s", point, source, problem)
		return
	}
	conditions.Stall(condition.Following, "Diverged",
		"The Cluster cannot follow %s, which lacks what was written here after %s.%s Copy out what you need. "+
			"Then discard it with %s.", source, point, problem, annotate(state, v1alpha1.RewindAnnotation, point))
}

func promotion(state *observe.State, plan contract.SitePlan, conditions condition.Reporter) {
	site := state.SiteReport()
	var wayOut string
	if plan.AcceptLoss && !plan.SkipArchive && site.Problem != "" && plan.Source.BarmanObjectStore != nil {
		wayOut = " If the source's archive is lost too, do without it: " +
			annotate(state, v1alpha1.AcceptLossAnnotation, ConsentWithoutArchive(plan.Epoch)) + "."
	}
	// Until the plan has come back, a later sync may still give it another epoch, and so another word.
	isRecorded := state.Memory.Plan.Site.Epoch == plan.Epoch
	if site.Unproven == "" || plan.AcceptLoss || !isRecorded {
		conditions.Wait(condition.Promoted, "Promoting",
			"Waiting for the Cluster to replay all that %s has written, and to accept writes.%s%s",
			plan.Source.Name, reportedProblem(site), wayOut)
		return
	}
	conditions.Hold(condition.Promoted, "WouldLoseCommits",
		"The promotion may lose commits of %[1]s: %[2]s. It goes on by itself once it can prove that it loses none. "+
			"If %[1]s is lost, make sure that it cannot accept writes again, and run %[3]s.",
		plan.Source.Name, site.Unproven, annotate(state, v1alpha1.AcceptLossAnnotation, Consent(plan.Epoch)))
}

func reportedProblem(site contract.SiteReport) string {
	if site.Problem == "" {
		return ""
	}
	return " Its manager reports: " + site.Problem + "."
}

func annotate(state *observe.State, key, value string) string {
	return fmt.Sprintf("`kubectl -n %s annotate --overwrite pgc/%s %s=%s`", state.Namespace, state.Name, key, value)
}

// siteStatus is zero for a Cluster that has no spec.replica, and is not being promoted.
func siteStatus(state *observe.State) v1alpha1.SiteStatus {
	role := state.SiteRole()
	if role == v1alpha1.SitePrimary && state.Spec.ReplicaCluster == nil {
		return v1alpha1.SiteStatus{}
	}
	status := v1alpha1.SiteStatus{Replica: &v1alpha1.ReplicaStatus{Role: role}}
	if role == v1alpha1.SitePrimary {
		return status
	}
	site := state.SiteReport()
	status.DemotionToken = site.DemotionToken
	if source := cmp.Or(state.LastSitePlan().Source, state.Spec.ReplicaSource()); source != nil {
		status.Replica.Source = source.Name
	}
	if site.Feed != "" {
		status.Replica.Streaming = site.Feed == contract.FeedStreaming
		status.Replica.LagSeconds = new(int64(site.LagSeconds))
		status.Replica.LagBytes = new(int64(site.LagBytes))
	}
	return status
}
