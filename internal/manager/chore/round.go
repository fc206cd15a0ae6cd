package chore

import (
	"context"
	"errors"
	"time"

	"github.com/statehook/statehook/internal/manager/postgres"
)

// roundTurn is the most that one run spends on a [round], since a Cluster may have thousands of databases.
// The next run goes on with the rest.
const roundTurn = 2 * time.Second

// round runs the same statements once in each of many databases, also in those that are made later.
type round struct {
	generation int
	version    string
	// done holds the OIDs of the databases that have been dealt with, in this generation and for this version.
	done map[string]bool
}

// visit is what a [round] does.
type visit struct {
	// version changes when every database needs the statements again.
	version string
	// where picks the databases, as a condition on the row d of pg_database.
	where      string
	statements []string
	// failed says whether to try that database again, and what problem the failure is.
	failed func(database string, err error) (retry bool, problem error)
}

func (r *round) run(ctx context.Context, layout postgres.Layout, generation int, work visit) error {
	if r.done == nil || r.generation != generation || r.version != work.version {
		*r = round{generation: generation, version: work.version, done: map[string]bool{}}
	}
	list := "SELECT oid, datname FROM pg_database d WHERE datallowconn AND " + work.where + " ORDER BY oid"
	databases, err := layout.Session(ctx, postgres.MaintenanceDatabase, nil, list)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, roundTurn)
	defer cancel()
	parameters := map[string]string{"lock_timeout": "500ms", "role": "none"}
	var problems error
	for _, database := range databases {
		oid, name := database[0], database[1]
		if r.done[oid] {
			continue
		}
		_, err := layout.Session(ctx, name, parameters, work.statements...)
		if ctx.Err() != nil {
			return problems
		}
		var retry bool
		if err != nil {
			var problem error
			retry, problem = work.failed(name, err)
			problems = errors.Join(problems, problem)
		}
		r.done[oid] = !retry
	}
	return problems
}
