//go:build e2e

package pods

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/e2e/kube"
	"github.com/statehook/statehook/internal/contract"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

func postgresImage(major int) string { return image(fmt.Sprintf("statehook-postgres:%d", major)) }

// ofVersion puts a manifest's Clusters on another major version.
func ofVersion(major int, manifest string) string {
	return strings.ReplaceAll(manifest, postgresImage(17), postgresImage(major))
}

func setMajorVersion(t *testing.T, c *kube.Client, major int) {
	t.Helper()
	c.Kubectl(t, "patch", theCluster, "--type=merge", "--patch",
		fmt.Sprintf(`{"spec": {"imageName": %q}}`, postgresImage(major)))
}

// doAsTold waits for a reason of Ready, and sets the annotation that its message asks for.
func doAsTold(t *testing.T, c *kube.Client, reason string) {
	t.Helper()
	message := c.AwaitReason(t, clusters, "pg", reason)
	annotation := regexp.MustCompile("statehook.dev/[a-z-]+=[^`]+").FindString(message)
	c.Kubectl(t, "annotate", "--overwrite", theCluster, annotation)
}

const withTablespace = "tablespaces: [{name: cold, storage: {size: 512Mi}}]"

// startOldVersion has three instances, an archive, and a table in a tablespace with the index of an extension.
func startOldVersion(t *testing.T, c *kube.Client, major int, store string, fields ...string) *ledger {
	t.Helper()
	fields = append(fields, oneGi, withTablespace, "backup: {barmanObjectStore: "+store+"}")
	c.Apply(t, beforeUpgrade(major, plainCluster("pg", 3, fields...)))
	c.AwaitReady(t, clusters, "pg")
	mustSQL(t, c, "pg-1", "app", `CREATE EXTENSION pg_trgm; CREATE EXTENSION pg_stat_statements;
CREATE TABLE words TABLESPACE cold AS SELECT md5(n::text) AS word FROM generate_series(1, 10000) n;
CREATE INDEX ON words USING gin (word gin_trgm_ops) TABLESPACE cold`)
	return startLedger(t, c)
}

// requireWords checks each instance's version, and reads the tablespace through the extension's index.
func requireWords(t *testing.T, c *kube.Client, major int) {
	t.Helper()
	const query = `SET enable_seqscan = off;
SELECT current_setting('server_version_num')::int / 10000,
       (SELECT count(*) FROM words WHERE word LIKE '%c4ca4238a0b9%'),
       (SELECT bool_and(installed_version = default_version) FROM pg_available_extensions)`
	pods := kube.List(t, c, mc.Pods, instancePods+","+contract.ClusterLabel+"=pg")
	require.Len(t, pods, 3)
	for _, pod := range pods {
		awaitAnswer(t, c, pod.Name, "app", query, fmt.Sprintf("%d|1|t", major))
	}
}

const ledgerDigest = "SELECT count(*), md5(string_agg(id::text, ' ' ORDER BY id)) FROM ledger"

