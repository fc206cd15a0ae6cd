//go:build e2e

package pods

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/e2e/kube"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/testing/monitoring"
	"github.com/statehook/statehook/internal/testing/testproc"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/database"
	"github.com/statehook/statehook/sync/schedule"
)

// The relabelings are common ones. They take away the label cluster, so no alert can depend on it.
const monitored = `monitoring: {enablePodMonitor: true, tls: {enabled: true}, metricsQueriesTTL: 2s,
  podMonitorRelabelings: [{targetLabel: team, replacement: shop}],
  podMonitorMetricRelabelings: [{sourceLabels: [cluster], targetLabel: cnpg_cluster},
    {action: labeldrop, regex: cluster}]}`

const usersPodMonitor = `
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: slow}
spec: {selector: {matchLabels: {cnpg.io/cluster: slow}}, podMetricsEndpoints: [{port: metrics}]}`

// alertTrial has two Clusters. pg suffers one trouble after another, and slow has an archive_timeout of an hour.
type alertTrial struct {
	*kube.Client
	prometheus prometheusServer
	// service is a hook service of the test's own.
	service      process
	serviceURL   string
	stateMetrics process
}

func TestFullEachAlertFiresFromItsRealCause(t *testing.T) {
	requireNode(t)
	t.Parallel()
	a := newAlertTrial(t)
	p, shipped := a.prometheus, monitoring.Alerts(t)

	t.Log("Prometheus scrapes by both PodMonitors, and every panel of the dashboard has data")
	p.await(t, `count(cnpg_collector_up{job="pg", team="shop", cnpg_cluster="pg", cluster=""} == 1) == 2`)
	p.await(t, `cnpg_collector_up{job="slow", cluster="slow"} == 1`)
	p.await(t, `count(statehook_parent_ready{reason="AllReady"} == 1) == 6`)
	p.await(t, "statehook_schedule_last_backup_timestamp_seconds")
	for _, query := range monitoring.DashboardQueries(t, a.Namespace, "pg") {
		p.await(t, query)
	}

	t.Log("While all is well, no alert as it is shipped is even pending")
	p.load(t, shipped)
	time.Sleep(15 * time.Second)
	p.await(t, "absent_over_time(ALERTS[15s])")

	p.load(t, hurried(shipped))
	t.Run("service", a.troubleTheService)
	t.Run("database", a.troubleTheDatabase)
	t.Run("backups", a.troubleTheBackups)
	t.Run("parents", a.troubleTheParents)
	t.Run("instances", a.troubleTheInstances)
	t.Run("hibernation", a.hibernate)
	t.Run("range", func(t *testing.T) {
		t.Log("Meanwhile, the write to slow has not been archived")
		p.await(t, `statehook_recoverable_age_seconds{pod="slow-1"} > 400`)
		a.awaitAlert(t, `StatehookRecoverableRangeStale{pod="slow-1"}`)
	})
	t.Run("replica cluster", func(t *testing.T) {
		t.Log("slow is to follow pg, which hibernates")
		a.cause(t, func() {
			a.Kubectl(t, "patch", "pgc/slow", "--type=merge",
				"--patch=spec: {replica: {source: pg}, externalClusters: [{name: pg, "+serverOf("pg")+"}]}")
		}, "StatehookReplicaClusterBehind")
	})
	t.Run("none is left out", func(t *testing.T) {
		for _, rule := range shipped {
			p.await(t, "count_over_time("+firing(rule.Alert)+"[1h])")
		}
	})
}

