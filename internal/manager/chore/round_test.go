package chore

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/manager/flow"
)

func TestASlowDatabaseStarvesNoOtherAndIsReportedOnceThatLasts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		takes := map[string]time.Duration{"stuck": time.Hour, "slow": roundTurn + time.Second}
		databases := [][]string{{"1", "stuck"}, {"2", "slow"}, {"3", "quick"}}
		work := visit{failed: func(database string, err error) (bool, error) {
			return true, fmt.Errorf("%s: %w", database, err)
		}}
		var done []string
		r := round{progress: map[string]*progress{}}
		turn := func() error {
			return r.takeTurn(t.Context(), databases, work, func(ctx context.Context, database string) error {
				err := flow.Pause(ctx, takes[database])
				if err == nil {
					done = append(done, database)
				}
				return err
			})
		}
		for range 3 {
			require.NoError(t, turn())
		}
		assert.Equal(t, []string{"slow", "quick"}, done)
		require.EqualError(t, turn(), "stuck: it keeps taking more than 5s")

		takes["new"] = takes["slow"]
		databases = append(databases, []string{"4", "new"})
		require.ErrorContains(t, turn(), "stuck", "a turn that does not get to it keeps its problem")

		takes["stuck"] = 0
		require.NoError(t, turn())
		assert.Equal(t, []string{"slow", "quick", "new", "stuck"}, done)
	})
}
