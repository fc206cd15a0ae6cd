package instance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/pooler/pause"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// On loopback every replica seems to come from 127.0.0.1, so pg-1 is the only successor whose address a Pooler learns.
// It finds any other through the Service.

func (c cluster) askForSwitchover(from, to pod) {
	c.change(func(p pod) { p.Plan.Switchover = contract.Switchover{From: from.Instance, To: to.Instance} })
}

func (p pod) awaitPoolers(count int) {
	p.awaitValue("SELECT count(*) "+isWatching, strconv.Itoa(count))
}

func (p pod) signalManager(signal syscall.Signal) {
	require.NoError(p.t, p.Process.Process.Signal(signal))
}

// die also takes the Pod's role label off, as a successor does on a real API server.
func (p pod) die(postmaster int) {
	p.signalManager(syscall.SIGKILL)
	require.NoError(p.t, syscall.Kill(postmaster, syscall.SIGQUIT))
	p.Wait()
	require.NoError(p.t, os.Remove(filepath.Join(p.api.dir, p.Instance)))
}

// sessionNamed logs in as the application, and not through a Pooler.
func (p pod) sessionNamed(name string) *pgconn.PgConn {
	config, err := pgconn.ParseConfig(fmt.Sprintf("postgres://shop:secret@%s:%d/postgres", p.Host, p.PostgresPort))
	require.NoError(p.t, err)
	config.RuntimeParams["application_name"] = name
	conn, err := pgconn.ConnectConfig(p.t.Context(), config)
	require.NoError(p.t, err)
	p.t.Cleanup(func() { _ = conn.Conn().Close() })
	return conn
}

// hangingPooler is the session of one whose process has stopped answering.
func (p *pooler) hangingPooler(name string) {
	conn, err := p.connectToInstance(p.t.Context(), p.service.host)
	require.NoError(p.t, err)
	p.t.Cleanup(func() { _ = conn.Conn().Close() })
	_, err = postgres.Rows(p.t.Context(), conn, "SET application_name = '"+name+"'")
	require.NoError(p.t, err)
}

func TestAPoolersClientsNoticeNoSwitchover(t *testing.T) {
	pooled := newPooledCluster(t, 1)
	c, p := pooled.cluster, pooled.startPooler("rw", "transaction")
	t.Log("What an ordinary role calls its sessions counts for nothing")
	for _, name := range []string{contract.ManagerStops, contract.PoolerWatching, contract.PoolerAlert} {
		c[0].sessionNamed(name)
	}
	const verifier = "SELECT rolpassword FROM pg_authid WHERE rolname = 'shop'"
	salted := c[0].Value(verifier)
	l := p.startLoad(placeOrder)
	time.Sleep(2 * contract.PoolerLookInterval)
	assert.False(t, p.IsPaused())

	c.switchOver(c[0], c[1])
	l.requireUnharmed()
	assert.NotContains(t, c[0].Log(), "not waiting")

	t.Log("The way back does without the Service")
	c.awaitHealthy()
	p.service.isFrozen.Store(true)
	c.switchOver(c[1], c[0])
	l.requireUnharmed()
	assert.True(t, p.isRedirected())
	assert.Equal(t, salted, c[0].Value(verifier), "a new salt would void the keys that PgBouncer logs in with")
	l.stop()
	assert.Equal(t, fmt.Sprint(l.transactions.Load()), c[0].Value("SELECT count(*) FROM public.orders"))
}

func TestFullAPoolersClientsNoticeNoPlannedStop(t *testing.T) {
	pooled := newPooledCluster(t, 1)
	c, p := pooled.cluster, pooled.startPooler("rw", "transaction")
	l := p.startLoad(placeOrder)

	t.Log("A restart for a setting, after which PgBouncer goes back to the Service")
	c.change(func(p pod) { p.Spec.PostgreSQL.Parameters = map[string]string{"shared_buffers": "20MB"} })
	c[0].awaitValue("SHOW shared_buffers", "20MB")
	l.requireUnharmed()
	eventually(t, func() bool { return !p.isRedirected() })
	l.requireUnharmed()

	t.Log("Cold snapshots")
	c.stopForSnapshots(c[0], 5*time.Second)
	l.requireUnharmed()

	t.Log("A fence")
	c.fence("pg-1")
	c[0].awaitFenced()
	c.fence()
	l.requireUnharmed()

	t.Log("A new Pod that keeps the role. Its smart shutdown does not wait for the Pooler")
	c.awaitHealthy()
	c.change(func(p pod) { p.Plan.Stay, p.Spec.SmartShutdownTimeout = "pg-1", 600 })
	c[0].awaitApplied()
	c[0].Stop()
	c[0].start()
	l.requireUnharmed()

	t.Log("A deleted Pod, with synchronous replication")
	c.change(func(p pod) { p.Plan.Stay, p.Spec.PostgreSQL.Synchronous = "", &v1alpha1.Synchronous{Number: 1} })
	c[0].awaitApplied()
	c.awaitHealthy()
	c[0].Stop()
	c[1].awaitPrimary()
	c[0].start()
	l.requireUnharmed()
	l.stop()
	assert.Equal(t, fmt.Sprint(l.transactions.Load()), c[1].Value("SELECT count(*) FROM public.orders"))
}

