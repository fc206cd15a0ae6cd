package basebackup

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/archiver/bucket"
	"github.com/statehook/statehook/internal/archiver/codec"
	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/testing/sqltest"
	"github.com/statehook/statehook/internal/testing/storetest"
)

func TestBarmanCloudAndTheArchiverUseEachOthersBackupsInRealStores(t *testing.T) {
	storetest.EachReal(t, func(t *testing.T, server storetest.Server) {
		d := newDatabase(t, sqltest.PostgresBin(t), nil)
		account := server.Account("backups")
		opened, err := bucket.Open(t.Context(), account.Spec, account.InputDir(t))
		require.NoError(t, err)
		folder := folderInStore{Bucket: opened}
		folder.write(t, "other", "This makes the bucket.")
		defer mirrorWAL(t, d.store, folder)()

		var ours []protocol.Backup
		for _, compression := range []codec.Codec{codec.None, codec.Gzip, codec.Bzip2, codec.Snappy, codec.LZ4} {
			t.Run("ours with "+string(compression), func(t *testing.T) {
				settings := Settings{Bucket: folder, Compression: compression, ImmediateCheckpoint: true}
				backup := take(t, settings, d.request()).Backup
				ours = append(ours, backup)
				assert.Contains(t, account.Barman(t, "backup-list", nil), backup.ID)
				p := d.SiblingIn(t, 8)
				account.Barman(t, "restore", []string{"--tablespace", tablespaceName + ":" + p.Path("space")},
					backup.ID, p.Path(contract.DataDir))
				assert.Equal(t, content(d.Pod), d.recoveredIn(t, p))
			})
		}

		require.Len(t, ours, 5)
		account.Barman(t, "backup-delete", []string{"--retention-policy=REDUNDANCY 1"})
		first, last := ours[0], ours[len(ours)-1]
		assert.Equal(t, []string{last.ID}, folder.listed(t))
		assert.Empty(t, folder.keys(t, fullPrefix+first.ID+"/"))
		remainingWAL := strings.Join(folder.keys(t, "wals/"), "\n") + "\n"
		assert.NotContains(t, remainingWAL, first.BeginWAL+"\n")
		assert.Contains(t, remainingWAL, last.BeginWAL+"\n")

		for _, options := range [][]string{nil, {"--gzip"}, {"--bzip2"}, {"--snappy"}, {"--lz4"}, {"--zstd"}} {
			t.Run("theirs with "+strings.Join(options, ""), func(t *testing.T) {
				account.Barman(t, "backup", append(options, "--dbname", connInfo(d.Pod), "--immediate-checkpoint"))
				awaitTrue(t, d.Pod, "SELECT count(*) = 0 FROM pg_ls_archive_statusdir() WHERE name LIKE '%.ready'")
				listed := folder.listed(t)
				newest := listed[len(listed)-1]
				require.NotEqual(t, last.ID, newest)
				p := d.SiblingIn(t, 8)
				require.NoError(t, Restore(t.Context(), folder, restoreInto(p, newest), ignore))
				assert.Equal(t, content(d.Pod), d.recoveredIn(t, p))
			})
		}
	})
}

// mirrorWAL copies each file that a database archives into another folder, once.
func mirrorWAL(t *testing.T, from, to bucket.Bucket) (stop func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		copied := map[string]bool{}
		for flow.Pause(ctx, 100*time.Millisecond) == nil {
			for object, err := range from.List(t.Context(), bucket.ListOptions{Prefix: "wals/"}) {
				if !assert.NoError(t, err) || copied[object.Key] {
					continue
				}
				content, err := from.Get(t.Context(), object.Key)
				if assert.NoError(t, err) {
					assert.NoError(t, to.Put(t.Context(), object.Key, content, bucket.PutOptions{}))
					assert.NoError(t, content.Close())
				}
				copied[object.Key] = true
			}
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}
