package instance

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/chore/replication"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/testing/pgtest"
	"github.com/statehook/statehook/internal/testing/sqltest"
)

// newPairOf is a primary with an empty table, and one replica. They run the PostgreSQL in that directory.
func newPairOf(t *testing.T, bin string) cluster {
	t.Helper()
	p := newPod(t)
	p.Env = append(p.Env, "PATH="+bin+":/usr/bin:/bin")
	require.Zero(t, p.Do("init"))
	require.Empty(t, p.run())
	require.NoError(t, p.Execute(t.Context(), "CREATE TABLE public.items (id int)"))
	p.InstallManager()
	return cluster{p}.grow(1)
}

// consumer streams the slot cdc from whichever instance is the primary. As a subscription does, it remembers its own
// position, and resumes there. So it skips changes if it ever gets ahead of a later primary.
type consumer struct {
	t     *testing.T
	mutex sync.Mutex
	ids   []int
	// position belongs to the goroutine that streams.
	position uint64
}

func (c cluster) consume() *consumer {
	t := c[0].t
	reader := &consumer{t: t}
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		for flow.Pause(t.Context(), 200*time.Millisecond) == nil {
			for _, p := range c {
				var state published
				if p.api.read(p.Instance, &state) == nil && state.Role == contract.Primary {
					reader.stream(t.Context(), p)
				}
			}
		}
	})
	return reader
}

var insertedID = regexp.MustCompile(`INSERT: id\[integer\]:(\d+)`)

// stream lasts until the connection fails.
func (r *consumer) stream(ctx context.Context, p pod) {
	conn, err := p.Connect(ctx, "postgres", map[string]string{"replication": "database"})
	if err != nil {
		return
	}
	defer func() { _ = conn.Conn().Close() }()
	start := fmt.Sprintf("START_REPLICATION SLOT cdc LOGICAL %X/%X", r.position>>32, uint32(r.position))
	conn.Frontend().Send(&pgproto3.Query{String: start})
	var transaction []int
	for conn.Frontend().Flush() == nil {
		message, err := conn.ReceiveMessage(ctx)
		if _, refused := message.(*pgproto3.ErrorResponse); err != nil || refused {
			return
		}
		data, isData := message.(*pgproto3.CopyData)
		if !isData {
			continue
		}
		// A keepalive and a change both begin with a letter and a position.
		isKeepalive := data.Data[0] == 'k'
		if match := insertedID.FindSubmatch(data.Data); match != nil {
			id, _ := strconv.Atoi(string(match[1]))
			transaction = append(transaction, id)
		}
		if bytes.Contains(data.Data, []byte("COMMIT")) || (isKeepalive && len(transaction) == 0) {
			r.mutex.Lock()
			r.ids = append(r.ids, transaction...)
			r.mutex.Unlock()
			transaction = nil
			r.position = max(r.position, binary.BigEndian.Uint64(data.Data[1:]))
			conn.Frontend().Send(confirmation(r.position))
		}
	}
}

// confirmation says that all up to the position is written, flushed and applied. It has no time, and asks no reply.
func confirmation(position uint64) *pgproto3.CopyData {
	data := []byte{'r'}
	for range 3 {
		data = binary.BigEndian.AppendUint64(data, position)
	}
	return &pgproto3.CopyData{Data: append(data, make([]byte, 9)...)}
}

func (r *consumer) received() []int {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Clone(r.ids)
}

func (r *consumer) await(ids ...int) {
	require.EventuallyWithT(r.t, func(t *assert.CollectT) { require.Equal(t, ids, r.received()) },
		pgtest.Patience, 20*time.Millisecond)
}

func (p pod) insert(id int) {
	require.NoError(p.t, p.Execute(p.t.Context(), fmt.Sprintf("INSERT INTO public.items VALUES (%d)", id)))
}

func (p pod) createSlot(name, options string) {
	create := fmt.Sprintf("SELECT pg_create_logical_replication_slot('%s', 'test_decoding'%s)", name, options)
	require.NoError(p.t, p.Execute(p.t.Context(), create))
}

func (p pod) awaitSlots(awaited func(contract.LogicalSlotReport) bool) contract.LogicalSlotReport {
	return p.await(func(state published) bool { return awaited(state.LogicalSlots) }).LogicalSlots
}

func (p pod) awaitCopy() {
	p.awaitSlots(func(slots contract.LogicalSlotReport) bool { return slices.Contains(slots.Copies, "cdc") })
}

// switchOverWithSlot does as the hooks do: it asks at once, and names the copy when the successor has reported it.
func (c cluster) switchOverWithSlot(from, to pod) {
	c.change(func(p pod) { p.Plan.Switchover = contract.Switchover{From: from.Instance, To: to.Instance} })
	to.awaitCopy()
	require.Equal(from.t, from.Instance, from.lease().Holder, "the switchover waits for the copy")
	c.change(func(p pod) { p.Plan.Switchover.CopiedSlots = []string{"cdc"} })
	to.awaitPrimary()
}