func newAlertTrial(t *testing.T) *alertTrial {
	t.Helper()
	c := newNamespace(t, "alerts")
	archive := "backup: {barmanObjectStore: " + startS3(t, c) + "}"
	c.Apply(t, plainCluster("slow", 1, oneGi, archive, "postgresql: {parameters: {archive_timeout: 1h}}")+
		usersPodMonitor)
	c.Apply(t, plainCluster("pg", 2, oneGi, archive, monitored,
		`postgresql: {parameters: {autovacuum_freeze_max_age: "100000", max_prepared_transactions: "1"}}`))
	c.AwaitReady(t, clusters, "slow")
	c.Apply(t, "---\n{apiVersion: statehook.dev/v1alpha1, kind: Backup, metadata: {name: slow}, "+
		"spec: {cluster: {name: slow}}}")
	awaitBackupStatus(t, c, "slow")
	mustSQL(t, c, "slow-1", "app", "CREATE TABLE archived ()")
	mustSQL(t, c, "slow-1", "app", "SELECT pg_switch_wal()")
	mustSQL(t, c, "slow-1", "app", "CREATE TABLE unarchived ()")

	c.AwaitReady(t, clusters, "pg")
	mustSQL(t, c, "pg-1", "app", "CREATE TABLE kept AS SELECT generate_series(1, 1000) AS n")
	c.Apply(t, drilledSchedule(""))
	c.Apply(t, databaseOnPG("orders"))
	kube.Await(t, c, schedule.Type, "proven", func(s *v1alpha1.ScheduledBackup) bool {
		return s.Status.LastProof != nil
	})
	c.AwaitReady(t, database.Databases.Resource, "orders")
	mustSQL(t, c, "pg-1", "app", "CREATE TABLE later ()")
	mustSQL(t, c, "pg-1", "app", "SELECT pg_switch_wal()")

	a := &alertTrial{Client: c}
	address := loopbackAddress(testproc.FreePort(t))
	a.service, a.serviceURL = startDaemon(t, builtStatehook(t), "serve", "--listen", address), "http://"+address
	var stateJob scrapeJob
	stateJob, a.stateMetrics = startKubeStateMetrics(t, c)
	a.prometheus = startPrometheus(t,
		podMonitorJob(t, c, "pg"), podMonitorJob(t, c, "slow"), stateJob, staticJob("statehook", address))
	return a
}

// builtStatehook unpacks the program that e2e/images/load has built.
func builtStatehook(t *testing.T) string {
	t.Helper()
	archives, err := filepath.Glob(cachePath("dist", "statehook", "statehook-*-linux-"+runtime.GOARCH+".tar.gz"))
	require.NoError(t, err)
	require.Len(t, archives, 1)
	dir := t.TempDir()
	runProgram(t, "tar", "-xzf", archives[0], "-C", dir, "statehook")
	return filepath.Join(dir, "statehook")
}

// firing turns Name{label="value"} into the query for that alert.
func firing(alert string) string {
	name, matchers, _ := strings.Cut(strings.TrimSuffix(alert, "}"), "{")
	return fmt.Sprintf(`ALERTS{alertstate="firing", alertname=%q, %s}`, name, matchers)
}

func (a *alertTrial) awaitAlert(t *testing.T, alert string) {
	t.Helper()
	a.prometheus.await(t, firing(alert))
	t.Log(alert, "fires")
}

// cause requires that the alerts are silent before the trouble, and fire after it.
func (a *alertTrial) cause(t *testing.T, trouble func(), alerts ...string) {
	t.Helper()
	for _, alert := range alerts {
		a.prometheus.await(t, "absent("+firing(alert)+")")
	}
	trouble()
	for _, alert := range alerts {
		a.awaitAlert(t, alert)
	}
}

