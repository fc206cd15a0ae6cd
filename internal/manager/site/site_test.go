package site

import (
	"errors"
	"math"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/common/wal"
)

const segmentSize = 16 << 20

func historyOf(t *testing.T, timeline uint64, content string) wal.History {
	t.Helper()
	history, err := wal.ParseHistory(timeline, []byte(content), segmentSize)
	require.NoError(t, err)
	return history
}

func TestOnlyWALOnBothSidesOfAForkIsADivergence(t *testing.T) {
	dir := wal.Dir{Path: t.TempDir(), SegmentSize: segmentSize}
	require.NoError(t, os.WriteFile(dir.File(wal.HistoryFile(2)), []byte("1 0/100\n"), 0o600))
	own := Own{WAL: dir, Timeline: 2, Replayed: 0x300}
	for name, test := range map[string]struct {
		theirs wal.History
		lsn    uint64
		want   string
	}{
		"the same history":                 {historyOf(t, 2, "1 0/100"), 0x900, ""},
		"a fork that lies ahead":           {historyOf(t, 3, "1 0/100\n2 0/300"), 0x900, ""},
		"a fork that was passed":           {historyOf(t, 3, "1 0/100\n2 0/200"), 0x900, "2-0/200"},
		"a source that has yet to follow":  {historyOf(t, 1, ""), 0x100, ""},
		"a source that has gone on":        {historyOf(t, 1, ""), 0x200, "1-0/100"},
		"a rival with the same number":     {historyOf(t, 2, "1 0/180"), math.MaxUint64, "1-0/100"},
		"a rival that began at that point": {historyOf(t, 3, "1 0/100"), math.MaxUint64, "1-0/100"},
	} {
		assert.Equal(t, test.want, DivergenceOf(own.requireSameHistory(test.theirs, test.lsn)), name)
	}
}

func TestHowFarAnArchiveReaches(t *testing.T) {
	history := historyOf(t, 2, "1 0/4000100")
	const old3, old4, new4, new5 = "000000010000000000000003", "000000010000000000000004",
		"000000020000000000000004", "000000020000000000000005"
	archive := reach(wal.Listing{old3, old4 + wal.PartialSuffix, new4}, history, 3)
	assert.Equal(t, Archive{Timeline: 2, Last: 4, LastName: new4}, archive)
	own := Own{WAL: wal.Dir{SegmentSize: segmentSize}, Received: 4 * segmentSize}
	assert.False(t, archive.IsReplayed(own, old4))
	assert.True(t, archive.IsReplayed(own, new4))

	assert.Equal(t, new4, reach(wal.Listing{old3, old4, new5}, history, 3).Missing)
	assert.Equal(t, new4, reach(wal.Listing{old3, new5 + wal.PartialSuffix}, history, 3).Missing)
	assert.Equal(t, old4, reach(wal.Listing{old3, old4 + wal.PartialSuffix}, history, 3).LastName)
	assert.Equal(t, new5+wal.PartialSuffix, reach(wal.Listing{new4, new5 + wal.PartialSuffix}, history, 4).Partial)
}

func TestOnlyAServerThatSaysNothingIsAway(t *testing.T) {
	require.ErrorIs(t, classify("port 5432 failed: Connection refused"), ErrDown)
	require.ErrorIs(t, classify("failed: FATAL:  the database system is shutting down"), ErrDown)
	require.ErrorIs(t, classify("failed: Connection refused\nfailed: timeout expired"), ErrSilent)
	for _, complaint := range []string{
		"failed: FATAL:  the database system is starting up",
		"failed: Connection refused\nfailed: FATAL:  password authentication failed",
		"failed: SSL error: certificate verify failed",
	} {
		assert.False(t, IsAway(classify(complaint)), complaint)
	}
}

