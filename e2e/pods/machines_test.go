//go:build e2e

package pods

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/e2e/kube"
	mc "github.com/statehook/statehook/metacontroller"
)

// This file has the faults of whole machines. Each returns its cure, which also runs when the test ends.

var machines = []string{"node-1", "node-2", "node-3"}

const (
	onePerMachine = "affinity: {podAntiAffinityType: required}"
	// shortLease is the shortest that the manual recommends.
	shortLease = "primaryLease: {leaseDurationSeconds: 4}"
)

// newMachinesNamespace is [newNamespace] for a test that needs three machines.
func newMachinesNamespace(t *testing.T, purpose string) *kube.Client {
	t.Helper()
	requireNode(t)
	c := newNamespace(t, purpose)
	require.Len(t, strings.Fields(c.Kubectl(t, "get", "nodes", "-o", "name")), len(machines),
		"this test needs `NODES=3 make node-up`")
	return c
}

// startOnMachines runs a synchronous Cluster with an instance on each machine, under write load.
func startOnMachines(t *testing.T, purpose string, fields ...string) *ledger {
	t.Helper()
	c := newMachinesNamespace(t, purpose)
	c.Apply(t, plainCluster("pg", 3, append(fields, oneGi, required, onePerMachine)...))
	c.AwaitReady(t, clusters, "pg")
	return startLedger(t, c)
}

func machineOf(t *testing.T, c *kube.Client, pod string) string {
	t.Helper()
	return kube.Await(t, c, mc.Pods, pod).Spec.NodeName
}

func runOnHost(program string, args ...string) error {
	if output, err := exec.Command(program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s %v: %w: %s", program, args, err, output)
	}
	return nil
}

func machine(args ...string) error {
	return runOnHost(kube.RepositoryPath("e2e/node/machine"), args...)
}

func switchPower(t *testing.T, state string, names []string) {
	t.Helper()
	errs := make([]error, len(names))
	var switches sync.WaitGroup
	for i, name := range names {
		switches.Go(func() { errs[i] = machine(state, name) })
	}
	switches.Wait()
	require.NoError(t, errors.Join(errs...))
}

func cutPower(t *testing.T, names ...string) (restore func()) {
	t.Helper()
	restore = cureOnce(t, func() { switchPower(t, "on", names) })
	switchPower(t, "off", names)
	return restore
}

// The rules of a partition, for iptables in the control plane's network. The test's own clients still get through.
const (
	toPeers       = "FORWARD -i %s"
	fromPeers     = "FORWARD -o %s"
	toAPIServer   = "INPUT -i %s -p tcp --dport 6443"
	fromAPIServer = "OUTPUT -o %s -p tcp --sport 6443"
)

// partition drops a machine's packets in the given directions.
func partition(t *testing.T, name string, directions ...string) (mend func()) {
	t.Helper()
	change := func(action string) {
		for _, direction := range directions {
			rule := fmt.Sprintf("--wait -t mangle %s "+direction+" -j DROP", action, name)
			require.NoError(t, runOnHost("iptables", strings.Fields(rule)...))
		}
	}
	change("--insert")
	return cureOnce(t, func() { change("--delete") })
}

// hangVolume makes every write to a PersistentVolume wait.
func hangVolume(t *testing.T, name, volume string) (thaw func()) {
	t.Helper()
	home, err := os.ReadFile("/run/node-home")
	require.NoError(t, err)
	disk := filepath.Join(strings.TrimSpace(string(home)), "state/machines", name, "disks", volume)
	require.NoError(t, machine("run", name, "fsfreeze", "--freeze", disk))
	// This fails if a power cut has thawed it meanwhile.
	return cureOnce(t, func() { _ = machine("run", name, "fsfreeze", "--unfreeze", disk) })
}

func volumeOf(t *testing.T, c *kube.Client, claim string) string {
	t.Helper()
	return kube.Await(t, c, mc.Claims, claim).Spec.VolumeName
}

// drain evicts the Pods that match a selector from a machine, as an administrator would.
func drain(ctx context.Context, c *kube.Client, name, selector string) error {
	_, err := c.Try(ctx, "", "drain", name, "--delete-emptydir-data", "--pod-selector", selector,
		"--timeout", kube.Patience.String())
	return err
}

// cordon keeps new Pods off a machine.
func cordon(t *testing.T, c *kube.Client, name string) (uncordon func()) {
	t.Helper()
	c.Kubectl(t, "cordon", name)
	return cureOnce(t, func() {
		ctx := context.WithoutCancel(t.Context())
		require.NoError(t, kube.Poll(ctx, func() error {
			_, err := c.Try(ctx, "", "uncordon", name)
			return err
		}))
	})
}

// moveOperatorsOff leaves a machine without Metacontroller and the hooks, so that they can do without it.
func moveOperatorsOff(t *testing.T, c *kube.Client, name string) {
	t.Helper()
	defer cordon(t, c, name)()
	require.NoError(t, drain(t.Context(), c, name, "app.kubernetes.io/name in (metacontroller, statehook)"))
	for _, operator := range []string{"metacontroller", "statehook"} {
		c.In(operator).Kubectl(t, "rollout", "status", "deployment/"+operator, "--timeout", kube.Patience.String())
	}
}
