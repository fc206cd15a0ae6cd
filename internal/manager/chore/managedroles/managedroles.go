// Package managedroles makes PostgreSQL's roles match spec.managed.roles. It sends SQL to the Pod's own server, and
// writes only what differs. It never drops or reassigns an object.
package managedroles

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// Unrecorded returns the parameters of a session whose statements hold a password's hash. Beside the settings that
// every session of the manager has, they keep it out of the log and out of PostgreSQL's statistics.
func Unrecorded() map[string]string {
	return map[string]string{
		// A lock that a user holds must not keep a new primary from serving.
		"lock_timeout":                     "2s",
		"log_min_duration_sample":          "-1",
		"log_transaction_sample_rate":      "0",
		"debug_print_parse":                "off",
		"debug_print_rewritten":            "off",
		"debug_print_plan":                 "off",
		"track_activities":                 "off",
		"pg_stat_statements.track_utility": "off",
		"pgaudit.log":                      "none",
	}
}

// Apply returns a problem for each role that it could not bring to the spec. One role holds up no other.
func Apply(ctx context.Context, layout postgres.Layout, input *postgres.Input) error {
	wanted := input.Spec.Roles()
	if len(wanted) == 0 {
		return nil
	}
	conn, err := layout.Connect(ctx, postgres.MaintenanceDatabase, Unrecorded())
	if err != nil {
		return fmt.Errorf("applying spec.managed.roles: %w", err)
	}
	defer func() { _ = conn.Close(ctx) }()
	found, err := readCatalog(ctx, conn, wanted)
	if err != nil {
		return fmt.Errorf("reading the roles of spec.managed.roles: %w", err)
	}

	s := &session{layout: layout, conn: conn, files: input.Files, found: found, failed: map[string]bool{}}
	present, absent := s.divide(wanted)
	// Every role exists before any is granted. All leave their roles before any joins one, so that a membership can be
	// turned around.
	s.forEach(ctx, present, s.setAttributes)
	s.forEach(ctx, present, s.setPassword)
	s.forEach(ctx, present, s.leaveRoles)
	s.forEach(ctx, absent, s.drop)
	s.forEach(ctx, present, s.joinRoles)
	if err := s.change(ctx); err != nil {
		s.problems = append(s.problems, fmt.Errorf("taking %s out of privileged roles: %w", contract.AdminRole, err))
	}
	return errors.Join(s.problems...)
}

// session is one run of [Apply].
type session struct {
	layout postgres.Layout
	conn   *pgconn.PgConn
	files  contract.Input
	// found is what the server had when the run began.
	found catalog
	// names are those of the roles that are to exist.
	names []string
	// failed holds the roles that could not be made or changed. They get no further step.
	failed   map[string]bool
	problems []error
}

var errLoginOfDatabase = errors.New("is the login of a Database, and is left as it is; " +
	"take it out of spec.managed.roles, or delete its DatabaseRole")

// divide leaves out a role that belongs to a Database, which may be of another namespace.
func (s *session) divide(wanted []v1alpha1.ManagedRole) (present, absent []v1alpha1.ManagedRole) {
	for _, role := range wanted {
		existing, exists := s.found.Roles[role.Name]
		switch {
		case strings.HasPrefix(existing.Comment, contract.MarkPrefix):
			s.problems = append(s.problems, roleError{role.Name, errLoginOfDatabase})
		case role.Ensure != v1alpha1.EnsureAbsent:
			present = append(present, role)
			s.names = append(s.names, role.Name)
		case exists:
			absent = append(absent, role)
		}
	}
	return present, absent
}

// forEach notes the failures of a step, whose errors complete the sentence "the role NAME ...".
func (s *session) forEach(
	ctx context.Context, roles []v1alpha1.ManagedRole, step func(context.Context, v1alpha1.ManagedRole) error,
) {
	for _, role := range roles {
		if s.conn.IsClosed() || s.failed[role.Name] {
			continue
		}
		if err := step(ctx, role); err != nil {
			s.problems = append(s.problems, roleError{role.Name, err})
		}
	}
}

// execute sends statements as one message, which makes them one transaction.
func (s *session) execute(ctx context.Context, statements ...string) error {
	if len(statements) == 0 {
		return nil
	}
	_, err := postgres.Rows(ctx, s.conn, strings.Join(statements, "; "))
	return err
}
