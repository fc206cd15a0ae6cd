package bootstrap

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/disk"
	"github.com/statehook/statehook/internal/pgpod"
	"github.com/statehook/statehook/internal/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m, map[string]pgtest.Command{"init": Init}) }

func TestInitClearsOnlyItsOwnPartialWorkAndThenChangesNothing(t *testing.T) {
	p := pgtest.NewPod(t)
	p.Write(pgpod.DataDir+disk.Partial+"/PG_VERSION", []byte("half done"))
	p.Write(pgpod.DataMount+"/lost+found/file", []byte("not ours"))
	require.Zero(t, p.Do("init"))
	assert.NoDirExists(t, p.Path(pgpod.DataDir+disk.Partial))
	assert.FileExists(t, p.Path(pgpod.DataMount, "lost+found/file"))

	before := p.Snapshot()
	require.Zero(t, p.Do("init"))
	assert.Equal(t, before, p.Snapshot())
}

func TestNothingIsMadeOnTopOfOtherData(t *testing.T) {
	p := pgtest.NewPod(t)
	p.Spec.Tablespaces = []v1alpha1.Tablespace{{Name: "cold"}}
	p.WriteInput()
	for _, dir := range []string{pgpod.DataDir, pgpod.WALDir, pgpod.TablespaceMount("cold") + "/data"} {
		p.Write(dir+"/file", []byte("not ours"))
		before := p.Snapshot()
		assert.Equal(t, 1, p.Do("init"))
		assert.Contains(t, p.Log(), dir+" holds files that this Job did not write")
		assert.Equal(t, before, p.Snapshot())
		require.NoError(t, os.RemoveAll(p.Path(dir)))
	}
}
