package managedroles

import (
	"context"
	"fmt"
	"strings"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// This file drops a role, or says what keeps it.

// mostNamed limits the databases that a problem names, and the objects in each.
const mostNamed = 5

// dependentDatabases takes a role's OID, and lists the databases in which it has objects or rights. Objects that all
// databases share, such as the databases themselves, have the OID 0 and no name.
const dependentDatabases = `
SELECT DISTINCT s.dbid, d.datname FROM pg_shdepend s LEFT JOIN pg_database d ON d.oid = s.dbid
WHERE s.refclassid = 'pg_authid'::regclass AND s.refobjid = %s ORDER BY s.dbid LIMIT %d`

// dependentObjects takes the OIDs of a role and a database. Only a session in that database knows the names.
const dependentObjects = `
SELECT CASE deptype WHEN 'o' THEN 'owns ' ELSE 'has rights on ' END || pg_describe_object(classid, objid, objsubid)
FROM pg_shdepend WHERE refclassid = 'pg_authid'::regclass AND refobjid = %s AND dbid = %s
ORDER BY deptype <> 'o', objid, objsubid LIMIT %d`

// drop sends a plain DROP ROLE, which PostgreSQL refuses if the role has come to own something meanwhile.
func (s *session) drop(ctx context.Context, role v1alpha1.ManagedRole) error {
	oid := s.found.Roles[role.Name].OID
	name := pgtext.Identifier(role.Name)
	databases, err := postgres.Rows(ctx, s.conn, fmt.Sprintf(dependentDatabases, oid, mostNamed))
	if err != nil {
		return fmt.Errorf("is not dropped: %w", err)
	}
	if len(databases) > 0 {
		var reasons []string
		for _, database := range databases {
			reasons = append(reasons, s.describeDependents(ctx, oid, database[0], database[1]))
		}
		return fmt.Errorf("is not dropped, because it %s. To keep the data, run in each of those databases: "+
			"REASSIGN OWNED BY %[2]s TO another_role; DROP OWNED BY %[2]s", strings.Join(reasons, "; it "), name)
	}
	// Sessions outlive their role.
	endSessions := "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usesysid = " + oid
	if _, err := postgres.Rows(ctx, s.conn, "DROP ROLE "+name, endSessions); err != nil {
		return fmt.Errorf("is not dropped: %w", err)
	}
	return nil
}

// describeDependents completes the sentence "the role ...".
func (s *session) describeDependents(ctx context.Context, role, databaseOID, database string) string {
	place := fmt.Sprintf(" in the database %q", database)
	if database == "" {
		database, place = postgres.MaintenanceDatabase, ""
	}
	query := fmt.Sprintf(dependentObjects, role, databaseOID, mostNamed+1)
	// The database's owner can give it settings of its own.
	rows, err := s.layout.Session(ctx, database, map[string]string{"lock_timeout": "2s", "role": "none"}, query)
	if err != nil || len(rows) == 0 {
		// The database may take no connections.
		return "has objects or rights" + place
	}
	var objects []string
	for _, row := range rows {
		objects = append(objects, row[0])
	}
	if len(objects) > mostNamed {
		objects[mostNamed] = "and more"
	}
	return strings.Join(objects, ", ") + place
}
