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

func TestBootstrapCopiesTheProgramsAndNamesItsOwnUserPostgres(t *testing.T) {
	scratch := t.TempDir()
	self, err := os.Executable()
	require.NoError(t, err)
	archiver := filepath.Join(filepath.Dir(self), "archiver")
	require.NoError(t, os.WriteFile(archiver, []byte("the archiver"), 0o600))
	t.Cleanup(func() { require.NoError(t, os.Remove(archiver)) })
	// The init container runs again when its Pod's sandbox is made anew.
	for range 2 {
		root := newRootCommand()
		root.SetArgs([]string{"bootstrap", filepath.Join(scratch, "manager")})
		require.NoError(t, root.Execute())
	}
	assert.FileExists(t, filepath.Join(scratch, "manager"))
	assert.FileExists(t, filepath.Join(scratch, "archiver"))
	passwd, err := os.ReadFile(filepath.Join(scratch, contract.PasswdFile))
	require.NoError(t, err)
	assert.Contains(t, string(passwd), fmt.Sprintf("\npostgres:x:%d:%d:", os.Geteuid(), os.Getegid()))
}
