package barman_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/testing/pgtest"
)

func TestANoteIsNeverOverwritten(t *testing.T) {
	server, pod := pgtest.NewStore(t), pgtest.NewPod(t)
	server.Admit(pod)
	pod.WriteInput()
	server.Spec.DestinationPath = "s3://not-yet/there"
	store, err := barman.Open(pod.Layout, server.Spec.Named("pg"))
	require.NoError(t, err)
	names, err := store.ListNotes(t.Context())
	require.NoError(t, err)
	assert.Empty(t, names)

	require.NoError(t, store.CreateNote(t.Context(), "writers/2", []byte("first")))
	require.NoError(t, store.CreateNote(t.Context(), "empty", nil))
	require.ErrorIs(t, store.CreateNote(t.Context(), "writers/2", []byte("second")), barman.ErrNoteExists)
	content, err := store.ReadNote(t.Context(), "writers/2")
	require.NoError(t, err)
	assert.Equal(t, "first", string(content))
	names, err = store.ListNotes(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"empty", "writers/2"}, names)

	require.NoError(t, store.DeleteNotes(t.Context(), "writers/2", "absent"))
	_, err = store.ReadNote(t.Context(), "writers/2")
	require.ErrorIs(t, err, barman.ErrNoSuchNote)

	server.Refuse()
	_, err = store.ListNotes(t.Context())
	require.ErrorContains(t, err, "AccessDenied")
}
