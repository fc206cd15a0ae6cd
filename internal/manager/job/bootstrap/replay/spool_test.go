package replay

import (
	"context"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/testing/pgtest"
)

func TestTheSpoolIsBoundedAndNeverDecidesTheEnd(t *testing.T) {
	server, pod := pgtest.NewStore(t), pgtest.NewPod(t)
	server.Spec.WAL.MaxParallel = 2
	server.Admit(pod)
	pod.WriteInput()
	store, err := barman.Open(pod.Layout, server.Spec.Named("pg"))
	require.NoError(t, err)
	plan := Plan{History: wal.History{Timeline: 1, SegmentSize: 1 << 20}}
	require.NoError(t, plan.Save(pod.Layout))
	var names, paths []string
	for number := range uint64(8) {
		name := plan.History.Segment(number)
		content := make([]byte, plan.History.SegmentSize)
		copy(content, name)
		pod.Write("/source/"+name, content)
		names = append(names, name)
		paths = append(paths, pod.Path("/source", name))
	}
	require.NoError(t, store.UploadInOrder(t.Context(), paths, func(string) {}))

	ctx, stop := context.WithCancel(t.Context())
	var filling sync.WaitGroup
	filling.Go(func() { fillSpool(ctx, pod.Layout) })
	defer filling.Wait()
	defer stop()
	destination := pod.Path(contract.DataMount, "RECOVERYXLOG")
	fetch := func(name string) error {
		err := Fetch(t.Context(), pod.Layout, store, name, destination)
		if err == nil {
			content, _ := os.ReadFile(destination)
			assert.Equal(t, name, string(content[:len(name)]))
		}
		return err
	}
	require.NoError(t, fetch(names[0]))
	hasWindow := func() bool {
		spooled, _ := wal.Dir{Path: spoolDir(pod.Layout)}.Files()
		return slices.Equal(spooled, wal.Listing(names[1:5]))
	}
	require.Eventually(t, hasWindow, pgtest.Patience, 10*time.Millisecond)
	require.Never(t, func() bool { return !hasWindow() }, 200*time.Millisecond, 10*time.Millisecond)

	t.Log("What was fetched ahead needs no store, and what was not is not absent")
	server.Refuse()
	for _, name := range names[1:5] {
		require.NoError(t, fetch(name))
	}
	require.ErrorContains(t, fetch(names[5]), "AccessDenied")
	server.Mend()
	for _, name := range names[5:] {
		require.NoError(t, fetch(name))
	}
	require.ErrorIs(t, fetch(plan.History.Segment(8)), barman.ErrNoSuchWAL)
}
