package instance

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/testing/disktest"
	"github.com/statehook/statehook/internal/testing/pgtest"
	"github.com/statehook/statehook/internal/testing/sqltest"
	"github.com/statehook/statehook/internal/testing/testproc"
)

// primaryOfTwo runs the first instance of a Cluster of two. Its table's sum is 500500.
func primaryOfTwo(t *testing.T) pod {
	t.Helper()
	p := pod{pgtest.NewPod(t), t, fileKubernetes{dir: pgtest.TempDir(t)}}
	p.Env = []string{"TEST_API=" + p.api.dir}
	p.Spec.Bootstrap.InitDB.WalSegmentSize = 1
	p.WriteInput()
	p.InstallManager()
	require.Zero(t, p.Do("init"))
	require.Empty(t, p.run())
	require.NoError(t, p.Execute(t.Context(), "CREATE TABLE public.items AS SELECT generate_series(1, 1000) AS id"))
	p.Plan.Members = []string{"pg-1", "pg-2"}
	p.apply()
	return p
}

// siblingOnDisks has a real disk for its data, and one for its WAL.
func (p pod) siblingOnDisks(t *testing.T, serial int) (sibling pod, data *disktest.Disk) {
	t.Helper()
	sibling = pod{p.SiblingIn(t, serial), t, p.api}
	sibling.InstallManager()
	sibling.MountDisk(contract.WALMount)
	return sibling, sibling.MountDisk(contract.DataMount)
}

// copyOnDisks stands in for the stopped first instance, so that several tests can start from its data.
func (p pod) copyOnDisks(t *testing.T) pod {
	t.Helper()
	copied, data := p.siblingOnDisks(t, 1)
	output, err := exec.Command("cp", "-a", p.Path(contract.DataDir), copied.Path(contract.DataDir)).CombinedOutput()
	require.NoError(t, err, "%s", output)
	data.Flush()
	return copied
}

func (p pod) startUntilCut(cut *pgtest.PowerCut) {
	require.NoError(p.t, os.RemoveAll(filepath.Join(p.api.dir, p.Instance)))
	cut.Start(p.Pod, "run")
}

// reports returns a test of what the manager has last published.
func (p pod) reports(awaited func(published) bool) func() bool {
	return func() bool {
		var state published
		return p.api.read(p.Instance, &state) == nil && awaited(state)
	}
}

func TestPowerCutsDuringAPromotion(t *testing.T) {
	t.Parallel()
	isPrimary := func(state published) bool { return state.Role == contract.Primary }
	pgtest.SweepPowerCuts(t, func(t *testing.T, cut *pgtest.PowerCut) {
		t.Helper()
		old := primaryOfTwo(t)
		successor, _ := old.siblingOnDisks(t, 2)
		require.Zero(t, successor.Do("join"))
		successor.startUntilCut(cut)
		c := cluster{old, successor}
		c.awaitHealthy()
		require.NoError(t, old.Execute(t.Context(), "INSERT INTO public.items VALUES (1)"))
		c.awaitSum("500501")

		cut.Begin()
		require.NoError(t, old.Process.Process.Signal(syscall.SIGTERM))
		cut.Strike(successor.reports(isPrimary))
		old.Wait()

		successor.start()
		successor.await(isPrimary)
		require.Equal(t, "t", successor.Value("SELECT pg_walfile_name(pg_current_wal_lsn()) > '00000002'"),
			"it must not write on the timeline of the former primary")
		require.NoError(t, successor.Execute(t.Context(), "INSERT INTO public.items VALUES (1)"))
		old.start()
		require.False(t, old.await(func(state published) bool { return state.Streaming || state.Diverged }).Diverged)
		c.awaitSum("500502")
	}, pgtest.BeforeLast("postgres syncs wal/pg_wal/#.history"))
}

