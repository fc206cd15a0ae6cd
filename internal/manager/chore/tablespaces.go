package chore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// tablespaces creates the spec's tablespaces, once every instance has their volumes, and gives them to their owners.
type tablespaces struct{ layout postgres.Layout }

func (*tablespaces) Schedule() Schedule {
	return Schedule{Name: "creating the tablespaces", Interval: retryInterval, Deadline: time.Minute, NeedsWrites: true}
}

func (t *tablespaces) Do(ctx context.Context, state State) Result {
	application, _ := state.Input.Spec.Bootstrap.Application()
	problem := t.layout.MakeTablespaceDirs(&state.Input.Spec)
	for _, tablespace := range t.layout.UsableTablespaces(&state.Input) {
		owner := cmp.Or(tablespace.Owner.Name, application.Owner)
		if state.Input.Spec.PresentRole(owner) != nil {
			t.awaitRole(ctx, owner)
		}
		if err := t.create(ctx, tablespace.Name, owner); err != nil {
			problem = errors.Join(problem, fmt.Errorf("tablespace %s: %w", tablespace.Name, err))
		}
	}
	return Result{Problem: problem}
}

// awaitRole gives [managedRoles], which runs at the same time, some seconds to make a new owner.
func (t *tablespaces) awaitRole(ctx context.Context, role string) {
	const pause, tries = 250 * time.Millisecond, 20
	for range tries {
		found, err := t.layout.Query(ctx, "SELECT 1 FROM pg_roles WHERE rolname = "+pgtext.Literal(role))
		if err != nil || len(found) > 0 {
			return
		}
		time.Sleep(pause)
	}
}

const findTablespace = "SELECT pg_tablespace_location(oid), pg_get_userbyid(spcowner) " +
	"FROM pg_tablespace WHERE spcname = "

func (t *tablespaces) create(ctx context.Context, name, owner string) error {
	rows, err := t.layout.Session(ctx, postgres.MaintenanceDatabase, nil, findTablespace+pgtext.Literal(name))
	if err != nil {
		return err
	}
	if len(rows) == 0 {
		err := t.layout.Execute(ctx, fmt.Sprintf("CREATE TABLESPACE %s OWNER %s LOCATION %s",
			pgtext.Identifier(name), pgtext.Identifier(owner), pgtext.Literal(t.layout.TablespaceDir(name))))
		// Not even a checkpoint syncs the directory that PostgreSQL makes in there.
		return errors.Join(err, disk.Sync(t.layout.TablespaceDir(name)))
	}
	location, presentOwner := rows[0][0], rows[0][1]
	if !disk.HasContent(location) {
		return errors.New("its files are missing; restore its volume")
	}
	if presentOwner != owner {
		return t.layout.Execute(ctx, "ALTER TABLESPACE "+pgtext.Identifier(name)+" OWNER TO "+pgtext.Identifier(owner))
	}
	return nil
}
