//go:build e2e

package pods

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/e2e/kube"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster"
)

func TestFullAWriterOutgrowsItsVolumeThreeTimesOver(t *testing.T) {
	requireNode(t)
	c := newNamespace(t, "growth")
	growing := func(maxSize string) string {
		return plainCluster("pg", 2, "storage: {size: 512Mi, autoGrow: {maxSize: "+maxSize+", pause: 10s}}")
	}
	c.Apply(t, growing("3Gi"))
	c.AwaitReady(t, clusters, "pg")
	before := runningContainers(t, c)
	mustSQL(t, c, "pg-1", "app", "CREATE TABLE filler (words text); GRANT ALL ON filler TO app")
	uri := fmt.Sprintf("postgres://app:%s@%s/app?sslmode=require",
		kube.Await(t, c, mc.Secrets, "pg-app").Data["password"], kube.Await(t, c, mc.Services, "pg-rw").Spec.ClusterIP)
	// Each batch takes 4 MiB.
	write := func(batches int) {
		for range batches {
			require.NoError(t, runOnce(t.Context(), uri,
				"INSERT INTO filler SELECT repeat('x', 1000) FROM generate_series(1, 3584)"))
			time.Sleep(300 * time.Millisecond)
		}
	}

	write(128)
	t.Log("A switchover ends the sessions, as it always does, and the writer goes on at the new primary")
	c.Kubectl(t, "annotate", theCluster, "statehook.dev/switchover=pg-2")
	kube.Eventually(t, func() error {
		// The order matters: a write that succeeds after this has reached pg-2.
		hasSwitched := primaryOf(t, c, "pg") == "pg-2"
		err := runOnce(t.Context(), uri, "INSERT INTO filler VALUES (current_setting('cluster_name'))")
		var refusal *pgconn.PgError
		require.False(t, errors.As(err, &refusal) && strings.HasPrefix(refusal.Code, "53"), "out of space: %v", err)
		if err == nil && !hasSwitched {
			return errors.New("pg-1 is still the primary")
		}
		return err
	})
	write(256)
	c.AwaitReady(t, clusters, "pg")
	awaitAnswer(t, c, "pg-1", "app", "SELECT pg_relation_size('filler') >= 3 * 512 * 1024 * 1024", "t")
	assert.Equal(t, before, runningContainers(t, c))

	t.Log("The maximum and a quota are named, and the volumes go on growing once they are out of the way")
	c.Apply(t, "{apiVersion: v1, kind: ResourceQuota, metadata: {name: disks}, spec: {hard: {requests.storage: 6Gi}}}")
	for !managerOf(c, "pg-2").isFilledTo(77) {
		write(8)
	}
	awaitCondition(t, c, cluster.ConditionVolumesGrowing, "MaximumReached", "autoGrow.maxSize")
	c.Apply(t, growing("4Gi"))
	awaitCondition(t, c, cluster.ConditionVolumesGrowing, "ResizeRefused", "ResourceQuota")
	c.Kubectl(t, "delete", "resourcequota/disks")
	for _, name := range []string{"pg-1", "pg-2"} {
		kube.Await(t, c, mc.Claims, name, func(claim *corev1.PersistentVolumeClaim) bool {
			return claim.Status.Capacity.Storage().String() == "4Gi"
		})
	}
	c.AwaitReady(t, clusters, "pg")
}

// runOnce uses a session of its own.
func runOnce(ctx context.Context, uri, sql string) error {
	dialing, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	conn, err := pgconn.Connect(dialing, uri)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	return conn.Exec(ctx, sql).Close()
}
