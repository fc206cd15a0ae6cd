//go:build e2e

package controlplane

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/statehook/statehook/e2e/kube"
	"github.com/statehook/statehook/internal/testing/manual"
	"github.com/statehook/statehook/internal/testing/scrape"
)

// metacontrollerValues are the values of Metacontroller's own chart that reach its process.
type metacontrollerValues struct {
	CommandArgs []string        `json:"commandArgs"`
	Env         []corev1.EnvVar `json:"env"`
}

// manualsValues are those that docs/install.md tells users to set.
func manualsValues(tb testing.TB) (values metacontrollerValues) {
	tb.Helper()
	_, document, found := strings.Cut(manual.Script(tb, "docs/install.md", "commandArgs"), "<<'EOF'\n")
	require.True(tb, found)
	require.NoError(tb, yaml.Unmarshal([]byte(strings.TrimSuffix(document, "EOF\n")), &values))
	return values
}

// number is the value of a flag.
func (v metacontrollerValues) number(tb testing.TB, flag string) int {
	tb.Helper()
	i := slices.IndexFunc(v.CommandArgs, func(arg string) bool { return strings.HasPrefix(arg, flag+"=") })
	require.GreaterOrEqual(tb, i, 0, "no %s", flag)
	number, err := strconv.Atoi(strings.TrimPrefix(v.CommandArgs[i], flag+"="))
	require.NoError(tb, err)
	return number
}

// metacontroller is one running instance.
type metacontroller struct {
	*os.Process
	logPath, metricsAddress string
}

// startMetacontroller runs it as the manual asks, apart from the settings.
func (e *environment) startMetacontroller(tb testing.TB, name string, with settings) *metacontroller {
	tb.Helper()
	m := &metacontroller{logPath: filepath.Join(e.dir, name+".log"), metricsAddress: freeAddress(tb)}
	values := manualsValues(tb)
	// Of two equal flags or variables, the later one counts.
	args := slices.Concat(values.CommandArgs, with.metacontrollerFlags, []string{
		"--kubeconfig", e.writeKubeconfig(tb, "metacontroller"),
		"--metrics-address", m.metricsAddress,
		"--health-probe-bind-address", freeAddress(tb),
	})
	cmd := exec.Command(filepath.Join(os.Getenv("METACONTROLLER_HOME"), "metacontroller"), args...)
	for _, variable := range values.Env {
		cmd.Env = append(cmd.Env, variable.Name+"="+variable.Value)
	}
	cmd.Env = slices.Concat(os.Environ(), cmd.Env, with.metacontrollerEnv)
	m.Process = e.startCommand(tb, name, cmd)
	return m
}

// awaitControllers waits until it has started that many CompositeControllers.
func (m *metacontroller) awaitControllers(tb testing.TB, count int) {
	tb.Helper()
	kube.Eventually(tb, func() error {
		if started := m.controllerStarts(tb); started < count {
			return fmt.Errorf("%d controllers have started", started)
		}
		return nil
	})
}

func (m *metacontroller) controllerStarts(tb testing.TB) int {
	tb.Helper()
	log, err := os.ReadFile(m.logPath)
	require.NoError(tb, err)
	return bytes.Count(log, []byte("Starting CompositeController"))
}

func (m *metacontroller) metric(tb testing.TB, series string) float64 {
	tb.Helper()
	page, err := scrape.Get(tb.Context(), http.DefaultClient, "http://"+m.metricsAddress+"/metrics")
	require.NoError(tb, err)
	require.Contains(tb, page.Values, series)
	return page.Values[series]
}
