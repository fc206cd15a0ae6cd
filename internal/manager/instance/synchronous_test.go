package instance

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/election"
	"github.com/statehook/statehook/internal/testing/pgtest"
	"github.com/statehook/statehook/internal/testing/sqltest"
	"github.com/statehook/statehook/internal/testing/testproc"
)

const standbyNames = "SHOW synchronous_standby_names"

func (p pod) awaitLease(awaited func(election.Lease) bool) {
	p.t.Helper()
	require.EventuallyWithT(p.t, func(t *assert.CollectT) {
		lease := p.lease()
		assert.True(t, awaited(lease), "%+v", lease)
	}, pgtest.Patience, 20*time.Millisecond)
}

// streamTo runs a standby outside the Cluster, which confirms what it has on disk.
func (p pod) streamTo(name string) {
	login := fmt.Sprintf("host=%s port=%d user=postgres application_name='%s'",
		p.Path(contract.SocketDir), p.PostgresPort, name)
	program := filepath.Join(sqltest.PostgresBin(p.t), "pg_receivewal")
	cmd := exec.CommandContext(p.t.Context(), program, "--synchronous", "--no-loop", "-d", login, "-D", p.t.TempDir())
	exited := testproc.Start(p.t, cmd)
	p.t.Cleanup(func() { <-exited })
}

// commitRow adds a row, and returns once the standbys have confirmed it.
func (p pod) commitRow(id int) {
	ctx, cancel := context.WithTimeout(p.t.Context(), pgtest.Patience)
	defer cancel()
	_, err := p.Session(ctx, "postgres", map[string]string{"synchronous_commit": "on"},
		fmt.Sprintf("INSERT INTO public.items VALUES (%d)", id))
	require.NoError(p.t, err)
}

func TestACommitThatAnOutsiderHasConfirmedIsNotLostInAFailover(t *testing.T) {
	c := newCluster(t, 2)
	c[0].streamTo("far away")
	c.change(func(p pod) {
		p.Spec.PostgreSQL.Synchronous = &v1alpha1.Synchronous{
			Number: 1, StandbyNamesPost: &[]string{"far away"}, MaxStandbyNamesFromCluster: new(int32(0)),
		}
	})
	c[0].awaitValue(standbyNames, `ANY 1 ("far away")`)
	c[0].commitRow(2)
	assert.Zero(t, c[0].lease().Quorum, "no replica is sure to have it")

	c.change(func(p pod) {
		p.Spec.PrimaryLease.LeaseDurationSeconds = 6
		p.Spec.PostgreSQL.Synchronous = &v1alpha1.Synchronous{
			Number: 2, StandbyNamesPre: &[]string{"far away"}, FailoverQuorum: true,
		}
	})
	c[0].awaitValue(standbyNames, `ANY 2 ("far away", "pg-2", "pg-3")`)
	c[0].awaitLease(func(lease election.Lease) bool { return lease.Quorum == 1 })
	c[1].Stop()
	c[0].commitRow(4)
	c[2].Stop()
	c[0].crash(syscall.SIGQUIT)

	c[1].start()
	c[1].await(func(state published) bool { return strings.Contains(state.Problem, "may be on pg-3 alone") })
	c[2].start()
	c[2].await(func(state published) bool { return state.Role == contract.Primary })
	c[1:].awaitSum("7")
	c[2].awaitValue(standbyNames, `ANY 2 ("far away", "pg-2")`)
}

func TestTheLeaseSaysWhichReplicasConfirmCommits(t *testing.T) {
	c := newCluster(t, 2)
	awaitRecord := func(quorum int, asynchronous ...string) {
		c[0].awaitLease(func(lease election.Lease) bool {
			return lease.Quorum == quorum && slices.Equal(lease.Asynchronous, asynchronous)
		})
	}
	c.change(func(p pod) {
		p.Spec.PostgreSQL.Synchronous = &v1alpha1.Synchronous{Number: 1, MaxStandbyNamesFromCluster: new(int32(1))}
	})
	c[0].awaitValue(standbyNames, `ANY 1 ("pg-2")`)
	awaitRecord(1, "pg-3")

	t.Log("Another takes the place of a lost one, and keeps it")
	c[1].Stop()
	c[0].commitRow(2)
	awaitRecord(1, "pg-2")
	c[1].start()
	c.awaitHealthy()
	assert.Equal(t, `ANY 1 ("pg-3")`, c[0].Value(standbyNames))

	t.Log("With preferred and failoverQuorum, the quorum is as many as there are")
	c.change(func(p pod) {
		p.Spec.PostgreSQL.Synchronous = &v1alpha1.Synchronous{
			Number: 2, DataDurability: v1alpha1.DurabilityPreferred, FailoverQuorum: true,
		}
	})
	awaitRecord(2)
	c[1].Stop()
	c[0].commitRow(4)
	awaitRecord(1)
	c[2].Stop()
	c[0].commitRow(8)
	awaitRecord(0)
	c[2].start()
	awaitRecord(1)
	c[0].commitRow(16)
}

// PostgreSQL would release the commit at the next keepalive too, so the test looks for the WAL that does it sooner.
func TestAChangeOfTheSynchronousStandbysMakesThemAnswerOnce(t *testing.T) {
	c := newCluster(t, 1)
	flushes := func() int { return strings.Count(c[0].Log(), "statehook: new synchronous standbys") }
	require.Zero(t, flushes(), "no commit waits")

	for number := 1; number <= 2; number++ {
		c.change(func(p pod) { p.Spec.PostgreSQL.Synchronous = &v1alpha1.Synchronous{Number: int32(number)} })
		c[0].awaitValue(standbyNames, fmt.Sprintf(`ANY %d ("pg-2")`, number))
		require.Eventually(t, func() bool { return flushes() >= number }, pgtest.Patience, 20*time.Millisecond)
	}

	t.Log("Later ticks write nothing")
	c[0].Spec.LogLevel = "debug"
	c[0].apply()
	assert.Equal(t, 2, flushes())
}
