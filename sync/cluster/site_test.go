package cluster_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/hooktest"
	"github.com/statehook/statehook/sync/cluster"
)

const (
	otherSite = `
externalClusters:
  - {name: east, connectionParameters: {host: east-rw, user: copier}, password: {name: east, key: password}}`
	followEast = `replica: {source: east, enabled: true}`
	copyEast   = `bootstrap: {initdb: null, pg_basebackup: {source: east}}`
)

var eastPasswordFile = contract.SecretFile(v1alpha1.KeyRef{Name: "east", Key: "password"})

// knowEast gives the Cluster another site, with that password.
func (w world) knowEast(t *testing.T, password string) {
	t.Helper()
	w.ApplyYAML(`{apiVersion: v1, kind: Secret, metadata: {name: east, namespace: demo}, ` +
		`stringData: {password: ` + password + `}}`)
	w.editYAML(t, otherSite)
}

// replicaWorld has a Cluster that began as a copy of east, and follows it.
func replicaWorld(t *testing.T) world {
	t.Helper()
	w := newWorld(t)
	w.knowEast(t, "the-first-password")
	w.editYAML(t, "instances: 2\n"+followEast+"\n"+copyEast)
	w.MustSettle()
	w.requireFinding(t, cluster.ConditionFollowing, "Streaming", "streams from east", true)
	return w
}

func (w world) inputFile(name string) []byte {
	return hooktest.Get(w.Harness, mc.Secrets, "demo", "pg-input").Data[name]
}

// advisedWord is the value in the last command of a condition's message.
func (w world) advisedWord(t *testing.T, condition string) string {
	t.Helper()
	message := w.Condition(pg, condition).Message
	match := regexp.MustCompile("`kubectl -n demo annotate --overwrite pgc/pg \\S+=(\\S+)`").FindStringSubmatch(message)
	require.NotNil(t, match, message)
	return match[1]
}

// reportSite has the designated primary, whose manager is no longer pretended, say something else.
func (w world) reportSite(change func(*contract.SiteReport)) {
	w.report("pg-1", func(report *contract.Report) { change(&report.Site) })
	w.MustSettle()
}

func TestASiteIsDemotedAndPromotedWithoutARestart(t *testing.T) {
	w := threeInstances(t)
	password := w.inputFile(contract.PasswordFile)
	w.knowEast(t, "the-first-password")
	w.editYAML(t, `replica: {source: east, primary: east}`)
	assert.Empty(t, w.settleWorkloads())
	w.RequireReady(pg)
	assert.Equal(t, v1alpha1.SiteReplica, w.status().Replica.Role)
	token := w.status().DemotionToken
	require.NotEmpty(t, token)

	w.knowEast(t, "the-second-password")
	assert.Empty(t, w.settleWorkloads())
	assert.Equal(t, "the-second-password", string(w.inputFile(eastPasswordFile)))

	w.editYAML(t, `replica: {primary: pg, promotionToken: `+token+`}`)
	assert.Empty(t, w.settleWorkloads())
	w.requireFinding(t, cluster.ConditionPromoted, "Promoted", "accepts writes", true)
	assert.Equal(t, v1alpha1.SiteStatus{Replica: &v1alpha1.ReplicaStatus{Role: "Primary"}}, w.status().SiteStatus)
	assert.Nil(t, w.inputFile(eastPasswordFile))
	assert.Equal(t, password, w.inputFile(contract.PasswordFile))
}

func TestTheWordIsGoodForOnePromotion(t *testing.T) {
	w := replicaWorld(t)
	w.editYAML(t, `{replica: null, externalClusters: null, bootstrap: {pg_basebackup: null}}`)
	w.MustSettle()
	w.requireFinding(t, cluster.ConditionPromoted, "WouldLoseCommits", "does not end with a shutdown", false)
	assert.Equal(t, v1alpha1.SitePromoting, w.status().Replica.Role)
	assert.Equal(t, "east", w.managersPlan(t).Site.Source.Name, "the promotion still needs the source")
	assert.NotEmpty(t, w.inputFile(eastPasswordFile))

	word := w.advisedWord(t, cluster.ConditionPromoted)
	w.annotate(v1alpha1.AcceptLossAnnotation, "true")
	w.MustSettle()
	assert.False(t, w.managersPlan(t).Site.AcceptLoss)
	w.annotate(v1alpha1.AcceptLossAnnotation, word)
	w.MustSettle()
	w.requireFinding(t, cluster.ConditionPromoted, "Promoted", "accepts writes", true)
	assert.Nil(t, w.status().Replica)

	w.editYAML(t, otherSite+"\n"+followEast)
	w.MustSettle()
	w.editYAML(t, `replica: {enabled: false}`)
	w.MustSettle()
	w.requireFinding(t, cluster.ConditionPromoted, "WouldLoseCommits", "does not end with a shutdown", false)
	assert.NotEqual(t, word, w.advisedWord(t, cluster.ConditionPromoted))
}

