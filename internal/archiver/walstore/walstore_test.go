package walstore

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/archiver/bucket"
	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/testing/sqltest"
	"github.com/statehook/statehook/internal/testing/storetest"
)

const (
	segmentName = "000000010000000000000001"
	segmentKey  = "wals/0000000100000000/" + segmentName
)

func openArchive(t *testing.T, server storetest.Server, compression string) Archive {
	t.Helper()
	account := server.Account("backups")
	account.Spec.WAL.Compression = compression
	folder, err := bucket.Open(t.Context(), account.Spec, account.InputDir(t))
	require.NoError(t, err)
	return Archive{Bucket: folder, Store: account.Spec}
}

func writeFile(t *testing.T, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

func upload(t *testing.T, a Archive, name string, content []byte) error {
	t.Helper()
	return a.Upload(t.Context(), []string{writeFile(t, name, content)}, func(string) {})
}

func download(t *testing.T, a Archive, name string) ([]byte, error) {
	t.Helper()
	dir := t.TempDir()
	destination := filepath.Join(dir, "RECOVERYXLOG")
	if err := a.Download(t.Context(), []protocol.Download{{Name: name, Destination: destination}}); err != nil {
		left, _ := os.ReadDir(dir)
		assert.Empty(t, left)
		return nil, err
	}
	return os.ReadFile(destination)
}

// emptySegment has a header, and no record.
func emptySegment(size int) []byte {
	segment := make([]byte, size)
	binary.NativeEndian.PutUint32(segment[32:], uint32(size))
	binary.NativeEndian.PutUint32(segment[36:], 8192)
	return segment
}

func TestFilesAppearInOrderAndNoneAfterAFailure(t *testing.T) {
	var paths, names []string
	for i := range 8 {
		names = append(names, segmentName[:23]+strconv.Itoa(i))
		paths = append(paths, writeFile(t, names[i], emptySegment(minSegmentSize)))
	}
	server := storetest.Memory(t)
	direct := openArchive(t, server, "")
	require.NoError(t, direct.Upload(t.Context(), paths[:1], func(string) {}))
	var uploading atomic.Int32
	a := openArchive(t, server.Behind(t, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if r.Method == http.MethodPut {
			uploading.Add(1)
		}
		switch name := filepath.Base(r.URL.Path); {
		case r.Method == http.MethodPut && name == names[1]:
			assert.Eventually(t, func() bool { return uploading.Load() >= 4 }, time.Minute, time.Millisecond)
			time.Sleep(200 * time.Millisecond)
			listed, err := direct.List(r.Context(), protocol.WALQuery{})
			assert.Equal(t, names[:1], listed, "a later file has overtaken this one, or: %v", err)
		case r.Method == http.MethodPut && name == names[4]:
			w.WriteHeader(http.StatusForbidden)
			return
		}
		store.ServeHTTP(w, r)
	}), "")
	var finished []string
	err := a.Upload(t.Context(), paths, func(name string) { finished = append(finished, name) })
	require.ErrorContains(t, err, names[4])
	assert.Equal(t, names[:4], finished)
	listed, err := direct.List(t.Context(), protocol.WALQuery{})
	require.NoError(t, err)
	assert.Equal(t, names[:4], listed)
}

// realSegment returns one that PostgreSQL has closed early, and the offset at which its last record ends.
func realSegment(t *testing.T) (name string, segment []byte, end int) {
	t.Helper()
	uri := sqltest.StartPostgres(t).SuperuserIn("postgres")
	require.NoError(t, sqltest.Login(uri, "CREATE TABLE t AS SELECT generate_series(1, 300000)"))
	const switchWAL = "SELECT file_name || ' ' || file_offset FROM pg_walfile_name_offset(pg_switch_wal())"
	name, offset, _ := strings.Cut(sqltest.Value(t, uri, switchWAL), " ")
	end, err := strconv.Atoi(offset)
	require.NoError(t, err)
	segment, err = base64.StdEncoding.DecodeString(
		sqltest.Value(t, uri, "SELECT encode(pg_read_binary_file('pg_wal/"+name+"'), 'base64')"))
	require.NoError(t, err)
	return name, segment, end
}

func TestOnlyWhatFollowsTheLastRecordMayDiffer(t *testing.T) {
	name, segment, end := realSegment(t)
	server := storetest.Memory(t)
	require.NoError(t, upload(t, openArchive(t, server, "gzip"), name, segment))
	a := openArchive(t, server, "zstd")
	require.NoError(t, upload(t, a, name, segment))
	recycled := slices.Concat(segment[:end], bytes.Repeat([]byte{0xAB}, len(segment)-end))
	require.NoError(t, upload(t, a, name, recycled))
	kept, err := download(t, a, name)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(segment, kept))
	listed, err := a.List(t.Context(), protocol.WALQuery{})
	require.NoError(t, err)
	assert.Len(t, listed, 1, "there is no second object under the other compression")

	for _, differsAt := range []int{24, end / 2, end - 1} {
		other := slices.Clone(segment)
		other[differsAt] ^= 1
		a := openArchive(t, storetest.Memory(t), "lz4")
		require.NoError(t, upload(t, a, name, other))
		require.ErrorIs(t, upload(t, a, name, segment), protocol.ErrOtherContent, differsAt)
	}
}

