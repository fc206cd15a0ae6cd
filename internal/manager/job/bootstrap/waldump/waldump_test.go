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
