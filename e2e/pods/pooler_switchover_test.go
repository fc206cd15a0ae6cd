//go:build e2e

package pods

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/e2e/kube"
	mc "github.com/statehook/statehook/metacontroller"
)

// pgbench runs in the client's Pod, through a Pooler. It neither reconnects nor tries again: an error ends that client,
// and fails the run.
type pgbench struct {
	c *kube.Client
	// name is the Pooler's.
	name, uri string
	// exited is closed once output and err are set.
	exited chan struct{}
	output string
	err    error
}

// startPooledCluster makes the Cluster pg with three instances and pgbench's tables, and the client's Pod.
func startPooledCluster(t *testing.T, c *kube.Client, fields ...string) {
	t.Helper()
	c.Apply(t, plainCluster("pg", 3, append(fields, oneGi)...))
	c.AwaitReady(t, clusters, "pg")
	startClient(t, c)
	asClient(t, c, "pg-app", "SELECT")
	uri := string(kube.Await(t, c, mc.Secrets, "pg-app").Data["uri"])
	c.Kubectl(t, "exec", "client", "--", "pgbench", "--initialize", "--quiet", uri)
}

// startPgbench makes a Pooler of that type in transaction mode. The fields go into its spec. Only one of the type rw
// gets writes.
func startPgbench(t *testing.T, c *kube.Client, poolerType string, fields ...string) *pgbench {
	t.Helper()
	b := &pgbench{c: c, name: "pool-" + poolerType, exited: make(chan struct{})}
	c.Apply(t, plainPooler(b.name, strings.Join(append(fields, "type: "+poolerType), ", ")))
	c.AwaitReady(t, poolers, b.name)
	c.AwaitReady(t, clusters, "pg")
	password := kube.Await(t, c, mc.Secrets, "pg-app").Data["password"]
	b.uri = fmt.Sprintf("postgres://app:%s@%s/app?sslmode=verify-ca", password, b.name)
	kube.Eventually(t, func() error { return b.ping(t) })

	script := "select-only"
	if poolerType == "rw" {
		script = "tpcb-like"
	}
	go func() {
		defer close(b.exited)
		b.output, b.err = c.Try(t.Context(), "", "exec", "client", "--", "sh", "-c",
			`echo $$ >/tmp/$0.pid && exec pgbench --log --log-prefix=/tmp/$0.log "$@" 2>&1`, b.name,
			"--builtin", script, "--no-vacuum", "--client=4", "--rate=100", "--time=3600", b.uri)
	}()
	// It has written its log by the time that it has a buffer full of transactions.
	kube.Eventually(t, func() error {
		_, err := c.Try(t.Context(), "", "exec", "client", "--", "sh", "-c", "test -s /tmp/$0.log.*", b.name)
		return err
	})
	return b
}

func (b *pgbench) ping(t *testing.T) error {
	t.Helper()
	_, err := psql(t, b.c, "client", b.uri, "SELECT FROM pgbench_branches")
	return err
}

// requireRunning also logs in anew.
func (b *pgbench) requireRunning(t *testing.T) {
	t.Helper()
	require.NoError(t, b.ping(t))
	select {
	case <-b.exited:
		require.Fail(t, "pgbench has ended", "%v\n%s", b.err, b.output)
	default:
	}
}

// finish requires that no client has had an error. It returns when each transaction ended, in order.
func (b *pgbench) finish(t *testing.T) (ends []time.Time) {
	t.Helper()
	b.requireRunning(t)
	// pgbench takes this signal for the end of its time.
	b.c.Kubectl(t, "exec", "client", "--", "sh", "-c", "kill -ALRM $(cat /tmp/$0.pid)", b.name)
	select {
	case <-b.exited:
	case <-time.After(kube.Patience):
		require.Fail(t, "pgbench does not end")
	}
	require.NoError(t, b.err, b.output)
	require.NotContains(t, b.output, "error")
	require.Contains(t, b.output, "number of failed transactions: 0 ")

	for line := range strings.Lines(b.c.Kubectl(t, "exec", "client", "--", "sh", "-c", "cat /tmp/$0.log.*", b.name)) {
		columns := strings.Fields(line)
		seconds, err := strconv.ParseInt(columns[4], 10, 64)
		require.NoError(t, err)
		micros, err := strconv.ParseInt(columns[5], 10, 64)
		require.NoError(t, err)
		ends = append(ends, time.UnixMicro(seconds*1e6+micros))
	}
	slices.SortFunc(ends, time.Time.Compare)
	return ends
}

// finishWrites also requires that the primary has each transaction once.
func (b *pgbench) finishWrites(t *testing.T) (ends []time.Time) {
	t.Helper()
	ends = b.finish(t)
	stored := mustSQL(t, b.c, primaryOf(t, b.c, "pg"), "app", "SELECT count(*) FROM pgbench_history")
	require.Equal(t, strconv.Itoa(len(ends)), stored)
	return ends
}

