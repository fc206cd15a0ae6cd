//go:build e2e

package pods

import (
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The benchmarks are tests by name, because the helpers want a *testing.T. Only `make bench-pods` runs them.

func median[T time.Duration | int | float64](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func TestBenchThreeInstancesBecomeReady(t *testing.T) {
	var times []time.Duration
	var managerKiB []int
	for range 3 {
		t.Run("", func(t *testing.T) {
			c := newNamespace(t, "bench")
			start := time.Now()
			c.Apply(t, plainCluster("pg", 3, oneGi))
			c.AwaitReady(t, clusters, "pg")
			times = append(times, time.Since(start))
			t.Log(c.Kubectl(t, "get", "events", "--sort-by=.lastTimestamp", "--field-selector=reason=Started",
				"-o=custom-columns=TIME:.lastTimestamp,POD:.involvedObject.name,CONTAINER:.involvedObject.fieldPath"))

			// By then the garbage collector has been through its cycle.
			mustSQL(t, c, "pg-1", "postgres", "SELECT pg_sleep(30)")
			for _, pod := range []string{"pg-1", "pg-2"} {
				processStatus := c.Kubectl(t, "exec", pod, "--", "cat", "/proc/1/status")
				resident := regexp.MustCompile(`VmRSS:\s*(\d+)`).FindStringSubmatch(processStatus)
				kiB, err := strconv.Atoi(resident[1])
				require.NoError(t, err)
				managerKiB = append(managerKiB, kiB)
			}
		})
	}
	t.Logf("Ready after %v; resident KiB of idle managers: %v", times, managerKiB)
	require.LessOrEqual(t, median(times), 29*time.Second)
	require.LessOrEqual(t, slices.Max(managerKiB), 30<<10)
}

func TestBenchWritesResumeAfterAFault(t *testing.T) {
	for name, setting := range map[string]string{"asynchronous": "", "required": required} {
		t.Run(name, func(t *testing.T) {
			c := newNamespace(t, "bench")
			c.Apply(t, plainCluster("pg", 3, oneGi, setting))
			c.AwaitReady(t, clusters, "pg")
			l := startLedger(t, c)
			measure := func(strike func(primary string) (cure func())) (times []time.Duration) {
				for range 5 {
					tr, start := l.newTrial(t, false), time.Now()
					cure := strike(tr.primary)
					times = append(times, tr.awaitFailover().acked.Sub(start).Round(10*time.Millisecond))
					cure()
					l.awaitEqual(t, 3)
					// kube-proxy delays an update that follows others closely.
					time.Sleep(3 * time.Second)
				}
				return times
			}
			deleted := measure(func(primary string) func() {
				c.Kubectl(t, "delete", "pod", primary, "--wait=false")
				return func() {}
			})
			silent := measure(func(primary string) func() { return vanish(t, c, primary) })
			t.Logf("Writes resume after a deletion in %v, and after a silent loss in %v", deleted, silent)
			assert.LessOrEqual(t, median(deleted), 3*time.Second)
			assert.LessOrEqual(t, median(silent), 20*time.Second)
		})
	}
}
