//go:build e2e

package pods

import (
	"fmt"
	"strings"
	"testing"
	"text/tabwriter"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fullScale is the scale of pgbench that writes about 39 segments of WAL. The targets hold only for it, and E2E_SCALE
// chooses another.
const fullScale = 50

const mebibyte = 1 << 20

// comparisons are the rows of the benchmark's table. A target is the most that statehook may need, as a share of what
// CloudNativePG needs.
var comparisons = []struct {
	what   string
	target float64
	of     func(archiveFigures) float64
}{
	{"Segments in the backlog", 0, func(f archiveFigures) float64 { return float64(f.segments) }},
	{"Archiving, s", 0.15, func(f archiveFigures) float64 { return f.archiving.Seconds() }},
	{"Base backup, s", 0.6, func(f archiveFigures) float64 { return f.backup.Seconds() }},
	{"Recovery, s", 0.4, func(f archiveFigures) float64 { return f.recovery.Seconds() }},
	{"WAL in the archive, MiB", 0, func(f archiveFigures) float64 { return float64(f.walBytes) / mebibyte }},
	{"Base backup in the archive, MiB", 0, func(f archiveFigures) float64 { return float64(f.baseBytes) / mebibyte }},
	{"Whole archive, MiB", 1.25, func(f archiveFigures) float64 { return float64(f.allBytes) / mebibyte }},
}

// The operators take turns at the same [archiveTrial], E2E_ROUNDS times, and their medians are compared.
func TestBenchArchiveBesideCloudNativePG(t *testing.T) {
	requireNode(t)
	installCloudNativePG(t)
	scale := numberFromEnv("E2E_SCALE", fullScale)
	figures := map[operator][]archiveFigures{}
	for range numberFromEnv("E2E_ROUNDS", 3) {
		for _, contender := range []operator{cloudNativePG, statehook} {
			require.True(t, t.Run(contender.name, func(t *testing.T) {
				figures[contender] = append(figures[contender], newArchiveTrial(t, contender, scale).run())
			}))
		}
	}
	if len(figures) < 2 {
		t.Skip("-run has selected only one operator, so there is nothing to compare")
	}

	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "\tstatehook\tCloudNativePG\tRatio\tTarget")
	for _, row := range comparisons {
		ours := medianOf(figures[statehook], row.of)
		theirs := medianOf(figures[cloudNativePG], row.of)
		target := ""
		if row.target > 0 {
			target = fmt.Sprint(row.target)
		}
		_, _ = fmt.Fprintf(table, "%s\t%.1f\t%.1f\t%.2f\t%s\n", row.what, ours, theirs, ours/theirs, target)
		if row.target > 0 && scale == fullScale {
			assert.LessOrEqual(t, ours/theirs, row.target, row.what)
		}
	}
	require.NoError(t, table.Flush())
	t.Logf("At pgbench's scale %d:\n%s", scale, &text)
}

func medianOf(rounds []archiveFigures, of func(archiveFigures) float64) float64 {
	var values []float64
	for _, round := range rounds {
		values = append(values, of(round))
	}
	return median(values)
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
