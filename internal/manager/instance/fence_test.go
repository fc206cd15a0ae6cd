package instance

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/testing/pgtest"
)

func (c cluster) fence(instances ...string) { c.change(func(p pod) { p.Plan.Fenced = instances }) }

func (p pod) awaitFenced() published {
	state := p.await(func(state published) bool { return state.Fenced })
	require.Error(p.t, p.Execute(p.t.Context()))
	return state
}

func (p pod) awaitEvent(reason string) (event Event) {
	require.EventuallyWithT(p.t, func(t *assert.CollectT) {
		require.NoError(t, p.api.read(p.Instance+"-event-"+reason, &event))
		require.Equal(t, reason, event.Reason)
	}, pgtest.Patience, 20*time.Millisecond)
	return event
}

func (c cluster) useShortLease() {
	c.change(func(p pod) { p.Spec.PrimaryLease = v1alpha1.PrimaryLease{LeaseDurationSeconds: 6} })
	require.Eventually(c[0].t, func() bool { return c[0].lease().Timing.Duration == 6*time.Second },
		pgtest.Patience, 20*time.Millisecond)
}

func TestAFencedPrimaryKeepsItsRoleEvenWithoutItsPod(t *testing.T) {
	c := newCluster(t, 1)
	c.useShortLease()
	c.fence("pg-1")
	assert.Empty(t, c[0].awaitFenced().Role)
	assert.Equal(t, corev1.EventTypeNormal, c[0].awaitEvent("Fenced").Type)

	c[0].Stop()
	c[1].await(func(state published) bool {
		return state.Problem == "no primary can be chosen: the primary pg-1 is fenced"
	})
	assert.Equal(t, "pg-1", c[1].lease().Holder)

	t.Log("Once the fence is lifted, it has the time to come back")
	c.fence()
	c[0].start()
	require.Equal(t, "pg-1", c.awaitHealthy().Instance)

	t.Log("If it does not, a replica takes over")
	c.fence("pg-1")
	c[0].awaitFenced()
	c[0].Stop()
	c.fence()
	c[1].awaitPrimary()
	promoted := c[1].awaitEvent("Promoted")
	assert.Equal(t, corev1.EventTypeWarning, promoted.Type)
	assert.Contains(t, promoted.Message, "pg-1 was silent")
	c[0].start()
	c[0].awaitEvent("Rewound")
	c.awaitSum("1")
}

func TestNoReplicaTakesOverWhileAHibernatingPrimarysPodIsSlowToGo(t *testing.T) {
	c := newCluster(t, 1)
	c.useShortLease()
	c[1].Plan.Hibernation = contract.Hibernation{Since: time.Now()}
	c[1].apply()
	// This primary was not told to stay, so its Lease is open at once. Otherwise that takes 12 seconds.
	c[0].Stop()
	state := c[1].await(func(state published) bool {
		return state.Role == contract.Primary || state.Problem == "no primary can be chosen: the Cluster hibernates"
	})
	require.NotEqual(t, contract.Primary, state.Role)

	t.Log("The Lease was given up, and a fence keeps it for the primary all the same")
	c[1].Plan.Hibernation.IsEnding = true
	c[1].Plan.Fenced = []string{"pg-1"}
	c[1].WriteInput()
	c[1].await(func(state published) bool { return strings.HasSuffix(state.Problem, "pg-1 is fenced") })
	assert.Equal(t, "pg-1", c[1].lease().Holder)

	c[1].Plan.Fenced = nil
	c[1].WriteInput()
	c[1].awaitPrimary()
}

func TestAFencedInstanceWhoseDataIsBrokenStaysUpToBeMended(t *testing.T) {
	p := runningPod(t)
	p.Plan.Fenced = []string{v1alpha1.AllInstances}
	p.WriteInput()
	p.awaitFenced()
	p.Stop()

	control := p.Path(contract.DataDir, "global", "pg_control")
	require.NoError(t, os.Rename(control, control+".moved"))
	p.start()
	assert.Contains(t, p.awaitFenced().Problem, "pg_control")
	assert.Equal(t, http.StatusOK, p.probe("/startupz"))
	assert.Equal(t, http.StatusOK, p.probe("/healthz"))
	assert.Equal(t, http.StatusServiceUnavailable, p.probe("/readyz"))

	require.NoError(t, os.Rename(control+".moved", control))
	p.Plan.Fenced = nil
	assert.Empty(t, p.apply())
	require.NoError(t, p.Execute(t.Context(), "CREATE TABLE public.mended ()"))
}

func TestAFencedInstanceKeepsItsReportWhileItTriesItsBrokenDataAgain(t *testing.T) {
	p := newPod(t)
	p.Plan.Fenced = []string{p.Instance}
	p.WriteInput()
	s := newSupervisor(t.Context(), p.Layout, nil)
	require.ErrorContains(t, s.prepare(t.Context()), "no data directory")
	s.report()

	require.Error(t, s.prepare(t.Context()))
	assert.True(t, s.mailbox.readStatus().report.Fenced)
	s.report()
	assert.Len(t, s.mailbox.chronicle.unsent, 1, "one fence is one Event")
}

func TestTheEventOfAFencingOutlastsTheOutageThatCausedIt(t *testing.T) {
	c := newCluster(t, 1)
	c.useShortLease()
	outage := filepath.Join(c[0].api.dir, "outage")
	require.NoError(t, os.WriteFile(outage, nil, 0o600))
	c[1].Stop()
	require.Eventually(t, func() bool { return c[0].Execute(t.Context()) != nil }, pgtest.Patience, 50*time.Millisecond)

	require.NoError(t, os.Remove(outage))
	fenced := c[0].awaitEvent("Fenced")
	assert.Equal(t, corev1.EventTypeWarning, fenced.Type)
	assert.Contains(t, fenced.Message, "could not keep its Lease")
}