func TestWhichSmallFilesConflict(t *testing.T) {
	for _, test := range []struct {
		name, first, second string
		conflicts           bool
	}{
		{"00000002.history", "1\t0/1\n", "1\t0/1\n", false},
		{"00000002.history", "1\t0/1\n", "1\t0/2\n", true},
		{"00000002.history", "1\t0/1\n", wal.SkippedTimeline, false},
		{"00000002.history", wal.SkippedTimeline, "1\t0/1\n", false},
		{segmentName + wal.PartialSuffix, "one promotion", "another", false},
		{segmentName + ".00000028.backup", "one backup", "another", false},
	} {
		a := openArchive(t, storetest.Memory(t), "gzip")
		require.NoError(t, upload(t, a, test.name, []byte(test.first)))
		if err := upload(t, a, test.name, []byte(test.second)); test.conflicts {
			require.ErrorIs(t, err, protocol.ErrOtherContent, test)
		} else {
			require.NoError(t, err, test)
		}
		kept, err := download(t, a, test.name)
		require.NoError(t, err)
		assert.Equal(t, test.first, string(kept))
	}
}

func TestADamagedObjectIsNeitherRestoredNorTakenForArchived(t *testing.T) {
	segment := emptySegment(2 * minSegmentSize)
	storetest.Each(t, func(t *testing.T, server storetest.Server) {
		t.Helper()
		for compression, suffix := range map[string]string{
			"": "", "gzip": ".gz", "bzip2": ".bz2", "snappy": ".snappy", "lz4": ".lz4", "xz": ".xz", "zstd": ".zst",
		} {
			a, key := openArchive(t, server, compression), segmentKey+suffix
			require.NoError(t, upload(t, a, segmentName, segment))
			object, err := a.Bucket.Get(t.Context(), key)
			require.NoError(t, err)
			whole, err := io.ReadAll(object)
			require.NoError(t, err)
			require.NoError(t, object.Close())
			damaged := [][]byte{nil, whole[:len(whole)/2]}
			if compression != "" {
				corrupt := slices.Clone(whole)
				copy(corrupt[len(whole)/2:], "garbage")
				damaged = append(damaged, corrupt)
			}
			for _, content := range damaged {
				require.NoError(t, a.Bucket.Put(t.Context(), key, bytes.NewReader(content), bucket.PutOptions{}))
				_, err = download(t, a, segmentName)
				require.ErrorContains(t, err, key+" is damaged")
				require.ErrorContains(t, upload(t, a, segmentName, segment), key)
			}
			require.NoError(t, a.Bucket.Delete(t.Context(), key))
		}
	})
}

func TestOnlyTheStoresOwnAnswerMakesAFileAbsent(t *testing.T) {
	server := storetest.Memory(t)
	a := openArchive(t, server, "")
	_, err := download(t, a, segmentName)
	require.ErrorIs(t, err, bucket.ErrNoSuchBucket)
	require.NoError(t, upload(t, a, segmentName+wal.PartialSuffix, emptySegment(minSegmentSize)))
	_, err = download(t, a, segmentName)
	require.ErrorIs(t, err, bucket.ErrNoSuchObject)

	gateway := server.Behind(t, func(w http.ResponseWriter, r *http.Request, _ http.Handler) { http.NotFound(w, r) })
	_, err = download(t, openArchive(t, gateway, ""), segmentName)
	require.ErrorContains(t, err, "404")
	require.NotErrorIs(t, err, bucket.ErrNoSuchObject)
}

func TestHistoryFilesHaveTagsOfTheirOwn(t *testing.T) {
	var tags atomic.Value
	a := openArchive(t, storetest.Memory(t).Behind(t, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		tags.Store(r.Header.Get("X-Amz-Tagging"))
		store.ServeHTTP(w, r)
	}), "")
	a.Store.Tags = &v1alpha1.Tags{"keep": "briefly"}
	require.NoError(t, upload(t, a, "00000002.history", []byte("1")))
	assert.Equal(t, "keep=briefly", tags.Load())
	a.Store.HistoryTags = &v1alpha1.Tags{"keep": "forever"}
	require.NoError(t, upload(t, a, "00000003.history", []byte("2")))
	assert.Equal(t, "keep=forever", tags.Load())
	require.NoError(t, upload(t, a, segmentName, emptySegment(minSegmentSize)))
	assert.Equal(t, "keep=briefly", tags.Load())
}

func TestAHistoryFilePastItsLimitIsNotDownloaded(t *testing.T) {
	a := openArchive(t, storetest.Memory(t), "gzip")
	require.NoError(t, upload(t, a, "00000002.history", make([]byte, wal.MaxHistoryBytes+1)))
	_, err := download(t, a, "00000002.history")
	require.ErrorContains(t, err, "is damaged: it holds more than")
}
