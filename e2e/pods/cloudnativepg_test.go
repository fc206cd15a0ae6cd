//go:build e2e

package pods

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/e2e/kube"
)

const cloudNativePGVersion = "1.30.0"

// installCloudNativePG runs the real operator until the test ends, unless it is there already. It skips the test if its
// files are absent.
func installCloudNativePG(t *testing.T) {
	t.Helper()
	cluster, err := kube.Connect(os.Getenv("KUBECONFIG"))
	require.NoError(t, err)
	c := cluster.In("cnpg-system")
	if c.Kubectl(t, "get", "deployment/cnpg-controller-manager", "--ignore-not-found") != "" {
		return
	}
	manifest := readCloudNativePGManifest(t)
	runProgram(t, kube.RepositoryPath("e2e", "images", "load"), "cloudnative-pg")
	t.Cleanup(func() {
		_, err := c.Try(context.WithoutCancel(t.Context()), manifest,
			"delete", "--ignore-not-found", "--timeout", kube.Patience.String(), "-f", "-")
		require.NoError(t, err)
	})
	c.SaveOnFailure(t)
	// Its CRDs are too large for the annotation of a client-side apply.
	_, err = c.Try(t.Context(), manifest, "apply", "--server-side", "-f", "-")
	require.NoError(t, err)
	c.Kubectl(t, "rollout", "status", "deployment/cnpg-controller-manager", "--timeout", kube.Patience.String())
}

// readCloudNativePGManifest returns the release's manifest with the test node's image. It also lifts the operator's
// limit of a tenth of a core, which would count against its times.
func readCloudNativePGManifest(t *testing.T) string {
	t.Helper()
	cache := cmp.Or(os.Getenv("STATEHOOK_CACHE"), filepath.Join(os.Getenv("HOME"), ".cache", "statehook"))
	dir := filepath.Join(cache, "cloudnative-pg")
	file := "cnpg-" + cloudNativePGVersion + ".yaml"
	for _, name := range []string{"manager", file} {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			t.Skipf("\n\nNOT MEASURED: CLOUDNATIVEPG IS ABSENT (%v).\n"+
				"Put the program manager of its release %s, and the manifest %s, into %s.\n",
				err, cloudNativePGVersion, file, dir)
		}
	}
	content, err := os.ReadFile(filepath.Join(dir, file))
	require.NoError(t, err)

	released := regexp.MustCompile(`\S+/cloudnative-pg:` + regexp.QuoteMeta(cloudNativePGVersion))
	manifest := released.ReplaceAllLiteralString(string(content), image("cloudnative-pg:e2e"))
	manifest = strings.ReplaceAll(manifest, "imagePullPolicy: Always", "imagePullPolicy: IfNotPresent")
	cpuLimit := regexp.MustCompile(`(limits:)\s+cpu: 100m`)
	require.Regexp(t, cpuLimit, manifest)
	return cpuLimit.ReplaceAllString(manifest, "$1")
}
