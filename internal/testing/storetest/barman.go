package storetest

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Barman runs the newest barman-cloud-COMMAND on the account's folder, and returns its output.
func (a *Account) Barman(tb testing.TB, command string, options []string, operands ...string) string {
	tb.Helper()
	args := slices.Concat(a.barmanOptions, options, []string{a.Spec.DestinationPath, a.Spec.ServerName}, operands)
	cmd := exec.CommandContext(tb.Context(), program(tb, "barman-newest", "barman-cloud-"+command), args...)
	// It gets no other login than the account's, and looks for none.
	cmd.Env = append([]string{"HOME=" + tb.TempDir(), "AWS_EC2_METADATA_DISABLED=true", "NO_GCE_CHECK=true"},
		a.barmanEnv...)
	var complaints strings.Builder
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	require.NoError(tb, err, "%s: %s", cmd, &complaints)
	return string(output)
}
