package sqltest

import (
	"path/filepath"
	"testing"
)

// NewerPgBouncerBin is the directory of a PgBouncer that a Pooler can run. It skips the test if there is none.
func NewerPgBouncerBin(tb testing.TB) string {
	tb.Helper()
	return filepath.Dir(optionalProgram(tb, "pgbouncer-newer", "pgbouncer"))
}
