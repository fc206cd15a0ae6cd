//go:build e2e

package pods

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/e2e/kube"
)

var lostNodeRows = []comparison[time.Duration]{
	{"Writes resume after a power cut, s", 0, time.Duration.Seconds},
}

func TestBenchMachinesBesideCloudNativePG(t *testing.T) {
	requireNode(t)
	installCloudNativePG(t)
	compare(t, lostNodeRows, runLostNodeTrial)
}

// runLostNodeTrial cuts the power of the primary's machine. The operators and the client run on the other two.
func runLostNodeTrial(t *testing.T, contender operator) time.Duration {
	t.Helper()
	s := &servingTrial{t: t, c: newMachinesNamespace(t, "bench"), operator: contender}
	s.startCluster(onePerMachine)
	victim := machineOf(t, s.c, "pg-1")
	moveOperatorsOff(t, s.c, victim)

	uncordon := cordon(t, s.c, victim)
	theirs := s.c.In("cnpg-system")
	theirs.Kubectl(t, "delete", "pods", "--field-selector", "spec.nodeName="+victim)
	theirs.Kubectl(t, "wait", "--for=condition=Ready", "pods", "--all", "--timeout", kube.Patience.String())
	s.connectClient()
	uncordon()

	s.startWriter()
	// Both operators move the primary's role off a cordoned machine.
	if s.awaitSettled() != "pg-1" {
		s.changePrimary(func(string) { contender.askForSwitchover(t, s.c, "pg-1") })
	}
	resumed, _ := s.changePrimary(func(primary string) {
		require.Equal(t, victim, machineOf(t, s.c, primary))
		cutPower(t, victim)
	})
	t.Log(resumed)
	return resumed
}
