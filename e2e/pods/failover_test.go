//go:build e2e

package pods

import (
	"encoding/json"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/e2e/kube"
)

const (
	required = "postgresql: {synchronous: {number: 1}}"
	// outage is long enough for a Lease to run out, and for an election.
	outage = (v1alpha1.DefaultLeaseSeconds + 4) * time.Second
)

// trial is a Cluster under write load, just before a fault.
type trial struct {
	*ledger
	t           *testing.T
	synchronous bool
	primary     string
	before      int64
}

func (l *ledger) newTrial(t *testing.T, synchronous bool) trial {
	t.Helper()
	return trial{l, t, synchronous, primaryOf(t, l.c, "pg"), l.timeline(t)}
}

func (tr trial) awaitFailover() ack {
	return tr.awaitAck(tr.t, time.Time{}, tr.before+1)
}

// requireNoInterruption sits an outage out. The same primary must be writing at its end.
func (tr trial) requireNoInterruption() {
	time.Sleep(outage)
	require.Equal(tr.t, tr.before, tr.timeline(tr.t))
}

var primaryFaults = []struct {
	name   string
	strike func(trial)
	// costly faults can lose commits without synchronous replication.
	costly bool
}{
	{name: "its Pod is deleted", strike: func(tr trial) {
		tr.c.Kubectl(tr.t, "delete", "pod", tr.primary, "--wait=false")
		tr.awaitFailover()
	}},
	{name: "its processes are killed", strike: func(tr trial) {
		signalAll(managerOf(tr.c, tr.primary).container(), syscall.SIGKILL)
	}},
	{name: "it is cut off from the API server", strike: func(tr trial) {
		defer cut(tr.t, tr.c, tr.primary, apiAddress(tr.t, tr.c))()
		tr.requireNoInterruption()
	}},
	{name: "the API server stops", strike: func(tr trial) {
		defer freezeProgram(tr.t, "kube-apiserver")()
		tr.requireNoInterruption()
	}},
	{name: "it is cut off from its replicas", strike: func(tr trial) {
		defer cut(tr.t, tr.c, tr.primary, peersOf(tr.t, tr.c, tr.primary)...)()
		since := time.Now()
		time.Sleep(outage)
		acked := tr.those(func(row ack) bool { return row.sent.After(since) })
		require.Equal(tr.t, tr.synchronous, len(acked) == 0, "only synchronous commits wait")
	}},
	{name: "it is cut off from both", costly: true, strike: func(tr trial) {
		mend := cut(tr.t, tr.c, tr.primary, append(peersOf(tr.t, tr.c, tr.primary), apiAddress(tr.t, tr.c))...)
		tr.awaitFailover()
		promoted := lastPromotion(tr.t, tr.c)
		mend()
		tr.awaitEqual(tr.t, 3)
		tooLate := func(row ack) bool { return row.timeline == tr.before && row.acked.After(promoted) }
		require.Empty(tr.t, tr.those(tooLate), "it must stop before the promotion")
	}},
	{name: "it is frozen while the hooks are down", costly: true, strike: func(tr trial) {
		defer freezeProgram(tr.t, "metacontroller")()
		defer freezeProgram(tr.t, "statehook")()
		manager := managerOf(tr.c, tr.primary)
		server := slices.DeleteFunc(manager.container(), func(p process) bool { return p == manager })
		thawManager, thawServer := freeze(tr.t, manager), freeze(tr.t, server...)
		tr.awaitFailover()
		// The worst order: PostgreSQL has clients again, and no manager to stop it.
		thawServer()
		time.Sleep(2 * time.Second)
		thawManager()
		require.Equal(tr.t, tr.synchronous, len(tr.late()) == 0, "without a quorum, this is what a freeze costs")
	}},
}

// lastPromotion is when the holder of the Lease began it, by the clock that the tests share with it.
func lastPromotion(t *testing.T, c *kube.Client) (began time.Time) {
	t.Helper()
	holder := c.Kubectl(t, "get", "lease", "pg", "-o", "jsonpath={.spec.holderIdentity}")
	for line := range strings.Lines(c.Kubectl(t, "logs", holder, "-c", "postgres")) {
		var record struct {
			Time time.Time
			Msg  string
		}
		if json.Unmarshal([]byte(line), &record) == nil && record.Msg == "promoting" {
			began = record.Time
		}
	}
	require.NotZero(t, began)
	return began
}

func TestNoFaultOfThePrimaryLosesASynchronousCommit(t *testing.T) { strikeThePrimary(t, true) }

func TestFullAnAsynchronousPrimaryStopsBeforeItsSuccessorStarts(t *testing.T) {
	strikeThePrimary(t, false)
}

func strikeThePrimary(t *testing.T, synchronous bool) {
	t.Helper()
	c := newNamespace(t, "faults")
	c.Apply(t, plainCluster("pg", 3, oneGi, map[bool]string{true: required}[synchronous]))
	c.AwaitReady(t, clusters, "pg")
	l := startLedger(t, c)
	volumes := c.Kubectl(t, "get", "pvc", "-o", "jsonpath={.items[*].metadata.uid}")
	for _, fault := range primaryFaults {
		if !t.Run(fault.name, func(t *testing.T) {
			fault.strike(l.newTrial(t, synchronous))
			l.awaitEqual(t, 3)
			if synchronous || !fault.costly {
				l.requireWhole(t)
			}
			t.Logf("%d rows acknowledged so far, %d of them lost",
				len(l.those(func(ack) bool { return true })), len(l.lost(t)))
		}) {
			return
		}
	}
	assert.Equal(t, volumes, c.Kubectl(t, "get", "pvc", "-o", "jsonpath={.items[*].metadata.uid}"),
		"every former primary was rewound, and none replaced")
}

func TestFullAReplicaThatMayLackACommitWaitsForAPerson(t *testing.T) {
	c := newNamespace(t, "quorum")
	c.Apply(t, plainCluster("pg", 3, oneGi, required))
	c.AwaitReady(t, clusters, "pg")
	l := startLedger(t, c)
	tr := l.newTrial(t, true)
	vanish(t, c, "pg-2")
	vanish(t, c, "pg-1")
	assert.Contains(t, c.AwaitReason(t, clusters, "pg", "InstanceProblem"),
		"the last commits may be on pg-2 alone, or on the primary pg-1")
	require.Equal(t, "t", mustSQL(t, c, "pg-3", "postgres", "SELECT pg_is_in_recovery()"))

	t.Log("The manual's way out")
	c.Kubectl(t, "delete", "pvc/pg-1", "pvc/pg-2", "pod/pg-1", "pod/pg-2", "--grace-period=1")
	c.Kubectl(t, "delete", "lease", "pg")
	tr.awaitFailover()
	l.awaitEqual(t, 3)
}
