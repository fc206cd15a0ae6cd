//go:build e2e

package pods

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/e2e/kube"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// The sites of these tests are the Clusters pg and west, in one namespace. So the ledger tries the Pods of both.

// serverOf is the part of an entry of externalClusters with which a site streams from the named one.
func serverOf(name string) string {
	return fmt.Sprintf(`connectionParameters: {host: %[1]s-rw, user: streaming_replica, sslmode: verify-full}, `+
		`sslCert: {name: %[1]s-replication, key: tls.crt}, sslKey: {name: %[1]s-replication, key: tls.key}, `+
		`sslRootCert: {name: %[1]s-ca, key: ca.crt}`, name)
}

// site is a Cluster that archives to the store, and knows the other one by these fields. pg accepts writes at first.
func site(name, other string, instances int, store, otherFields, bootstrap string) string {
	return plainCluster(name, instances, oneGi, "deletionPolicy: Delete",
		"backup: {barmanObjectStore: "+store+"}",
		"bootstrap: {"+bootstrap+"}",
		"replica: {primary: pg, source: "+other+"}",
		fmt.Sprintf("externalClusters: [{name: %s, %s}]", other, otherFields)) + "\n"
}

func setPrimarySite(t *testing.T, c *kube.Client, name, primary string) {
	t.Helper()
	c.Kubectl(t, "patch", "pgc", name, "--type=merge", `--patch={"spec":{"replica":{"primary":"`+primary+`"}}}`)
}

func awaitRole(t *testing.T, c *kube.Client, name string, role v1alpha1.SiteRole) {
	t.Helper()
	c.AwaitReady(t, clusters, name)
	require.Equal(t, role, kube.Await(t, c, cluster.Type, name).Status.Replica.Role)
}

// alsoWriteTo gives the ledger a client of another site's Service.
func (l *ledger) alsoWriteTo(t *testing.T, name string) {
	t.Helper()
	service := kube.Await(t, l.c, mc.Services, name+"-rw").Spec.ClusterIP
	ctx, cancel := context.WithCancel(l.lifetime)
	var client sync.WaitGroup
	client.Go(func() { l.write(ctx, service, true) })
	stopOthers := l.stop
	l.stop = func() {
		stopOthers()
		cancel()
		client.Wait()
	}
}

// awaitEqualSites needs a ledger that has stopped.
func awaitEqualSites(t *testing.T, c *kube.Client, primarySite string) {
	t.Helper()
	const summary = "SELECT count(*), md5(string_agg(id::text, ' ' ORDER BY id)) FROM ledger"
	want := mustSQL(t, c, primaryOf(t, c, primarySite), "app", summary)
	for _, pod := range kube.List(t, c, mc.Pods, instancePods) {
		awaitAnswer(t, c, pod.Name, "app", summary, want)
	}
}

func claimUIDs(t *testing.T, c *kube.Client) (uids []string) {
	t.Helper()
	for _, claim := range kube.List(t, c, mc.Claims, "") {
		uids = append(uids, string(claim.UID))
	}
	return uids
}

