package metrics

import (
	"encoding/json"
	"errors"
	"log/slog"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// origin says where a query comes from. The last two are the user's.
type origin int

const (
	// fromCollector runs at every scrape, and no other query can take its place.
	fromCollector origin = iota
	fromDefaults
	fromConfigMap
	fromSecret
)

// query never changes once it is listed.
type query struct {
	contract.Query
	origin origin
}

// listQueries returns those that the input asks for. One that is the same as in the earlier list is taken from there.
func listQueries(input *postgres.Input, earlier []*query) []*query {
	application, _ := input.Spec.Bootstrap.Application()
	var list []*query
	add := func(from origin, database string, definitions ...contract.Query) {
		for _, definition := range definitions {
			next := &query{definition, from}
			if len(next.Databases) == 0 {
				next.Databases = []string{database}
			}
			if i := slices.IndexFunc(earlier, next.equal); i >= 0 {
				next = earlier[i]
			}
			isReplaced := func(q *query) bool { return q.Key == next.Key && q.origin != fromCollector }
			list = append(slices.DeleteFunc(list, isReplaced), next)
		}
	}
	add(fromCollector, postgres.MaintenanceDatabase, collectorQueries()...)
	add(fromDefaults, postgres.MaintenanceDatabase, largeObjectsQuery())
	if !input.Spec.Metrics.DisableDefaultQueries {
		add(fromDefaults, postgres.MaintenanceDatabase, defaultQueries()...)
	}
	for _, ref := range input.Spec.QueryReferences() {
		from := fromConfigMap
		if ref.Kind == v1alpha1.SecretReference {
			from = fromSecret
		}
		add(from, application.Database, readQueryFile(input, ref)...)
	}
	return list
}

func (q *query) equal(other *query) bool { return q.Key == other.Key && reflect.DeepEqual(q, other) }

// readQueryFile returns nothing for a file that is missing. The hooks report that.
func readQueryFile(input *postgres.Input, ref v1alpha1.Reference) []contract.Query {
	content, isThere := input.Files[contract.QueryFile(ref)]
	var queries []contract.Query
	if isThere && json.Unmarshal(content, &queries) != nil {
		slog.Warn("a file of queries cannot be read", "file", contract.QueryFile(ref))
		return nil
	}
	return queries
}

// targets are the databases in which the query is to run. There are none if it is not for this server.
func (q *query) targets(server *server) []string {
	if (q.PrimaryOnly && server.isStandby) || !q.fits(server.version) {
		return nil
	}
	var targets []string
	for _, wanted := range q.Databases {
		if !strings.ContainsAny(wanted, "*?[]") {
			targets = append(targets, wanted)
			continue
		}
		for _, database := range server.databases {
			if matches, _ := path.Match(wanted, database); matches {
				targets = append(targets, database)
			}
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

func (q *query) fits(version *semver.Version) bool {
	if q.Versions == "" {
		return true
	}
	versions, err := semver.NewConstraint(q.Versions)
	return err == nil && versions.Check(version)
}

// describe words a failure for the log and for a label. PostgreSQL's own words may quote the query.
func (q *query) describe(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && q.origin == fromSecret {
		return "SQLSTATE " + refusal.Code
	}
	return err.Error()
}
