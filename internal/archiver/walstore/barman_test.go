package walstore

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/testing/storetest"
)

func TestBarmanCloudAndTheArchiverUseEachOthersWAL(t *testing.T) {
	_, segment, _ := realSegment(t)
	storetest.EachReal(t, func(t *testing.T, server storetest.Server) {
		t.Helper()
		account := server.Account("backups")
		var names []string
		for i, compression := range []string{"", "gzip", "bzip2", "snappy", "lz4", "xz", "zstd"} {
			var options []string
			if compression != "" {
				options = []string{"--" + compression}
			}
			ours, theirs := fmt.Sprintf("%s%X", segmentName[:23], 2*i), fmt.Sprintf("%s%X", segmentName[:23], 2*i+1)
			names = append(names, ours, theirs)
			require.NoError(t, upload(t, openArchive(t, server, compression), ours, segment))
			assert.True(t, bytes.Equal(segment, restoredByBarman(t, account, ours)), compression)

			account.Barman(t, "wal-archive", options, writeFile(t, theirs, segment))
			a := openArchive(t, server, "gzip")
			restored, err := download(t, a, theirs)
			require.NoError(t, err)
			assert.True(t, bytes.Equal(segment, restored), compression)
			require.NoError(t, upload(t, a, theirs, segment), "it is there already")
		}

		a, history := openArchive(t, server, "gzip"), []byte("1\t0/3000000\tno recovery target specified\n")
		require.NoError(t, upload(t, a, "00000002.history", history))
		assert.Equal(t, history, restoredByBarman(t, account, "00000002.history"))
		account.Barman(t, "wal-archive", []string{"--bzip2"}, writeFile(t, "00000003.history", history))
		restored, err := download(t, a, "00000003.history")
		require.NoError(t, err)
		assert.Equal(t, history, restored)

		names = append(names, "00000002.history", "00000003.history")
		listed, err := a.List(t.Context(), protocol.WALQuery{})
		require.NoError(t, err)
		assert.Equal(t, names, listed)
		listed, err = a.List(t.Context(), protocol.WALQuery{From: "00000002.history"})
		require.NoError(t, err)
		assert.Equal(t, names[len(names)-2:], listed)
	})
}

func restoredByBarman(t *testing.T, account storetest.Account, name string) []byte {
	t.Helper()
	destination := filepath.Join(t.TempDir(), name)
	account.Barman(t, "wal-restore", nil, name, destination)
	content, err := os.ReadFile(destination)
	require.NoError(t, err)
	return content
}
