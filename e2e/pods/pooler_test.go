//go:build e2e

package pods

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/e2e/kube"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/testing/scrape"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/database"
	"github.com/statehook/statehook/sync/pooler"
)

var (
	poolers        = pooler.Type.Resource
	pgbouncerImage = image("statehook-pgbouncer:e2e")
)

// plainPooler is in front of the Cluster pg, in transaction mode. It takes further fields of its spec, and of
// spec.pgbouncer.
func plainPooler(name, fields string, pgbouncerFields ...string) string {
	own := []string{"poolMode: transaction", "image: " + strconv.Quote(pgbouncerImage)}
	return fmt.Sprintf("\n---\n{apiVersion: statehook.dev/v1alpha1, kind: Pooler, metadata: {name: %s}, "+
		"spec: {cluster: {name: pg}, pgbouncer: {%s}, %s}}",
		name, strings.Join(append(own, pgbouncerFields...), ", "), fields)
}

func poolerPods(t *testing.T, c *kube.Client) (names []string) {
	t.Helper()
	for _, pod := range kube.List(t, c, mc.Pods, poolers.ParentLabel()+"=pool") {
		names = append(names, pod.Name)
	}
	return names
}

func TestFullAPoolerServesAndChangesUnderLoad(t *testing.T) {
	requireNode(t)
	c := newNamespace(t, "pooler")
	const two = "instances: 2"
	c.Apply(t, plainPooler("pool", two))
	c.AwaitReason(t, poolers, "pool", "ClusterMissing")
	c.Apply(t, plainCluster("pg", 1, oneGi))
	c.AwaitReady(t, clusters, "pg")
	c.AwaitReady(t, poolers, "pool")
	startClient(t, c)

	t.Log("A client verifies the Pooler's name, and PgBouncer uses TLS too")
	app := "host=pool user=app password=" + string(kube.Await(t, c, mc.Secrets, "pg-app").Data["password"])
	awaitAnswer(t, c, "client", app, "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()", "t")
	_, err := psql(t, c, "client", app+" password=wrong", "SELECT")
	require.ErrorContains(t, err, "authentication failed")

	t.Log("A new Database works at once")
	c.Apply(t, databaseManifest("shop", "deletionPolicy: Delete"))
	c.AwaitReady(t, database.Databases.Resource, "shop")
	shop := strings.Replace(string(kube.Await(t, c, mc.Secrets, "shop-postgres").Data["uri"]), "@pg-rw", "@pool", 1)
	require.Contains(t, shop, "@pool")
	awaitAnswer(t, c, "client", shop, "SELECT current_database()", "shop")

	t.Log("Parameters are refused or reloaded, and no connection is lost")
	first := poolerPods(t, c)
	load := startTransfers(t, c, "pool")
	c.Apply(t, plainPooler("pool", two, `parameters: {default_pool_size: plenty}`))
	assert.Contains(t, c.AwaitReason(t, poolers, "pool", "SettingsRefused"), "default_pool_size")
	c.Apply(t, plainPooler("pool", two, `parameters: {default_pool_size: "2"}`))
	c.AwaitReady(t, poolers, "pool")
	c.Apply(t, plainPooler("pool", two, "paused: true"))
	c.AwaitReason(t, poolers, "pool", "Paused")
	c.Apply(t, plainPooler("pool", two))
	c.AwaitReady(t, poolers, "pool")
	assert.Equal(t, first, poolerPods(t, c))
	assert.Zero(t, load.reconnects.Load())

	t.Log("A parameter that needs new Pods cuts no transaction short")
	c.Apply(t, plainPooler("pool", two, `parameters: {listen_backlog: "256"}`))
	c.AwaitReady(t, poolers, "pool")
	for _, pod := range first {
		c.AwaitGone(t, mc.Pods.Resource, pod)
	}
	require.NoError(t, load.stop())
	assert.NotZero(t, load.reconnects.Load())
	assert.Equal(t, fmt.Sprint(2*load.commits.Load()), asClient(t, c, "pg-app", "SELECT count(*) FROM transfers"))

	t.Log("The metrics have CloudNativePG's names, and the Pods may touch nothing else")
	pod := kube.Await(t, c, mc.Pods, poolerPods(t, c)[0])
	address := net.JoinHostPort(pod.Status.PodIP, strconv.Itoa(contract.PoolerMetricsPort))
	page, err := scrape.Get(t.Context(), http.DefaultClient, "http://"+address+"/metrics")
	require.NoError(t, err)
	assert.NotEmpty(t, page.Series("cnpg_pgbouncer_pools_cl_waiting"))
	for _, action := range []string{"get secret/pg-app", "list secrets", "patch pod/pg-1", "patch cm/pg-config"} {
		canI := []string{"auth", "can-i", "--as=system:serviceaccount:" + c.Namespace + ":pool"}
		answer, _ := c.Try(t.Context(), "", append(canI, strings.Fields(action)...)...)
		assert.Equal(t, "no\n", answer, action)
	}
	kube.Eventually(t, func() error {
		reports := c.Kubectl(t, "get", "configmap", contract.PoolerReportsName("pool"), "-o", "yaml")
		if strings.Contains(reports, first[0]) || strings.Contains(reports, first[1]) {
			return errors.New("the reports of the old Pods are still there")
		}
		return nil
	})
	requireQuiet(t, c, "poolers.statehook.dev/pool")

	t.Log("The same Pods serve again after a hibernation")
	second := poolerPods(t, c)
	c.Kubectl(t, "annotate", theCluster, v1alpha1.HibernationAnnotation+"=on")
	c.AwaitReason(t, poolers, "pool", "Hibernated")
	c.AwaitGone(t, mc.Pods.Resource, "pg-1")
	c.Kubectl(t, "annotate", theCluster, v1alpha1.HibernationAnnotation+"-")
	c.AwaitReady(t, poolers, "pool")
	awaitAnswer(t, c, "client", app, "SELECT current_user", "app")
	assert.Equal(t, second, poolerPods(t, c))
}