// stalls returns, for each of the beginnings, the longest gap between transactions that opened before the next one.
func stalls(ends, beginnings []time.Time) []time.Duration {
	longest := make([]time.Duration, len(beginnings))
	for i := 1; i < len(ends); i++ {
		next, _ := slices.BinarySearchFunc(beginnings, ends[i-1], time.Time.Compare)
		if next > 0 {
			longest[next-1] = max(longest[next-1], ends[i].Sub(ends[i-1]).Round(10*time.Millisecond))
		}
	}
	return longest
}

// awaitNewPrimary waits until the Cluster is Ready with another.
func awaitNewPrimary(t *testing.T, c *kube.Client, former string) {
	t.Helper()
	kube.Eventually(t, func() error {
		if primary := primaryOf(t, c, "pg"); primary == former || primary == "" {
			return fmt.Errorf("%s has no successor", former)
		}
		return nil
	})
	awaitAnswer(t, c, primaryOf(t, c, "pg"), "postgres",
		"SELECT count(*) FROM pg_stat_replication WHERE state = 'streaming'", "2")
	c.AwaitReady(t, clusters, "pg")
}

// switchOverInTurn goes round the instances, from pg-1 on. It returns when each switchover was asked for.
func switchOverInTurn(t *testing.T, c *kube.Client, times int, loads ...*pgbench) (beginnings []time.Time) {
	t.Helper()
	for i := range times {
		former, successor := fmt.Sprint("pg-", i%3+1), fmt.Sprint("pg-", (i+1)%3+1)
		beginnings = append(beginnings, time.Now())
		c.Kubectl(t, "annotate", "--overwrite", theCluster, v1alpha1.SwitchoverAnnotation+"="+successor)
		awaitNewPrimary(t, c, former)
		require.Equal(t, successor, primaryOf(t, c, "pg"))
		for _, load := range loads {
			load.requireRunning(t)
		}
	}
	return beginnings
}

func TestFullPgbenchNoticesNoSwitchoverThroughAPooler(t *testing.T) {
	c := newNamespace(t, "unnoticed")
	startPooledCluster(t, c)
	writes, reads := startPgbench(t, c, "rw", "instances: 2"), startPgbench(t, c, "ro")
	beginnings := switchOverInTurn(t, c, 10, writes, reads)

	t.Log("A new image, for which the primary gets a new Pod too")
	beginnings = append(beginnings, time.Now())
	newImage := image("statehook-postgres:17.1")
	patchSpec(t, c, fmt.Sprintf("imageName: %q", newImage))
	for _, name := range []string{"pg-1", "pg-2", "pg-3"} {
		kube.Await(t, c, mc.Pods, name, mc.PodReady, func(pod *corev1.Pod) bool {
			return pod.Spec.Containers[0].Image == newImage
		})
	}
	c.AwaitReady(t, clusters, "pg")
	writes.requireRunning(t)

	t.Log("The primary's Pod is deleted")
	beginnings = append(beginnings, time.Now())
	primary := primaryOf(t, c, "pg")
	c.Kubectl(t, "delete", "pod", primary)
	awaitNewPrimary(t, c, primary)

	t.Logf("Writes stalled for %v, and reads for %v",
		stalls(writes.finishWrites(t), beginnings), stalls(reads.finish(t), beginnings))
}

func TestMachinesDrainThePrimaryUnnoticedThroughAPooler(t *testing.T) {
	c := newMachinesNamespace(t, "unnoticed")
	startPooledCluster(t, c, onePerMachine)
	primary := primaryOf(t, c, "pg")
	drained, elsewhere := machineOf(t, c, primary), machineOf(t, c, "pg-3")
	require.NotEqual(t, drained, elsewhere)
	writes := startPgbench(t, c, "rw",
		"template: {spec: {containers: [], nodeSelector: {kubernetes.io/hostname: "+elsewhere+"}}}")

	began := time.Now()
	uncordon := cordon(t, c, drained)
	// The client's Pod stays, wherever it is.
	require.NoError(t, drain(t.Context(), c, drained, instancePods))
	writes.requireRunning(t)
	uncordon()
	awaitNewPrimary(t, c, primary)
	t.Logf("Writes stalled for %v", stalls(writes.finishWrites(t), []time.Time{began}))
}

func TestBenchASwitchoverStallsAPoolersClients(t *testing.T) {
	measure := func(t *testing.T, times int, fields ...string) time.Duration {
		t.Helper()
		c := newNamespace(t, "stall")
		startPooledCluster(t, c, fields...)
		writes := startPgbench(t, c, "rw")
		beginnings := switchOverInTurn(t, c, times, writes)
		measured := stalls(writes.finishWrites(t), beginnings)
		t.Logf("Writes stalled for %v, with a median of %v", measured, median(measured))
		return median(measured)
	}
	t.Run("asynchronous", func(t *testing.T) { assert.LessOrEqual(t, measure(t, 9), 1500*time.Millisecond) })
	t.Run("required", func(t *testing.T) { assert.LessOrEqual(t, measure(t, 5, required), 1500*time.Millisecond) })
}
