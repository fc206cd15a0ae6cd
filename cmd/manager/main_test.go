package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/contract"
)

func TestBootstrapNamesItsOwnUserPostgres(t *testing.T) {
	scratch := t.TempDir()
	// The init container runs again when its Pod's sandbox is made anew.
	for range 2 {
		root := newRootCommand()
		root.SetArgs([]string{"bootstrap", filepath.Join(scratch, "manager")})
		require.NoError(t, root.Execute())
	}
	assert.FileExists(t, filepath.Join(scratch, "manager"))
	passwd, err := os.ReadFile(filepath.Join(scratch, contract.PasswdFile))
	require.NoError(t, err)
	assert.Contains(t, string(passwd), fmt.Sprintf("\npostgres:x:%d:%d:", os.Geteuid(), os.Getegid()))
}
