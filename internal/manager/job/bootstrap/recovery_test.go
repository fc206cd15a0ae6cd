package bootstrap

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
)

var (
	noTarget    = v1alpha1.RecoveryTarget{}
	advisedTime = regexp.MustCompile(`targetTime: "(.*?)"`)
)

func at(moment string) v1alpha1.RecoveryTarget { return v1alpha1.RecoveryTarget{TargetTime: moment} }

// advised is the target that an error names.
func advised(t *testing.T, message string) v1alpha1.RecoveryTarget {
	t.Helper()
	require.Regexp(t, advisedTime, message)
	return at(advisedTime.FindStringSubmatch(message)[1])
}

func TestARecoveryNeverEndsShortInSilence(t *testing.T) {
	h := livePast(t)
	for name, test := range map[string]func(*testing.T, *past){
		"the whole archive":          testWholeArchive,
		"a hole":                     testHole,
		"a hole after snapshots":     testHoleAfterSnapshots,
		"a hole at a fork":           testHoleAtFork,
		"a hole within the backup":   testHoleWithinBackup,
		"no history file":            testNoHistoryFile,
		"nothing after a fork":       testNothingAfterFork,
		"an older timeline":          testOlderTimeline,
		"a lost newest timeline":     testLostNewestTimeline,
		"an idle source":             testIdleSource,
		"a target beyond the end":    testTargetBeyondEnd,
		"a damaged segment":          testDamagedSegment,
		"a store that fails":         testFailingStore,
		"the queue after a snapshot": testQueueAfterSnapshot,
		"a follower from a backup":   testFollowerFromBackup,
		"a follower from snapshots":  testFollowerFromSnapshot,
	} {
		t.Run(name, func(t *testing.T) { test(t, h) })
	}
}

func testWholeArchive(t *testing.T, h *past) {
	t.Helper()
	// What the first timeline wrote after the fork has a hole, and goes further than the second.
	h.archiveAllBut(t, h.segment[92])
	r := h.fromBackup(t)
	require.Zero(t, r.run(noTarget), r.Log())
	// Progress is sampled, so it may skip any one segment.
	assert.Regexp(t, `"progress":"replaying WAL, at the segment [0-9A-F]{24}"`, r.Log())
	r.requireRows(t, "1 2 3 4 5 6")
}

func testHole(t *testing.T, h *past) {
	t.Helper()
	h.archiveAllBut(t, h.segment[3])
	r := h.fromBackup(t)
	message := r.fails(t, noTarget, contract.ExitHopeless)
	assert.Contains(t, message, "lacks "+h.segment[3])
	assert.Equal(t, message, r.fails(t, at(h.after[2]), contract.ExitHopeless), "a commit may be missing")
	assert.NoDirExists(t, r.Path(contract.DataDir))
	r.gives(t, advised(t, message), "1 2")
}

func testHoleAfterSnapshots(t *testing.T, h *past) {
	t.Helper()
	h.archiveAllBut(t, h.segment[3])
	r := h.fromSnapshot(t)
	assert.Contains(t, r.fails(t, noTarget, contract.ExitHopeless), "lacks "+h.segment[3])
	r.gives(t, at(h.after[1]), "1")
}

func testHoleAtFork(t *testing.T, h *past) {
	t.Helper()
	h.archiveAllBut(t, h.segment[5], h.segment[91])
	r := h.fromBackup(t)
	message := r.fails(t, noTarget, contract.ExitHopeless)
	assert.Contains(t, message, "lacks "+h.segment[5])
	// Only the .partial file has the row 4.
	r.gives(t, advised(t, message), "1 2 3 4")
}

func testHoleWithinBackup(t *testing.T, h *past) {
	t.Helper()
	h.archiveAllBut(t, h.backup.EndWAL)
	message := h.fromBackup(t).fails(t, v1alpha1.RecoveryTarget{TargetImmediate: true}, contract.ExitHopeless)
	assert.Contains(t, message, "lacks "+h.backup.EndWAL+". This backup cannot be recovered without it")
}

func testNoHistoryFile(t *testing.T, h *past) {
	t.Helper()
	h.archiveAllBut(t, "00000002.history")
	for _, target := range []v1alpha1.RecoveryTarget{noTarget, {TargetTLI: "2"}} {
		assert.Contains(t, h.fromBackup(t).fails(t, target, contract.ExitHopeless), "lacks 00000002.history")
	}
}

func testNothingAfterFork(t *testing.T, h *past) {
	t.Helper()
	h.archiveAllBut(t, h.namesFrom(t, h.segment[5])...)
	r := h.fromSnapshot(t)
	assert.Contains(t, r.fails(t, noTarget, contract.ExitHopeless), "the timeline 1 has commits until")
	r.gives(t, v1alpha1.RecoveryTarget{TargetTLI: "2"}, "1 2 3 4")

	t.Log("The history file shows that there was more WAL")
	h.archiveAllBut(t, slices.Concat(h.namesFrom(t, h.segment[5]), h.namesFrom(t, h.segment[3]))...)
	assert.Contains(t, h.fromBackup(t).fails(t, noTarget, contract.ExitHopeless), "lacks "+h.segment[3])
}

