package pooler

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/election"
	"github.com/statehook/statehook/internal/manager/instance"
	"github.com/statehook/statehook/internal/manager/job/bootstrap"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/testing/pgtest"
	"github.com/statehook/statehook/internal/testing/pkitest"
	"github.com/statehook/statehook/internal/testing/sqltest"
	"github.com/statehook/statehook/internal/testing/testproc"
)

// Where a Pooler's test Pod has its input and its report.
const (
	inputDir   = "/pooler"
	reportFile = "report"
)

func TestMain(m *testing.M) {
	pgtest.Main(m, map[string]pgtest.Command{
		"init": bootstrap.Init,
		"instance": func(ctx context.Context, layout postgres.Layout) error {
			return instance.Run(ctx, layout, instance.Pod{UID: layout.Root, Address: layout.Host}, &loneInstance{})
		},
		"pooler": func(ctx context.Context, layout postgres.Layout) error {
			return Run(ctx, Pod{
				InputDir:        layout.Path(inputDir),
				RunDir:          layout.Path(contract.ScratchMount),
				Address:         layout.Host,
				Port:            layout.PostgresPort,
				ServerPort:      layout.PostgresPort,
				StatusPort:      layout.StatusPort,
				MetricsPort:     layout.MetricsPort,
				StartParameters: map[string]string{"listen_backlog": "64"},
				GracePeriod:     6 * time.Second,
			}, withoutWatch{layout.Path(reportFile)})
		},
	})
}

// loneInstance is the API server of a Cluster with one instance.
type loneInstance struct {
	mutex sync.Mutex
	lease election.Lease
}

func (k *loneInstance) ReadLease(context.Context) (election.Lease, error) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return k.lease, nil
}

func (k *loneInstance) WriteLease(_ context.Context, _ string, record election.Record) (string, error) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.lease = election.Lease{Record: record, Version: rand.Text()}
	return k.lease.Version, nil
}

func (*loneInstance) ReadReport(context.Context, string) (contract.Report, error) {
	return contract.Report{}, nil
}

func (*loneInstance) ReadConditions(context.Context, string) (contract.PodConditions, error) {
	return contract.PodConditions{}, nil
}

func (*loneInstance) WatchLease(context.Context, func()) error               { return errors.ErrUnsupported }
func (*loneInstance) Publish(context.Context, string, contract.Report) error { return nil }
func (*loneInstance) IsDeleted(context.Context) (bool, error)                { return false, nil }
func (*loneInstance) Unlabel(context.Context, string) error                  { return nil }
func (*loneInstance) Emit(context.Context, instance.Event) error             { return nil }

// withoutWatch leaves the manager with the mounted files, and keeps its report in a file.
type withoutWatch struct{ report string }

func (withoutWatch) Input(context.Context) (contract.Input, error) { return nil, errors.ErrUnsupported }
func (withoutWatch) WatchInput(context.Context, func()) error      { return errors.ErrUnsupported }

func (k withoutWatch) Publish(_ context.Context, report contract.PoolerReport) error {
	return disk.Write(k.report, []byte(report.String()))
}

// site is a Cluster's one instance, run by its real manager, with the authority of all certificates.
type site struct {
	*pgtest.Pod
	authority pkitest.Pair
}

var issuer = pkitest.Issuer{Now: time.Now(), Rand: rand.Reader}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newSite(t *testing.T) site {
	t.Helper()
	sqltest.NewerPgBouncerBin(t)
	s := site{Pod: pgtest.NewPod(t), authority: must(issuer.NewAuthority("test"))}
	server := must(issuer.Server(s.authority, pkitest.Pair{}, []string{"pg-rw"}))
	s.Files[contract.CAFile] = s.authority.Cert
	s.Files[contract.CertFile], s.Files[contract.KeyFile] = server.Cert, server.Key
	s.Plan.Poolers.Exist = true
	s.Spec.PostgreSQL.PgHBA = []string{"hostssl all certified all md5"}
	s.WriteInput()
	require.Zero(t, s.Do("init"))
	s.Start("instance")
	eventually(t, func(c *assert.CollectT) {
		assert.NoError(c, s.Execute(t.Context(), "SELECT 'pg_catalog.user_search'::regproc"))
	})
	return s
}

func eventually(t *testing.T, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, pgtest.Patience, 20*time.Millisecond)
}