func TestFullNeitherALongTransactionNorAHangingPoolerBlocksASwitchover(t *testing.T) {
	pooled := newPooledCluster(t, 1)
	c, p, sessions := pooled.cluster, pooled.startPooler("rw", "transaction"), pooled.startPooler("rw", "session")
	l := p.startLoad(placeOrder)
	p.hangingPooler(contract.PoolerWatching)
	p.hangingPooler(contract.PoolerAlert)
	short, long := p.client(placeOrder()[:2]...), p.client(placeOrder()[:2]...)
	idle := sessions.client("SELECT")

	c.askForSwitchover(c[0], c[1])
	eventually(t, p.IsPaused)
	_, err := postgres.Rows(t.Context(), short, "SELECT pg_sleep(1)", "COMMIT")
	require.NoError(t, err, "an open transaction may finish")
	newcomer := sessions.client("SELECT")
	c[1].awaitPrimary()
	l.requireUnharmed()

	_, err = postgres.Rows(t.Context(), long, "COMMIT")
	require.Error(t, err)
	_, err = postgres.Rows(t.Context(), idle, "SELECT")
	require.Error(t, err, "a session cannot move")
	_, err = postgres.Rows(t.Context(), newcomer, placeOrder()...)
	require.NoError(t, err)
	assert.Contains(t, c[0].Log(), "not waiting for a Pooler that does not answer")
	assert.Contains(t, c[0].Log(), "not waiting any longer for a Pooler")
}

func TestFullAPauseEndsInAFailoverIfThePrimaryDiesInIt(t *testing.T) {
	pooled := newPooledCluster(t, 1)
	c := pooled.cluster
	c.useShortLease()
	cannotRedirect := func(options *pause.Options) {
		redirect := options.Redirect
		options.Redirect = func(ctx context.Context, hosts []string) error {
			if len(hosts) > 0 {
				return errors.New("it checks the host's name")
			}
			return redirect(ctx, nil)
		}
	}
	p := pooled.startPooler("rw", "transaction", cannotRedirect)
	l := p.startLoad(placeOrder)
	// This keeps the manager waiting while the others are paused.
	p.hangingPooler(contract.PoolerAlert)
	postmaster := c[0].postmaster()

	c.askForSwitchover(c[0], c[1])
	c[0].awaitValue("SELECT count(*) FROM pg_stat_activity WHERE usename = 'shop'", "0")
	c[0].die(postmaster)
	c[1].awaitPrimary()
	l.requireUnharmed()

	t.Log("Without redirection, a restart is followed through the Service too")
	c.fence("pg-2")
	c[1].awaitFenced()
	c.fence()
	l.requireUnharmed()
}

func TestFullAPauseEndsByItselfButForTheUsers(t *testing.T) {
	pooled := newPooledCluster(t, 0)
	shortLimit := func(options *pause.Options) { options.Limit = 3 * time.Second }
	primary := pooled.cluster[0]
	p, ending := pooled.startPooler("rw", "transaction", shortLimit), pooled.startPooler("rw", "transaction")
	held := pooled.startPooler("rw", "transaction")
	l, heldLoad := p.startLoad(placeOrder), held.startLoad(placeOrder)
	require.NoError(t, held.SetPaused(t.Context(), true))
	p.hangingPooler(contract.PoolerAlert)

	t.Log("The manager freezes in its notice, and PostgreSQL runs on")
	pooled.fence("pg-1")
	eventually(t, func() bool { return p.IsPaused() && ending.IsPaused() })
	primary.signalManager(syscall.SIGSTOP)
	t.Cleanup(func() { primary.signalManager(syscall.SIGCONT) })
	l.requireUnharmed()
	time.Sleep(2 * contract.PoolerLookInterval)
	assert.False(t, p.IsPaused(), "one notice causes one pause")
	l.stop()

	t.Log("A Follower that ends takes its pause along")
	ending.stopFollower()
	ending.client("SELECT")

	t.Log("The user's pause outlasts the stop")
	before := heldLoad.transactions.Load()
	primary.signalManager(syscall.SIGCONT)
	primary.awaitFenced()
	pooled.fence()
	eventually(t, held.IsWatching)
	time.Sleep(time.Second)
	assert.Equal(t, before, heldLoad.transactions.Load())
	require.NoError(t, held.SetPaused(t.Context(), false))
	heldLoad.requireUnharmed()
}

