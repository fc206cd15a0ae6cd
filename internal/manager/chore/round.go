package chore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/statehook/statehook/internal/manager/postgres"
)

const (
	// After roundTurn, a run begins no further database, since a Cluster may have thousands. The next run goes on.
	roundTurn = 2 * time.Second
	// databaseLimit is for the statements in one database. A chore's deadline must allow for it and roundTurn.
	databaseLimit = 5 * time.Second
	// toleratedTimeouts are no failure yet, because a busy server may be slow for a moment.
	toleratedTimeouts = 2
)

// round runs the same statements once in each of many databases, also in those that are made later.
type round struct {
	generation int
	version    string
	// progress is by a database's OID, in this generation and for this version.
	progress map[string]*progress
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
	if r.progress == nil || r.generation != generation || r.version != work.version {
		*r = round{generation: generation, version: work.version, progress: map[string]*progress{}}
	}
	list := "SELECT oid, datname FROM pg_database d WHERE datallowconn AND " + work.where + " ORDER BY oid"
	databases, err := layout.Session(ctx, postgres.MaintenanceDatabase, nil, list)
	if err != nil {
		return err
	}
	parameters := map[string]string{"lock_timeout": "500ms", "role": "none"}
	return r.takeTurn(ctx, databases, work, func(ctx context.Context, database string) error {
		_, err := layout.Session(ctx, database, parameters, work.statements...)
		return err
	})
}

// takeTurn takes rows of an OID and a name. It also returns the problems of those that it does not get to.
func (r *round) takeTurn(ctx context.Context, databases [][]string, work visit, execute executor) error {
	var pending []*progress
	for _, database := range databases {
		oid, name := database[0], database[1]
		if r.progress[oid] == nil {
			r.progress[oid] = &progress{}
		}
		if one := r.progress[oid]; !one.isDone {
			one.database = name
			pending = append(pending, one)
		}
	}
	// Who has waited longest comes first, so that a slow database starves no other.
	queue := slices.SortedStableFunc(slices.Values(pending), func(a, b *progress) int {
		return a.triedAt.Compare(b.triedAt)
	})
	began := time.Now()
	for _, one := range queue {
		if ctx.Err() != nil || time.Since(began) >= roundTurn {
			break
		}
		one.try(ctx, work, execute)
	}
	var problems error
	for _, one := range pending {
		problems = errors.Join(problems, one.problem)
	}
	return problems
}

// executor runs a visit's statements in one database.
type executor func(ctx context.Context, database string) error

// progress is how far a [round] has come with one database.
type progress struct {
	database string
	isDone   bool
	triedAt  time.Time
	timeouts int
	problem  error
}

func (p *progress) try(ctx context.Context, work visit, execute executor) {
	p.triedAt = time.Now()
	limited, cancel := context.WithTimeout(ctx, databaseLimit)
	defer cancel()
	err := execute(limited, p.database)
	if err == nil {
		p.isDone = true
		p.problem = nil
		return
	}
	if ctx.Err() != nil {
		return
	}
	if limited.Err() != nil {
		p.timeouts++
		if p.timeouts <= toleratedTimeouts {
			return
		}
		err = fmt.Errorf("it keeps taking more than %s", databaseLimit)
	}
	retry, problem := work.failed(p.database, err)
	p.isDone = !retry
	p.problem = problem
}