// poolerPod is a Pooler's, on another loopback address.
type poolerPod struct {
	*pgtest.Pod
	t        *testing.T
	settings contract.PoolerSettings
	files    contract.Input
}

// newPooler has the input that the hooks would give it, and does not run yet.
func (s site) newPooler(t *testing.T, serial int) *poolerPod {
	t.Helper()
	shown := must(issuer.Server(s.authority, pkitest.Pair{}, []string{fmt.Sprint("127.0.0.", serial)}))
	role := must(issuer.Client(s.authority, pkitest.Pair{}, contract.PoolerRole))
	p := &poolerPod{
		Pod: s.SiblingIn(t, serial),
		t:   t,
		settings: contract.PoolerSettings{
			Host: s.Host, Type: "rw", PoolMode: "transaction",
			LookupUser: contract.PoolerRole, LookupQuery: contract.LookupQuery,
		},
		files: contract.Input{
			contract.CAFile: s.authority.Cert, contract.ServerCAFile: s.authority.Cert,
			contract.CertFile: shown.Cert, contract.KeyFile: shown.Key,
			contract.PoolerCertFile: role.Cert, contract.PoolerKeyFile: role.Key,
			contract.LookupCertFile: role.Cert, contract.LookupKeyFile: role.Key,
		},
	}
	p.MetricsPort = testproc.FreePort(t)
	p.Env = []string{"PATH=" + sqltest.NewerPgBouncerBin(t)}
	return p
}

// mount replaces the files as the kubelet does.
func (p *poolerPod) mount() {
	p.files[contract.PoolerSettingsFile] = must(json.Marshal(p.settings))
	version := ".." + rand.Text()
	for name, content := range p.files {
		p.Write(filepath.Join(inputDir, version, name), content)
	}
	require.NoError(p.t, os.Symlink(version, p.Path(inputDir, "..new")))
	require.NoError(p.t, os.Rename(p.Path(inputDir, "..new"), p.Path(inputDir, "..data")))
}

func (p *poolerPod) run() contract.PoolerReport {
	p.mount()
	require.NoError(p.t, os.RemoveAll(p.Path(reportFile)))
	p.Start("pooler")
	return p.awaitVerdict()
}

func (p *poolerPod) apply() contract.PoolerReport {
	p.mount()
	return p.awaitVerdict()
}

func (p *poolerPod) awaitVerdict() contract.PoolerReport {
	hash := p.files.Hash()
	return p.await(func(report contract.PoolerReport) bool {
		hasVerdict := report.LoginsWork || report.LoginProblem+report.Refusal != "" || p.settings.Paused
		return report.Applied == hash && hasVerdict
	})
}

func (p *poolerPod) await(awaited func(contract.PoolerReport) bool) (report contract.PoolerReport) {
	eventually(p.t, func(c *assert.CollectT) {
		report = contract.PoolerReport{}
		content, _ := os.ReadFile(p.Path(reportFile))
		require.NoError(c, json.Unmarshal(content, &report))
		require.True(c, awaited(report), "%+v", report)
	})
	return report
}

// login verifies the Pooler's certificate in full.
func (p *poolerPod) login(user, password, database string) (*pgconn.PgConn, error) {
	config := must(pgconn.ParseConfig(fmt.Sprintf("host=%s port=%d sslmode=verify-full sslrootcert=%s",
		p.Host, p.PostgresPort, p.Path(inputDir, "..data", contract.CAFile))))
	config.User, config.Password, config.Database = user, password, database
	conn, err := pgconn.ConnectConfig(p.t.Context(), config)
	if err == nil {
		p.t.Cleanup(func() { _ = conn.Conn().Close() })
	}
	return conn, err
}

func (p *poolerPod) loginAsApp() *pgconn.PgConn {
	conn, err := p.login(pgtest.AppName, pgtest.Password, pgtest.AppName)
	require.NoError(p.t, err)
	return conn
}

func (p *poolerPod) isReady() bool {
	response, err := http.Get("http://" + p.Host + ":" + strconv.Itoa(p.StatusPort) + "/readyz")
	require.NoError(p.t, err)
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

func value(t *testing.T, conn *pgconn.PgConn, query string) string {
	t.Helper()
	rows, err := postgres.Rows(t.Context(), conn, query)
	require.NoError(t, err)
	require.Len(t, rows, 1)
	return rows[0][0]
}
