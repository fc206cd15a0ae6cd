package instance

import (
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/chore/replication"
	"github.com/statehook/statehook/internal/testing/testproc"
)

func (p pod) postmaster() int {
	pid, err := strconv.Atoi(p.Value("SELECT split_part(pg_read_file('postmaster.pid'), E'\\n', 1)"))
	require.NoError(p.t, err)
	return pid
}

func TestCommitsWaitForWhomTheSpecSays(t *testing.T) {
	const setting = "SHOW synchronous_standby_names"
	c := newCluster(t, 2)
	ask := func(synchronous *v1alpha1.Synchronous) {
		c.change(func(p pod) { p.Spec.PostgreSQL.Synchronous = synchronous })
	}
	ask(&v1alpha1.Synchronous{Method: "first", Number: 2, DataDurability: "preferred"})
	c[0].awaitValue(setting, `FIRST 2 ("pg-2", "pg-3")`)
	c[2].Stop()
	c[0].awaitValue(setting, `FIRST 1 ("pg-2")`)
	assert.Zero(t, c[0].lease().Quorum)

	ask(&v1alpha1.Synchronous{Number: 2})
	c[0].awaitValue(setting, `ANY 2 ("pg-2", "pg-3")`)
	c[1].awaitValue(setting, `ANY 2 ("`+replication.Nobody+`")`)
	troubled := c[0].await(func(state published) bool { return state.Problem != "" })
	assert.Contains(t, troubled.Problem, "they need 2 synchronous replicas and 1 are there")

	ask(nil)
	c[0].awaitValue(setting, "")
}

func TestASwitchoverAndARetirement(t *testing.T) {
	c := newCluster(t, 1)
	c.change(func(p pod) { p.Plan.Retiring, p.Plan.Stay = []string{"pg-1"}, "pg-1" })
	c[0].awaitApplied()
	c[0].Stop()
	assert.Equal(t, "pg-1", c[0].lease().Successor)
	c[0].start()
	require.Equal(t, "pg-1", c.awaitHealthy().Instance)
	assert.False(t, c[0].await(func(published) bool { return true }).Retired, "a primary never confirms")

	require.NoError(t, c[0].Execute(t.Context(), "INSERT INTO public.items VALUES (2)"))
	c.change(func(p pod) { p.Plan.Switchover = contract.Switchover{From: "pg-1", To: "pg-2"} })
	c[0].await(func(state published) bool { return state.Retired })
	c[1:].awaitSum("3")

	t.Log("It stays retired, whatever the plan says later")
	c.change(func(p pod) { p.Plan.Retiring = nil })
	c[0].Stop()
	c[0].start()
	c[0].await(func(state published) bool { return state.Retired })
	require.Error(t, c[0].Execute(t.Context()))
}

func TestASwitchoverThatRunsOutOfTimeIsNotRepeatedUntilItGetsMore(t *testing.T) {
	c := newCluster(t, 1)
	sender, err := strconv.Atoi(c[0].Value("SELECT pid FROM pg_stat_activity WHERE backend_type = 'walsender'"))
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(sender, syscall.SIGSTOP))
	c.change(func(p pod) {
		p.Spec.SwitchoverDelay = 1
		p.Plan.Switchover = contract.Switchover{From: "pg-1", To: "pg-2"}
	})
	c[0].await(func(state published) bool {
		return state.Role == contract.Primary && strings.Contains(state.Problem, "raise spec.switchoverDelay")
	})
	c.change(func(p pod) { p.Spec.SwitchoverDelay = 60 })
	c[0].await(func(state published) bool { return state.Problem == "" })
}

func TestAPrimaryWhoseKubeletIsDeadHandsOverToAReplicaThatClientsReach(t *testing.T) {
	c := newCluster(t, 2)
	setReady := func(p pod, status corev1.ConditionStatus) {
		name := p.Instance + "-conditions"
		require.NoError(t, p.api.write(name, contract.PodConditions{
			{Type: corev1.PodReady, Status: status, LastTransitionTime: metav1.Now()},
			{Type: corev1.ContainersReady, Status: corev1.ConditionTrue},
		}))
		require.NoError(t, testproc.HandOver(filepath.Join(p.api.dir, name)))
	}
	setReady(c[2], corev1.ConditionTrue)
	setReady(c[1], corev1.ConditionFalse)
	setReady(c[0], corev1.ConditionFalse)
	c[2].await(func(state published) bool { return state.Role == contract.Primary })
	c.awaitSum("1")
}

