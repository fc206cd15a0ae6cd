//go:build e2e

package pods

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/e2e/kube"
	mc "github.com/statehook/statehook/metacontroller"
)

// archiveStep is a part of a trial that is measured.
type archiveStep struct {
	name string
	// podPrefix starts the name of the Pod in which statehook does the work.
	podPrefix string
}

var (
	backupStep    = archiveStep{"Base backup", "base-"}
	archivingStep = archiveStep{"Archiving", "pg-1"}
	recoveryStep  = archiveStep{"Recovery", "restored-1-"}
)

type archiveFigures struct {
	backup, archiving, recovery   time.Duration
	segments                      int
	walBytes, baseBytes, allBytes int64
}

// archiveTrial is one operator's turn, with a namespace and a SeaweedFS of its own. Both operators get the same
// manifests: one instance of the same image, and gzip for the WAL and the base backup.
type archiveTrial struct {
	t        *testing.T
	c        *kube.Client
	operator operator
	scale    int
	// peaks, unless it is nil, gets statehook's memory during each step.
	peaks map[archiveStep]peakMemory
}

const trialStore = `{destinationPath: "s3://backups/", endpointURL: "http://s3:8333", ` +
	`wal: {compression: gzip, maxParallel: 8}, data: {compression: gzip, immediateCheckpoint: true}, ` +
	`s3Credentials: {accessKeyId: {name: s3, key: id}, secretAccessKey: {name: s3, key: key}}}`

func newArchiveTrial(t *testing.T, operator operator, scale int) *archiveTrial {
	t.Helper()
	c := newNamespace(t, "bench")
	startS3(t, c)
	// CloudNativePG would take the key's line break for a part of it.
	c.Kubectl(t, "patch", "secret", "s3", "-p", `{"stringData": {"key": "`+s3SecretKey+`"}}`)
	return &archiveTrial{t: t, c: c, operator: operator, scale: scale}
}

// run fills one database and backs it up. Then it fills another, whose WAL is the backlog. So the recovery has the
// first from the base backup, and the second from the WAL.
func (a *archiveTrial) run() (figures archiveFigures) {
	source := a.cluster("pg", "backup: {barmanObjectStore: "+trialStore+"}")
	applyOnceAdmitted(a.t, a.c, source)
	a.operator.awaitReady(a.t, a.c, "pg")

	a.fill("app")
	awaitEmptyQueue(a.t, a.c, "pg-1")
	figures.backup = a.measure(backupStep, a.backUp)

	awaitEmptyQueue(a.t, a.c, "pg-1")
	queue := holdArchiving(a.t, a.c)
	a.fill("postgres")
	figures.segments = queue.length()
	require.Positive(a.t, figures.segments)
	figures.archiving = a.measure(archivingStep, queue.drain)

	figures.walBytes = a.storedBytes("pg/wals/")
	figures.baseBytes = a.storedBytes("pg/base/")
	figures.allBytes = a.storedBytes("pg/")

	rows := a.rows("pg-1")
	// This frees the disk, and leaves the recovery nothing but the archive.
	_, err := a.c.Try(a.t.Context(), source, "delete", "-f", "-")
	require.NoError(a.t, err)
	a.c.AwaitGone(a.t, mc.Claims.Resource, "pg-1")
	figures.recovery = a.measure(recoveryStep, a.restore)
	require.Equal(a.t, rows, a.rows("restored-1"))

	a.t.Logf("Base backup %.1f s, archiving %d segments %.1f s, recovery %.1f s",
		figures.backup.Seconds(), figures.segments, figures.archiving.Seconds(), figures.recovery.Seconds())
	return figures
}

func (a *archiveTrial) measure(step archiveStep, work func()) time.Duration {
	if a.peaks != nil {
		stop := watchMemory(a.t, a.c.Namespace, step.podPrefix)
		defer func() { a.peaks[step] = stop() }()
	}
	start := time.Now()
	work()
	return time.Since(start)
}

func (a *archiveTrial) cluster(name, fields string) string {
	// A unit of scale takes 15 MiB in each of two databases, and 13 MiB of WAL for each.
	sizeMiB := 2048 + 64*a.scale
	return fmt.Sprintf("---\n{apiVersion: %s, kind: Cluster, metadata: {name: %s}, "+
		"spec: {imageName: %q, instances: 1, storage: {size: %dMi}, %s, %s}}",
		a.operator.apiVersion, name, image("statehook-postgres:17"), sizeMiB, fields, a.operator.ownFields)
}

