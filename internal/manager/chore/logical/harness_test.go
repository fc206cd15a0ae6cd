package logical_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/chore/logical"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/testing/pgtest"
	"github.com/statehook/statehook/internal/testing/sqltest"
	"github.com/statehook/statehook/internal/testing/testproc"
)

const (
	password = `se:cr\et 'one'`
	// odd is a name that only quoting lets through.
	odd = `it's "odd"; --`
)

var passwordRef = v1alpha1.KeyRef{Name: "source", Key: "password"}

func TestPublicationsAndSubscriptions(t *testing.T) {
	sqltest.Each(t, sqltest.PostgresEngines[:1], runScenarios)
}

func TestFullPublicationsAndSubscriptionsOnOtherVersions(t *testing.T) {
	sqltest.Each(t, sqltest.PostgresEngines[1:], runScenarios)
}

// runScenarios has one server for all. Each scenario publishes in one database, and subscribes in another.
func runScenarios(t *testing.T, server *sqltest.Server) {
	t.Helper()
	shared := newServer(t, server)
	for name, scenario := range map[string]func(*site){
		"targets":    testTargets,
		"ownership":  testPublicationOwnership,
		"replicates": testReplication,
		"edits":      testEdits,
		"adoption":   testAdoption,
		"trouble":    testTrouble,
		"cutoff":     testCutOff,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scenario(shared.newSite(t, name))
		})
	}
}

type server struct {
	*sqltest.Server
	layout postgres.Layout
	major  int
}

func newServer(t *testing.T, started *sqltest.Server) server {
	t.Helper()
	layout := postgres.Layout{Root: pgtest.TempDir(t), Instance: "pg-1", PostgresPort: started.Port}
	for _, dir := range []string{layout.Path(contract.SocketDir), filepath.Dir(layout.Passfile("any"))} {
		require.NoError(t, os.MkdirAll(dir, 0o755))
		require.NoError(t, testproc.HandOver(dir))
	}
	started.Exec(t, "CREATE ROLE postgres LOGIN SUPERUSER")
	started.SetHBA(t, "local all postgres trust\nhost all all all md5")
	started.Restart(t, "--unix_socket_directories="+layout.Path(contract.SocketDir), "--wal_level=logical",
		"--max_replication_slots=40", "--max_wal_senders=40", "--max_worker_processes=44",
		"--max_logical_replication_workers=40", "--wal_retrieve_retry_interval=100ms", "--wal_writer_delay=10ms",
		"--statement_timeout=2min")
	var major int
	_, err := fmt.Sscan(sqltest.Value(t, started.SuperuserURL,
		"SELECT current_setting('server_version_num')::int / 10000"), &major)
	require.NoError(t, err)
	return server{started, layout, major}
}

// site is one scenario's two databases, and the input that the manager would have.
type site struct {
	server
	t *testing.T
	// name is that of the publisher's database and role, of the external cluster, and of the subscription.
	name  string
	input *postgres.Input
}

func (s server) newSite(t *testing.T, name string) *site {
	t.Helper()
	s.Exec(t, "CREATE DATABASE "+name+" TEMPLATE template0", "CREATE DATABASE "+name+"_sink TEMPLATE template0",
		"CREATE ROLE "+name+" LOGIN SUPERUSER PASSWORD "+pgtext.Literal(password))
	input := &postgres.Input{Files: contract.Input{}}
	input.Spec.ExternalClusters = []v1alpha1.ExternalCluster{{
		Name:     name,
		Password: &passwordRef,
		ConnectionParameters: map[string]string{
			"host": "127.0.0.1", "port": fmt.Sprint(s.Port), "user": name, "dbname": name,
		},
	}}
	created := &site{s, t, name, input}
	created.setPassword("\ufeff" + password + "\r\n")
	return created
}

// setPassword writes the file itself, because the test's server runs as another user.
func (s *site) setPassword(content string) {
	s.input.Files[contract.SecretFile(passwordRef)] = []byte(content)
	require.NoError(s.t, s.layout.WritePassfile(&s.input.Spec.ExternalClusters[0], s.input.Files))
	require.NoError(s.t, testproc.HandOver(s.layout.Passfile(s.name)))
}

func (s *site) setConnection(parameter string, value any) {
	s.input.Spec.ExternalClusters[0].ConnectionParameters[parameter] = fmt.Sprint(value)
}

// sql returns the last statement's rows, as one line.
func (s *site) sql(database string, statements ...string) string {
	s.t.Helper()
	rows, err := s.layout.Session(s.t.Context(), database, map[string]string{"search_path": "public"}, statements...)
	require.NoError(s.t, err)
	var cells []string
	for _, row := range rows {
		cells = append(cells, row...)
	}
	return strings.Join(cells, " ")
}

