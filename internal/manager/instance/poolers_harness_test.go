package instance

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/pooler/pause"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/testing/pgtest"
	"github.com/statehook/statehook/internal/testing/pkitest"
	"github.com/statehook/statehook/internal/testing/sqltest"
	"github.com/statehook/statehook/internal/testing/testproc"
)

// pooledCluster is a cluster that lets Poolers in.
type pooledCluster struct {
	cluster
	login     pkitest.Pair
	pgbouncer string
	// services counts the loopback addresses that were given out.
	services int
}

func newPooledCluster(t *testing.T, replicas int) *pooledCluster {
	t.Helper()
	pgbouncer := filepath.Join(sqltest.NewerPgBouncerBin(t), "pgbouncer")
	p := newPod(t)
	issuer := pkitest.Issuer{Now: time.Now(), Rand: rand.Reader}
	authority, err := issuer.NewAuthority("test")
	require.NoError(t, err)
	server, serverErr := issuer.Server(authority, pkitest.Pair{}, []string{"pg-rw"})
	replica, replicaErr := issuer.Client(authority, pkitest.Pair{}, contract.ReplicationRole)
	login, loginErr := issuer.Client(authority, pkitest.Pair{}, contract.PoolerRole)
	require.NoError(t, errors.Join(serverErr, replicaErr, loginErr))
	p.Files[contract.CAFile] = authority.Cert
	p.Files[contract.CertFile], p.Files[contract.KeyFile] = server.Cert, server.Key
	p.Files[contract.ReplicationCertFile], p.Files[contract.ReplicationKeyFile] = replica.Cert, replica.Key
	p.Plan.Restart = p.Instance
	p.Plan.Poolers.Exist = true
	// The clients are the application's owner, whose password each new primary checks.
	p.Spec.Bootstrap.InitDB.Owner = "shop"
	p.Files[contract.PasswordFile] = []byte("secret")
	p.WriteInput()
	require.Zero(t, p.Do("init"))
	require.Empty(t, p.run())
	require.NoError(t, p.Execute(t.Context(),
		"CREATE TABLE public.orders (id bigint PRIMARY KEY)",
		"GRANT ALL ON public.orders TO shop"))
	p.InstallManager()
	return &pooledCluster{cluster: cluster{p}.grow(replicas), login: login, pgbouncer: pgbouncer}
}

// service stands in for a Service. It follows the Pods' role labels late, as kube-proxy does.
type service struct {
	host string
	// isFrozen keeps it from following them at all.
	isFrozen  atomic.Bool
	endpoints atomic.Pointer[[]string]
}

func (c *pooledCluster) startService(poolerType string) *service {
	t, port := c.cluster[0].t, strconv.Itoa(c.cluster[0].PostgresPort)
	c.services++
	s := &service{host: fmt.Sprint("127.0.0.", 100+c.services)}
	listener, err := net.Listen("tcp", net.JoinHostPort(s.host, port))
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	follow := func() {
		var endpoints []string
		for _, p := range c.cluster {
			var state published
			_ = p.api.read(p.Instance, &state)
			isPrimary, isReplica := state.Role == contract.Primary, state.Role == contract.Replica
			if isPrimary && poolerType != "ro" || isReplica && poolerType != "rw" {
				endpoints = append(endpoints, net.JoinHostPort(p.Host, port))
			}
		}
		s.endpoints.Store(&endpoints)
	}
	follow()
	go func() {
		for flow.Pause(t.Context(), time.Second) == nil {
			if !s.isFrozen.Load() {
				follow()
			}
		}
	}()
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go s.forward(client)
		}
	}()
	return s
}

func (s *service) forward(client net.Conn) {
	defer client.Close()
	endpoints := *s.endpoints.Load()
	if len(endpoints) == 0 {
		return
	}
	server, err := net.Dial("tcp", endpoints[mathrand.N(len(endpoints))])
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, client)
	}()
	_, _ = io.Copy(client, server)
}

// pooler is a real PgBouncer with its [pause.Follower].
type pooler struct {
	*pause.Follower
	t       *testing.T
	service *service
	program string
	dir     string
	port    int
	// serverPort is PostgreSQL's.
	serverPort int
	poolMode   string
	// hosts is what PgBouncer connects to.
	hosts atomic.Pointer[string]
	// stopFollower returns once that has ended.
	stopFollower func()
}

// startPooler returns once the Pooler watches an instance.
func (c *pooledCluster) startPooler(poolerType, poolMode string, edits ...func(*pause.Options)) *pooler {
	first := c.cluster[0]
	t := first.t
	p := &pooler{
		t: t, program: c.pgbouncer, service: c.startService(poolerType), dir: pgtest.TempDir(t),
		port: testproc.FreePort(t), serverPort: first.PostgresPort, poolMode: poolMode,
	}
	require.NoError(t, errors.Join(
		p.write("ca.crt", string(first.Files[contract.CAFile])),
		p.write("tls.crt", string(c.login.Cert)),
		p.write("tls.key", string(c.login.Key)),
		p.write("users", `"admin" "secret"`+"\n"+`"`+contract.PoolerRole+`" ""`+"\n"),
		p.configure(nil)))
	p.startPgBouncer()

	options := pause.Options{
		Service: p.service.host, Type: poolerType,
		Connect: p.connectToInstance, Console: p.console, Redirect: p.redirect,
	}
	for _, edit := range edits {
		edit(&options)
	}
	p.Follower = pause.New(options)
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { p.Run(ctx) })
	p.stopFollower = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(p.stopFollower)
	eventually(t, p.IsWatching)
	return p
}

