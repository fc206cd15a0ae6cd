package instance

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/pgpod"
)

func TestInitClearsOnlyItsOwnPartialWorkAndThenChangesNothing(t *testing.T) {
	p := newPod(t)
	p.write(pgpod.DataDir+partial+"/PG_VERSION", []byte("half done"))
	p.write(pgpod.DataMount+"/lost+found/file", []byte("not ours"))
	require.Zero(t, p.initialize())
	assert.NoDirExists(t, p.path(pgpod.DataDir+partial))
	assert.FileExists(t, p.path(pgpod.DataMount, "lost+found/file"))

	before := p.snapshot()
	require.Zero(t, p.initialize())
	assert.Equal(t, before, p.snapshot())
}

func TestNothingIsMadeOnTopOfOtherData(t *testing.T) {
	p := newPod(t)
	p.spec.Tablespaces = []v1alpha1.Tablespace{{Name: "cold"}}
	p.writeInput()
	for _, dir := range []string{pgpod.DataDir, pgpod.WALDir, pgpod.TablespaceMount("cold") + "/data"} {
		p.write(dir+"/file", []byte("not ours"))
		before := p.snapshot()
		assert.Equal(t, 1, p.initialize())
		assert.Contains(t, p.log(), dir+" holds files that this Job did not write")
		assert.Equal(t, before, p.snapshot())
		require.NoError(t, os.RemoveAll(p.path(dir)))
	}

	p.start("run")
	assert.Equal(t, 1, p.wait())
	assert.Contains(t, p.awaitReport(func(Report) bool { return true }).Problem, "is no data directory")
}

func TestTheWALMoveGoesOnFromAnyPoint(t *testing.T) {
	const link, moved, copied, target = pgpod.DataDir + "/pg_wal", pgpod.DataDir + "/pg_wal.statehook-moved", pgpod.WALDir + partial, pgpod.WALDir
	for name, tc := range map[string]struct {
		segments map[string]string
		linked   bool
		fault    string
	}{
		"not begun":          {segments: map[string]string{link: "wal"}},
		"half copied":        {segments: map[string]string{link: "wal", copied: "w"}},
		"original retired":   {segments: map[string]string{moved: "wal", copied: "wal"}},
		"copy renamed":       {segments: map[string]string{moved: "wal", target: "wal"}},
		"linked":             {segments: map[string]string{moved: "wal", target: "wal"}, linked: true},
		"another server's":   {segments: map[string]string{link: "wal", target: "theirs"}, fault: "another data directory"},
		"volume lost":        {linked: true, fault: "the WAL is missing"},
		"volume lost midway": {segments: map[string]string{moved: "wal"}, fault: "the WAL is missing"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPod(t)
			p.mount(pgpod.DataDir, pgpod.WALMount)
			for dir, content := range tc.segments {
				p.write(dir+"/segment", []byte(content))
			}
			if tc.linked {
				require.NoError(t, os.Symlink(p.path(target), p.path(link)))
			}
			want := map[string]string{link: "wal", target: "wal"}
			if err := p.placeWAL(); tc.fault == "" {
				require.NoError(t, err)
				assert.False(t, exists(p.path(moved)) || exists(p.path(copied)))
			} else {
				require.ErrorContains(t, err, tc.fault)
				want = tc.segments
			}
			for dir, content := range want {
				got, err := os.ReadFile(p.path(dir, "segment"))
				require.NoError(t, err)
				assert.Equal(t, content, string(got))
			}
		})
	}
}
