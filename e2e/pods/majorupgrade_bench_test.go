//go:build e2e

package pods

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/sync/cluster"
)

// beforeUpgrade is [ofVersion] with a minor release that is older than the image of the next major version.
func beforeUpgrade(major int, manifest string) string {
	return strings.ReplaceAll(ofVersion(major, manifest), postgresImage(17), postgresImage(17)+".10")
}

func TestBenchDowntimeOfAMajorUpgrade(t *testing.T) {
	var pauses []time.Duration
	for _, mebibytes := range []int{100, 1000} {
		t.Run(fmt.Sprint(mebibytes, "MiB"), func(t *testing.T) {
			c := newNamespace(t, "bench")
			c.Apply(t, beforeUpgrade(17, plainCluster("pg", 1, "storage: {size: 3Gi}")))
			c.AwaitReady(t, clusters, "pg")
			// Each row takes a kibibyte of its page.
			rows := mebibytes << 10
			mustSQL(t, c, "pg-1", "app", fmt.Sprintf(
				"CREATE TABLE filler AS SELECT n, repeat('x', 980) FROM generate_series(1, %d) n", rows))
			l := startLedger(t, c)

			began := time.Now()
			setMajorVersion(t, c, 18)
			awaitCondition(t, c, cluster.ConditionUpgraded, "Upgraded", "")
			l.awaitAck(t, time.Now(), 0)
			l.stop()
			require.Empty(t, l.lost(t))
			require.Equal(t, fmt.Sprint(rows), mustSQL(t, c, "pg-101", "app", "SELECT count(*) FROM filler"))
			pauses = append(pauses, l.longestPause())
			t.Logf("From 17 to 18 in %s; writes stopped for %s", time.Since(began).Round(time.Second), l.longestPause())
		})
	}
	require.Len(t, pauses, 2)
	require.Less(t, pauses[1], 2*pauses[0], "the downtime does not grow with the data")
}
