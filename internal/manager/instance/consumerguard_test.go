package instance

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/election"
)

func TestAReplicaJoinsTheRosterOnlyAheadOfTheConsumers(t *testing.T) {
	guard := consumerGuard{linger: time.Minute}
	now := time.Now()
	plan := contract.Plan{Members: []string{"pg-1", "pg-2"}}
	isOffered := func(primaryAt, replicaAt uint64) bool {
		facts := election.Facts{LSN: primaryAt, Streaming: map[string]uint64{"pg-2": replicaAt}}
		guard.hideLaggards(now, nil, &facts)
		return len(facts.Streaming) > 0
	}
	assert.False(t, isOffered(100, 100), "consumers do not wait for it")
	assert.Equal(t, []string{"pg-2"}, guard.list(now, plan, nil, map[string]walSender{"pg-2": {}, "backup": {}}))
	assert.False(t, isOffered(100, 100), "the list may not be in force")
	now = now.Add(guardReloadWait)
	assert.False(t, isOffered(200, 150), "a consumer may be at 200")
	assert.True(t, isOffered(300, 200))

	assert.NotEmpty(t, guard.list(now, plan, nil, nil), "it may be about to appear on the roster")
	now = now.Add(time.Hour)
	assert.NotEmpty(t, guard.list(now, plan, []string{"pg-2"}, nil), "it may be promoted")
	assert.Empty(t, guard.list(now, plan, nil, nil))

	guard.list(now, plan, nil, map[string]walSender{"pg-2": {}})
	now = now.Add(guardReloadWait)
	assert.False(t, isOffered(900, 300), "consumers have gone on without it")

	plan.Retiring = []string{"pg-2"}
	assert.Empty(t, guard.list(now, plan, nil, nil), "a scale-down holds no consumer up")
}