func TestAWitnessMustNotLookAway(t *testing.T) {
	start := time.Now()
	watch := func(span, step time.Duration, answer error) bool {
		var witness Witness
		witness.Observe(start, true, 1, Look[Server]{})
		for passed := time.Second; passed < span; passed += step {
			now := start.Add(passed)
			witness.Observe(now, false, 2, Look[Server]{Err: answer, AskedAt: now})
		}
		return witness.Received == 2
	}
	assert.True(t, watch(time.Hour, time.Second, ErrDown))
	assert.True(t, watch(time.Minute, time.Second, ErrSilent))
	assert.False(t, watch(10*time.Minute, time.Second, ErrSilent))
	assert.False(t, watch(time.Hour, time.Minute, ErrDown))
	assert.False(t, watch(time.Minute, time.Second, errors.New("is starting up")))
	assert.False(t, watch(time.Minute, time.Second, nil))
}

func TestWhatProvesAPromotion(t *testing.T) {
	now := time.Now()
	own := Own{System: "7", WAL: wal.Dir{SegmentSize: segmentSize}, Timeline: 1, Received: 0xA0, Replayed: 0xA0}
	final := &Checkpoint{Timeline: 1, LSN: 0x28}
	answers := func(lsn uint64, inRecovery bool) *Look[Server] {
		server := Server{History: wal.History{Timeline: 1}, LSN: lsn, InRecovery: inRecovery}
		return &Look[Server]{Value: server, AskedAt: now}
	}
	const proven, waits, needsWord = "proven", "waits", "needs the user's word"
	for name, test := range map[string]struct {
		edit func(*Evidence)
		want string
	}{
		"a shutdown that was watched":  {func(*Evidence) {}, proven},
		"one that was not":             {func(e *Evidence) { e.Witness = Witness{} }, needsWord},
		"one long after the request":   {func(e *Evidence) { e.RequestedAt = now.Add(-time.Hour) }, waits},
		"an answer before the request": {func(e *Evidence) { e.AskedAt = now.Add(time.Second) }, waits},
		"a crash":                      {func(e *Evidence) { e.Final = nil }, needsWord},
		"a source that refuses":        {func(e *Evidence) { e.Source.Err = errors.New("refuses") }, needsWord},
		"a source in recovery":         {func(e *Evidence) { e.Source = answers(0xA0, true) }, proven},
		"one that is ahead":            {func(e *Evidence) { e.Source = answers(0xF0, true) }, waits},
		"a standby of a live primary":  {func(e *Evidence) { e.Source, e.Final = answers(0xA0, true), nil }, needsWord},
		"a token":                      {func(e *Evidence) { e.Source, e.Token = nil, final.Token(own) }, proven},
		"a token that is no such":      {func(e *Evidence) { e.Token = "nonsense" }, needsWord},
		"a standby whose primary has just stopped": {
			func(e *Evidence) { e.Source, e.StandbyAt = answers(0xA0, true), final.LSN }, waits,
		},
		"one whose primary stays down": {func(e *Evidence) {
			e.Source, e.StandbyAt, e.ReplayedAt = answers(0xA0, true), final.LSN, now.Add(-time.Minute)
		}, proven},
		"a token that lies ahead": {
			func(e *Evidence) { e.Token = Checkpoint{Timeline: 1, LSN: 0xF0}.Token(own) }, waits,
		},
		"a token of a source that writes again": {
			func(e *Evidence) { e.Source, e.Token = answers(0xA0, false), final.Token(own) }, needsWord,
		},
		"a token whose archive goes on": {func(e *Evidence) {
			e.Source, e.Token = nil, final.Token(own)
			e.Archive = &Look[Archive]{Value: Archive{Timeline: 2}, AskedAt: now}
		}, needsWord},
	} {
		evidence := Evidence{
			Now: now, RequestedAt: now, AskedAt: now, ReplayedAt: now, Own: own, Final: final,
			Source:  &Look[Server]{Err: ErrDown, AskedAt: now},
			Witness: Witness{DownSince: now.Add(-time.Second), Received: own.Received},
		}
		test.edit(&evidence)
		err := evidence.Prove()
		got := proven
		if _, isUnproven := errors.AsType[UnprovenError](err); isUnproven {
			got = needsWord
		} else if err != nil {
			got = waits
		}
		assert.Equal(t, test.want, got, "%s: %v", name, err)
	}
}
