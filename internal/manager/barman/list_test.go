package barman_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/testing/pgtest"
)

func TestTheListingHasWhatWasUploaded(t *testing.T) {
	server, pod := pgtest.NewStore(t), pgtest.NewPod(t)
	server.Admit(pod)
	pod.WriteInput()
	server.Spec.DestinationPath += "a//b"
	store, err := barman.Open(pod.Layout, server.Spec.Named("pg"))
	require.NoError(t, err)
	names := wal.Listing{
		"00000001000000000000000F",
		"000000010000000000000010.partial",
		"00000002.history",
		"000000020000000000000010",
	}
	for _, name := range names {
		file := pod.Path(contract.ScratchMount, name)
		require.NoError(t, os.WriteFile(file, []byte(name), 0o600))
		require.NoError(t, store.Upload(t.Context(), file))
	}

	listing, err := store.ListWAL(t.Context())
	require.NoError(t, err)
	assert.Equal(t, names, listing)
	listing, err = store.ListWALFrom(t.Context(), "000000010000000000000010")
	require.NoError(t, err)
	assert.Equal(t, names[1:], listing)
	listing, err = store.ListWALFrom(t.Context(), "00000002.history")
	require.NoError(t, err)
	assert.Equal(t, names[2:], listing)

	t.Log("A store that refuses or hangs is not an empty one")
	server.Refuse()
	_, err = store.ListWAL(t.Context())
	require.ErrorContains(t, err, "AccessDenied")
	server.Hang()
	store.Limit = time.Second
	_, err = store.ListWAL(t.Context())
	require.ErrorContains(t, err, "has not answered within 5s")
	require.ErrorContains(t, store.RestoreWAL(t.Context(), names[0], pod.Path("file")), "has not answered within 1s")
}
