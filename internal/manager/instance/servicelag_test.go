package instance

import (
	"net"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/testing/pgtest"
)

func TestOnlyAPrimaryThatHasHandedOverOutlastsItsService(t *testing.T) {
	c := newCluster(t, 1)
	primary := c[0]
	primary.Env = append(slices.Clone(primary.Env), "TEST_SERVICE_LAG=1h")
	c.change(func(p pod) { p.Plan.Stay = primary.Instance })
	primary.awaitApplied()
	// The first manager does not have the setting yet. The second has it, and exits because it keeps its role.
	for range 2 {
		primary.Stop()
		primary.start()
		primary.awaitValue("SELECT count(*) FROM pg_stat_replication WHERE flush_lsn IS NOT NULL", "1")
		c.awaitHealthy()
	}
	t.Cleanup(func() { _ = primary.Process.Process.Kill() })

	c.change(func(p pod) { p.Plan.Stay = "" })
	primary.awaitApplied()
	primary.signalManager(syscall.SIGTERM)
	c[1].awaitPrimary()
	require.Never(t, func() bool { return primary.Process.Process.Signal(syscall.Signal(0)) != nil },
		time.Second, 50*time.Millisecond, "the manager has exited")
	_, err := net.Dial("tcp", net.JoinHostPort(primary.Host, strconv.Itoa(primary.PostgresPort)))
	require.ErrorIs(t, err, syscall.ECONNREFUSED)
}

func TestAStoreThatHangsKeepsNeitherTheRoleNorTheManagerOfADeletedPrimary(t *testing.T) {
	c, store := newCluster(t, 1), pgtest.NewStore(t)
	deleted, successor := c[1], c[0]
	deleted.Env = append(slices.Clone(deleted.Env), "TEST_SERVICE_LAG=2s")
	deleted.Stop()
	deleted.start()
	c.awaitHealthy()
	c.switchOver(successor, deleted)
	c.change(func(p pod) { p.Plan.Switchover = contract.Switchover{} })
	c.awaitHealthy()
	c.archiveInto(store)

	store.Hang()
	segments := deleted.writeSegments(1)
	c.awaitSum("2")
	deleted.signalManager(syscall.SIGTERM)
	successor.awaitPrimary()
	require.Zero(t, deleted.Wait())
	require.Contains(t, deleted.Log(), "some WAL stays queued for the archive")

	store.Mend()
	awaitArchived(t, store, segments)
}
