package basebackup

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// barmansInfo is a backup.info as barman-cloud writes one.
func barmansInfo(tablespaces string) string {
	return `backup_label='START WAL LOCATION: 0/2000028 (file 000000010000000000000002)\n'
begin_time=2030-01-02 03:04:05+02:00
begin_wal=000000010000000000000002
begin_xlog=0/2000028
cluster_size=31000000
copy_stats={'total_time': 1.5, 'number_of_workers': 2}
end_time=2030-01-02 03:04:07.250000+02:00
end_wal=000000010000000000000003
end_xlog=0/3000100
size=None
status=DONE
tablespaces=` + tablespaces + `
timeline=1
version=170004
`
}

const oddTablespaces = `[('a', 16384, '/a, (b)'), ("it's", 16385, u'/caf\xe9\\'), ('\'"é', 16386, '/c')]`

func TestBarmanCloudsBackupInfoIsRead(t *testing.T) {
	clean := barmansInfo(oddTablespaces)
	for _, content := range []string{clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n")} {
		parsed, err := parseInfo([]byte(content))
		require.NoError(t, err)
		backup := describe("a", parsed)
		assert.Equal(t, time.Date(2030, 1, 2, 1, 4, 7, 250e6, time.UTC), backup.Ended)
		assert.EqualValues(t, 0x3000100, backup.EndLSN)
		assert.EqualValues(t, 31000000, backup.Size)
		assert.EqualValues(t, 16<<20, backup.SegmentSize)
		assert.EqualValues(t, 1, backup.Timeline)
		assert.Equal(t, 17, backup.Major)
		want := []tablespace{{"a", 16384, "/a, (b)"}, {"it's", 16385, `/café\`}, {`'"é`, 16386, "/c"}}
		assert.Equal(t, want, parsed.tablespaces)
	}
}

func TestADamagedBackupInfoIsRefusedWithItsCause(t *testing.T) {
	clean := barmansInfo("None")
	for complaint, content := range map[string]string{
		"has no status":            "",
		"is not name=value":        "<html>",
		"more than 1048576 bytes":  clean + strings.Repeat("\n", maxInfoBytes),
		"which is not a time":      clean + "end_time=None",
		"which is not a number":    clean + "version=-1",
		"a power of two":           clean + "xlog_segment_size=3",
		"name of a WAL segment":    clean + "begin_wal=1",
		"a list of names":          barmansInfo("[('a', 16384"),
		"list of objects is damag": clean + extrasPrefix + "{",
	} {
		_, err := parseInfo([]byte(content))
		assert.ErrorContains(t, err, complaint)
	}
}

func FuzzBackupInfo(f *testing.F) {
	f.Add(barmansInfo(oddTablespaces))
	f.Add(barmansInfo("None") + extrasPrefix + `{"parent":"a","endTimeline":2,"objects":{"data.tar":1}}`)
	f.Add("status=FAILED")
	f.Fuzz(func(t *testing.T, content string) {
		parsed, err := parseInfo([]byte(content))
		if err != nil || parsed.status != statusDone {
			return
		}
		// That field is only read.
		parsed.clusterSize = 0
		encoded, err := parsed.encode()
		require.NoError(t, err)
		if len(encoded) > maxInfoBytes {
			return
		}
		again, err := parseInfo(encoded)
		require.NoError(t, err)
		assert.Equal(t, describe("a", parsed), describe("a", again))
		assert.Equal(t, parsed.tablespaces, again.tablespaces)
	})
}
