//go:build e2e

package controlplane

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/e2e/kube"
	"github.com/statehook/statehook/internal/testing/sqltest"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
)

// A tenant is a namespace with a parent of every kind: those of testdata/fleet, those of examples/cinder.yaml,
// and Databases.
const (
	parentsPerTenant   = 50
	databasesPerTenant = 39
)

// fleet is a stage with many tenants, whose Databases share one MariaDB server.
type fleet struct {
	*stage
	tenants []*kube.Client
	server  *sqltest.Server
}

// startFleet returns an empty fleet once Metacontroller runs every controller. Its start must stay out of the
// measured time, where it would flatter the growth.
func startFleet(tb testing.TB, parents int, with settings) *fleet {
	tb.Helper()
	f := newFleet(tb, parents, with)
	f.metacontroller.awaitControllers(tb, len(parentResources))
	return f
}

// newFleet makes the namespaces and no parent yet.
func newFleet(tb testing.TB, parents int, with settings) *fleet {
	tb.Helper()
	f := &fleet{server: sqltest.StartMariaDB(tb), stage: startStage(tb, with)}
	registration, _ := databaseExample(tb, f.Client, f.server)
	f.apply(tb, registration)
	for i := range parents / parentsPerTenant {
		tenant := f.In(fmt.Sprint("tenant", i))
		f.apply(tb, "apiVersion: v1\nkind: Namespace\nmetadata: {name: "+tenant.Namespace+"}")
		f.tenants = append(f.tenants, tenant)
	}
	return f
}

func (f *fleet) manifests(tb testing.TB, tenant *kube.Client) string {
	tb.Helper()
	postgresql, err := os.ReadFile("testdata/fleet/postgresql.yaml")
	require.NoError(tb, err)
	all := []string{
		tenant.Example(tb, "cinder.yaml"),
		strings.ReplaceAll(string(postgresql), "namespace: demo", "namespace: "+tenant.Namespace),
	}
	_, orders := databaseExample(tb, tenant, f.server)
	for i := range databasesPerTenant {
		all = append(all, strings.ReplaceAll(orders, "orders", databaseName(tenant, i)))
	}
	return strings.Join(all, documentBreak)
}

func databaseName(tenant *kube.Client, i int) string { return fmt.Sprint(tenant.Namespace, "db", i) }

// converge returns the time from the first create until every parent is Ready.
func (f *fleet) converge(tb testing.TB) time.Duration {
	tb.Helper()
	start := time.Now()
	for _, tenant := range f.tenants {
		f.apply(tb, f.manifests(tb, tenant))
	}
	f.awaitReady(tb)
	return time.Since(start)
}

func (f *fleet) parents() (parents []*simulator.Object) {
	for _, tenant := range f.tenants {
		for _, object := range f.objects(tenant.Namespace) {
			if isParent(simulator.KeyOf(object)) {
				parents = append(parents, object)
			}
		}
	}
	return parents
}

func (f *fleet) awaitReady(tb testing.TB) {
	tb.Helper()
	kube.Eventually(tb, func() error {
		parents := f.parents()
		for _, parent := range parents {
			if reason := verdict(parent); reason != mc.ReasonAllReady {
				return fmt.Errorf("%s in %s is %s", simulator.KeyOf(parent), parent.GetNamespace(), reason)
			}
		}
		if want := len(f.tenants) * parentsPerTenant; len(parents) != want {
			return fmt.Errorf("there are %d parents, not %d", len(parents), want)
		}
		return nil
	})
}
