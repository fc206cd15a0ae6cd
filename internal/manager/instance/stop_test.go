package instance

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
)

// stopForSnapshots returns once the instance reports that it is shut down.
func (c cluster) stopForSnapshots(p pod, limit time.Duration) *contract.StopReport {
	stop := contract.Stop{Instance: p.Instance, Until: time.Now().Add(limit)}
	c.change(func(p pod) { p.Plan.Stopped = stop })
	state := p.await(func(state published) bool { return state.Stopped != nil && state.Stopped.Equal(stop) })
	assert.Empty(p.t, state.Role)
	require.Error(p.t, p.Execute(p.t.Context()))
	return state.Stopped
}

func TestAStoppedPrimaryKeepsItsRoleAndComesBackByItself(t *testing.T) {
	c := newCluster(t, 1)
	timeline := c[0].lease().Timeline
	// That is longer than a replica waits for a silent primary.
	stopped := c.stopForSnapshots(c[0], 30*time.Second)
	assert.True(t, wal.IsSegment(stopped.WAL.FirstWAL))

	c[0].awaitPrimary()
	assert.False(t, time.Now().Before(stopped.Until))
	require.Equal(t, "pg-1", c.awaitHealthy().Instance)
	assert.Equal(t, timeline, c[0].lease().Timeline)
	c[0].writeSegments(1)
	c.awaitSum("2")
}

func TestAStoppedReplicaStaysSoThroughARestartOfItsManager(t *testing.T) {
	c := newCluster(t, 1)
	stopped := c.stopForSnapshots(c[1], contract.StopLimit)
	c[0].writeSegments(1)
	c[1].Stop()
	c[1].start()
	again := c[1].await(func(state published) bool { return state.Stopped != nil }).Stopped
	assert.Equal(t, stopped.WAL, again.WAL)

	c.change(func(p pod) { p.Plan.Stopped = contract.Stop{} })
	c.awaitHealthy()
	c.awaitSum("2")
}
