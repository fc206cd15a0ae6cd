package hooks

import (
	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/metacontroller/simulator"
)

// pretendedDemotionToken is that of every demoted Cluster.
var pretendedDemotionToken = v1alpha1.DemotionToken{SystemID: "1", Timeline: "1", RedoLSN: "0/1000028"}.Encode()

// pretendSite returns the report of the holder of the Lease. The Pods' last reports stand in for that Lease.
//
// The source can always be followed. It is taken to accept writes, unless a promotion has a token to say otherwise.
func pretendSite(plan contract.SitePlan, pods []*simulator.Object) contract.SiteReport {
	last := lastSiteReport(pods)
	follows := last.Phase != contract.SiteWritable || (plan.IsPromoting() && last.Epoch < plan.Epoch)
	switch {
	case plan.Epoch < last.Epoch:
		return last
	case plan.Follow:
		report := contract.SiteReport{Epoch: plan.Epoch, Phase: contract.SiteFollowing, Feed: contract.FeedArchive}
		if len(plan.Source.ConnectionParameters) > 0 {
			report.Feed = contract.FeedStreaming
		}
		if last.DemotionToken != "" || (!follows && hasReported(pods)) {
			report.DemotionToken = pretendedDemotionToken
		}
		return report
	case follows && !plan.AcceptLoss && plan.PromotionToken == "":
		return contract.SiteReport{
			Epoch:    last.Epoch,
			Phase:    contract.SitePromoting,
			Unproven: "its WAL does not end with a shutdown",
		}
	}
	return contract.SiteReport{Epoch: plan.Epoch}
}

// lastSiteReport is that of the Pod which has acted on the latest plan. Of several, it prefers one with a phase.
func lastSiteReport(pods []*simulator.Object) contract.SiteReport {
	var last contract.SiteReport
	for _, pod := range pods {
		site := contract.ReadReport(pod.GetAnnotations()).Site
		if site.Epoch > last.Epoch || (site.Epoch == last.Epoch && site.Phase != contract.SiteWritable) {
			last = site
		}
	}
	return last
}

func hasReported(pods []*simulator.Object) bool {
	for _, pod := range pods {
		if annotation(pod, contract.ReportAnnotation) != "" {
			return true
		}
	}
	return false
}