// crash leaves PostgreSQL no time to send anything, and its manager none to give the Lease up.
func (p pod) crash(signal syscall.Signal) {
	postmaster := p.postmaster()
	require.NoError(p.t, p.Process.Process.Kill())
	require.NoError(p.t, syscall.Kill(postmaster, signal))
	p.Wait()
}

const awaitedSlots = "SHOW synchronized_standby_slots"

func TestAConsumerMissesNothingInASwitchoverAndBack(t *testing.T) {
	c := newPairOf(t, sqltest.NewestPostgresBin(t))
	assert.Equal(t, "off", c[1].Value("SHOW hot_standby_feedback"), "there is nothing to copy yet")
	assert.Empty(t, c[0].Value(awaitedSlots))

	t.Log("A slot without the failover option is left alone while it is in use")
	c[:1].change(func(p pod) { p.Spec.PostgreSQL.Parameters = map[string]string{"Sync_Replication_Slots": "off"} })
	c[0].awaitApplied()
	c[0].createSlot("cdc", "")
	reader := c.consume()
	c[0].insert(1)
	reader.await(1)
	c[0].awaitSlots(func(slots contract.LogicalSlotReport) bool { return slots.Obstacle != "" })
	c[:1].change(func(p pod) { p.Spec.PostgreSQL.Parameters = nil })
	c[0].awaitSlots(func(slots contract.LogicalSlotReport) bool { return slots.Obstacle == "" })
	assert.Equal(t, "f", c[0].Value("SELECT failover FROM pg_replication_slots WHERE slot_name = 'cdc'"))

	c.change(func(p pod) { p.Spec.PostgreSQL.Synchronous = &v1alpha1.Synchronous{Number: 1} })
	c.switchOverWithSlot(c[0], c[1])
	c[1].insert(2)
	reader.await(1, 2)
	c.awaitHealthy()
	c.switchOverWithSlot(c[1], c[0])
	c[0].insert(3)
	reader.await(1, 2, 3)
}

func TestAConsumerMissesNothingWhenAReplicaIsDownAndThePrimaryCrashes(t *testing.T) {
	c := newPairOf(t, sqltest.NewestPostgresBin(t))
	c[0].createSlot("cdc", ", failover => true")
	reader := c.consume()
	c[0].insert(1)
	reader.await(1)
	c[1].awaitCopy()

	c[1].Stop()
	c[0].insert(2)
	// A consumer that followed this far would be well beyond all that the next primary writes.
	require.NoError(t, c[0].Execute(t.Context(), "SELECT pg_switch_wal()"))
	held := c[0].awaitSlots(func(slots contract.LogicalSlotReport) bool { return len(slots.HeldUpBy) > 0 })
	assert.Equal(t, []string{"_cnpg_pg_2"}, held.HeldUpBy)
	c[0].awaitValue("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'WaitForStandbyConfirmation'", "1")
	c[0].crash(syscall.SIGQUIT)

	t.Log("The failover loses the second row, and the consumer never saw it")
	c[1].start()
	c[1].awaitPrimary()
	c[1].insert(3)
	reader.await(1, 3)

	t.Log("The former primary is rewound, and gets a copy in place of its own slot")
	c[0].start()
	c.awaitHealthy()
	assert.Equal(t, "_cnpg_pg_1", c[1].Value(awaitedSlots))
	c[0].awaitCopy()
}

func TestAReplicaThatStaysDownStopsHoldingConsumersUp(t *testing.T) {
	c := newPairOf(t, sqltest.NewestPostgresBin(t))
	c[0].createSlot("cdc", ", failover => true")
	reader := c.consume()
	c[0].awaitValue(awaitedSlots, "_cnpg_pg_2")
	c[1].Stop()
	c[0].insert(1)
	reader.await(1)
	assert.Empty(t, c[0].lease().Roster, "the consumer is ahead of no possible successor")
}

