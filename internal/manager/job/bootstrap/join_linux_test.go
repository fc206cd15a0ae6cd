package bootstrap

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/contract"
)

func TestAJoinTakesTheLeasesAddressOnlyForTheLeasesDatabase(t *testing.T) {
	primary := sourceWithTablespace(t)
	p := primary.SiblingIn(t, 2)
	p.Mount(contract.TablespaceMount("cold"))
	p.Env = []string{envLeaseSystem + "=1"}
	failsAtLimit(t, p, "join-by-lease", "primary", "the primary has not let this Job in for 1s")

	p.Env = []string{envLeaseSystem + "=" + primary.Value("SELECT system_identifier FROM pg_control_system()")}
	require.Zero(t, p.Do("join-by-lease"), p.Log())
}
