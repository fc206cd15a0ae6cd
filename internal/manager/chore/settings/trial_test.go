package settings

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/manager/postgres"
)

func TestOnlyPostgreSQLsOwnVerdictRefusesParameters(t *testing.T) {
	for name, test := range map[string]struct {
		program   string
		isRefused bool
	}{
		"it complains":    {"#!/bin/sh\necho 'FATAL:  no such parameter'; exit 1", true},
		"it is killed":    {"#!/bin/sh\nkill -KILL $$", false},
		"it cannot start": {"no program", false},
	} {
		t.Run(name, func(t *testing.T) {
			bin := t.TempDir()
			t.Setenv("PATH", bin)
			require.NoError(t, os.WriteFile(filepath.Join(bin, "postgres"), []byte(test.program), 0o700))
			err := checkParameters(t.Context(), &postgres.Server{})
			require.Error(t, err)
			assert.Equal(t, test.isRefused, errors.Is(err, errRefused), err)
		})
	}
}