func TestPowerCutsDuringARewind(t *testing.T) {
	t.Parallel()
	disktest.Require(t)
	old := primaryOfTwo(t)
	primary := cluster{old}.grow(1)[1]
	old.Stop()
	primary.await(func(state published) bool { return state.Role == contract.Primary })
	require.NoError(t, primary.Execute(t.Context(), "UPDATE public.items SET id = id + 1", "CHECKPOINT"))
	old.executeAlone("DELETE FROM public.items WHERE id % 2 = 0")

	hasSettled := func(state published) bool { return state.Streaming || state.Diverged }
	pgtest.SweepPowerCuts(t, func(t *testing.T, cut *pgtest.PowerCut) {
		t.Helper()
		// Its WAL is still on the data volume, so the manager first moves that.
		p := old.copyOnDisks(t)
		cut.Begin()
		p.startUntilCut(cut)
		cut.Strike(p.reports(hasSettled))
		wasRewinding := strings.Contains(p.Log(), `"rewinding"`) && !strings.Contains(p.Log(), "starting PostgreSQL")
		p.start()
		if state := p.await(hasSettled); state.Diverged {
			require.True(t, wasRewinding, "only a rewind that was cut short may cost the data: %s", state.Problem)
			require.Contains(t, state.Problem, "pg_rewind was interrupted")
			require.Error(t, p.Execute(t.Context()))
			return
		}
		p.awaitValue("SELECT concat(count(*), ' ', sum(id)) FROM public.items", "1000 501500")
	}, pgtest.BeforeFirst("pg_rewind syncs wal"), pgtest.BeforeFirst("postgres creates a file"))
}

// executeAlone changes a stopped primary's data behind the Cluster's back.
func (p pod) executeAlone(statement string) {
	cmd := exec.Command(sqltest.PostgresBin(p.t)+"/postgres", "--single", "-D", p.Path(contract.DataDir),
		"-c", "exit_on_error=on", "-c", "wal_log_hints=on", "-c", "wal_level=logical", "-c", "wal_keep_size=1GB",
		"postgres")
	cmd.Stdin = strings.NewReader(statement + "\n")
	output, err := testproc.Unprivileged(cmd).CombinedOutput()
	require.NoError(p.t, err, "%s", output)
}

func TestPowerCutsDuringARetirement(t *testing.T) {
	t.Parallel()
	disktest.Require(t)
	primary := primaryOfTwo(t)
	pgtest.SweepPowerCuts(t, func(t *testing.T, cut *pgtest.PowerCut) {
		t.Helper()
		p, _ := primary.siblingOnDisks(t, 2)
		require.Zero(t, p.Do("join"))
		p.startUntilCut(cut)
		c := cluster{pod{primary.Pod, t, primary.api}, p}
		c.awaitHealthy()

		cut.Begin()
		c.change(func(p pod) { p.Plan.Retiring = []string{"pg-2"} })
		hasRetired := p.reports(func(state published) bool { return state.Retired })
		cut.Strike(hasRetired)
		hasConfirmed := hasRetired()

		c.change(func(p pod) { p.Plan.Retiring = nil })
		p.start()
		if p.await(func(state published) bool { return state.Retired || state.Streaming }).Retired {
			require.Error(t, p.Execute(t.Context()))
			return
		}
		require.False(t, hasConfirmed, "the hooks may already be deleting its volumes")
		c.awaitSum("500500")
	})
}

func TestPowerCutsWhileOldWALLeavesAFullVolume(t *testing.T) {
	t.Parallel()
	disktest.Require(t)
	full := primaryOfTwo(t)
	full.writeSegments(3)
	full.awaitValue(queueLength, "0")
	sum := full.Value("SELECT sum(id) FROM public.items")
	full.Stop()
	pgtest.SweepPowerCuts(t, func(t *testing.T, cut *pgtest.PowerCut) {
		t.Helper()
		p := full.copyOnDisks(t)
		if !cut.Run(p.Pod, "remove-old-wal") {
			require.Zero(t, p.Do("remove-old-wal"), p.Log())
			p.CutPower()
		}
		slots, err := postgres.ReadSlots(p.Path(contract.DataDir))
		require.NoError(t, err)
		require.Empty(t, slots, "the replica's slot has lost its WAL")
		require.NoError(t, os.RemoveAll(filepath.Join(p.api.dir, "lease")))
		p.Plan.Members = []string{"pg-1"}
		p.WriteInput()
		p.start()
		p.awaitValue("SELECT sum(id) FROM public.items", sum)
	}, pgtest.BeforeFirst("manager syncs data/pgdata/pg_replslot"))
}

// In the sweeps, PostgreSQL's own syncs would soon write a marker that the manager had not synced.
func TestAMarkerOutlastsAPowerCutAtOnce(t *testing.T) {
	t.Parallel()
	p := pgtest.NewPod(t)
	p.MountDisk(contract.DataMount)
	m := markers{layout: p.Layout}
	cutAfter := func(change func() error) {
		require.NoError(t, change())
		p.CutPower()
		m.read()
	}
	cutAfter(m.beginRewind)
	require.True(t, m.diverged)
	cutAfter(m.endRewind)
	require.False(t, m.diverged)
	cutAfter(m.markRetired)
	require.True(t, m.retired)
}
