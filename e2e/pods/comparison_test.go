//go:build e2e

package pods

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBenchBesideCloudNativePG(t *testing.T) {
	requireNode(t)
	installCloudNativePG(t)
	t.Run("serving", func(t *testing.T) { compare(t, servingRows, runServingTrial) })
	t.Run("archive", compareArchives)
}

// comparison is a row of a table, for trials that yield figures of the type F.
type comparison[F any] struct {
	what string
	// target is the most that statehook may need, as a share of what CloudNativePG needs. A row may have none.
	target float64
	of     func(F) float64
}

func (c comparison[F]) values(rounds []F) (values []float64) {
	for _, round := range rounds {
		values = append(values, c.of(round))
	}
	return values
}

// compare has the operators take turns at a trial, E2E_ROUNDS times each. The ratio of a row is that of the medians.
func compare[F any](t *testing.T, rows []comparison[F], trial func(*testing.T, operator) F) {
	t.Helper()
	figures := map[operator][]F{}
	for range numberFromEnv("E2E_ROUNDS", 3) {
		for _, contender := range []operator{cloudNativePG, statehook} {
			require.True(t, t.Run(contender.name, func(t *testing.T) {
				figures[contender] = append(figures[contender], trial(t, contender))
			}))
		}
	}
	if len(figures) < 2 {
		t.Skip("-run has selected only one operator, so there is nothing to compare")
	}

	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "\tstatehook\tCloudNativePG\tRatio\tRatios of the rounds\tTarget")
	for _, row := range rows {
		ours, theirs := row.values(figures[statehook]), row.values(figures[cloudNativePG])
		ratio := median(ours) / median(theirs)
		ratios := ratiosOf(ours, theirs)
		target := ""
		if row.target > 0 {
			target = fmt.Sprint(row.target)
			assert.LessOrEqual(t, ratio, row.target, row.what)
		}
		_, _ = fmt.Fprintf(table, "%s\t%.1f\t%.1f\t%.2f\t%.2f to %.2f\t%s\n",
			row.what, median(ours), median(theirs), ratio, slices.Min(ratios), slices.Max(ratios), target)
	}
	require.NoError(t, table.Flush())
	t.Log("\n" + text.String())
}

func ratiosOf(ours, theirs []float64) (ratios []float64) {
	for round := range min(len(ours), len(theirs)) {
		ratios = append(ratios, ours[round]/theirs[round])
	}
	return ratios
}