func TestAShutdownDuringALookAtTheReplicasStillHandsOver(t *testing.T) {
	c := newCluster(t, 1)
	blocker, err := c[0].Connect(t.Context(), "postgres", map[string]string{"allow_system_table_mods": "on"})
	require.NoError(t, err)
	defer func() { _ = blocker.Close(t.Context()) }()
	_, err = blocker.Exec(t.Context(), "BEGIN; ALTER VIEW pg_stat_replication RENAME TO locked").ReadAll()
	require.NoError(t, err)
	c[0].awaitValue("SELECT count(*) > 0 FROM pg_locks WHERE NOT granted", "t")

	c[0].Stop()
	assert.Empty(t, c[0].lease().Successor, "the Lease is not kept for the next Pod")
	c[1].await(func(state published) bool { return state.Role == contract.Primary })
}

func TestDataThatCannotBeRewoundIsLeftAsItIs(t *testing.T) {
	c := newCluster(t, 1)
	c[0].Stop()
	c[1].await(func(state published) bool { return state.Role == contract.Primary })
	require.NoError(t, c[1].Execute(t.Context(),
		"REVOKE EXECUTE ON FUNCTION pg_read_binary_file(text) FROM streaming_replica"))
	before := c[0].Snapshot()
	c[0].start()
	assert.Contains(t, c[0].await(func(state published) bool { return state.Diverged }).Problem, "permission denied")
	assert.Subset(t, c[0].Snapshot(), before)
}

func TestARewindThatFailsOnceIsTriedAgain(t *testing.T) {
	const right = "EXECUTE ON FUNCTION pg_read_binary_file(text)"
	c := newCluster(t, 1)
	c[0].Stop()
	c[1].await(func(state published) bool { return state.Role == contract.Primary })
	require.NoError(t, c[1].Execute(t.Context(), "REVOKE "+right+" FROM streaming_replica"))
	c[0].start()
	c[0].await(func(state published) bool { return strings.Contains(state.Problem, "permission denied") })
	require.NoError(t, c[1].Execute(t.Context(), "GRANT "+right+" TO streaming_replica"))
	c.awaitHealthy()
	c.awaitSum("1")
}

func TestAReplicaWhoseWALIsGoneAsksForItsReplacement(t *testing.T) {
	c := newCluster(t, 1)
	c[1].Stop()
	c.change(func(p pod) {
		p.Spec.PostgreSQL.Parameters = map[string]string{"wal_keep_size": "0", "max_slot_wal_keep_size": "0"}
	})
	c[0].awaitValue("SHOW wal_keep_size", "0")
	for range 4 {
		require.NoError(t, c[0].Execute(t.Context(), "INSERT INTO public.items VALUES (0)", "SELECT pg_switch_wal()"))
		c[0].awaitValue("SELECT count(*) FROM pg_ls_archive_statusdir() WHERE name LIKE '%.ready'", "0")
		require.NoError(t, c[0].Execute(t.Context(), "CHECKPOINT"))
	}
	// The slot that has lost its WAL is made anew, for a replica that an archive would bring up to date.
	require.NoError(t, c[0].Process.Process.Signal(syscall.SIGHUP))
	c[0].awaitValue("SELECT count(*) FROM pg_replication_slots WHERE wal_status <> 'lost'", "1")
	c[1].start()
	diverged := c[1].await(func(state published) bool { return state.Diverged })
	assert.Contains(t, diverged.Problem, "no longer has the WAL")
}

func TestAServerThatHangsFailsItsLivenessProbe(t *testing.T) {
	p := runningPod(t)
	require.Equal(t, http.StatusOK, p.probe("/healthz"))
	postmaster, err := os.FindProcess(p.postmaster())
	require.NoError(t, err)
	require.NoError(t, postmaster.Signal(syscall.SIGSTOP))
	defer func() { require.NoError(t, postmaster.Signal(syscall.SIGCONT)) }()
	assert.Equal(t, http.StatusServiceUnavailable, p.probe("/healthz"))
}
