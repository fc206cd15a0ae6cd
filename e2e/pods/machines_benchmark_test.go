//go:build e2e

package pods

import (
	"context"
	"crypto/sha256"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/e2e/kube"
	mc "github.com/statehook/statehook/metacontroller"
)

func TestBenchMachinesWritesResumeAfterAPowerCut(t *testing.T) {
	l := startOnMachines(t, "bench")
	for _, lease := range []struct {
		spec   string
		target time.Duration
	}{{"primaryLease: null", 16 * time.Second}, {shortLease, 7 * time.Second}} {
		patchSpec(t, l.c, lease.spec)
		var times []time.Duration
		for range 5 {
			l.awaitEqual(t, 3)
			// kube-proxy delays an update that follows others closely.
			time.Sleep(3 * time.Second)
			tr := l.newTrial(t, true)
			victim := machineOf(t, l.c, tr.primary)
			began := time.Now()
			restore := cutPower(t, victim)
			times = append(times, tr.awaitFailover().acked.Sub(began).Round(10*time.Millisecond))
			restore()
		}
		t.Logf("With %s, writes resume in %v", lease.spec, times)
		assert.LessOrEqual(t, median(times), lease.target)
	}
	l.awaitEqual(t, 3)
	l.requireWhole(t)
}

// Both Clusters share the machines, and so the same load. E2E_MINUTES says for how long.
func TestBenchMachinesUnderFullLoad(t *testing.T) {
	usual := startOnMachines(t, "load-default")
	short := startOnMachines(t, "load-short", shortLease)
	minutes := numberFromEnv("E2E_MINUTES", 30)
	ctx, cancel := context.WithTimeout(t.Context(), time.Duration(minutes)*time.Minute)
	defer cancel()

	var load sync.WaitGroup
	for range 2 * runtime.NumCPU() {
		load.Go(func() { burnCPU(ctx) })
	}
	scratch := filepath.Join(os.Getenv("NODE_HOME"), "state", "load")
	load.Go(func() { assert.NoError(t, saturateDisk(ctx, scratch)) })
	starts := map[*ledger]string{}
	const started = "SELECT pg_postmaster_start_time()"
	for _, l := range []*ledger{usual, short} {
		starts[l] = mustSQL(t, l.c, "pg-1", "postgres", started)
		load.Go(func() { runPgbench(ctx, l.c) })
	}
	load.Wait()

	for name, l := range map[string]*ledger{"default": usual, "short": short} {
		l.awaitEqual(t, 3)
		l.requireWhole(t)
		wasStopped := starts[l] != mustSQL(t, l.c, "pg-1", "postgres", started)
		t.Logf("The %s Lease in %d minutes: %d failovers, the first primary was stopped: %t, longest pause %s, "+
			"%s transactions of pgbench", name, minutes, l.timeline(t)-1, wasStopped, l.longestPause(),
			mustSQL(t, l.c, "pg-1", "app", "SELECT count(*) FROM pgbench_history"))
		if l == usual {
			require.False(t, wasStopped)
			require.EqualValues(t, 1, l.timeline(t))
		}
	}
}

func burnCPU(ctx context.Context) {
	block := make([]byte, 1<<20)
	for ctx.Err() == nil {
		sha256.Sum256(block)
	}
}

// saturateDisk writes and syncs as fast as it can, on the disk that holds all volumes.
func saturateDisk(ctx context.Context, path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	block := make([]byte, 64<<20)
	for i := int64(0); ctx.Err() == nil && err == nil; i++ {
		_, err = file.WriteAt(block, i%8*int64(len(block)))
		err = errors.Join(err, file.Sync())
	}
	return errors.Join(err, file.Close(), os.Remove(path))
}

// runPgbench goes to the present primary every minute, so that a failover does not end the load.
func runPgbench(ctx context.Context, c *kube.Client) {
	arguments := []string{"--initialize", "--scale=5"}
	for ctx.Err() == nil {
		primaries, _ := kube.FindAll(ctx, c, mc.Pods, instancePods+",role=primary")
		if len(primaries) == 0 {
			time.Sleep(time.Second)
			continue
		}
		command := append([]string{"exec", primaries[0].Name, "--", "pgbench", "app"}, arguments...)
		if _, err := c.Try(ctx, "", command...); err == nil {
			arguments = []string{"--no-vacuum", "--client=4", "--time=60"}
		}
	}
}
