package instance

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/testing/disktest"
	"github.com/statehook/statehook/internal/testing/pgtest"
)

// pairOnDisks has WAL volumes. The data volume of one instance is a real disk.
func pairOnDisks(t *testing.T, onDisk int) (cluster, *disktest.Disk) {
	t.Helper()
	first := newPod(t)
	first.Spec.WalStorage = &v1alpha1.Storage{}
	first.Spec.PrimaryLease.LeaseDurationSeconds = 6
	c := cluster{first, {first.Sibling(2), t, first.api}}
	volume := c[onDisk].MountDisk(contract.DataMount)
	for _, p := range c {
		p.Mount(contract.WALMount)
		p.InstallManager()
		p.WriteInput()
	}
	require.Zero(t, first.Do("init"))
	require.Empty(t, first.run())
	require.NoError(t, first.Execute(t.Context(), "CREATE TABLE public.items AS SELECT 1 AS id"))
	c.change(func(p pod) { p.Plan.Members = []string{"pg-1", "pg-2"} })
	require.Zero(t, c[1].Do("join"))
	c[1].start()
	c.awaitHealthy()
	c.awaitSum("1")
	return c, volume
}

func TestAHungPrimaryMakesWayEvenWithoutTheAPIServer(t *testing.T) {
	c, volume := pairOnDisks(t, 0)
	first := c[0]
	outage := filepath.Join(first.api.dir, "outage-pg-1")
	require.NoError(t, os.WriteFile(outage, nil, 0o644))
	session, err := first.Connect(t.Context(), "postgres", nil)
	require.NoError(t, err)

	volume.Freeze()
	defer volume.Thaw()
	hung := first.await(func(state published) bool { return state.Role == "" })
	assert.Contains(t, hung.Problem, "its volume pg-1 takes no writes")
	assert.Equal(t, http.StatusServiceUnavailable, first.probe("/readyz"))
	assert.Equal(t, http.StatusOK, first.probe("/healthz"), "a restart would cure nothing")

	c[1].await(func(state published) bool { return state.Role == contract.Primary })
	_, err = session.Exec(t.Context(), "SELECT").ReadAll()
	require.Error(t, err, "a session that needs no disk would otherwise go on")

	volume.Thaw()
	require.NoError(t, os.Remove(outage))
	assert.Equal(t, "pg-2", c.awaitHealthy().Instance)
	c.awaitSum("1")
}

func TestASuccessorThatHangsInItsPromotionHandsTheLeaseBack(t *testing.T) {
	c, volume := pairOnDisks(t, 1)
	volume.Freeze()
	defer volume.Thaw()
	c.change(func(p pod) { p.Plan.Switchover = contract.Switchover{From: "pg-1", To: "pg-2"} })
	require.Eventually(t, func() bool { return c[0].lease().Holder == "pg-2" }, pgtest.Patience, 20*time.Millisecond)
	c.change(func(p pod) { p.Plan.Switchover = contract.Switchover{} })
	c[0].awaitValue("INSERT INTO public.items VALUES (2) RETURNING id", "2")

	volume.Thaw()
	assert.Equal(t, "pg-1", c.awaitHealthy().Instance)
	c.awaitSum("3")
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