func eventually(t *testing.T, isTrue func() bool) {
	t.Helper()
	require.Eventually(t, isTrue, pgtest.Patience, 10*time.Millisecond)
}

func (p *pooler) write(name, content string) error {
	path := filepath.Join(p.dir, name)
	return errors.Join(os.WriteFile(path, []byte(content), 0o600), testproc.HandOver(path))
}

const pgbouncerConfig = `[databases]
* = host=%s port=%d auth_user=` + contract.PoolerRole + `
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
pool_mode = %s
admin_users = admin
auth_type = scram-sha-256
auth_file = users
auth_dbname = postgres
auth_query = ` + contract.LookupQuery + `
server_login_retry = 1
server_tls_sslmode = verify-ca
server_tls_ca_file = ca.crt
server_tls_cert_file = tls.crt
server_tls_key_file = tls.key
log_connections = 0
log_disconnections = 0
`

func (p *pooler) configure(hosts []string) error {
	if len(hosts) == 0 {
		hosts = []string{p.service.host}
	}
	list := strings.Join(hosts, ",")
	p.hosts.Store(&list)
	return p.write("pgbouncer.ini", fmt.Sprintf(pgbouncerConfig, list, p.serverPort, p.port, p.poolMode))
}

func (p *pooler) isRedirected() bool { return *p.hosts.Load() != p.service.host }

func (p *pooler) startPgBouncer() {
	var log strings.Builder
	cmd := testproc.Unprivileged(exec.Command(p.program, "pgbouncer.ini"))
	cmd.Dir, cmd.Stderr = p.dir, &log
	exited := testproc.Start(p.t, cmd)
	p.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-exited
		if p.t.Failed() {
			p.t.Log(log.String())
		}
	})
	eventually(p.t, func() bool { return p.command(p.t.Context(), "SHOW VERSION") == nil })
}

func (p *pooler) connect(ctx context.Context, user, database string) (*pgconn.PgConn, error) {
	uri := fmt.Sprintf("postgres://%s:secret@127.0.0.1:%d/%s?sslmode=disable", user, p.port, database)
	return pgconn.Connect(ctx, uri)
}

func (p *pooler) console(ctx context.Context) (*pgconn.PgConn, error) {
	return p.connect(ctx, "admin", "pgbouncer")
}

func (p *pooler) command(ctx context.Context, text string) error {
	console, err := p.console(ctx)
	if err != nil {
		return err
	}
	defer console.Close(ctx)
	_, err = postgres.Rows(ctx, console, text)
	return err
}

func (p *pooler) redirect(ctx context.Context, hosts []string) error {
	return errors.Join(p.configure(hosts), p.command(ctx, "RELOAD"))
}

func (p *pooler) connectToInstance(ctx context.Context, host string) (*pgconn.PgConn, error) {
	parameters := url.Values{
		"sslmode":     {"verify-ca"},
		"sslrootcert": {filepath.Join(p.dir, "ca.crt")},
		"sslcert":     {filepath.Join(p.dir, "tls.crt")},
		"sslkey":      {filepath.Join(p.dir, "tls.key")},
	}
	return pgconn.Connect(ctx,
		fmt.Sprintf("postgres://%s@%s:%d/postgres?%s", contract.PoolerRole, host, p.serverPort, parameters.Encode()))
}

// client is the application's session, in which the statements have run.
func (p *pooler) client(statements ...string) *pgconn.PgConn {
	conn, err := p.connect(p.t.Context(), "shop", "postgres")
	require.NoError(p.t, err)
	p.t.Cleanup(func() { _ = conn.Conn().Close() })
	_, err = postgres.Rows(p.t.Context(), conn, statements...)
	require.NoError(p.t, err)
	return conn
}

// load is clients that never try again. Most keep their session, and one logs in for each transaction.
type load struct {
	t            *testing.T
	transactions atomic.Int64
	failure      atomic.Pointer[error]
	stop         func()
}

var lastOrder atomic.Int64

func placeOrder() []string {
	return []string{"BEGIN", fmt.Sprintf("INSERT INTO orders VALUES (%d)", lastOrder.Add(1)), "COMMIT"}
}

func countOrders() []string { return []string{"BEGIN", "SELECT count(*) FROM orders", "COMMIT"} }

func (p *pooler) startLoad(transaction func() []string) *load {
	l := &load{t: p.t}
	ctx := p.t.Context()
	running, cancel := context.WithCancel(ctx)
	var clients sync.WaitGroup
	repeat := func(interval time.Duration, step func() error) {
		clients.Go(func() {
			for flow.Pause(running, interval) == nil {
				if err := step(); err != nil {
					l.failure.CompareAndSwap(nil, &err)
					return
				}
				l.transactions.Add(1)
			}
		})
	}
	for range 3 {
		conn := p.client()
		repeat(20*time.Millisecond, func() error {
			_, err := postgres.Rows(ctx, conn, transaction()...)
			return err
		})
	}
	repeat(200*time.Millisecond, func() error {
		conn, err := p.connect(ctx, "shop", "postgres")
		if err != nil {
			return err
		}
		defer conn.Close(ctx)
		_, err = postgres.Rows(ctx, conn, transaction()...)
		return err
	})
	l.stop = func() {
		cancel()
		clients.Wait()
	}
	p.t.Cleanup(l.stop)
	l.requireUnharmed()
	return l
}

// requireUnharmed waits until transactions get through again. None may have failed so far.
func (l *load) requireUnharmed() {
	l.t.Helper()
	enough := l.transactions.Load() + 20
	eventually(l.t, func() bool { return l.transactions.Load() >= enough || l.failure.Load() != nil })
	if failure := l.failure.Load(); failure != nil {
		require.NoError(l.t, *failure)
	}
}
