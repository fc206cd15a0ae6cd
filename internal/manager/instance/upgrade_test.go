package instance

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/testing/pgtest"
)

func (c cluster) orderCutOver(order contract.UpgradePlan) {
	c.change(func(p pod) { p.Plan.Upgrade = order })
}

func (p pod) awaitAnswerTo(order contract.UpgradePlan) contract.UpgradeReport {
	return p.await(func(state published) bool { return state.Upgrade.Obeys == order }).Upgrade
}

func TestFullNoInstanceAcceptsWritesDuringTheCutOverOfAnUpgrade(t *testing.T) {
	c := newCluster(t, 1)
	store := pgtest.NewStore(t)
	c.archiveInto(store)
	c.useShortLease()

	t.Log("The primary reports where its WAL ends, and whether the archive has all of it")
	store.Refuse()
	c[0].insert(10)
	order := contract.UpgradePlan{Generation: 1, Primary: "pg-1", Token: "first"}
	c.orderCutOver(order)
	answer := c[0].awaitAnswerTo(order)
	assert.Equal(t, uint64(1), answer.Final.Timeline)
	// The replica has replayed the final checkpoint, which is a record of 120 bytes.
	c[1].awaitValue("SELECT pg_last_wal_replay_lsn() - '0/0'", strconv.FormatUint(answer.Final.LSN+120, 10))
	assert.True(t, answer.HasUnarchivedWAL)
	assert.Equal(t, contract.UpgradeReport{Obeys: order}, c[1].awaitAnswerTo(order))
	store.Mend()
	c[0].await(func(state published) bool { return !state.Upgrade.HasUnarchivedWAL })

	t.Log("It keeps its role without its Pod, and then gives the same answer")
	c[0].Stop()
	c[1].await(func(state published) bool { return state.Problem != "" })
	order.Token = "second"
	c.orderCutOver(order)
	c[0].start()
	c[0].await(func(state published) bool {
		return state.Upgrade.Obeys == order && state.Upgrade.Final == answer.Final
	})

	t.Log("It serves again once the order is taken back")
	c.orderCutOver(contract.UpgradePlan{})
	require.Equal(t, "pg-1", c.awaitHealthy().Instance)
	c.awaitSum("11")

	t.Log("A primary that the order does not name stops too, and says that it was one")
	order = contract.UpgradePlan{Generation: 2, Primary: "pg-2", Token: "stale"}
	c.orderCutOver(order)
	assert.True(t, c[0].awaitAnswerTo(order).WasPrimary)
	require.Error(t, c[0].Execute(t.Context()))
	assert.Zero(t, c[1].awaitAnswerTo(order).Final)
}