func TestAPrimaryThatNoLongerAnswersHoldsUpNeitherAPromotionNorACopy(t *testing.T) {
	c := newPairOf(t, sqltest.NewestPostgresBin(t))
	c[0].createSlot("cdc", ", failover => true")
	c[0].insert(1)
	t.Log("A replica that joins later gets a copy too")
	c = c.grow(1)
	reader := c.consume()
	for _, replica := range c[1:] {
		replica.awaitCopy()
		// The session that serves the replica's copying stays open, and says nothing more, as on a lost machine.
		serving, err := strconv.Atoi(c[0].Value("SELECT pid FROM pg_stat_activity WHERE query LIKE '%catalog_xmin%' " +
			"AND application_name = '" + replica.Instance + "'"))
		require.NoError(t, err)
		require.NoError(t, syscall.Kill(serving, syscall.SIGSTOP))
		t.Cleanup(func() { _ = syscall.Kill(serving, syscall.SIGKILL) })
	}
	for _, replica := range c[1:] {
		replica.awaitValue("SELECT lower(wait_event) FROM pg_stat_activity WHERE backend_type = 'slotsync worker'",
			"libpqwalreceiverreceive")
	}
	// A postmaster that is asked to quit would kill those sessions, and so close their connections.
	c[0].crash(syscall.SIGKILL)

	primary := c[1:].awaitHealthy()
	primary.insert(2)
	written := primary.Value("SELECT pg_current_wal_lsn()")
	reader.await(1, 2)
	for _, p := range c[1:] {
		p.awaitValue("SELECT confirmed_flush_lsn >= '"+written+"' FROM pg_replication_slots WHERE failover", "t")
	}
}

func TestSlotsAreCopiedOnlyWhileThereAreAny(t *testing.T) {
	c := newPairOf(t, sqltest.NewestPostgresBin(t))
	t.Log("A slot that nobody is reading gets the failover option")
	c[1].Stop()
	c[0].createSlot("cdc", "")
	c[0].insert(1)
	c[0].awaitSlots(func(slots contract.LogicalSlotReport) bool { return len(slots.Failover) > 0 })

	t.Log("The same slot, left on a replica from its time as the primary, gives way to a copy")
	const stateFile = contract.DataDir + "/pg_replslot/cdc/state"
	state, err := os.ReadFile(c[0].Path(stateFile))
	require.NoError(t, err)
	c[1].Write(stateFile, state)
	c[1].start()
	c[1].awaitValue("SELECT synced AND temporary FROM pg_replication_slots", "t")
	assert.Equal(t, "on", c[1].Value("SHOW hot_standby_feedback"))

	t.Log("Without a consumer the copy stays unusable, and a switchover waits for it only so long")
	session := &observer{layout: c[0].Layout}
	defer session.closeSession()
	slots := primarySlots{slots: replication.LogicalSlots{Layout: c[0].Layout}, observer: session}
	slots.guard = &consumerGuard{}
	wanted := contract.Switchover{From: "pg-1", To: "pg-2"}
	assert.True(t, slots.delaySwitchover(t.Context(), time.Now(), wanted))
	assert.False(t, slots.delaySwitchover(t.Context(), time.Now().Add(slotCopyLimit), wanted))
	assert.Empty(t, c[1].awaitSlots(func(contract.LogicalSlotReport) bool { return true }).Copies)

	require.NoError(t, c[0].Execute(t.Context(), "SELECT pg_drop_replication_slot('cdc')"))
	c[0].awaitValue(awaitedSlots, "")
	// A reload ends the pause of the process that copies, which may have grown long.
	require.NoError(t, c[1].Execute(t.Context(), "SELECT pg_reload_conf()"))
	c[1].awaitValue("SHOW hot_standby_feedback", "off")
	assert.Equal(t, "0", c[1].Value("SELECT count(*) FROM pg_replication_slots"))
	c[0].awaitValue("SELECT xmin IS NULL AND catalog_xmin IS NULL FROM pg_replication_slots", "t")
}

func TestAnOldPostgreSQLReportsTheSlotsThatItCannotKeep(t *testing.T) {
	c := newPairOf(t, sqltest.OldestPostgresBin(t))
	c[0].createSlot("cdc", "")
	slots := c[0].awaitSlots(func(slots contract.LogicalSlotReport) bool { return len(slots.Usable()) > 0 })
	assert.Equal(t, []string{"cdc"}, slots.Unmarked)
	assert.Contains(t, slots.Obstacle, "PostgreSQL 17")

	c.switchOver(c[0], c[1])
	c.awaitHealthy()

	t.Log("A slot that has lost its WAL is named")
	c[1].createSlot("late", "")
	c.change(func(p pod) {
		p.Spec.PostgreSQL.Parameters = map[string]string{"wal_keep_size": "0", "max_slot_wal_keep_size": "32MB"}
	})
	c[1].awaitValue("SHOW wal_keep_size", "0")
	for id := range 4 {
		c[1].insert(id)
		require.NoError(t, c[1].Execute(t.Context(), "SELECT pg_switch_wal()", "CHECKPOINT"))
	}
	slots = c[1].awaitSlots(func(slots contract.LogicalSlotReport) bool { return len(slots.Invalidated) > 0 })
	assert.Equal(t, []string{"late"}, slots.Invalidated)
	assert.Empty(t, slots.Usable())
}
