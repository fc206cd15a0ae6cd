package chore

import (
	"context"

	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// hasPassword is false if it cannot tell. A password that a role has already must not be set again: PgBouncer logs in
// to PostgreSQL with keys from its clients' logins, which a new salt would make useless.
func hasPassword(ctx context.Context, layout postgres.Layout, role, password string) bool {
	stored, err := layout.Query(ctx, "SELECT rolpassword FROM pg_authid WHERE rolname = "+pgtext.Literal(role))
	if err != nil || len(stored) == 0 {
		return false
	}
	// These passwords are never hashes, even if they look like one.
	return stored[0] != password && pgtext.HashToStore(password, stored[0]) == stored[0]
}
