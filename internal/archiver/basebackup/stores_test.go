package basebackup

import (
	"context"
	"iter"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/archiver/bucket"
	"github.com/statehook/statehook/internal/archiver/codec"
	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/testing/sqltest"
	"github.com/statehook/statehook/internal/testing/storetest"
)

func TestBarmanCloudAndTheArchiverUseEachOthersBackupsInRealStores(t *testing.T) {
	storetest.EachReal(t, func(t *testing.T, server storetest.Server) {
		t.Helper()
		d := newDatabase(t, sqltest.PostgresBin(t), nil)
		account := server.Account("backups")
		opened, err := bucket.Open(t.Context(), account.Spec, account.InputDir(t))
		require.NoError(t, err)
		folder := folderInStore{Bucket: opened}
		withWAL := walMirror{Bucket: opened, t: t, source: d.store, copied: map[string]bool{}}

		var ours []protocol.Backup
		for _, compression := range []codec.Codec{codec.None, codec.Gzip, codec.Bzip2, codec.Snappy, codec.LZ4} {
			t.Run("ours with "+string(compression), func(t *testing.T) {
				settings := Settings{Bucket: withWAL, Compression: compression, ImmediateCheckpoint: true}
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
		manifest := fullPrefix + first.ID + "/backup_manifest" + codec.Gzip.Suffix()
		assert.Equal(t, []string{manifest}, folder.keys(t, fullPrefix+first.ID+"/"), "barman-cloud knows no manifest")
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

// walMirror is a folder that gets each file of WAL from the one that the database archives into, before it is listed.
type walMirror struct {
	bucket.Bucket
	t      *testing.T
	source folderInStore
	copied map[string]bool
}

func (m walMirror) List(ctx context.Context, options bucket.ListOptions) iter.Seq2[bucket.Object, error] {
	for _, key := range m.source.keys(m.t, "wals/") {
		if !m.copied[key] {
			folderInStore{Bucket: m.Bucket}.write(m.t, key, m.source.read(m.t, key))
			m.copied[key] = true
		}
	}
	return m.Bucket.List(ctx, options)
}
