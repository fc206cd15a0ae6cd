package instance

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/contract"
)

func TestAHungPrimaryEndsItsSessionsAndMakesWayOnceTheAPIServerIsBack(t *testing.T) {
	first := newPod(t)
	volume := first.MountDisk(contract.DataMount)
	first.Spec.PrimaryLease.LeaseDurationSeconds = 6
	first.WriteInput()
	require.Zero(t, first.Do("init"))
	require.Empty(t, first.run())
	require.NoError(t, first.Execute(t.Context(), "CREATE TABLE public.items AS SELECT 1 AS id"))
	first.InstallManager()
	c := cluster{first}.grow(1)
	c.awaitSum("1")
	session, err := first.Connect(t.Context(), "postgres", nil)
	require.NoError(t, err)

	volume.Freeze()
	defer volume.Thaw()
	hung := first.await(func(state published) bool { return state.Role == "" })
	assert.Contains(t, hung.Problem, "its volume pg-1 takes no writes")
	assert.Equal(t, http.StatusServiceUnavailable, first.probe("/readyz"))
	assert.Equal(t, http.StatusOK, first.probe("/healthz"), "a restart would cure nothing")

	outage := filepath.Join(first.api.dir, "outage")
	require.NoError(t, os.WriteFile(outage, nil, 0o644))
	time.Sleep(2 * time.Second)
	require.NoError(t, os.Remove(outage))
	c[1].await(func(state published) bool { return state.Role == contract.Primary })
	_, err = session.Exec(t.Context(), "SELECT").ReadAll()
	require.Error(t, err, "a session that needs no disk would otherwise go on")

	volume.Thaw()
	assert.Equal(t, "pg-2", c.awaitHealthy().Instance)
	c.awaitSum("1")
}

func TestHeartbeatsCarryAShortLeaseThroughAnOutage(t *testing.T) {
	c := newCluster(t, 1)
	c.change(func(p pod) { p.Spec.PrimaryLease.LeaseDurationSeconds = 6 })
	require.Eventually(t, func() bool { return c[0].lease().Timing.Fence == 4*time.Second }, time.Minute, time.Second)
	postmaster := c[0].postmaster()
	outage := filepath.Join(c[0].api.dir, "outage")
	require.NoError(t, os.WriteFile(outage, nil, 0o644))
	time.Sleep(8 * time.Second)
	assert.Equal(t, postmaster, c[0].postmaster())

	t.Log("Without its replica too, it stops")
	c[1].Stop()
	c[0].await(func(state published) bool { return state.Role == "" })
	require.Error(t, c[0].Execute(t.Context()))
}