func TestFullAMajorUpgradeFrom13To17IsRefusedThenCarriedOutAndUndone(t *testing.T) {
	t.Parallel()
	c := newNamespace(t, "major")
	l := startOldVersion(t, c, 13, startS3(t, c), "postgresql: {synchronous: {method: any, number: 1}}")
	c.Apply(t, backupOfPG("old", "method: barmanObjectStore"))
	awaitBackupStatus(t, c, "old")

	t.Log("A refusal costs no downtime")
	const started = "SELECT pg_postmaster_start_time()"
	before := mustSQL(t, c, "pg-1", "app", started)
	mustSQL(t, c, "pg-1", "app", "CREATE TABLE grants (item aclitem)")
	setMajorVersion(t, c, 17)
	assert.Contains(t, c.AwaitReason(t, clusters, "pg", "UpgradeRefused"), "public.grants.item")
	require.Equal(t, before, mustSQL(t, c, "pg-1", "app", started))

	t.Log("The upgrade loses no row, and leaves the old primary's volumes")
	mustSQL(t, c, primaryOf(t, c, "pg"), "app", "DROP TABLE grants")
	c.Kubectl(t, "annotate", theCluster, v1alpha1.UpgradeAnnotation+"=again")
	awaitCondition(t, c, cluster.ConditionUpgraded, "Upgraded", "serverName pg.v17")
	l.awaitEqual(t, 3)
	require.Empty(t, l.lost(t))
	t.Log("Writes stopped for", l.longestPause())
	requireWords(t, c, 17)
	awaitCondition(t, c, cluster.ConditionContinuousArchiving, "NoBackup", "Take a Backup")
	kube.Await(t, c, cluster.Type, "pg", func(pg *v1alpha1.Cluster) bool {
		kept := pg.Status.KeptPVC
		return len(kept) == 2 && kept[1] == kept[0]+"-tbs-cold"
	})

	t.Log("The old Backup is refused under the new image")
	fromBackup := plainCluster("copy", 1, oneGi, withTablespace, "bootstrap: {recovery: {backup: {name: old}}}")
	c.Apply(t, fromBackup)
	assert.Contains(t, c.AwaitReason(t, clusters, "copy", "JobFailed"), "is of PostgreSQL 13, but the image has 17")

	t.Log("The undo loses what the new version has written, and nothing else")
	l.stop()
	sinceUpgrade := l.afterLongestPause()
	setMajorVersion(t, c, 13)
	doAsTold(t, c, "UndoNotConfirmed")
	awaitCondition(t, c, cluster.ConditionUpgraded, "Undone", "")
	c.AwaitReady(t, clusters, "pg")
	require.Equal(t, sinceUpgrade, l.lost(t))
	requireWords(t, c, 13)
	c.Kubectl(t, "delete", "pvc", "-l", "statehook.dev/kept=pg")

	t.Log("Under the old image, the old Backup leads through the undo to the present")
	mustSQL(t, c, primaryOf(t, c, "pg"), "app", "INSERT INTO ledger VALUES (-1)")
	awaitEmptyQueues(t, c)
	awaitCondition(t, c, cluster.ConditionContinuousArchiving, "Archiving", "no hole")
	c.Apply(t, ofVersion(13, fromBackup))
	c.AwaitReady(t, clusters, "copy")
	written := mustSQL(t, c, primaryOf(t, c, "pg"), "app", ledgerDigest)
	assert.Equal(t, written, mustSQL(t, c, "copy-1", "app", ledgerDigest))
}

// afterLongestPause returns the rows that were acknowledged after [ledger.longestPause].
func (l *ledger) afterLongestPause() []ack {
	acks, longest := l.those(func(ack) bool { return true }), l.longestPause()
	for i := 1; i < len(acks); i++ {
		if acks[i].acked.Sub(acks[i-1].acked).Round(time.Millisecond) == longest {
			return acks[i:]
		}
	}
	return nil
}

