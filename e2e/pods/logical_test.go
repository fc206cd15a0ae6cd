//go:build e2e

package pods

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/e2e/kube"
	"github.com/statehook/statehook/internal/common/pgtext"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

// awaitSlots waits until the condition LogicalSlots of the Cluster pg has the reason.
func awaitSlots(t *testing.T, c *kube.Client, reason string) {
	t.Helper()
	path := fmt.Sprintf("jsonpath={range .status.conditions[?(@.type==%q)]}{.reason}: {.message}{end}",
		cluster.ConditionLogicalSlots)
	kube.Eventually(t, func() error {
		found := c.Kubectl(t, "get", "clusters.statehook.dev/pg", "-o", path)
		if !strings.HasPrefix(found, reason) {
			return fmt.Errorf("the condition says %q, not %s", found, reason)
		}
		return nil
	})
}

func TestFullASubscriptionMissesNothingWhenThePrimaryChanges(t *testing.T) {
	c := newNamespace(t, "logical")
	c.Apply(t, plainCluster("pg", 3, oneGi)+"\n"+plainCluster("sink", 1, oneGi))
	c.AwaitReady(t, clusters, "pg")
	c.AwaitReady(t, clusters, "sink")
	const table = "CREATE TABLE items (id serial PRIMARY KEY); "
	mustSQL(t, c, "pg-1", "app", table+
		"GRANT SELECT ON items TO app; ALTER ROLE app REPLICATION; CREATE PUBLICATION items FOR TABLE items")
	mustSQL(t, c, "sink-1", "app", table)
	// It lacks the failover option, as most subscriptions do.
	uri := pgtext.Literal(string(kube.Await(t, c, mc.Secrets, "pg-app").Data["uri"]))
	mustSQL(t, c, "sink-1", "app",
		"CREATE SUBSCRIPTION items CONNECTION "+uri+" PUBLICATION items WITH (copy_data = false)")

	awaitPrimary := func(isWanted func(string) bool) (primary string) {
		kube.Eventually(t, func() error {
			primary = primaryOf(t, c, "pg")
			if primary == "" || !isWanted(primary) {
				return fmt.Errorf("the primary is %q", primary)
			}
			return nil
		})
		return primary
	}
	writeAndCompare := func(primary string) {
		const digest = "SELECT count(*), sum(id) FROM items"
		mustSQL(t, c, primary, "app", "INSERT INTO items SELECT FROM generate_series(1, 100)")
		awaitAnswer(t, c, "sink-1", "app", digest, mustSQL(t, c, primary, "app", digest))
	}
	writeAndCompare("pg-1")

	for _, successor := range []string{"pg-2", "pg-1"} {
		t.Log("A switchover to", successor)
		c.Kubectl(t, "annotate", "--overwrite", "pgc/pg", v1alpha1.SwitchoverAnnotation+"="+successor)
		writeAndCompare(awaitPrimary(func(primary string) bool { return primary == successor }))
		c.AwaitReady(t, clusters, "pg")
		awaitSlots(t, c, "Copied")
	}

	t.Log("A replica is lost, and then the primary")
	replicaComesBack := vanish(t, c, "pg-3")
	mustSQL(t, c, "pg-1", "app", "INSERT INTO items DEFAULT VALUES")
	primaryComesBack := vanish(t, c, "pg-1")
	primary := awaitPrimary(func(primary string) bool { return primary != "pg-1" })
	require.Equal(t, "pg-2", primary)
	writeAndCompare(primary)

	replicaComesBack()
	primaryComesBack()
	c.AwaitReady(t, clusters, "pg")
	awaitSlots(t, c, "Copied")
	writeAndCompare(primary)
}
