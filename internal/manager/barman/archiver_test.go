package barman_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/testing/pgtest"
)

func TestAnArchiverThatDoesNotAnswerIsNotTheEndOfTheArchive(t *testing.T) {
	server, pod := pgtest.NewStore(t), pgtest.NewPod(t)
	server.Admit(pod)
	pod.WriteInput()
	store, err := barman.Open(pod.Layout, server.Spec.Named("pg"))
	require.NoError(t, err)
	restore := func() error { return store.RestoreWAL(t.Context(), "00000002.history", pod.Path("file")) }
	require.ErrorIs(t, restore(), barman.ErrNoSuchWAL)

	archiver := pod.Path(contract.Archiver)
	require.NoError(t, os.Remove(archiver))
	require.ErrorContains(t, restore(), "starting the archiver")
	for script, cause := range map[string]string{
		"exit 0":                       "without an answer (exit status 0)",
		"kill -9 $$":                   "without an answer (signal: killed)",
		"echo 'panic: x' >&2; exit 2":  "panic: x",
		`printf '{"result": '; exit 1`: "without an answer",
	} {
		require.NoError(t, os.WriteFile(archiver, []byte("#!/bin/sh\n"+script), 0o755))
		require.ErrorContains(t, restore(), cause)
	}
	store.Limit = 100 * time.Millisecond
	require.NoError(t, os.WriteFile(archiver, []byte("#!/bin/sh\nexec sleep 600"), 0o755))
	require.ErrorContains(t, restore(), "has not answered within 100ms")
}
