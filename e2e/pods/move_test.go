//go:build e2e

package pods

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/e2e/kube"
	"github.com/statehook/statehook/internal/testing/manual"
	mc "github.com/statehook/statehook/metacontroller"
)

const (
	oldCluster = "clusters.postgresql.cnpg.io/old"

	// oldCompanions stand beside a cluster that is in use. CloudNativePG cannot run the node's image of PgBouncer.
	oldCompanions = `
---
{apiVersion: v1, kind: Secret, metadata: {name: dante}, type: kubernetes.io/basic-auth,
  stringData: {username: dante, password: inferno}}
---
apiVersion: postgresql.cnpg.io/v1
kind: Database
metadata: {name: orders}
spec: {cluster: {name: old}, name: orders, owner: app, extensions: [{name: pg_trgm}]}
---
apiVersion: postgresql.cnpg.io/v1
kind: Publication
metadata: {name: old-all}
spec: {cluster: {name: old}, name: everything, dbname: orders, target: {allTables: true}}
---
apiVersion: postgresql.cnpg.io/v1
kind: ScheduledBackup
metadata: {name: old}
spec: {cluster: {name: old}, schedule: "0 0 3 29 2 *"}
---
apiVersion: postgresql.cnpg.io/v1
kind: Pooler
metadata: {name: old-pooler}
spec: {cluster: {name: old}, instances: 0, pgbouncer: {image: %q}}
`
	// catalogs sums up what an operator could change in a server.
	catalogs = `SELECT (SELECT md5(string_agg(a::text, '' ORDER BY oid)) FROM pg_authid a),
  (SELECT string_agg(datname, ' ' ORDER BY oid) FROM pg_database),
  (SELECT string_agg(slot_name, ' ' ORDER BY 1) FROM pg_replication_slots),
  (SELECT count(*) FROM pg_proc), (SELECT count(*) FROM pg_db_role_setting)`
)

// mover follows docs/move.md, from CloudNativePG's cluster old to the Cluster pg.
type mover struct {
	c *kube.Client
	// directory has the program statehook, the kubeconfig, and what the commands write.
	directory string
	ledger    *ledger
}

// startOldCluster runs CloudNativePG's cluster with further fields, and a client that writes to it.
func startOldCluster(t *testing.T, c *kube.Client, fields, companions string) *mover {
	t.Helper()
	// On a busy node, the usual probes would have CloudNativePG fail over.
	const patient = "{timeoutSeconds: 30, failureThreshold: 30}"
	manifests := fmt.Sprintf("---\n{apiVersion: %s, kind: Cluster, metadata: {name: old}, spec: {imageName: %q, "+
		"probes: {liveness: "+patient+", readiness: "+patient+"}, %s}}%s",
		cloudNativePG.apiVersion, image("statehook-postgres:17"), fields, companions)
	applyOnceAdmitted(t, c, manifests)
	m := &mover{c: c, directory: t.TempDir()}
	build := exec.CommandContext(t.Context(), "go", "build", "-o", m.directory, "./cmd/statehook")
	build.Dir = kube.RepositoryPath()
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)
	config := c.Kubectl(t, "config", "view", "--minify", "--flatten")
	require.NoError(t, os.WriteFile(filepath.Join(m.directory, "kubeconfig"), []byte(config), 0o600))
	m.shell(t, "kubectl config set-context --current --namespace "+c.Namespace)

	c.Kubectl(t, "wait", oldCluster, "--for=condition=Ready", "--timeout", kube.Patience.String())
	m.run(t, "kind: Service")
	m.startWriting(t)
	return m
}

func (m *mover) startWriting(t *testing.T) {
	t.Helper()
	mustSQL(t, m.c, "old-1", "app", "CREATE TABLE ledger (id bigint PRIMARY KEY); GRANT ALL ON ledger TO app")
	m.ledger = &ledger{c: m.c, login: url.UserPassword("app", m.password(t, "old-app"))}
	address := kube.Await(t, m.c, mc.Services, "database").Spec.ClusterIP
	ctx, cancel := context.WithCancel(t.Context())
	var client sync.WaitGroup
	client.Go(func() { m.ledger.write(ctx, address, true) })
	m.ledger.stop = func() {
		cancel()
		client.Wait()
	}
	t.Cleanup(m.ledger.stop)
	m.ledger.awaitAck(t, time.Now(), 0)
}

