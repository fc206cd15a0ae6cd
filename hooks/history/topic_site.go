package history

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
)

// The rules of replica clusters. The source of these histories is never demoted, so each promotion loses commits.
const (
	RuleLossNeedsWord = "no promotion loses commits without the word for it"
	RuleSiteHasRole   = "a Ready Cluster follows its source if and only if its spec says so"
)

// siteStarts have a replica cluster.
var siteStarts = []start{
	{name: "replica cluster", manifests: replicaCluster, settled: true, weight: 8, pickOwn: pickSiteAction},
	{name: "new replica cluster", manifests: replicaCluster, weight: 4, pickOwn: pickSiteAction},
	{
		name: "replica cluster with an old word", manifests: replicaCluster,
		actions: []string{askForPromotion, "upgrade", askForDemotion, "settle"},
		settled: true, weight: 8, pickOwn: pickSiteAction,
	},
}

const replicaCluster = `
---
apiVersion: v1
kind: Secret
metadata: {name: east, namespace: demo}
stringData: {password: the-sources-password}
---
apiVersion: statehook.dev/v1alpha1
kind: Cluster
metadata: {name: pg, namespace: demo}
spec:
  imageName: "postgres:17"
  storage: {size: 2Gi}
  bootstrap: {pg_basebackup: {source: east}}
  replica: {source: east}
  externalClusters: [{name: east, connectionParameters: {host: east}, password: {name: east, key: password}}]`

const (
	askForDemotion  = `edit Cluster/pg {"replica":{"source":"east","enabled":true}}`
	askForPromotion = `edit Cluster/pg {"replica":{"source":"east","enabled":false}}`
)

func pickSiteAction(_ *picker, random *rand.Rand) string {
	return pick(random, askForDemotion, askForPromotion, askForPromotion, `edit Cluster/pg {"replica":null}`,
		`edit Cluster/pg {"replica":{"source":"east","minApplyDelay":"1h"}}`, "delete ConfigMap/pg-config Background")
}

var wordAdvice = regexp.MustCompile(`annotate --overwrite pgc/\S+ ` + v1alpha1.AcceptLossAnnotation + "=([^`]+)`")

func acceptedLossOf(epoch int64) userAction {
	return userAction{what: fmt.Sprint("accepted the loss of the promotion ", epoch)}
}

// giveWord runs the command that accepts a promotion's loss, if the message has one. The annotation is left there.
func (h *healer) giveWord(parent key, message string) bool {
	match := wordAdvice.FindStringSubmatch(message)
	if match == nil {
		return false
	}
	pending := sitePlanIn(h.world.find(mc.ConfigMaps.Resource, clusterConfigMap))
	h.ledger.requests.did[acceptedLossOf(pending.Epoch)] = true
	h.world.setAnnotation(parent, v1alpha1.AcceptLossAnnotation, match[1])
	return true
}

// checkSiteWrite is for a ConfigMap.
func (c *writeChecker) checkSiteWrite(w write) {
	if w.key.Name != clusterConfigMap {
		return
	}
	if plan := sitePlanIn(w.after); plan.AcceptLoss && !c.ledger.requests.did[acceptedLossOf(plan.Epoch)] {
		c.verdict.fail(RuleLossNeedsWord, "ConfigMap %s accepts a loss that its user has not", w.key.Name)
	}
}

// checkSiteAtRest is for a Cluster that says it is Ready.
func (c readyChecker) checkSiteAtRest(wanted *object) {
	enabled, isSet, _ := unstructured.NestedBool(wanted.Object, "spec", "replica", "enabled")
	isToFollow := text(wanted, "spec", "replica", "source") != "" && (enabled || !isSet)
	for _, pod := range c.world.All(mc.Pods.Resource) {
		if !isInstancePod(pod) || label(pod, contract.RoleLabel) != contract.Primary {
			continue
		}
		phase := contract.ReadReport(pod.GetAnnotations()).Site.Phase
		if (isToFollow && phase != contract.SiteFollowing) || (!isToFollow && phase != contract.SiteWritable) {
			c.verdict.fail(RuleSiteHasRole, "%s is Ready, and its primary has the phase %q", clusterName, phase)
		}
	}
}

// mayKeepSourcesPassword reports whether a Cluster may have begun as a replica cluster, and so sets no password.
func (c readyChecker) mayKeepSourcesPassword(wanted *object) bool {
	isCopy := text(wanted, "spec", "bootstrap", "pg_basebackup", "source") != ""
	return isCopy && c.secretValue(clusterName+"-input", contract.PasswordFile) == ""
}

// sitePlanIn is zero if there is no ConfigMap.
func sitePlanIn(configMap *object) contract.SitePlan {
	var plan contract.Plan
	_ = json.Unmarshal([]byte(text(configMap, "data", contract.PlanFile)), &plan)
	return plan.Site
}