func (s *site) source(statements ...string) string { return s.sql(s.name, statements...) }
func (s *site) sink(statements ...string) string   { return s.sql(s.name+"_sink", statements...) }

func (s *site) both(statements ...string) {
	s.source(statements...)
	s.sink(statements...)
}

// publishItems makes the table items on both sides, and the publication pub with one row.
func (s *site) publishItems() {
	s.both("CREATE TABLE items (id int PRIMARY KEY)")
	s.source("INSERT INTO items VALUES (1)", "CREATE PUBLICATION pub FOR TABLE items")
}

func (s *site) awaitRows(table, want string) {
	s.t.Helper()
	require.EventuallyWithT(s.t, func(t *assert.CollectT) {
		assert.Equal(t, want, s.sink("SELECT id FROM "+table+" ORDER BY id"))
	}, pgtest.Patience, 20*time.Millisecond)
}

// slot returns a column of the subscription's slot, or "" if there is none.
func (s *site) slot(column string) string {
	return s.source("SELECT " + column + " FROM pg_replication_slots WHERE slot_name = '" + s.name + "'")
}

// stored returns columns of the subscription, or "" if there is none.
func (s *site) stored(columns string) string {
	return s.sink("SELECT " + columns + " FROM pg_subscription WHERE subname = '" + s.name + "'")
}

// parent is a request, with the keeper that the manager would have for it.
type parent struct {
	*site
	request contract.LogicalRequest
	keeper  *logical.Keeper
}

func (s *site) newParent(order contract.LogicalOrder) parent {
	owner := contract.LogicalOwner{Installation: "here", Namespace: "demo", Name: "mine", UID: "1"}
	return parent{site: s, request: contract.LogicalRequest{LogicalOrder: order, Owner: owner}}.
		with(func(*contract.LogicalRequest) {})
}

// publication takes the fields of a spec but for its place.
func (s *site) publication(fields string) parent {
	spec := &v1alpha1.PublicationSpec{LogicalObject: v1alpha1.LogicalObject{DBName: s.name, Name: odd}}
	require.NoError(s.t, yaml.UnmarshalStrict([]byte("{"+fields+"}"), spec))
	return s.newParent(contract.LogicalOrder{Publication: spec})
}

// subscription takes the fields in which a spec differs from one for the publication pub.
func (s *site) subscription(fields string) parent {
	spec := &v1alpha1.SubscriptionSpec{
		LogicalObject:       v1alpha1.LogicalObject{DBName: s.name + "_sink", Name: s.name},
		ExternalClusterName: s.name,
		PublicationName:     "pub",
	}
	require.NoError(s.t, yaml.UnmarshalStrict([]byte("{"+fields+"}"), spec))
	return s.newParent(contract.LogicalOrder{Subscription: spec})
}

func (p parent) with(change func(*contract.LogicalRequest)) parent {
	change(&p.request)
	p.keeper = logical.NewKeeper(p.layout, p.request)
	return p
}

func adopting(request *contract.LogicalRequest) { request.Adopt = true }
func dropping(request *contract.LogicalRequest) { request.Drop = true }
func restored(request *contract.LogicalRequest) { request.Owner.UID = "2" }
func stranger(request *contract.LogicalRequest) { request.Owner.Name = "other" }

func (p parent) keep() contract.LogicalOutcome { return p.keeper.Keep(p.t.Context(), p.input) }

// is requires the outcome of one pass.
func (p parent) is(reason, words string) contract.LogicalOutcome {
	p.t.Helper()
	outcome := p.keep()
	require.Equal(p.t, reason, outcome.Reason, outcome.Message)
	require.Contains(p.t, outcome.Message, words)
	require.NotContains(p.t, outcome.Message, "se:cr")
	return outcome
}

// becomes makes passes until one has the reason.
func (p parent) becomes(reason string) (outcome contract.LogicalOutcome) {
	p.t.Helper()
	require.EventuallyWithT(p.t, func(t *assert.CollectT) {
		outcome = p.keep()
		assert.Equal(t, reason, outcome.Reason, outcome.Message)
	}, pgtest.Patience/2, 100*time.Millisecond)
	return outcome
}

// restsAt also requires that a further pass writes no row of the catalogs that it is about.
func (p parent) restsAt(reason string) {
	p.t.Helper()
	const versions = `SELECT xmin FROM pg_publication UNION ALL SELECT xmin FROM pg_publication_rel
		UNION ALL SELECT s.xmin FROM pg_subscription s JOIN pg_database d ON d.oid = subdbid
			WHERE datname = current_database()
		UNION ALL SELECT xmin FROM pg_description WHERE description LIKE '{"statehook%'`
	first := p.becomes(reason)
	before := p.sql(p.request.Object().DBName, versions)
	require.Equal(p.t, first, p.becomes(reason))
	require.Equal(p.t, before, p.sql(p.request.Object().DBName, versions), "a pass at rest has written")
}
