package barman

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/testing/pgtest"
)

func TestAnArchiveIsFoundAgainThroughItsUpgradesAndTheirUndoing(t *testing.T) {
	t.Parallel()
	server, pod := pgtest.NewStore(t), pgtest.NewPod(t)
	server.Admit(pod)
	pod.WriteInput()
	first, err := Open(pod.Layout, server.Spec.Named("pg"))
	require.NoError(t, err)

	now := time.Now()
	serve := func(folder *Store) {
		now = now.Add(time.Hour)
		present, err := folder.PresentWriter(t.Context())
		require.NoError(t, err)
		require.NoError(t, folder.addWriter(t.Context(), present, Writer{ServesSince: now}))
	}
	choose := func(folder *Store, major int, want string) *Store {
		next, err := folder.ChooseSuccessor(t.Context(), major)
		require.NoError(t, err)
		require.Equal(t, want, next.Spec().ServerName)
		return next
	}
	lastToServe := func(major int) string {
		last, err := first.LastToServe(t.Context(), major)
		require.NoError(t, err)
		return last.Spec().ServerName
	}

	choose(first, 17, "pg.v17")
	assert.Equal(t, "pg", lastToServe(0), "an attempt that has failed leads nowhere")
	serve(choose(first, 17, "pg.v17"))
	assert.Equal(t, "pg.v17", lastToServe(0))
	serve(first)
	assert.Equal(t, "pg", lastToServe(0), "the upgrade was undone")

	second := choose(first, 17, "pg.v17.2")
	serve(second)
	serve(choose(second, 18, "pg.v18"))
	assert.Equal(t, "pg.v18", lastToServe(0))
	assert.Equal(t, "pg.v17.2", lastToServe(17))
	assert.Equal(t, "pg", lastToServe(13))

	stranger := first.Sibling("other")
	serve(stranger)
	require.NoError(t, first.CreateNote(t.Context(), successorNotes+"other", []byte("\n")))
	assert.Equal(t, "pg.v18", lastToServe(0), "a note leads into no other server's archive")

	server.RefuseFolder("pg.v18")
	assert.Equal(t, "pg.v17.2", lastToServe(17), "older data needs no keys for a later folder")

	server.Refuse()
	_, err = first.ChooseSuccessor(t.Context(), 19)
	require.ErrorContains(t, err, "pg.v19")
	_, err = first.LastToServe(t.Context(), 0)
	require.Error(t, err, "a store that refuses is not taken for one without successors")
}
