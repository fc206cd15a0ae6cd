// Package setup makes the application's role and database on a new server, and runs the user's SQL there.
//
// It sends SQL to the PostgreSQL in this container, as the superuser, and touches nothing else.
package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// MaintenanceDatabase is where the manager, the replicas, backups and the hooks log in.
const MaintenanceDatabase = "postgres"

// Server is the new server, which must be running.
type Server struct {
	// Application names the database and the role that the Cluster is for.
	Application v1alpha1.Application

	layout postgres.Layout
	// files has the SQL that comes from Secrets and ConfigMaps.
	files contract.Input
}

// NewServer returns the server of this Pod.
func NewServer(layout postgres.Layout, in postgres.Input) Server {
	application, _ := in.Spec.Bootstrap.Application()
	return Server{Application: *application, layout: layout, files: in.Files}
}

// Execute has no time limit, and runs as the superuser even if the database's settings name another role.
func (s Server) Execute(ctx context.Context, database string, statements ...string) error {
	_, err := s.layout.Session(ctx, database, map[string]string{"role": "none"}, statements...)
	return markIfHopeless(err)
}

// Roles lists the names of all roles.
func (s Server) Roles(ctx context.Context) ([]string, error) {
	names, err := s.layout.Query(ctx, "SELECT rolname FROM pg_roles")
	if err != nil {
		return nil, fmt.Errorf("listing the new server's roles: %w", err)
	}
	return names, nil
}

// EnsureRole creates a role with those options of CREATE ROLE, unless it exists.
func (s Server) EnsureRole(ctx context.Context, name, options string) error {
	found, err := s.layout.Query(ctx, "SELECT 1 FROM pg_roles WHERE rolname = "+pgtext.Literal(name))
	if err != nil {
		return fmt.Errorf("looking for the role %s: %w", name, err)
	}
	if len(found) > 0 {
		return nil
	}
	if err := s.Execute(ctx, MaintenanceDatabase, "CREATE ROLE "+pgtext.Identifier(name)+" "+options); err != nil {
		return fmt.Errorf("creating the role %s: %w", name, err)
	}
	return nil
}

// EnsureDatabase creates a database with those options of CREATE DATABASE, unless it exists.
func (s Server) EnsureDatabase(ctx context.Context, name, options string) error {
	found, err := s.layout.Query(ctx, "SELECT 1 FROM pg_database WHERE datname = "+pgtext.Literal(name))
	if err != nil {
		return fmt.Errorf("looking for the database %s: %w", name, err)
	}
	if len(found) > 0 {
		return nil
	}
	if err := s.Execute(ctx, MaintenanceDatabase, "CREATE DATABASE "+pgtext.Identifier(name)+" "+options); err != nil {
		return fmt.Errorf("creating the database %s: %w", name, err)
	}
	return nil
}

// permanentErrorClasses are the classes of SQLSTATE that blame the statement, and not the moment.
var permanentErrorClasses = []string{
	"0A", // feature not supported
	"0L", // invalid grantor
	"22", // data exception
	"23", // integrity constraint violation
	"25", // invalid transaction state
	"2B", // dependent objects still exist
	"3D", // invalid catalog name
	"3F", // invalid schema name
	"42", // syntax error or access rule violation
	"P0", // PL/pgSQL error
}

func isPermanent(err *pgconn.PgError) bool {
	return slices.Contains(permanentErrorClasses, err.Code[:2])
}

// markIfHopeless makes an error hopeless if the server would refuse the statement again.
func markIfHopeless(err error) error {
	if refusal, isRefusal := errors.AsType[*pgconn.PgError](err); isRefusal && isPermanent(refusal) {
		return contract.HopelessError{Err: err}
	}
	return err
}
