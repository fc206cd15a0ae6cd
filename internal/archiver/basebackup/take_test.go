package basebackup

import (
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/archiver/bucket"
	"github.com/statehook/statehook/internal/archiver/codec"
	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/testing/pgtest"
	"github.com/statehook/statehook/internal/testing/sqltest"
)

func TestABackupOfAPrimaryOrAReplicaIsRestored(t *testing.T) {
	versions := map[string]func(testing.TB) string{"13": sqltest.OldestPostgresBin, "18": sqltest.NewestPostgresBin}
	for name, bin := range versions {
		t.Run(name, func(t *testing.T) {
			d := newDatabase(t, bin(t), nil)
			settings := d.settings()
			settings.Compression = codec.Gzip
			settings.PartBytes = 8 << 20
			var last protocol.Progress
			taken, err := Take(t.Context(), settings, d.request(), func(progress protocol.Progress) {
				if progress.Finished == "" {
					last = progress
				}
			})
			require.NoError(t, err)
			assert.InEpsilon(t, taken.Backup.Size, last.Bytes, 0.1)
			assert.Equal(t, []string{tablespaceName}, taken.Backup.Tablespaces)
			assert.Contains(t, d.store.keys(t, fullPrefix), fullPrefix+taken.Backup.ID+"/data_0002.tar.gz")
			assert.NotContains(t, d.store.keys(t, fullPrefix), markerKey(taken.Backup.ID))
			backups, err := List(t.Context(), d.store)
			require.NoError(t, err)
			assert.Equal(t, []protocol.Backup{taken.Backup}, backups.Whole)
			assert.Equal(t, content(d.Pod), d.recovered(t, taken.Backup.ID))

			t.Log("From a replica that lags, the backup ends only when the primary's commits are archived")
			replica := d.newReplica(t, 2)
			execute(t, replica, "SELECT pg_wal_replay_pause()")
			onReplica := content(replica)
			execute(t, d.Pod, "SELECT pg_switch_wal()", "DELETE FROM public.there WHERE n < 10")
			lastSegment := d.Value("SELECT pg_walfile_name(pg_current_wal_lsn())")
			settings.Compression = codec.LZ4
			taken = take(t, settings, d.requestFrom(replica))
			assert.True(t, d.store.server.HasWAL(serverName, lastSegment))
			assert.Equal(t, onReplica, d.recovered(t, taken.Backup.ID))
		})
	}
}

func (d database) requestFrom(replica *pgtest.Pod) protocol.Take {
	request := d.request()
	request.Primary = request.Source
	request.Source = connInfo(replica)
	return request
}

// takeWith does something once the first bytes have arrived, while the server waits to send the rest.
func takeWith(ctx context.Context, settings Settings, request protocol.Take, midway func()) error {
	once := sync.OnceFunc(midway)
	_, err := Take(ctx, settings, request, func(protocol.Progress) { once() })
	return err
}

// faultyPuts calls a function before each upload, which fails with its error.
type faultyPuts struct {
	bucket.Bucket
	before func(key string) error
}

func (f faultyPuts) Put(ctx context.Context, key string, content io.Reader, options bucket.PutOptions) error {
	if err := f.before(key); err != nil {
		return err
	}
	return f.Bucket.Put(ctx, key, content, options)
}

func TestAFailedBackupLeavesNothing(t *testing.T) {
	d := newDatabase(t, sqltest.PostgresBin(t), nil)
	const sender = " FROM pg_stat_replication WHERE state = 'backup'"
	for complaint, spoil := range map[string]func(*testing.T, Settings, protocol.Take) error{
		"from the server": func(t *testing.T, settings Settings, request protocol.Take) error {
			t.Helper()
			return takeWith(t.Context(), settings, request, func() {
				execute(t, d.Pod, "SELECT pg_terminate_backend(pid)"+sender)
			})
		},
		"the server has sent nothing for 1s": func(t *testing.T, settings Settings, request protocol.Take) error {
			t.Helper()
			request.Patience = time.Second
			var pid int
			defer func() { require.NoError(t, syscall.Kill(pid, syscall.SIGCONT)) }()
			return takeWith(t.Context(), settings, request, func() {
				pid, _ = strconv.Atoi(d.Value("SELECT pid" + sender))
				require.Positive(t, pid)
				require.NoError(t, syscall.Kill(pid, syscall.SIGSTOP))
			})
		},
		"context canceled": func(t *testing.T, settings Settings, request protocol.Take) error {
			t.Helper()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			return takeWith(ctx, settings, request, cancel)
		},
		"the store is full": func(t *testing.T, settings Settings, request protocol.Take) error {
			t.Helper()
			settings.Bucket = faultyPuts{d.store, func(key string) error {
				if strings.HasSuffix(key, "/data.tar") {
					return errors.New("the store is full")
				}
				return nil
			}}
			return takeWith(t.Context(), settings, request, func() {})
		},
		"was deleted while the backup was taken": func(t *testing.T, settings Settings, request protocol.Take) error {
			t.Helper()
			settings.Bucket = faultyPuts{d.store, func(key string) error {
				if folder, isManifest := strings.CutSuffix(key, manifestName); isManifest {
					return d.store.Delete(t.Context(), folder+"data.tar")
				}
				return nil
			}}
			return takeWith(t.Context(), settings, request, func() {})
		},
		"another database has": func(t *testing.T, settings Settings, request protocol.Take) error {
			t.Helper()
			request.System = "1"
			return takeWith(t.Context(), settings, request, func() {})
		},
	} {
		t.Run(complaint, func(t *testing.T) {
			require.ErrorContains(t, spoil(t, d.settings(), d.request()), complaint)
			assert.Empty(t, d.store.keys(t, fullPrefix))
			awaitTrue(t, d.Pod, "SELECT count(*) = 0"+sender)
		})
	}

	t.Run("the primary archives elsewhere", func(t *testing.T) {
		other := newFolder(t)
		other.write(t, fullPrefix+"20200101T000000/"+infoName, "status=FAILED\n")
		_, err := Take(t.Context(), Settings{Bucket: other, ImmediateCheckpoint: true}, d.request(), ignore)
		require.ErrorContains(t, err, "the archive lacks 00000001")
		assert.Equal(t, []string{fullPrefix + "20200101T000000/" + infoName}, other.keys(t, ""))
	})

	t.Run("the primary cannot archive, though the folder has WAL of those names", func(t *testing.T) {
		d.Write("/no-archive", nil)
		open := wal.ParseLSN(d.Value("SELECT pg_current_wal_lsn()")) >> 20
		for number := open; number < open+5; number++ {
			d.store.write(t, segmentKey(wal.SegmentSize(1<<20).Name(wal.Segment{Timeline: 1, Number: number})), "")
		}
		request := d.request()
		request.Patience = 2 * time.Second
		_, err := Take(t.Context(), d.settings(), request, ignore)
		require.ErrorContains(t, err, "none was archived for 2s: archiving 00000001")
		assert.Empty(t, d.store.keys(t, fullPrefix))
		require.NoError(t, os.Remove(d.Path("no-archive")))
	})
}