func TestFullAMajorUpgradeFrom17To18SurvivesAPowerCut(t *testing.T) {
	t.Parallel()
	c := newNamespace(t, "major")
	store := startS3(t, c)
	l := startOldVersion(t, c, 17, store, "primaryUpdateStrategy: supervised", "deletionPolicy: Delete",
		"bootstrap: {initdb: {localeProvider: builtin, builtinLocale: C.UTF-8}}")
	mustSQL(t, c, "pg-1", "app", "CREATE INDEX ON words (lower(word))")

	t.Log("The power of all volumes is cut while pg_upgrade runs, and the old version serves again")
	setMajorVersion(t, c, 18)
	c.AwaitReason(t, clusters, "pg", "AwaitingCutOver")
	ours := kube.List(t, c, mc.Pods, contract.ClusterLabel+"=pg")
	doAsTold(t, c, "AwaitingCutOver")
	awaitProgram(t, ours, "pg_upgrade")
	cutPowerOfVolumes(t, c, ours)
	awaitCondition(t, c, cluster.ConditionUpgraded, "UpgradeRetrying", "")
	l.awaitAck(t, time.Now(), 0)
	c.AwaitReason(t, clusters, "pg", "AwaitingCutOver")
	requireWords(t, c, 17)
	require.Empty(t, l.lost(t))

	t.Log("The next attempt succeeds")
	doAsTold(t, c, "AwaitingCutOver")
	awaitCondition(t, c, cluster.ConditionUpgraded, "Upgraded", "serverName pg.v18")
	l.awaitEqual(t, 3)
	l.stop()
	require.Empty(t, l.lost(t))
	requireWords(t, c, 18)

	t.Log("Backups go to the new archive, which a recovery finds under the old name")
	c.Apply(t, backupOfPG("new", "method: barmanObjectStore"))
	assert.Equal(t, "pg.v18", awaitBackupStatus(t, c, "new").BarmanObjectStore.ServerName)
	written := mustSQL(t, c, primaryOf(t, c, "pg"), "app", ledgerDigest)
	awaitEmptyQueues(t, c)
	c.Kubectl(t, "delete", theCluster, "--cascade=foreground")
	c.Apply(t, ofVersion(18,
		plainCluster("copy", 1, oneGi, withTablespace, "bootstrap: {recovery: {source: pg}}",
			"externalClusters: [{name: pg, barmanObjectStore: "+store+"}]")+"\n"+
			plainCluster("pg", 1, oneGi, withTablespace, "bootstrap: {fromOwnArchive: true}",
				"backup: {barmanObjectStore: "+store+"}")))
	for _, name := range []string{"copy", "pg"} {
		c.AwaitReady(t, clusters, name)
		assert.Equal(t, written, mustSQL(t, c, name+"-1", "app", ledgerDigest))
	}
	assert.Equal(t, "pg.v18", kube.Await(t, c, cluster.Type, "pg").Status.ArchiveServerName)
}

func processesOfAll(pods []*corev1.Pod) (all []process) {
	for _, pod := range pods {
		all = append(all, processesOf(pod)...)
	}
	return all
}

// awaitProgram waits until one of the Pods runs a program.
func awaitProgram(t *testing.T, pods []*corev1.Pod, name string) {
	t.Helper()
	require.Eventually(t, func() bool {
		return slices.ContainsFunc(processesOfAll(pods), func(p process) bool {
			program, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", p))
			return string(bytes.TrimSpace(program)) == name
		})
	}, kube.Patience, 50*time.Millisecond)
}

// cutDisks drops what was not synced on the disks in its arguments. It then mounts them again, also where the kubelet
// has, as a machine does that boots. The copy of an image gets a loop device of its own.
const cutDisks = `set -e
for disk; do xfs_io -x -c shutdown "$disk"; done
for disk; do
  bound=$(findmnt -rn -o TARGET | grep "~local-volume/${disk##*/}$" | sort -u)
  cp --sparse=always "$disk.img" "$disk.cut"
  mv "$disk.cut" "$disk.img"
  for target in $bound "$disk"; do umount --lazy --no-canonicalize "$target"; done
  mount -o loop,nouuid "$disk.img" "$disk"
  for target in $bound; do mount --bind "$disk" "$target"; done
done`

// cutPowerOfVolumes does to some Pods what a power cut does to all of a machine.
func cutPowerOfVolumes(t *testing.T, c *kube.Client, pods []*corev1.Pod) {
	t.Helper()
	signalAll(processesOfAll(pods), syscall.SIGSTOP)
	defer func() { signalAll(processesOfAll(pods), syscall.SIGKILL) }()
	disks := map[string][]string{}
	for _, pod := range pods {
		for _, claim := range cluster.MountedClaims(&pod.Spec) {
			volume := kube.Await(t, c, mc.Claims, claim).Spec.VolumeName
			path := c.Kubectl(t, "get", "pv", volume, "-o", "jsonpath={.spec.local.path}")
			disks[pod.Spec.NodeName] = append(disks[pod.Spec.NodeName], strings.TrimSpace(path))
		}
	}
	for name, paths := range disks {
		script := []string{"run", name, "bash", "-c", cutDisks, "cut-disks"}
		require.NoError(t, machine(append(script, paths...)...))
	}
}
