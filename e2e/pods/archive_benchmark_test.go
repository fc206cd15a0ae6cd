//go:build e2e

package pods

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fullScale is the scale of pgbench that writes about 39 segments of WAL. The targets hold only for it, and E2E_SCALE
// chooses another.
const fullScale = 50

const mebibyte = 1 << 20

var archiveRows = []comparison[archiveFigures]{
	{"Segments in the backlog", 0, func(f archiveFigures) float64 { return float64(f.segments) }},
	{"Archiving, s", 0.15, func(f archiveFigures) float64 { return f.archiving.Seconds() }},
	{"Base backup, s", 0.6, func(f archiveFigures) float64 { return f.backup.Seconds() }},
	{"Recovery, s", 0.4, func(f archiveFigures) float64 { return f.recovery.Seconds() }},
	{"WAL in the archive, MiB", 0, func(f archiveFigures) float64 { return float64(f.walBytes) / mebibyte }},
	{"Base backup in the archive, MiB", 0, func(f archiveFigures) float64 { return float64(f.baseBytes) / mebibyte }},
	{"Whole archive, MiB", 1.25, func(f archiveFigures) float64 { return float64(f.allBytes) / mebibyte }},
}

func compareArchives(t *testing.T) {
	scale := numberFromEnv("E2E_SCALE", fullScale)
	rows := slices.Clone(archiveRows)
	if scale != fullScale {
		for i := range rows {
			rows[i].target = 0
		}
	}
	t.Log("pgbench's scale is", scale)
	compare(t, rows, func(t *testing.T, contender operator) archiveFigures {
		t.Helper()
		return newArchiveTrial(t, contender, scale).run()
	})
}

// This has trials of its own, because watching the memory takes time from what is watched.
func TestBenchArchiveMemoryAtTenTimesTheSize(t *testing.T) {
	requireNode(t)
	scale := numberFromEnv("E2E_SCALE", fullScale)
	peaksAt := func(scale int) (peaks map[archiveStep]peakMemory) {
		require.True(t, t.Run(fmt.Sprint("scale ", scale), func(t *testing.T) {
			trial := newArchiveTrial(t, statehook, scale)
			trial.peaks = map[archiveStep]peakMemory{}
			trial.run()
			peaks = trial.peaks
		}))
		return peaks
	}
	small := peaksAt(scale)
	large := peaksAt(10 * scale)

	for _, step := range []archiveStep{archivingStep, backupStep, recoveryStep} {
		growth := float64(large[step].together) / float64(small[step].together)
		t.Logf("%s: %s at scale %d; %s at scale %d; %.2f times",
			step.name, small[step], scale, large[step], 10*scale, growth)
		assert.Positive(t, large[step].archiver, "%s: no archiver was seen", step.name)
		if scale == fullScale {
			// The garbage collector's timing alone moves a peak by about this much.
			assert.LessOrEqual(t, growth, 1.25, step.name)
		}
	}
}
