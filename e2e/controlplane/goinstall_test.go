//go:build e2e

package controlplane

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/e2e/kube"
)

// The modules come from this machine's cache, so the test needs no network.
const goInstall = `
git init --quiet --bare --initial-branch main repository
git --git-dir repository --work-tree "$SOURCE" add --all
git --git-dir repository --work-tree "$SOURCE" -c user.name=test -c user.email=test@invalid \
  commit --quiet --message test
export GOPROXY=file://$(go env GOMODCACHE)/cache/download GOSUMDB=off GOPRIVATE=github.com/statehook
export GOMODCACHE=$PWD/modules GOBIN=$PWD CGO_ENABLED=0
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=url.file://$PWD/repository.insteadOf
export GIT_CONFIG_VALUE_0=https://github.com/statehook/statehook
go install -modcacherw -trimpath github.com/statehook/statehook/cmd/{statehook,kubectl-statehook}@main
./kubectl-statehook --help
./statehook render --steps -f - <"$SOURCE/examples/cinder.yaml"`

func TestGoInstallFromAGitURLGivesWorkingPrograms(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "bash", "-euo", "pipefail", "-c", goInstall)
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "SOURCE="+kube.RepositoryPath())
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Contains(t, string(output), "create Deployment/cinder-volume-nfs-a")
	require.Contains(t, string(output), "kubectl statehook")
}
