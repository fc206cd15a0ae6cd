package basebackup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/archiver/bucket"
	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/common/wal"
)

// sketch is a backup without real data. It lies in the segment that has the number of its day.
type sketch struct {
	id, parent, keep       string
	day                    int
	timeline               uint64
	fileBytes              int64
	isBarmans, lacksItsTar bool
	// objects are the sizes that backup.info records. The tar file is empty.
	objects map[string]int64
}

// day is in the future, so that every object was uploaded before it.
func day(number int) time.Time { return time.Date(2200, 1, number, 0, 0, 0, 0, time.UTC) }

func segment(timeline uint64, number int) string {
	return wal.SegmentSize(defaultSegmentSize).Name(wal.Segment{Timeline: timeline, Number: uint64(number)})
}

func (s sketch) write(t *testing.T, store folderInStore) {
	t.Helper()
	timeline := cmp.Or(s.timeline, 1)
	described := info{
		status: statusDone, system: "7", version: 170002, began: day(s.day), ended: day(s.day),
		beginWAL: segment(timeline, s.day), endWAL: segment(timeline, s.day),
		endLSN: uint64(s.day)*defaultSegmentSize + 100, segmentSize: defaultSegmentSize,
	}
	if !s.isBarmans {
		described.extras = &extras{
			Parent: s.parent, EndTimeline: timeline, DatabaseBytes: 1 << 30, FileBytes: s.fileBytes, Objects: s.objects,
		}
	}
	encoded, err := described.encode()
	require.NoError(t, err)
	dir := fullPrefix + s.id + "/"
	if s.parent != "" {
		dir = incrementalPrefix + s.id + "/"
	}
	store.write(t, dir+infoName, string(encoded))
	if !s.lacksItsTar {
		store.write(t, dir+"data.tar", "")
	}
	if s.keep != "" {
		store.write(t, dir+keepName, s.keep)
	}
}

func sketchCatalog(t *testing.T, backups []sketch) catalog {
	t.Helper()
	store := newFolder(t)
	for _, backup := range backups {
		backup.write(t, store)
	}
	all, err := readCatalog(t.Context(), store)
	require.NoError(t, err)
	return all
}

// untouchable are never deleted. The second timeline forks off at the start of the segment 4.
var untouchable = map[string]string{
	"wals/00000000.history":                      "# system 7 lineage a\n",
	"wals/00000002.history":                      "1\t0/4000000\tbefore 2200-01-04\n",
	"statehook/writers/000000010000000000000001": "",
}

// sketchArchive has the segments 1 to 9 of the first timeline, and 4 to 9 of the second.
func sketchArchive(t *testing.T, backups []sketch) folderInStore {
	t.Helper()
	store := newFolder(t)
	for _, backup := range backups {
		backup.write(t, store)
	}
	for key, content := range untouchable {
		store.write(t, key, content)
	}
	for number := 1; number <= 9; number++ {
		store.write(t, segmentKey(segment(1, number))+".gz", "")
		store.write(t, segmentKey(segment(1, number))+".00000028.backup", "")
		if number >= 4 {
			store.write(t, segmentKey(segment(2, number)), "")
		}
	}
	return store
}

// segmentsLeft has a digit for each of a timeline's segments.
func segmentsLeft(t *testing.T, store folderInStore, timeline uint64) string {
	t.Helper()
	var digits string
	for _, key := range store.keys(t, fmt.Sprintf("%s%08X0", walPrefix, timeline)) {
		if digit := walFile(key)[23:24]; !strings.HasSuffix(digits, digit) {
			digits += digit
		}
	}
	return digits
}

func TestRetentionKeepsWhatTheWindowNeeds(t *testing.T) {
	a, b, c := sketch{id: "a", day: 2}, sketch{id: "b", day: 5}, sketch{id: "c", day: 8}
	for name, test := range map[string]struct {
		backups        []sketch
		window         protocol.Prune
		kept, segments string
	}{
		"the newest before the window": {[]sketch{a, b, c}, protocol.Prune{Since: day(6)}, "b c", "56789"},
		"all in the window":            {[]sketch{a, b, c}, protocol.Prune{Since: day(1)}, "a b c", "23456789"},
		"the last backup":              {[]sketch{a, b}, protocol.Prune{Since: day(30)}, "b", "56789"},
		"no backup":                    {nil, protocol.Prune{Since: day(30)}, "", "123456789"},
		"a snapshot's WAL": {
			[]sketch{a, b, c}, protocol.Prune{Since: day(6), KeepWALFrom: segment(2, 3)}, "b c", "3456789",
		},
		"only snapshots": {nil, protocol.Prune{Since: day(6), KeepWALFrom: segment(1, 3)}, "", "3456789"},
		"recent WAL before the first backup": {
			[]sketch{b}, protocol.Prune{Since: time.Now().Add(-time.Hour)}, "b", "123456789",
		},
		"kept in full": {
			[]sketch{{id: "a", day: 2, keep: "full"}, b, c}, protocol.Prune{Since: day(9)}, "a c", "23456789",
		},
		"kept standalone": {
			[]sketch{{id: "a", day: 2, keep: "standalone"}, b, c}, protocol.Prune{Since: day(9)}, "a c", "289",
		},
		"what an incremental one builds on": {
			[]sketch{{id: "z", day: 1}, a, {id: "i", parent: "a", day: 3}, {id: "j", parent: "i", day: 5}, c},
			protocol.Prune{Since: day(6)}, "a i j c", "23456789",
		},
		"an obsolete chain": {
			[]sketch{a, {id: "i", parent: "a", day: 3}, {id: "orphan", parent: "x", day: 4}, b, c},
			protocol.Prune{Since: day(6)}, "b c", "56789",
		},
		"a broken backup is no anchor": {
			[]sketch{a, {id: "b", day: 5, lacksItsTar: true}, c}, protocol.Prune{Since: day(6)}, "a c", "23456789",
		},
		"nor is a truncated one": {
			[]sketch{a, {id: "b", day: 5, objects: map[string]int64{"data.tar": 1}}, c},
			protocol.Prune{Since: day(6)}, "a c", "23456789",
		},
		"an anchor on each history": {
			[]sketch{{id: "z", day: 1}, a, b, {id: "d", day: 6}, {id: "c", day: 8, timeline: 2}},
			protocol.Prune{Since: day(7), Timeline: 2}, "a d c", "23456789",
		},
		"an abandoned timeline by its numbers": {
			[]sketch{a, b, {id: "d", day: 6, timeline: 2}}, protocol.Prune{Since: day(7), Timeline: 2}, "d", "6789",
		},
	} {
		t.Run(name, func(t *testing.T) {
			store := sketchArchive(t, test.backups)
			test.window.Timeline = cmp.Or(test.window.Timeline, 1)
			require.NoError(t, Prune(t.Context(), store, bucket.PutOptions{}, test.window))
			assert.Equal(t, test.kept, strings.Join(store.listed(t), " "))
			all, err := readCatalog(t.Context(), store)
			require.NoError(t, err)
			assert.Len(t, all, len(strings.Fields(test.kept)), "nothing is left of the others")
			assert.Equal(t, test.segments, segmentsLeft(t, store, 1))
			assert.Equal(t, strings.TrimLeft(test.segments, "123"), segmentsLeft(t, store, 2))
			for key, content := range untouchable {
				assert.Equal(t, content, store.read(t, key))
			}
		})
	}
}