func TestALostConfigMapDoesNotSkipTheWord(t *testing.T) {
	w := replicaWorld(t)
	w.editYAML(t, `{replica: null}`)
	w.remove(mc.ConfigMaps.Resource, "pg-config")
	w.MustSettle()
	w.requireFinding(t, cluster.ConditionPromoted, "WouldLoseCommits", "annotate", false)
}

func TestGivingUpTheSourcesArchiveTakesASecondWord(t *testing.T) {
	w := replicaWorld(t)
	w.applyStore("demo", storeSpec)
	w.editYAML(t, `externalClusters: [{name: east, barmanObjectStore: `+storeSettings+`}]`)
	w.MustSettle()
	w.editYAML(t, `replica: {enabled: false}`)
	w.edit(func(c *v1alpha1.Cluster) { c.Spec.ExternalClusters[0].BarmanObjectStore = nil })
	w.MustSettle()
	require.NotNil(t, w.managersPlan(t).Site.Source.BarmanObjectStore, "an edit does not take it away")

	w.withoutManagers()
	w.annotate(v1alpha1.AcceptLossAnnotation, w.advisedWord(t, cluster.ConditionPromoted))
	w.reportSite(func(site *contract.SiteReport) { site.Problem = "the store does not answer" })
	w.requireFinding(t, cluster.ConditionPromoted, "Promoting", "the store does not answer", false)
	assert.False(t, w.managersPlan(t).Site.SkipArchive)

	w.annotate(v1alpha1.AcceptLossAnnotation, w.advisedWord(t, cluster.ConditionPromoted))
	w.MustSettle()
	assert.True(t, w.managersPlan(t).Site.SkipArchive)
	assert.True(t, w.managersPlan(t).Site.AcceptLoss)
}

func TestAReplicaClusterKeepsItsSourcesPasswords(t *testing.T) {
	w := replicaWorld(t)
	w.editYAML(t, `enableSuperuserAccess: true`)
	w.MustSettle()
	w.RequireReady(pg)
	assert.NotContains(t, w.names(mc.Secrets.Resource), "pg-superuser")

	w.editYAML(t, `replica: {enabled: false}`)
	w.MustSettle()
	w.annotate(v1alpha1.AcceptLossAnnotation, w.advisedWord(t, cluster.ConditionPromoted))
	w.remove(mc.ConfigMaps.Resource, "pg-config")
	w.MustSettle()
	w.annotate(v1alpha1.AcceptLossAnnotation, w.advisedWord(t, cluster.ConditionPromoted))
	w.MustSettle()
	w.RequireReady(pg)
	assert.Contains(t, w.names(mc.Secrets.Resource), "pg-superuser")
	assert.NotContains(t, w.names(mc.Secrets.Resource), "pg-app")
	assert.Nil(t, w.inputFile(contract.PasswordFile))

	w.ApplyYAML(`{apiVersion: v1, kind: Secret, metadata: {name: own, namespace: demo}, ` +
		`stringData: {username: app, password: the-owners-password}}`)
	w.editYAML(t, `bootstrap: {pg_basebackup: {secret: {name: own}}}`)
	w.MustSettle()
	assert.Equal(t, "the-owners-password", string(w.inputFile(contract.PasswordFile)))
}

func TestAClusterThatBecomesAReplicaDuringItsBootstrapStartsAgain(t *testing.T) {
	w := newWorld(t)
	w.Pending["Job/pg-1-pgbasebackup"] = true
	w.knowEast(t, "the-first-password")
	w.editYAML(t, copyEast)
	w.MustSettle()
	w.editYAML(t, followEast)
	assert.Equal(t, []string{"delete Job/pg-1-pgbasebackup", "create Job/pg-1-pgbasebackup"}, w.settleWorkloads())

	clear(w.Pending)
	w.MustSettle()
	w.requireFinding(t, cluster.ConditionSafeSettings, "AppSecretUnused", "pg-app", true)
	assert.Nil(t, w.inputFile(contract.PasswordFile))
}

func TestAReplicaClusterIsReadyOnlyWhileItFollows(t *testing.T) {
	w := replicaWorld(t)
	w.withoutManagers()
	w.reportSite(func(site *contract.SiteReport) { site.Feed = contract.FeedDelayed })
	w.requireFinding(t, cluster.ConditionFollowing, "WaitingForDelay", "connects again only", true)
	assert.False(t, w.status().Replica.Streaming)

	w.reportSite(func(site *contract.SiteReport) { site.Feed, site.LagSeconds = contract.FeedStreaming, 512 })
	w.requireFinding(t, cluster.ConditionFollowing, "Lagging", "8m32s behind", true)
	assert.EqualValues(t, 512, *w.status().Replica.LagSeconds)

	w.editYAML(t, `replica: {minApplyDelay: 8m}`)
	w.MustSettle()
	assert.Equal(t, "Streaming", w.Condition(pg, cluster.ConditionFollowing).Reason)

	w.reportSite(func(site *contract.SiteReport) { site.Feed, site.Problem = "", "connection refused" })
	w.requireFinding(t, cluster.ConditionFollowing, "NotFollowing", "connection refused", false)
	assert.Nil(t, w.status().Replica.LagSeconds)
}