func segmentKey(name string) string { return walPrefix + name[:16] + "/" + name }

func TestABackupAcrossAChangeOfPrimary(t *testing.T) {
	d := newDatabase(t, sqltest.PostgresBin(t), nil)
	successor, follower := d.newReplica(t, 2), d.newReplica(t, 3)
	replayed := "SELECT pg_last_wal_replay_lsn() >= '" + d.Value("SELECT pg_current_wal_lsn()") + "'"
	awaitTrue(t, successor, replayed)
	execute(t, follower, "ALTER SYSTEM SET primary_conninfo = '"+connInfo(successor)+"'", "SELECT pg_reload_conf()")
	awaitTrue(t, successor, "SELECT count(*) = 1 FROM pg_stat_replication")

	err := takeWith(t.Context(), d.settings(), d.requestFrom(successor), func() {
		execute(t, successor, "SELECT pg_promote()")
	})
	require.ErrorContains(t, err, "the standby was promoted during online backup")

	t.Log("The former primary has not noticed, and goes on with its timeline")
	awaitTrue(t, successor, "SELECT archived_count > 0 FROM pg_stat_archiver")
	_, err = Take(t.Context(), d.settings(), d.request(), ignore)
	require.ErrorContains(t, err, "a part of the timeline 1 that does not lead to the timeline 2")
	assert.Empty(t, d.store.keys(t, fullPrefix))

	t.Log("A replica's backup may begin on the earlier timeline")
	d.Stop()
	d.Pod = successor
	execute(t, successor, "DELETE FROM public.here WHERE n < 100")
	awaitTrue(t, follower, "SELECT count(*) < 50000 FROM public.here")
	taken := take(t, d.settings(), d.requestFrom(follower))
	assert.EqualValues(t, 2, taken.Backup.Timeline)
	assert.NotEmpty(t, d.recovered(t, taken.Backup.ID))
}

// agedListing makes some objects a day older.
type agedListing struct {
	bucket.Bucket
	prefix string
}

func (a agedListing) List(ctx context.Context, options bucket.ListOptions) iter.Seq2[bucket.Object, error] {
	return func(yield func(bucket.Object, error) bool) {
		for object, err := range a.Bucket.List(ctx, options) {
			if strings.HasPrefix(object.Key, a.prefix) {
				object.Modified = object.Modified.Add(-24 * time.Hour)
			}
			if !yield(object, err) {
				return
			}
		}
	}
}

func TestOnlyWhatNobodyWillFinishIsALeftover(t *testing.T) {
	store := newFolder(t)
	stays := map[string]bool{
		"base/own/unfinished":                   true,
		"base/running/unfinished":               true,
		"base/running/data.tar":                 true,
		"base/old-killed/unfinished":            false,
		"incremental/old-killed/data.tar":       false,
		"base/old-barman-still-runs/data.tar":   true,
		"base/old-damaged/unfinished":           true,
		"base/old-damaged/" + infoName:          true,
		"base/failed/" + infoName:               false,
		"base/failed/data.tar":                  false,
		"base/pruned-by-barman/" + manifestName: false,
	}
	var want []string
	for key, doesStay := range stays {
		store.write(t, key, map[bool]string{false: "status=FAILED", true: "?"}[doesStay])
		if doesStay {
			want = append(want, key)
		}
	}
	all, err := readCatalog(t.Context(), agedListing{store, "base/old-"})
	require.NoError(t, err)
	require.NoError(t, deleteLeftovers(t.Context(), store, all, "own"))
	assert.ElementsMatch(t, want, store.keys(t, ""))
}

func TestTwoBackupsNeverShareAnID(t *testing.T) {
	store := newFolder(t)
	ids := map[string]bool{}
	for range 3 {
		id, err := reserveID(t.Context(), store, catalog{}, bucket.PutOptions{})
		require.NoError(t, err)
		ids[id] = true
	}
	assert.Len(t, ids, 3)
}