func (m *mover) password(t *testing.T, secret string) string {
	t.Helper()
	return string(kube.Await(t, m.c, mc.Secrets, secret).Data["password"])
}

// run takes the page's block of commands that holds a text.
func (m *mover) run(t *testing.T, holding string) {
	t.Helper()
	const page = "docs/move.md"
	m.shell(t, manual.Script(t, page, "OLD=old")+manual.Script(t, page, holding))
}

func (m *mover) shell(t *testing.T, script string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), kube.Patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "bash", "-euo", "pipefail", "-c", script)
	cmd.Dir = m.directory
	cmd.WaitDelay = time.Second
	cmd.Env = append(os.Environ(), "PATH="+m.directory+":"+os.Getenv("PATH"),
		"KUBECONFIG="+filepath.Join(m.directory, "kubeconfig"))
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s\n%s", script, output)
}

func (m *mover) startReplica(t *testing.T) {
	t.Helper()
	m.run(t, "create secret")
	m.run(t, "--move-to")
	m.run(t, "condition=Ready")
}

// swap runs a block that changes the primary, and returns for how long writes stopped.
func (m *mover) swap(t *testing.T, holding string) (pause time.Duration) {
	t.Helper()
	before := m.ledger.awaitAck(t, time.Now(), 0)
	m.run(t, holding)
	m.ledger.awaitAck(t, time.Now(), before.timeline+1)
	acks := m.ledger.those(func(row ack) bool { return row.id >= before.id })
	for i := 1; i < len(acks); i++ {
		pause = max(pause, acks[i].acked.Sub(acks[i-1].acked))
	}
	t.Logf("%s: writes stopped for %s", holding, pause.Round(10*time.Millisecond))
	return pause
}

func (m *mover) requireLogins(t *testing.T, host string, passwords map[string]string) {
	t.Helper()
	for role, password := range passwords {
		login := url.URL{Scheme: "postgres", User: url.UserPassword(role, password), Host: host, Path: "app"}
		assert.Equal(t, role, mustSQL(t, m.c, "pg-1", login.String(), "SELECT current_user"))
	}
}

func TestFullMoveFromCloudNativePG(t *testing.T) {
	requireNode(t)
	installCloudNativePG(t)
	t.Run("there, back and there again", testMoveThereAndBack)
	t.Run("given up", testMoveGivenUp)
}

