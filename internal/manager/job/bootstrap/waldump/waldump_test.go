package waldump

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func FuzzALineOfPgWaldumpAddsOnlyItsOwnRecord(f *testing.F) {
	const start = "rmgr: Transaction len (rec/tot): 34/ 34, tx: 7, lsn: 0/03000060, prev 0/03000028, desc: "
	const commit = start + "COMMIT 2030-01-02 03:04:05.600000 UTC"
	f.Add(commit)
	f.Add(start + "ABORT_PREPARED 7: 2031-13-02 03:04:05.600000 UTC")
	f.Add("rmgr: XLOG len (rec/tot): 24/ 24, tx: 0, lsn: 0/03000088, prev 0/03000060, desc: SWITCH")
	f.Fuzz(func(t *testing.T, earlier string) {
		records := summarize(strings.NewReader(earlier + "\n" + commit + "\n"))
		assert.EqualValues(t, 0x3000060, records.last)
		assert.NotZero(t, records.first)
		assert.False(t, records.endsWithSwitch)
		assert.False(t, records.lastCommit.Before(time.Date(2030, 1, 2, 3, 4, 5, 600e6, time.UTC)))
	})
}

func TestOnlyTheStartOfALongLineIsRead(t *testing.T) {
	const manager = "rmgr: Transaction "
	record := func(lsn string) string { return manager + "tx: 7, lsn: " + lsn + ", prev 0/1, desc: COMMIT " }
	padded := func(start string) string { return start + strings.Repeat(" ", maxLineBytes-len(start)) }
	records := summarize(strings.NewReader(
		record("0/10") + "\n" + padded(record("0/20")) + record("0/30") + "\n" +
			padded(manager) + record("0/40") + "\n"))
	assert.EqualValues(t, 0x20, records.last)
}