func TestFullAPoolerFollowsAPrimaryThatFailsWhileItIsRedirected(t *testing.T) {
	pooled := newPooledCluster(t, 1)
	c := pooled.cluster
	c.useShortLease()
	p := pooled.startPooler("rw", "transaction")
	c.switchOver(c[0], c[1])
	c.awaitHealthy()
	c[1].awaitPoolers(1)
	p.service.isFrozen.Store(true)
	c.switchOver(c[1], c[0])
	eventually(t, p.isRedirected)
	c.awaitHealthy()

	postmaster := c[0].postmaster()
	c[0].die(postmaster)
	c.change(func(p pod) { p.Plan.Switchover = contract.Switchover{} })
	c[1].awaitPrimary()
	p.startLoad(placeOrder)
	assert.False(t, p.isRedirected())
}

func TestFullARedirectionThatGotNoAnswerIsUndone(t *testing.T) {
	pooled := newPooledCluster(t, 0)
	var wasRedirected atomic.Bool
	p := pooled.startPooler("rw", "transaction", func(options *pause.Options) {
		redirect := options.Redirect
		options.Redirect = func(ctx context.Context, hosts []string) error {
			if err := redirect(ctx, hosts); err != nil || len(hosts) == 0 {
				return err
			}
			wasRedirected.Store(true)
			return context.DeadlineExceeded
		}
	})
	pooled.change(func(p pod) { p.Spec.PostgreSQL.Parameters = map[string]string{"shared_buffers": "20MB"} })
	eventually(t, func() bool { return wasRedirected.Load() && !p.IsPaused() })
	assert.False(t, p.isRedirected())
}

func TestFullReadersLeaveAReplicaThatWasPromoted(t *testing.T) {
	pooled := newPooledCluster(t, 1)
	c, reader := pooled.cluster, pooled.startPooler("ro", "transaction").client("SELECT")
	c.switchOver(c[0], c[1])
	eventually(t, func() bool {
		rows, err := postgres.Rows(t.Context(), reader, "SELECT pg_is_in_recovery()")
		return assert.NoError(t, err) && rows[0][0] == "t"
	})
}

func TestFullReadersNoticeNoRestartOfAReplica(t *testing.T) {
	pooled := newPooledCluster(t, 2)
	c := pooled.cluster
	replicas, all := pooled.startPooler("ro", "transaction"), pooled.startPooler("r", "transaction")
	loads := []*load{replicas.startLoad(countOrders), all.startLoad(countOrders)}
	requireUnharmed := func() {
		t.Helper()
		for _, l := range loads {
			l.requireUnharmed()
		}
	}

	t.Log("The other replica takes the clients, and then there is none")
	for _, replica := range c[1:] {
		replica.awaitPoolers(2)
	}
	c[1].Stop()
	requireUnharmed()
	c[2].Stop()
	assert.True(t, replicas.IsPaused())
	loads[1].requireUnharmed()
	c[1].start()
	c[2].start()
	requireUnharmed()

	t.Log("A switchover")
	c.awaitHealthy()
	c[0].awaitPoolers(1)
	c.switchOver(c[0], c[1])
	c.awaitHealthy()
	requireUnharmed()
}

func TestFullAClusterWithoutAPoolerLooksForNoneBeforeItStops(t *testing.T) {
	for name, hasPoolers := range map[string]bool{"with Poolers": true, "without": false} {
		t.Run(name, func(t *testing.T) {
			p := newPod(t)
			p.Plan.Restart = p.Instance
			p.Plan.Poolers.Exist = hasPoolers
			// The manager's sessions turn log_statement off.
			p.Spec.PostgreSQL.Parameters = map[string]string{"auto_explain.log_min_duration": "0"}
			p.WriteInput()
			require.Zero(t, p.Do("init"))
			require.Empty(t, p.run())
			p.Stop()
			assert.Equal(t, hasPoolers, strings.Contains(p.Log(), contract.PoolerWatching))
		})
	}
}