func testOlderTimeline(t *testing.T, h *past) {
	t.Helper()
	first := v1alpha1.RecoveryTarget{TargetTLI: "1"}
	h.archiveAllBut(t, h.segment[92])
	assert.Contains(t, h.fromBackup(t).fails(t, first, contract.ExitHopeless), "lacks "+h.segment[92])

	t.Log("Only the second timeline's history shows that the first went on")
	h.archiveAllBut(t, h.namesFrom(t, h.segment[3])...)
	assert.Contains(t, h.fromSnapshot(t).fails(t, first, contract.ExitHopeless), "lacks "+h.segment[3])

	t.Log("It ends in a .partial file")
	isPartial := func(name string) bool { return strings.HasSuffix(name, wal.PartialSuffix) }
	h.archiveAllBut(t, slices.DeleteFunc(h.namesFrom(t, h.segment[91]), isPartial)...)
	h.fromSnapshot(t).gives(t, first, "1 2 3 4")
}

func testLostNewestTimeline(t *testing.T, h *past) {
	t.Helper()
	h.archiveAllBut(t)
	h.put(t, h.segment[95], h.late)
	defer h.store.DeleteWAL(serverName, h.segment[95])
	r := h.fromBackup(t)
	assert.Contains(t, r.fails(t, noTarget, contract.ExitHopeless), "the timeline 1 has commits until")
	r.gives(t, v1alpha1.RecoveryTarget{TargetTLI: "1"}, "1 2 3 4 91 92 93 94 95")
}

func testIdleSource(t *testing.T, h *past) {
	t.Helper()
	h.archiveAllBut(t)
	h.fromBackup(t).gives(t, at(h.idle), "1 2 3 4 5 6")
}

func testTargetBeyondEnd(t *testing.T, h *past) {
	t.Helper()
	h.archiveAllBut(t)
	r := h.fromSnapshot(t)
	for _, target := range []v1alpha1.RecoveryTarget{at("2999-01-01T00:00:00Z"), {TargetLSN: "FF/0"}} {
		message := r.fails(t, target, 1)
		assert.Contains(t, message, "is past the end of the archive")
		assert.Regexp(t, advisedTime, message)
	}
	h.archiveAllBut(t, h.segment[2])
	message := r.fails(t, v1alpha1.RecoveryTarget{TargetXID: h.xid[3]}, contract.ExitHopeless)
	assert.Contains(t, message, "the WAL ends before the recovery target")
	assert.Contains(t, message, "lacks "+h.segment[2])
}

func testDamagedSegment(t *testing.T, h *past) {
	t.Helper()
	damage := func(name string) {
		h.archiveAllBut(t)
		content := h.content(t, name)
		clear(content[64:])
		h.put(t, name, content)
	}
	names := h.namesFrom(t, h.segment[6])
	damage(names[len(names)-1])
	message := h.fromBackup(t).fails(t, noTarget, contract.ExitHopeless)
	assert.Contains(t, message, "is damaged in "+names[len(names)-2]+" or the next file")

	damage(h.segment[2])
	r := h.fromSnapshot(t)
	for range 2 {
		assert.Contains(t, r.fails(t, noTarget, contract.ExitHopeless), h.segment[2]+" or the next file is damaged")
	}
}

func testFailingStore(t *testing.T, h *past) {
	t.Helper()
	h.archiveAllBut(t)
	r := h.fromSnapshot(t)
	h.store.Refuse()
	assert.Contains(t, r.fails(t, noTarget, 1), "AccessDenied")
	h.store.Mend()

	t.Log("It refuses in the middle of the replay")
	writeScript(t, r.Pod, contract.Manager, `shift; [ $2 != `+h.segment[1]+` ] || exit 1; exec "$TEST_MANAGER" "$@"`)
	assert.Contains(t, r.fails(t, noTarget, 1), h.segment[1])
}

func testQueueAfterSnapshot(t *testing.T, h *past) {
	t.Helper()
	h.archiveAllBut(t)
	r := h.fromSnapshot(t)
	// The source had not archived this one yet.
	r.Write(contract.DataDir+"/pg_wal/"+h.backup.BeginWAL, h.content(t, h.backup.BeginWAL))
	r.Write(contract.DataDir+"/pg_wal/archive_status/"+h.backup.BeginWAL+".ready", nil)
	require.Zero(t, r.run(at(h.after[2])), r.Log())
	paths, err := filepath.Glob(r.Path(contract.DataDir, "pg_wal/archive_status/*.ready"))
	require.NoError(t, err)
	assert.Contains(t, paths, r.Path(contract.DataDir, "pg_wal/archive_status/00000003.history.ready"))
	for _, path := range paths {
		assert.True(t, strings.HasPrefix(filepath.Base(path), "00000003"), path)
	}
}