func TestFullTwoSitesSwapRolesThreeTimes(t *testing.T) {
	requireNode(t)
	c := newNamespace(t, "swap")
	store := startS3(t, c)
	andArchive := ", barmanObjectStore: " + store
	c.Apply(t, site("pg", "west", 2, store, serverOf("west")+andArchive, ""))
	awaitRole(t, c, "pg", v1alpha1.SitePrimary)
	l := startLedger(t, c)
	c.Apply(t, site("west", "pg", 2, store, serverOf("pg")+andArchive, "pg_basebackup: {source: pg}"))
	awaitRole(t, c, "west", v1alpha1.SiteReplica)
	l.alsoWriteTo(t, "west")

	t.Log("The replica site fails over within itself, and goes on following")
	failed := primaryOf(t, c, "west")
	thaw := freeze(t, managerOf(c, failed).container()...)
	kube.Await(t, c, cluster.Type, "west", func(west *v1alpha1.Cluster) bool {
		return !slices.Contains([]string{"", failed}, west.Status.CurrentPrimary)
	})
	row := l.awaitAck(t, time.Now(), 0).id
	awaitAnswer(t, c, primaryOf(t, c, "west"), "app",
		fmt.Sprintf("SELECT pg_is_in_recovery() FROM ledger WHERE id = %d", row), "t")
	signalAll(managerOf(c, failed).container(), syscall.SIGKILL)
	thaw()
	awaitAnswer(t, c, failed, "postgres", "SELECT status FROM pg_stat_wal_receiver", "streaming")
	awaitRole(t, c, "west", v1alpha1.SiteReplica)

	claims, containers := claimUIDs(t, c), runningContainers(t, c)
	from, to := "pg", "west"
	for range 3 {
		timeline, began := l.timeline(t), time.Now()
		// The promotion is asked for first, and must wait for the demotion.
		setPrimarySite(t, c, to, to)
		setPrimarySite(t, c, from, to)
		t.Logf("%s accepts writes after %s", to, l.awaitAck(t, began, timeline+1).acked.Sub(began))
		awaitRole(t, c, to, v1alpha1.SitePrimary)
		awaitRole(t, c, from, v1alpha1.SiteReplica)
		from, to = to, from
	}

	l.stop()
	awaitEqualSites(t, c, from)
	l.requireWhole(t)
	require.Equal(t, claims, claimUIDs(t, c), "an instance was copied again")
	require.Equal(t, containers, runningContainers(t, c))
	t.Log("The longest pause of writes was", l.longestPause())

	t.Log("The site that has followed until now can be backed up")
	c.Apply(t, strings.Replace(backupOfPG("after", "method: barmanObjectStore"), "name: pg", "name: "+from, 1))
	awaitBackupStatus(t, c, "after")
	c.AwaitReady(t, clusters, from)
}

// runAdvice runs the kubectl command in a condition's message.
func runAdvice(t *testing.T, c *kube.Client, message string) {
	t.Helper()
	match := regexp.MustCompile("`kubectl -n \\S+ (annotate [^`]+)`").FindStringSubmatch(message)
	require.NotNil(t, match, message)
	c.Kubectl(t, strings.Fields(match[1])...)
}

func TestFullALostSiteIsPromotedFromTheArchiveAlone(t *testing.T) {
	requireNode(t)
	c := newNamespace(t, "lost-site")
	store := startS3(t, c)
	c.Apply(t, site("pg", "west", 1, store, serverOf("west"), ""))
	awaitRole(t, c, "pg", v1alpha1.SitePrimary)
	l := startLedger(t, c)
	c.Apply(t, backupOfPG("base", "method: barmanObjectStore"))
	awaitBackupStatus(t, c, "base")
	c.Apply(t, site("west", "pg", 1, store, "barmanObjectStore: "+store, "recovery: {source: pg}"))
	awaitRole(t, c, "west", v1alpha1.SiteReplica)
	require.False(t, kube.Await(t, c, cluster.Type, "west").Status.Replica.Streaming)

	l.stop()
	last := mustSQL(t, c, "pg-1", "postgres", "SELECT pg_walfile_name(pg_switch_wal())")
	awaitAnswer(t, c, "pg-1", "postgres", "SELECT last_archived_wal >= '"+last+"' FROM pg_stat_archiver", "t")
	const count = "SELECT count(*) FROM ledger"
	archived := mustSQL(t, c, "pg-1", "app", count)
	mustSQL(t, c, "pg-1", "app", "INSERT INTO ledger VALUES (-1)")
	thaw := freeze(t, managerOf(c, "pg-1").container()...)

	t.Log("The promotion is refused at first, and goes on with the word")
	setPrimarySite(t, c, "west", "west")
	advice := c.AwaitReason(t, clusters, "west", "WouldLoseCommits")
	t.Log(advice)
	require.Equal(t, "t", mustSQL(t, c, "west-1", "app", "SELECT pg_is_in_recovery()"))
	runAdvice(t, c, advice)
	awaitRole(t, c, "west", v1alpha1.SitePrimary)
	require.Equal(t, archived, mustSQL(t, c, "west-1", "app", count))
	login := fmt.Sprintf("postgres://%s@west-rw/app", l.login)
	mustSQL(t, c, "west-1", login, "INSERT INTO ledger VALUES (-2)")

	t.Log("The lost site comes back, and gives up its last row only with the word")
	setPrimarySite(t, c, "pg", "west")
	thaw()
	advice = c.AwaitReason(t, clusters, "pg", "Diverged")
	t.Log(advice)
	awaitAnswer(t, c, "pg-1", "app", "SELECT id FROM ledger WHERE id < 0", "-1")
	runAdvice(t, c, advice)
	awaitRole(t, c, "pg", v1alpha1.SiteReplica)
	awaitEqualSites(t, c, "west")
}
