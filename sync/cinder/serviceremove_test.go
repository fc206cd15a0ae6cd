package cinder_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	cinderv1 "github.com/statehook/statehook/api/cinder/v1alpha1"
	"github.com/statehook/statehook/sync/cinder"
)

func TestServiceRemoveToleratesOnlyAnUnknownHost(t *testing.T) {
	backend := &cinderv1.CinderBackend{}
	backend.Name, backend.Spec.CinderRef.Name = "nfs-a", "cinder"
	var argv []string
	for _, word := range cinder.ServiceRemoveJob(backend, cinder.Process{}).Spec.Template.Spec.Containers[0].Command {
		// As the kubelet does.
		argv = append(argv, strings.ReplaceAll(word, "$$", "$"))
	}

	for _, outcome := range []struct {
		output     string
		exit, want int
	}{
		{"Service cinder-volume on host cinder@nfs-a removed.", 0, 0},
		{"Host not found. Failed to remove cinder-volume on cinder@nfs-a.", 0, 0},
		{"a warning\nHost not found. Failed to remove cinder-volume on cinder@nfs-a.", 2, 0},
		{"Invalid directory: /etc/cinder/cinder.conf.d", 2, 2},
		{"Cannot connect to the database: Host not found", 1, 1},
	} {
		dir := t.TempDir()
		fake := fmt.Sprintf("#!/bin/sh\necho \"$*\"\necho '%s' >&2\nexit %d\n", outcome.output, outcome.exit)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "cinder-manage"), []byte(fake), 0o755))
		command := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
		command.Env = []string{"PATH=" + dir}
		output, err := command.Output()
		assert.Equal(t, outcome.want, command.ProcessState.ExitCode(), "%s: %v", outcome.output, err)
		assert.Equal(t, "--config-dir /etc/cinder/cinder.conf.d service remove cinder-volume cinder@nfs-a\n"+outcome.output+"\n", string(output))
	}
}