func TestRetentionDeletesNothingInDoubt(t *testing.T) {
	backups := []sketch{{id: "a", day: 2}, {id: "b", day: 5}}
	for complaint, test := range map[string]struct {
		key      string
		timeline uint64
	}{
		"base/x/backup.info is damaged": {"base/x/" + infoName, 1},
		"lacks 00000003.history":        {"unrelated", 3},
	} {
		store := sketchArchive(t, backups)
		store.write(t, test.key, "?")
		before := store.keys(t, "")
		err := Prune(t.Context(), store, bucket.PutOptions{}, protocol.Prune{Since: day(9), Timeline: test.timeline})
		require.ErrorContains(t, err, complaint)
		assert.Equal(t, before, store.keys(t, ""))
	}

	t.Log("A backup has been running since before the window")
	store := sketchArchive(t, backups)
	require.NoError(t, putMarker(t.Context(), store, day(1).Format(idLayout), bucket.PutOptions{}))
	require.NoError(t, Prune(t.Context(), store, bucket.PutOptions{}, protocol.Prune{Since: day(9), Timeline: 1}))
	assert.Equal(t, "123456789", segmentsLeft(t, store, 1))
}

// dyingDeletes deletes so many objects, and no more.
type dyingDeletes struct {
	bucket.Bucket
	left int
}

func (d *dyingDeletes) Delete(ctx context.Context, keys ...string) error {
	for _, key := range keys {
		if d.left == 0 {
			return errors.New("killed")
		}
		d.left--
		if err := d.Bucket.Delete(ctx, key); err != nil {
			return err
		}
	}
	return nil
}

func TestRetentionThatIsKilledLeavesEveryListedBackupWhole(t *testing.T) {
	backups := []sketch{{id: "a", day: 1}, {id: "i", parent: "a", day: 2}, {id: "b", day: 4}}
	window := protocol.Prune{Since: day(9), Timeline: 1}
	for deletions := 0; ; deletions++ {
		store := sketchArchive(t, backups)
		pruneErr := Prune(t.Context(), &dyingDeletes{store, deletions}, bucket.PutOptions{}, window)
		listed, err := List(t.Context(), store)
		require.NoError(t, err)
		assert.Empty(t, listed.Broken)
		left := segmentsLeft(t, store, 1)
		const whole = "123456789"
		assert.Equal(t, whole[len(whole)-len(left):], left, "what is left has a hole")
		assert.Contains(t, left, listed.Whole[0].BeginWAL[23:])
		all, err := readCatalog(t.Context(), store)
		require.NoError(t, err)
		for _, f := range all {
			assert.True(t, f.isDone() || f.isLeftover(day(1)), "%s would stay for ever", f.id)
		}
		if pruneErr == nil {
			require.Greater(t, deletions, 10)
			return
		}
	}
}

func TestABackupInAnOfflineTierHoldsUpNoOther(t *testing.T) {
	store := sketchArchive(t, []sketch{{id: "a", day: 2}, {id: "b", day: 5}})
	target, err := url.Parse(store.server.Spec.EndpointURL)
	require.NoError(t, err)
	glacier := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "/base/a/") {
			http.Error(w, "<Error><Code>InvalidObjectState</Code></Error>", http.StatusForbidden)
			return
		}
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
	}))
	defer glacier.Close()
	spec := store.server.Spec.Named(serverName)
	spec.EndpointURL = glacier.URL
	tiered := openBucket(t, spec)

	listed, err := List(t.Context(), tiered)
	require.NoError(t, err)
	assert.Len(t, listed.Whole, 1)
	assert.Contains(t, listed.Broken["a"], "offline tier")
	err = Prune(t.Context(), tiered, bucket.PutOptions{}, protocol.Prune{Since: day(9), Timeline: 1})
	require.ErrorContains(t, err, "offline tier")
	assert.Equal(t, "123456789", segmentsLeft(t, store, 1))
}