// fill leaves no dirty page and no open segment, so that a measurement does not pay for them.
func (a *archiveTrial) fill(database string) {
	a.c.Kubectl(a.t, "exec", "pg-1", "--",
		"pgbench", "--initialize", "--quiet", "--scale", strconv.Itoa(a.scale), database)
	mustSQL(a.t, a.c, "pg-1", database, "CHECKPOINT; SELECT pg_switch_wal()")
}

func (a *archiveTrial) backUp() {
	a.c.Apply(a.t, "apiVersion: "+a.operator.apiVersion+"\nkind: Backup\n"+
		"metadata: {name: base}\nspec: {cluster: {name: pg}}")
	backup := kube.Await(a.t, a.c, a.operator.kind("Backup", "backups"), "base", func(object *reported) bool {
		return object.Status.Phase == "completed" || object.Status.Phase == "failed"
	})
	require.Equal(a.t, "completed", backup.Status.Phase)
}

func (a *archiveTrial) restore() {
	a.c.Apply(a.t, a.cluster("restored",
		"bootstrap: {recovery: {source: pg}}, externalClusters: [{name: pg, barmanObjectStore: "+trialStore+"}]"))
	a.operator.awaitReady(a.t, a.c, "restored")
}

// rows sums up both databases. The primary key is the last thing that pgbench writes.
func (a *archiveTrial) rows(pod string) (sums []string) {
	const sql = "SELECT count(*), sum(hashtext(a::text)), 'pgbench_accounts_pkey'::regclass, pg_is_in_recovery() " +
		"FROM pgbench_accounts a"
	for _, database := range []string{"app", "postgres"} {
		sums = append(sums, mustSQL(a.t, a.c, pod, database, sql))
	}
	return sums
}

func (a *archiveTrial) storedBytes(prefix string) (total int64) {
	address := kube.Await(a.t, a.c, mc.Services, "s3").Spec.ClusterIP
	client := s3.New(s3.Options{
		BaseEndpoint: new("http://" + address + ":8333"),
		Region:       "us-east-1",
		UsePathStyle: true,
		Credentials:  credentials.NewStaticCredentialsProvider("tester", s3SecretKey, ""),
	})
	pages := s3.NewListObjectsV2Paginator(client, &s3.ListObjectsV2Input{Bucket: new("backups"), Prefix: &prefix})
	for pages.HasMorePages() {
		page, err := pages.NextPage(a.t.Context())
		require.NoError(a.t, err)
		for _, object := range page.Contents {
			total += *object.Size
		}
	}
	require.Positive(a.t, total, prefix)
	return total
}

// heldQueue is PostgreSQL's directory archive_status, while nothing archives from it.
type heldQueue struct {
	t       *testing.T
	dir     string
	release func()
}

// holdArchiving lets a backlog grow in the instance pg-1. An outage of the store would not do: the first files would be
// compressed before the clock starts, and PostgreSQL pauses for a minute after failures.
//
// It stops PostgreSQL's archiver process, which CloudNativePG waits for. It also takes away the right to list the
// queue, which statehook's manager does by itself.
func holdArchiving(t *testing.T, c *kube.Client) heldQueue {
	t.Helper()
	archivers := slices.DeleteFunc(processesOf(kube.Await(t, c, mc.Pods, "pg-1")), func(p process) bool {
		title, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", p))
		return !bytes.HasPrefix(title, []byte("postgres: ")) || !bytes.Contains(title, []byte(" archiver"))
	})
	require.Len(t, archivers, 1)
	dir := fmt.Sprintf("/proc/%d/cwd/pg_wal/archive_status", archivers[0])
	info, err := os.Stat(dir)
	require.NoError(t, err)

	thaw := freeze(t, archivers...)
	require.NoError(t, os.Chmod(dir, 0o300))
	return heldQueue{t: t, dir: dir, release: cureOnce(t, func() {
		require.NoError(t, os.Chmod(dir, info.Mode()))
		thaw()
	})}
}

func (q heldQueue) length() int {
	entries, err := os.ReadDir(q.dir)
	require.NoError(q.t, err)
	isSettled := func(entry os.DirEntry) bool { return filepath.Ext(entry.Name()) != ".ready" }
	return len(slices.DeleteFunc(entries, isSettled))
}

// drain lets the archiving go on, and returns when the queue is empty.
func (q heldQueue) drain() {
	q.release()
	kube.Eventually(q.t, func() error {
		if q.length() > 0 {
			return errors.New("WAL is still waiting for the archive")
		}
		return nil
	})
}