func testMoveThereAndBack(t *testing.T) {
	t.Parallel()
	c := newNamespace(t, "move")
	store := startS3(t, c)
	// CloudNativePG would take the key's line break for a part of it.
	c.Kubectl(t, "patch", "secret", "s3", "-p", `{"stringData": {"key": "`+s3SecretKey+`"}}`)
	m := startOldCluster(t, c, `instances: 2, storage: {size: 2Gi}, enableSuperuserAccess: true,
  tablespaces: [{name: cold, storage: {size: 1Gi}}], postgresql: {parameters: {max_connections: "120"}},
  managed: {roles: [{name: dante, login: true, passwordSecret: {name: dante}}]},
  backup: {barmanObjectStore: `+store+"}", fmt.Sprintf(oldCompanions, pgbouncerImage))
	awaitAnswer(t, c, "old-1", "postgres", "SELECT count(*) FROM pg_proc WHERE proname = 'user_search'", "1")
	awaitAnswer(t, c, "old-1", "orders", "SELECT pubname FROM pg_publication", "everything")
	awaitAnswer(t, c, "old-1", "postgres", "SELECT archived_count > 0 FROM pg_stat_archiver", "t")
	mustSQL(t, c, "old-1", "app",
		"CREATE ROLE virgil LOGIN PASSWORD 'aeneid'; CREATE TABLE frozen TABLESPACE cold AS SELECT 'ice'")
	passwords := map[string]string{
		"app": m.password(t, "old-app"), "postgres": m.password(t, "old-superuser"),
		"dante": "inferno", "virgil": "aeneid",
	}
	oldState := func() string {
		return c.Kubectl(t, "get", oldCluster, "-o=jsonpath={.spec}") + mustSQL(t, c, "old-1", "postgres", catalogs)
	}
	unchanged := oldState()

	m.startReplica(t)
	c.Kubectl(t, "patch", "poolers.statehook.dev/pg-pooler", "--type=merge", "--patch", "spec: {instances: 1}")
	assert.Equal(t, unchanged, oldState())
	m.swap(t, "cut_over")
	m.ledger.requireWhole(t)
	m.shell(t, "kubectl wait --filename pg.yaml --for condition=Ready --timeout 3m")
	m.requireLogins(t, "pg-rw", passwords)
	m.requireLogins(t, "pg-pooler", map[string]string{"app": passwords["app"]})
	assert.Equal(t, "ice", mustSQL(t, c, "pg-2", "app", "TABLE frozen"))

	m.run(t, "externalClusters:")
	written := m.ledger.awaitAck(t, time.Now(), 0).id
	awaitAnswer(t, c, "old-1", "app", fmt.Sprint("SELECT count(*) FROM ledger WHERE id = ", written), "1")
	m.swap(t, "go_back")
	c.AwaitReady(t, clusters, "pg")
	m.swap(t, "cut_over")

	m.run(t, "replica: null")
	c.AwaitGone(t, mc.Secrets.Resource, "old-app")
	c.AwaitReady(t, clusters, "pg")
	m.ledger.requireWhole(t)
	m.requireLogins(t, "pg-rw", passwords)
}

func testMoveGivenUp(t *testing.T) {
	t.Parallel()
	c := newNamespace(t, "move")
	m := startOldCluster(t, c, "instances: 1, "+oneGi, "")
	unchanged := mustSQL(t, c, "old-1", "postgres", catalogs)
	m.startReplica(t)
	m.swap(t, "cut_over")
	kept := m.ledger.those(func(row ack) bool { return row.timeline == 1 })

	m.run(t, "--cascade=foreground")
	assert.EqualValues(t, 1, m.ledger.timeline(t), "the old cluster takes writes again")
	assert.Equal(t, unchanged, mustSQL(t, c, "old-1", "postgres", catalogs))
	assert.Equal(t, "t", mustSQL(t, c, "old-1", "app",
		fmt.Sprintf("SELECT count(*) >= %d FROM ledger WHERE id <= %d", len(kept), kept[len(kept)-1].id)))
}

func TestBenchMoveFromCloudNativePG(t *testing.T) {
	requireNode(t)
	installCloudNativePG(t)
	// A step of pgbench's scale is 15 MB.
	for _, scale := range []int{3, 33} {
		t.Run(fmt.Sprint("scale ", scale), func(t *testing.T) {
			c := newNamespace(t, "move")
			m := startOldCluster(t, c, "instances: 1, storage: {size: 3Gi}", "")
			c.Kubectl(t, "exec", "old-1", "--", "pgbench", "--initialize", fmt.Sprint("--scale=", scale), "app")
			t.Log("The data has", mustSQL(t, c, "old-1", "app", "SELECT pg_size_pretty(pg_database_size('app'))"))
			m.startReplica(t)
			go func() {
				// The cut-over ends this load.
				_, _ = c.Try(t.Context(), "", "exec", "old-1", "--", "pgbench", "--client=2", "--time=600", "app")
			}()
			awaitAnswer(t, c, "pg-1", "app", "SELECT count(*) > 2000 FROM pgbench_history", "t")
			assert.LessOrEqual(t, m.swap(t, "cut_over"), 10*time.Second)
			m.ledger.requireWhole(t)
		})
	}
}
