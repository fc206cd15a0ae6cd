package storetest

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Barman runs a program of the newest barman-cloud on the account's folder, and returns its output.
// A program goes by the name of its module, such as walarchive or backup_list.
func (a *Account) Barman(tb testing.TB, module string, options []string, operands ...string) string {
	tb.Helper()
	args := slices.Concat([]string{"-m", "barman.clients.cloud_" + module}, a.barmanOptions, options,
		[]string{a.Spec.DestinationPath, a.Spec.ServerName}, operands)
	cmd := exec.CommandContext(tb.Context(), program(tb, "barman-newest", "python"), args...)
	// It gets no other login than the account's, and looks for none.
	cmd.Env = append([]string{"HOME=" + tb.TempDir(), "AWS_EC2_METADATA_DISABLED=true", "NO_GCE_CHECK=true"},
		a.barmanEnv...)
	var complaints strings.Builder
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	require.NoError(tb, err, "%s: %s", args, &complaints)
	return string(output)
}