func (a *alertTrial) troubleTheService(t *testing.T) {
	t.Helper()
	t.Log("The service gets bad requests, and a Database whose SQL server is down is synced and deleted")
	example, err := os.ReadFile(kube.RepositoryPath("examples", "requests", "database.json"))
	require.NoError(t, err)
	server := "postgres://admin:secret@" + loopbackAddress(testproc.FreePort(t)) + "/postgres"
	request := regexp.MustCompile(`"url": "[^"]*"`).ReplaceAllString(string(example),
		`"url": "`+base64.StdEncoding.EncodeToString([]byte(server))+`"`)
	require.NotEqual(t, string(example), request)
	longAgo := time.Now().Add(-time.Hour).Format(time.RFC3339)
	deletion := strings.NewReplacer(`"finalizing": false`, `"finalizing": true`,
		`"finalizers":`, `"deletionTimestamp": "`+longAgo+`", "finalizers":`).Replace(request)

	a.prometheus.await(t, `absent(ALERTS{alertname=~"Statehook(Down|CallsFail|ParentHeld|FinalizerStuck|SQLFails)"})`)
	kube.Eventually(t, func() error {
		_, _ = post(t, a.serviceURL+"/sync/databases", "no JSON")
		_, _ = post(t, a.serviceURL+"/sync/databases", request)
		_, _ = post(t, a.serviceURL+"/finalize/databases", deletion)
		found, err := a.prometheus.query(t, "count by (alertname) ("+
			firing(`StatehookCallsFail`)+" or "+firing(`StatehookParentHeld`)+" or "+
			firing(`StatehookFinalizerStuck`)+" or "+firing(`StatehookSQLFails`)+")")
		if err == nil && len(found) < 4 {
			return fmt.Errorf("only these fire: %v", found)
		}
		return err
	})
	a.cause(t, func() { freeze(t, a.service) }, "StatehookDown")
}

func (a *alertTrial) troubleTheDatabase(t *testing.T) {
	t.Helper()
	sql := func(pod, statement string) { mustSQL(t, a.Client, pod, "app", statement) }

	t.Log("A prepared transaction is forgotten, while many others follow")
	a.cause(t, func() {
		sql("pg-1", "BEGIN; CREATE TABLE forgotten (); PREPARE TRANSACTION 'forgotten'")
		sql("pg-1", "DO $$ BEGIN FOR i IN 1..210000 LOOP PERFORM pg_current_xact_id(); ROLLBACK; END LOOP; END $$")
	}, `StatehookWraparoundNears{pod="pg-1"}`)
	sql("pg-1", "ROLLBACK PREPARED 'forgotten'")

	t.Log("A file takes most of a volume")
	const ballast = contract.DataMount + "/ballast"
	a.cause(t, func() {
		a.Kubectl(t, "exec", "pg-2", "--", "sh", "-c", fmt.Sprintf(
			"fallocate -l $(($(df --output=avail -m %s | tail -n 1) - 110))M %s", contract.DataMount, ballast))
	}, `StatehookVolumeNearlyFull{pod="pg-2"}`)
	a.Kubectl(t, "exec", "pg-2", "--", "rm", ballast)

	t.Log("A replica stops replaying")
	a.cause(t, func() {
		sql("pg-2", "SELECT pg_wal_replay_pause()")
		sql("pg-1", "INSERT INTO later DEFAULT VALUES")
	}, `StatehookReplicaLags{pod="pg-2"}`)
	// The replay may cancel the very statement that lets it go on.
	awaitAnswer(t, a.Client, "pg-2", "app", "SELECT pg_wal_replay_resume()", "")
}

func (a *alertTrial) troubleTheBackups(t *testing.T) {
	t.Helper()
	t.Log("No further backup or drill has run")
	a.awaitAlert(t, `StatehookBackupStale{cluster_name="pg"}`)
	a.awaitAlert(t, `StatehookDrillStale{name="proven"}`)

	t.Log("The restored data fails a check")
	a.cause(t, func() {
		a.Apply(t, strings.Replace(drilledSchedule("@every 10s"), "= 1000", "= 1001", 1))
	}, `StatehookDrillFailed{name="proven"}`)
	a.Apply(t, strings.Replace(drilledSchedule("0 3 29 2 *"), "= 1000", "= 1001", 1))

	t.Log("The store refuses connections")
	var mend func()
	a.cause(t, func() {
		mend = storeRefuses(t, a.Client)
		mustSQL(t, a.Client, "pg-1", "app", writeSegment)
	}, `StatehookArchivingFails{pod="pg-1"}`, `StatehookParentNotReady{kind="Cluster", name="pg"}`)
	mend()
	a.AwaitReady(t, clusters, "pg")
}

