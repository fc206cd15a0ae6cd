package election_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const fenced = "the primary is fenced"

// pausedWorld has a primary that the user has stopped, and whose Pod has gone. Its replicas have restarted and lost
// their connections since then, for long enough to fail over several times.
func pausedWorld(t *testing.T, seed uint64, shutsDown bool) (w *world, primary *machine) {
	t.Helper()
	w = newWorld(seed, rules{instances: 3, quorum: int(seed % 2), drift: tolerableDrift})
	w.run(20 * time.Second)
	primary = w.machine(w.lease.Holder)
	w.pause = fenced
	if shutsDown {
		primary.resign("")
	} else {
		primary.crash()
	}
	for range 8 {
		replica := w.machines[1+w.random.IntN(2)]
		if w.chance(0.5) {
			replica.apiCutUntil = w.now + w.upTo(20*time.Second)
		} else {
			replica.crash()
			replica.boot(w.chance(0.5))
		}
		w.run(w.upTo(20 * time.Second))
	}
	w.run(40 * time.Second)

	require.Equal(t, primary.name, w.lease.Holder, "seed %d", seed)
	for _, replica := range w.machines[1:] {
		require.Equal(t, fenced, replica.decision.Waiting, "seed %d", seed)
	}
	return w, primary
}

func TestAPausedPrimaryKeepsItsRoleAndHasTheTimeToComeBackInANewPod(t *testing.T) {
	for seed := range histories() {
		w, primary := pausedWorld(t, seed, false)
		w.pause = ""
		primary.boot(true)
		w.run(time.Minute)
		require.NoError(t, w.violation, "seed %d", seed)
		require.True(t, primary.serving, "seed %d", seed)
		require.Zero(t, w.promotions, "seed %d", seed)
	}
}

func TestAPrimaryThatStaysAwayAfterItsPauseIsReplaced(t *testing.T) {
	for seed := range histories() {
		for _, shutsDown := range []bool{false, true} {
			w, _ := pausedWorld(t, seed, shutsDown)
			w.pause = ""
			w.run(time.Minute)
			require.NoError(t, w.violation, "seed %d", seed)
			require.True(t, w.newest != nil && w.newest.serving, "seed %d", seed)
		}
	}
}
