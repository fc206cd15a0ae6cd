package instance

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/statehook/statehook/internal/contract"
)

func TestFullASiteThatSleptThroughItsDemotionDoesNotWakeAsAPrimary(t *testing.T) {
	east := newSite(t, 0, nil)
	west := east.newFollower(1, east.directly())
	west.awaitFeed(contract.FeedStreaming)
	east.cluster[0].Stop()
	west.promote("")
	west.awaitPromoted().insert(2)

	east.follow(west.byService())
	east.promote("")
	east.cluster[0].start()
	east.awaitUnproven("still accepts writes")
	west.follow(east.byService())
	east.awaitPromoted().insert(4)
	west.awaitSum("7")
}

func TestFullADelayedSiteSaysWhenItHasStoppedStreaming(t *testing.T) {
	east := newSite(t, 0, nil)
	source := east.cluster[0]
	west := east.newFollower(2, east.directly())
	west.changePlan(func(plan *contract.SitePlan) { plan.MinApplyDelay = time.Hour })
	for _, p := range west.cluster {
		p.awaitValue("SHOW recovery_min_apply_delay", "1h")
	}
	source.insert(2)
	const replayWaitsFor = "SELECT wait_event FROM pg_stat_activity WHERE backend_type = 'startup'"
	west.cluster[1].awaitValue(replayWaitsFor, "RecoveryApplyDelay")
	west.awaitFeed(contract.FeedStreaming)

	source.Stop()
	source.start()
	source.awaitPrimary()
	source.insert(4)
	holder := west.awaitFeed(contract.FeedDelayed)
	assert.Equal(t, "0", source.Value("SELECT count(*) FROM pg_stat_replication"))
	assert.Equal(t, "1", holder.Value("SELECT sum(id) FROM public.items"))

	t.Log("A swap gets the rest all the same")
	east.follow(west.byService())
	west.promote("")
	west.awaitPromoted().insert(8)
	west.awaitSum("15")
	east.awaitSum("15")
}
