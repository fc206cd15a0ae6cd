package instance

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/chore"
	"github.com/statehook/statehook/internal/manager/disk"
)

func TestAReportsProblemIsCutAtItsEnd(t *testing.T) {
	found := &problems{
		spaceProblem:    errors.New(contract.DiskFull),
		settingsProblem: errors.New(strings.Repeat("long ", 100_000)),
	}
	r := reporter{server: &server{problems: found}, chores: chore.NewRunner(nil, nil)}
	problem := r.describeProblems()
	assert.Len(t, problem, maxProblemBytes)
	assert.True(t, strings.HasPrefix(problem, contract.DiskFull+"; long"))
}

func TestAnInstanceWhoseStateCannotBeReadSaysSo(t *testing.T) {
	c := newCluster(t, 1)
	primary, replica := c[0], c[1]
	// The manager asks one of these on a primary, and the other on a standby.
	needs := map[string]pod{"pg_walfile_name": primary, "pg_last_wal_receive_lsn": replica}
	for function := range needs {
		require.NoError(t, primary.Execute(t.Context(), "ALTER FUNCTION "+function+" RENAME TO renamed_"+function))
	}
	roles := map[string]string{"pg_walfile_name": contract.Primary, "pg_last_wal_receive_lsn": contract.Replica}
	for function, p := range needs {
		state := p.await(func(state published) bool { return state.Problem != "" })
		assert.Regexp(t, "cannot read the state of PostgreSQL: .*"+function, state.Problem)
		assert.Equal(t, roles[function], state.Role)
	}

	for function, p := range needs {
		require.NoError(t, primary.Execute(t.Context(), "ALTER FUNCTION renamed_"+function+" RENAME TO "+function))
		p.await(func(state published) bool { return state.Problem == "" })
	}
}

func TestAFailedWriteIsReportedBesideARefusalUntilItIsMadeUp(t *testing.T) {
	p := runningPod(t)
	p.Spec.PostgreSQL.Parameters = map[string]string{"work_mem": "plenty"}
	refusal := p.apply()
	require.Contains(t, refusal, "was refused")

	obstacle := p.Value("SHOW config_file") + disk.Partial
	require.NoError(t, os.Mkdir(obstacle, 0o700))
	p.Plan.Stay = p.Instance
	problem := p.apply()
	require.Contains(t, problem, obstacle)
	require.Contains(t, problem, refusal)

	require.NoError(t, os.Remove(obstacle))
	p.await(func(state published) bool { return state.Problem == refusal })
}
