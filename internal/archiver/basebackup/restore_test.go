package basebackup

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/archiver/bucket"
	"github.com/statehook/statehook/internal/archiver/codec"
	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/testing/sqltest"
)

func flipByte(content string, index int) string {
	flipped := []byte(content)
	flipped[index] ^= 1
	return string(flipped)
}

// brokenDownload fails in the middle of one object.
type brokenDownload struct {
	bucket.Bucket
	key string
}

func (b brokenDownload) Get(ctx context.Context, key string) (io.ReadCloser, error) {
	object, err := b.Bucket.Get(ctx, key)
	if err != nil || key != b.key {
		return object, err
	}
	broken := io.MultiReader(io.LimitReader(object, 10000), iotest.ErrReader(errors.New("the store has gone silent")))
	return struct {
		io.Reader
		io.Closer
	}{broken, object}, nil
}

func TestDamageToABackupIsNamed(t *testing.T) {
	d := newDatabase(t, sqltest.PostgresBin(t), nil)
	execute(t, d.Pod, "CREATE TABLE public.precious AS SELECT reverse('elddeen eht') word")
	restore := func(store bucket.Bucket, id string) error {
		return Restore(t.Context(), store, restoreInto(d.Sibling(9), id), ignore)
	}
	settings := d.settings()
	for _, compression := range []codec.Codec{codec.None, codec.Gzip, codec.Snappy} {
		settings.Compression = compression
		id := take(t, settings, d.request()).Backup.ID
		key := fullPrefix + id + "/data.tar" + compression.Suffix()
		whole := d.store.read(t, key)
		spot := len(whole) / 2
		if compression == codec.None {
			spot = strings.Index(whole, "the needdle")
		}
		for _, damaged := range []string{flipByte(whole, spot), whole[:len(whole)-512]} {
			d.store.write(t, key, damaged)
			err := restore(d.store, id)
			require.ErrorContains(t, err, "the object "+key+" is damaged")
			require.ErrorAs(t, err, &DamageError{})
		}
		assert.NotContains(t, d.store.listed(t), id, "a listing shows that an object is truncated")
		d.store.write(t, key, whole)

		err := restore(brokenDownload{d.store, key}, id)
		require.ErrorContains(t, err, "the store has gone silent")
		require.NotErrorAs(t, err, &DamageError{})

		require.NoError(t, d.store.Delete(t.Context(), fullPrefix+id+"/"+manifestName))
		require.ErrorContains(t, restore(d.store, id), manifestName+" is missing")
	}
	assert.Empty(t, d.store.listed(t))

	t.Run("a volume that is too small", func(t *testing.T) {
		p := d.SiblingIn(t, 9)
		p.MountDisk(contract.DataMount)
		space, err := disk.SpaceOf(p.Path(contract.DataMount))
		require.NoError(t, err)
		ballast := p.Path(contract.DataMount, "ballast")
		require.NoError(t, exec.Command("fallocate", "--length", fmt.Sprint(space.Free-8<<20), ballast).Run())
		err = Restore(t.Context(), d.store, restoreInto(p, take(t, settings, d.request()).Backup.ID), ignore)
		assert.Regexp(t, `a volume is too small for the backup, which needs about [1-9]\d MiB`, err)
		require.NotErrorAs(t, err, &DamageError{})
	})
}

// tarOf gives each regular file its name as its content.
func tarOf(t *testing.T, headers ...tar.Header) string {
	t.Helper()
	var packed bytes.Buffer
	writer := tar.NewWriter(&packed)
	for _, header := range headers {
		if header.Typeflag == 0 {
			header.Size = int64(len(header.Name))
		}
		require.NoError(t, writer.WriteHeader(&header))
		_, err := writer.Write([]byte(header.Name)[:header.Size])
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	return packed.String()
}

func TestABackupWithoutAManifestIsCheckedAsFarAsItCanBe(t *testing.T) {
	outside := t.TempDir()
	last := tarOf(t, tar.Header{Name: controlFile}, tar.Header{Name: labelFile})
	first := tarOf(t, tar.Header{Name: "./PG_VERSION"})
	for name, test := range map[string]struct {
		parts     []string
		complaint string
	}{
		"two parts":           {[]string{first, last}, ""},
		"no last part":        {[]string{first}, "base/a/data_0001.tar is missing"},
		"no middle part":      {[]string{first, "", last}, "base/a/data_0001.tar is missing"},
		"cut between entries": {[]string{first[:1024], last}, "base/a/data.tar is damaged"},
		"cut within a file":   {[]string{first[:515], last}, "base/a/data.tar is damaged"},
		"a path upwards":      {[]string{tarOf(t, tar.Header{Name: "base/../../file"}), last}, "leaves the directory"},
		"an absolute path":    {[]string{tarOf(t, tar.Header{Name: outside + "/file"}), last}, "leaves the directory"},
		"a hard link outwards": {
			[]string{tarOf(t, tar.Header{Name: "a", Typeflag: tar.TypeLink, Linkname: "../a"}), last},
			"leaves the directory",
		},
		"a path through a symbolic link": {[]string{
			tarOf(t, tar.Header{Name: "a", Typeflag: tar.TypeSymlink, Linkname: outside}, tar.Header{Name: "a/file"}),
			last,
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			store, root := newFolder(t), t.TempDir()
			store.write(t, "base/a/"+infoName, barmansInfo("None"))
			for number, part := range test.parts {
				if part != "" {
					store.write(t, "base/a/"+tarName(dataDirOID, number), part)
				}
			}
			err := Restore(t.Context(), store, protocol.Restore{ID: "a", DataDir: filepath.Join(root, "data")}, ignore)
			if test.complaint == "" {
				require.NoError(t, err)
				assert.FileExists(t, filepath.Join(root, "data", labelFile))
			} else {
				require.ErrorContains(t, err, test.complaint)
			}
			assert.NoFileExists(t, filepath.Join(root, "file"))
			entries, err := os.ReadDir(outside)
			require.NoError(t, err)
			assert.Empty(t, entries)
		})
	}
}

func TestARestoreOverwritesNothing(t *testing.T) {
	store, dir := newFolder(t), t.TempDir()
	store.write(t, "base/a/"+infoName, barmansInfo("None"))
	store.write(t, "base/a/data.tar", tarOf(t, tar.Header{Name: "PG_VERSION"}))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "PG_VERSION"), nil, 0o600))
	err := Restore(t.Context(), store, protocol.Restore{ID: "a", DataDir: dir}, ignore)
	require.EqualError(t, err, dir+" is not empty")
}