// transfers are transactions of two rows, with a wait between those. Their clients reconnect only if BEGIN fails.
type transfers struct {
	commits, reconnects atomic.Int64
	// stop returns every other failure.
	stop func() error
}

func startTransfers(t *testing.T, c *kube.Client, service string) *transfers {
	t.Helper()
	asClient(t, c, "pg-app", "CREATE TABLE transfers (amount int)")
	uri := fmt.Sprintf("postgres://app:%s@%s/app?sslmode=require",
		kube.Await(t, c, mc.Secrets, "pg-app").Data["password"], kube.Await(t, c, mc.Services, service).Spec.ClusterIP)
	var clients sync.WaitGroup
	var isOver atomic.Bool
	load, failures := &transfers{}, make([]error, 4)
	for i := range failures {
		clients.Go(func() {
			for !isOver.Load() && failures[i] == nil {
				failures[i] = load.runSession(t.Context(), uri, &isOver)
			}
		})
	}
	load.stop = func() error {
		isOver.Store(true)
		clients.Wait()
		return errors.Join(failures...)
	}
	return load
}

func (l *transfers) runSession(ctx context.Context, uri string, isOver *atomic.Bool) error {
	conn, err := pgconn.Connect(ctx, uri)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for !isOver.Load() {
		if _, err := postgres.Rows(ctx, conn, "BEGIN"); err != nil {
			l.reconnects.Add(1)
			return ctx.Err()
		}
		_, debitErr := postgres.Rows(ctx, conn, "INSERT INTO transfers VALUES (-1)")
		_ = flow.Pause(ctx, 200*time.Millisecond)
		_, creditErr := postgres.Rows(ctx, conn, "INSERT INTO transfers VALUES (1)", "COMMIT")
		if err := errors.Join(debitErr, creditErr); err != nil {
			return err
		}
		l.commits.Add(1)
	}
	return nil
}
