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

func TestAPrimaryWhoseStateCannotBeReadSaysSo(t *testing.T) {
	p := runningPod(t)
	require.NoError(t, p.Execute(t.Context(), "ALTER FUNCTION pg_walfile_name RENAME TO renamed"))
	state := p.await(func(state published) bool { return state.Problem != "" })
	assert.Regexp(t, "cannot read the state of PostgreSQL: .*pg_walfile_name", state.Problem)
	assert.Equal(t, contract.Primary, state.Role)

	require.NoError(t, p.Execute(t.Context(), "ALTER FUNCTION renamed RENAME TO pg_walfile_name"))
	p.await(func(state published) bool { return state.Problem == "" })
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
