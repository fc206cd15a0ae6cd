package upgrade

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/manager/postgres"
)

func TestAShutdownThatHangsEndsWithTheLimitOfItsStep(t *testing.T) {
	const ignoresShutdown = `#!/bin/sh
trap '' INT
ulimit -c 0
printf '%s\n\n\n\n\n\n\nready\n' $$ > "$2/postmaster.pid"
exec sleep 600`
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "postgres"), []byte(ignoresShutdown), 0o700))
	s := newServer(postgres.Layout{Root: dir}, oldPort, dir, dir)

	tooSlow := errors.New("too slow")
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	err := s.while(ctx, func() error {
		cancel(tooSlow)
		return nil
	})
	require.ErrorIs(t, err, tooSlow)
	require.False(t, s.isRunning())
}