func (a *alertTrial) troubleTheParents(t *testing.T) {
	t.Helper()
	t.Log("A Cinder lacks its Secrets, and a Database its server")
	a.cause(t, func() {
		const firstParent = "apiVersion: cinder."
		_, parents, _ := strings.Cut(a.Example(t, "cinder.yaml"), firstParent)
		a.Apply(t, firstParent+parents)
		a.Apply(t, "---\n{apiVersion: statehook.dev/v1alpha1, kind: Database, metadata: {name: homeless}, "+
			"spec: {name: homeless, serverRef: {name: absent}}}")
	},
		`StatehookParentNotReady{kind="Cinder"}`,
		`StatehookParentNotReady{kind="CinderBackend"}`,
		`StatehookParentNotReady{kind="CinderBackupBackend"}`,
		`StatehookParentNotReady{kind="Database", name="homeless"}`)
	a.awaitAlert(t, `StatehookParentNotReady{kind="ScheduledBackup"}`)

	t.Log("kube-state-metrics hangs")
	var thaw func()
	a.cause(t, func() { thaw = freeze(t, a.stateMetrics) }, "StatehookStateMissing")
	thaw()
}

func (a *alertTrial) troubleTheInstances(t *testing.T) {
	t.Helper()
	t.Log("The replica cannot reach the primary")
	var mend, comeBack func()
	a.cause(t, func() {
		mend = cut(t, a.Client, "pg-2", peersOf(t, a.Client, "pg-2")...)
	}, `StatehookReplicaNotStreaming{pod="pg-2"}`)
	mend()
	a.prometheus.await(t, `cnpg_pg_replication_is_wal_receiver_up{pod="pg-2"} == 1`)
	awaitSuccessor(t, a.Client)

	t.Log("The primary's machine is lost")
	a.cause(t, func() {
		comeBack = vanish(t, a.Client, "pg-1")
	}, `StatehookFailedOver{pod="pg-2"}`, `StatehookInstanceDown{pod="pg-1"}`)
	comeBack()
	a.AwaitReady(t, clusters, "pg")

	t.Log("PostgreSQL is stopped on every instance")
	a.cause(t, func() {
		a.Kubectl(t, "annotate", theCluster, v1alpha1.FencedInstancesAnnotation+`=["*"]`)
	}, `StatehookNoPrimary{cluster_name="pg"}`, `StatehookClusterDown{cluster_name="pg"}`,
		`StatehookInstanceDown{pod="pg-2"}`)
	a.Kubectl(t, "annotate", theCluster, v1alpha1.FencedInstancesAnnotation+"-")
	a.AwaitReady(t, clusters, "pg")
}

// awaitSuccessor waits until the primary pg-1 has a replica that may take over.
func awaitSuccessor(t *testing.T, c *kube.Client) {
	t.Helper()
	c.AwaitReady(t, clusters, "pg")
	kube.Await(t, c, mc.Pods, "pg-1", func(pod *corev1.Pod) bool {
		return slices.Contains(contract.ReadReport(pod.Annotations).Roster, "pg-2")
	})
}

func (a *alertTrial) hibernate(t *testing.T) {
	t.Helper()
	t.Log("Once pg hibernates, no alert about it, its Database or its schedule is left")
	a.Kubectl(t, "annotate", theCluster, v1alpha1.HibernationAnnotation+"=on")
	a.AwaitReason(t, clusters, "pg", "Hibernated")
	a.prometheus.await(t, `statehook_parent_ready{name="pg", reason="Hibernated"} unless on () up{job="pg"}`)
	const aboutPG = `ALERTS{pod=~"pg-.+"} or ALERTS{cluster_name="pg"} or ALERTS{name=~"pg|orders|proven"}`
	a.prometheus.await(t, "absent_over_time(("+aboutPG+")[30s:2s])")
}