func TestADivergedSiteIsRewoundOnlyWithTheWord(t *testing.T) {
	w := replicaWorld(t)
	w.withoutManagers()
	w.annotate(v1alpha1.RewindAnnotation, "1-0/1000000")
	w.reportSite(func(site *contract.SiteReport) { site.Feed, site.Divergence = "", "2-0/5000000" })
	w.requireFinding(t, cluster.ConditionFollowing, "Diverged", "lacks what was written here", false)
	assert.Empty(t, w.managersPlan(t).Site.Rewind)

	w.annotate(v1alpha1.RewindAnnotation, w.advisedWord(t, cluster.ConditionFollowing))
	assert.Empty(t, w.settleWorkloads())
	assert.Equal(t, "2-0/5000000", w.managersPlan(t).Site.Rewind)
}

func TestNoDemotionBeginsBesideAnOldManager(t *testing.T) {
	w := newWorld(t)
	w.knowEast(t, "the-first-password")
	w.editYAML(t, `instances: 2`)
	w.MustSettle()
	w.editYAML(t, followEast)
	w.withoutManagers()
	w.report("pg-2", func(report *contract.Report) { report.Capabilities = nil })
	w.MustSettle()
	w.requireFinding(t, cluster.ConditionFollowing, "ManagerTooOld", "goes on accepting writes", false)
	assert.Zero(t, w.managersPlan(t).Site)

	// Nor does it beside a Pod of an earlier statehook that has yet to start.
	w.settings.OperatorImage = "statehook:2"
	hooktest.Edit(w.Harness, mc.Pods, "demo", "pg-2", func(pod *corev1.Pod) {
		delete(pod.Annotations, contract.ReportAnnotation)
	})
	w.MustSettle()
	assert.Zero(t, w.managersPlan(t).Site)
}

func TestANewReplicaClusterMustBeACopy(t *testing.T) {
	w := newWorld(t)
	w.knowEast(t, "the-first-password")
	w.editYAML(t, followEast)
	assert.Empty(t, w.settleWorkloads())
	w.requireFinding(t, cluster.ConditionInitialized, "WrongBootstrap", "pg_basebackup or recovery", false)
}

func TestAReplicaClusterIsNotRestoredInPlace(t *testing.T) {
	w := restorableWorld(t)
	w.knowEast(t, "the-first-password")
	w.editYAML(t, followEast)
	w.MustSettle()
	w.editYAML(t, restoreToNoon)
	assert.Empty(t, w.settleWorkloads())
	w.requireFinding(t, cluster.ConditionRestored, "ReplicaCluster", "Take it back", false)
}

func TestAReplicaClusterHibernates(t *testing.T) {
	w := replicaWorld(t)
	w.hibernate("on")
	assert.Equal(t, "Hibernated", w.ready().Reason)
	w.hibernate("off")
	w.requireFinding(t, cluster.ConditionFollowing, "Streaming", "east", true)
}

func TestTheObjectStoreOfASourceReachesTheInstances(t *testing.T) {
	const source = `externalClusters: [{name: east, plugin: {name: barman-cloud.cloudnative-pg.io, parameters: `
	w := pluginWorld(t, storeSpec+storeVariable)
	w.editYAML(t, source+`{barmanObjectName: store}}}]`+"\n"+followEast)
	assert.Empty(t, w.settleWorkloads())
	w.requireFinding(t, cluster.ConditionFollowing, "SourceIsOwnArchive", "serverName", false)
	assert.False(t, w.managersPlan(t).Site.Follow)

	w.editYAML(t, source+`{barmanObjectName: store, serverName: east}}}]`)
	assert.Empty(t, w.settleWorkloads())
	w.requireFinding(t, cluster.ConditionFollowing, "ReadingArchive", "east", true)

	w.remove(cluster.ObjectStores.Resource, "store")
	assert.Empty(t, w.settleWorkloads())
	w.requireFinding(t, cluster.ConditionReferencesFound, "ObjectStoreMissing", "source keeps its last archive", false)
	assert.Equal(t, "east", w.managersPlan(t).Site.Source.BarmanObjectStore.ServerName)
}

func TestASiteIsCopiedFollowedAndPromotedThroughAPlugin(t *testing.T) {
	w := newWorld(t)
	w.applyStore("demo", storeSpec+storeVariable)
	w.editYAML(t, recoverByPlugin+"\nreplica: {source: origin, enabled: true}")
	w.MustSettle()
	w.requireFinding(t, cluster.ConditionFollowing, "ReadingArchive", "origin", true)

	w.editYAML(t, `replica: {enabled: false}`)
	assert.Empty(t, w.settleWorkloads())
	w.annotate(v1alpha1.AcceptLossAnnotation, w.advisedWord(t, cluster.ConditionPromoted))
	w.MustSettle()
	w.remove(cluster.ObjectStores.Resource, "store")
	assert.Empty(t, w.settleWorkloads())
	w.requireFinding(t, cluster.ConditionPromoted, "Promoted", "accepts writes", true)

	w.editYAML(t, `env: [{name: TZ, value: UTC}]`)
	w.MustSettle()
	assert.Contains(t, w.managersSpec(t).Env, corev1.EnvVar{Name: "TZ", Value: "UTC"})
}
