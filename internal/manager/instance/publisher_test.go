package instance

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/contract"
)

func TestAReportThatCannotBeWrittenIsLoggedOnceAndTriedAgain(t *testing.T) {
	var log strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	api := fileKubernetes{dir: filepath.Join(t.TempDir(), "absent"), instance: "pg-1"}
	p := publisher{instance: api.instance, kubernetes: api}

	p.publish(t.Context(), contract.Replica, contract.Report{}, nil)
	p.publish(t.Context(), contract.Replica, contract.Report{}, nil)
	assert.Equal(t, 1, strings.Count(log.String(), "cannot be written on the Pod"))

	require.NoError(t, os.Mkdir(api.dir, 0o700))
	p.publish(t.Context(), contract.Replica, contract.Report{}, nil)
	var state published
	require.NoError(t, api.read(api.instance, &state))
	assert.Equal(t, contract.Replica, state.Role)
}
