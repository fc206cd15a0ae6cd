package basebackup

import (
	"archive/tar"
	"bytes"
	"encoding/hex"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	manifestStart = `{"PostgreSQL-Backup-Manifest-Version": 1, "Files": [`
	manifestEntry = `{"Path": "base/1/112", "Size": 8192, "Checksum": "0a1b2c3d"}`
)

func filesOf(manifest string) (files []manifestFile, err error) {
	take := func(file manifestFile) { files = append(files, file) }
	err = decodeManifest(strings.NewReader(manifest), maxManifestFiles, take)
	return files, err
}

func TestAManifestMayBeLongButNoEntryOfIt(t *testing.T) {
	count := 2 * maxManifestEntryBytes / len(manifestEntry)
	files, err := filesOf(manifestStart + strings.Repeat(manifestEntry+",", count-1) + manifestEntry + "]}")
	require.NoError(t, err)
	assert.Len(t, files, count)

	longPath := strings.Repeat("a", 2*maxManifestEntryBytes)
	_, err = filesOf(manifestStart + manifestEntry + `, {"Path": "` + longPath + `"}]}`)
	require.ErrorContains(t, err, "an entry of more than")
}

func TestAManifestWithTooManyFilesIsRefused(t *testing.T) {
	twoFiles := manifestStart + manifestEntry + "," + manifestEntry + "]}"
	ignore := func(manifestFile) {}
	require.NoError(t, decodeManifest(strings.NewReader(twoFiles), 2, ignore))
	require.EqualError(t, decodeManifest(strings.NewReader(twoFiles), 1, ignore), "it lists more than 1 files")
}

func FuzzAManifestReadsBackAndFailsIfCutShort(f *testing.F) {
	f.Add(manifestStart + manifestEntry + `, {"Encoded-Path": "ff00", "Size": 1}], "WAL-Ranges": []}`)
	f.Fuzz(func(t *testing.T, manifest string) {
		files, err := filesOf(manifest)
		if err != nil || len(files) == 0 {
			return
		}
		for i := range files {
			files[i].EncodedPath = hex.EncodeToString([]byte(files[i].Path))
		}
		list, err := json.Marshal(files)
		require.NoError(t, err)
		again, err := filesOf(`{"Files": ` + string(list) + "}")
		require.NoError(t, err)
		assert.Equal(t, files, again)

		_, err = filesOf(`{"Files": ` + string(list[:len(list)-1]))
		assert.Error(t, err)
	})
}

func FuzzATarNameReadsBack(f *testing.F) {
	f.Add("data.tar")
	f.Add("16384_0002.tar.gz")
	f.Fuzz(func(t *testing.T, name string) {
		object, isTar := parseTarName(name)
		if !isTar {
			return
		}
		again, isTar := parseTarName(tarName(object.oid, object.part))
		assert.True(t, isTar)
		assert.Equal(t, object, again)
	})
}

// Package tar reads the headers. What is ours is the use of their paths.
func FuzzAnUnpackedEntryStaysInItsDirectory(f *testing.F) {
	f.Add(byte(tar.TypeReg), "base/1/112", "")
	f.Add(byte(tar.TypeReg), "a/../../neighbour", "")
	f.Add(byte(tar.TypeDir), "../other", "")
	f.Add(byte(tar.TypeLink), "file", "../neighbour")
	f.Add(byte(tar.TypeSymlink), "file", "../neighbour")
	f.Fuzz(func(t *testing.T, kind byte, name, target string) {
		root := t.TempDir()
		dir := filepath.Join(root, "data")
		neighbour := filepath.Join(root, "neighbour")
		require.NoError(t, os.Mkdir(dir, 0o700))
		require.NoError(t, os.WriteFile(neighbour, []byte("untouched"), 0o600))

		// The second entry writes through a link that the first may have made.
		var object bytes.Buffer
		entries := tar.NewWriter(&object)
		for _, header := range []tar.Header{{Typeflag: kind, Name: name, Linkname: target}, {Name: "file"}} {
			if entries.WriteHeader(&header) != nil {
				return
			}
		}
		require.NoError(t, entries.Close())
		everything := unpacker{dir: dir, isNeeded: func(string) bool { return true }}
		_ = everything.unpack(&download{key: "data.tar", content: io.NopCloser(&object)})

		beside, err := os.ReadDir(root)
		require.NoError(t, err)
		assert.Len(t, beside, 2)
		kept, err := os.ReadFile(neighbour)
		require.NoError(t, err)
		assert.Equal(t, "untouched", string(kept))
	})
}
