package instance

import (
	"net/http"
	"net/url"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/testing/pgtest"
)

func (p pod) awaitProbe(path string, status int) {
	p.t.Helper()
	require.Eventually(p.t, func() bool { return p.probe(path) == status }, pgtest.Patience, 20*time.Millisecond, path)
}

func TestEachTypeOfProbeChecksWhatItSays(t *testing.T) {
	const (
		passes, fails = http.StatusOK, http.StatusServiceUnavailable
		streaming     = "?type=streaming"
		within64Ki    = streaming + "&maximumLag=65536"
	)
	c := newCluster(t, 1)
	primary, replica := c[0], c[1]
	replica.awaitProbe("/readyz"+within64Ki, passes)

	t.Log("A replica lags")
	require.NoError(t, replica.Execute(t.Context(), "SELECT pg_wal_replay_pause()"))
	require.NoError(t, primary.Execute(t.Context(), "INSERT INTO public.items SELECT generate_series(1, 10000)"))
	replica.awaitProbe("/readyz"+within64Ki, fails)
	assert.Equal(t, fails, replica.probe("/startupz"+within64Ki))
	assert.Equal(t, passes, replica.probe("/readyz"+streaming))
	assert.Equal(t, passes, replica.probe("/healthz"))
	assert.Equal(t, passes, primary.probe("/readyz"+within64Ki))
	require.NoError(t, replica.Execute(t.Context(), "SELECT pg_wal_replay_resume()"))
	replica.awaitProbe("/readyz"+within64Ki, passes)

	t.Log("The primary refuses the probe's login")
	allowConnections := func(value string) {
		_, err := primary.Session(t.Context(), "template1", nil, "ALTER DATABASE postgres ALLOW_CONNECTIONS "+value)
		require.NoError(t, err)
	}
	allowConnections("false")
	assert.Equal(t, fails, primary.probe("/readyz?type=query"))
	assert.Equal(t, passes, primary.probe("/readyz?type=pg_isready"))
	allowConnections("true")

	t.Log("The primary hangs, and the replica cannot stream")
	postmaster := primary.postmaster()
	require.NoError(t, primary.Execute(t.Context(), "ALTER ROLE "+contract.ReplicationRole+" NOLOGIN",
		"SELECT pg_terminate_backend(pid) FROM pg_stat_replication"))
	require.NoError(t, syscall.Kill(postmaster, syscall.SIGSTOP))
	defer func() { assert.NoError(t, syscall.Kill(postmaster, syscall.SIGCONT)) }()
	assert.Equal(t, fails, primary.probe("/healthz?timeout=1"))
	replica.awaitProbe("/readyz"+streaming, fails)
	assert.Equal(t, passes, replica.probe("/readyz"))
}

func TestLivenessLimitsOnlyTheFirstStart(t *testing.T) {
	var hasRole atomic.Bool
	p := &probes{layout: pgtest.NewPod(t).Layout, ready: hasRole.Load, began: time.Now().Add(-time.Minute)}
	isAlive := func(startDelay ...string) bool {
		return p.isAlive(t.Context(), url.Values{contract.StartDelayParameter: startDelay})
	}
	assert.True(t, isAlive(), "a Pod with a startup probe leaves the limit to that")
	assert.True(t, isAlive("3600"))
	assert.False(t, isAlive("59"))

	rewind := markers{layout: p.layout}
	require.NoError(t, rewind.beginRewind())
	assert.True(t, isAlive("59"), "a rewind must get to its end")
	require.NoError(t, rewind.endRewind())
	assert.False(t, isAlive("59"))

	hasRole.Store(true)
	assert.False(t, p.isLateToStart("59"))
	hasRole.Store(false)
	assert.True(t, isAlive("59"), "a rewind or an election may take longer")
}
