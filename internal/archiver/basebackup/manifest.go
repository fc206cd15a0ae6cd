package basebackup

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/statehook/statehook/internal/archiver/bucket"
)

// manifestFile is an entry of PostgreSQL's backup manifest.
type manifestFile struct {
	// Path is below the data directory, and leads to a tablespace through pg_tblspc/OID.
	Path string `json:"Path"`
	// EncodedPath stands in for a path that is not UTF-8.
	EncodedPath string `json:"Encoded-Path"`
	Size        int64  `json:"Size"`
	Checksum    string `json:"Checksum"`
}

func openManifest(ctx context.Context, store bucket.Bucket, f *folder) (*download, error) {
	return openCompressed(ctx, store, f.key(manifestName))
}

// readManifest passes on each file, and never holds the whole list.
func readManifest(ctx context.Context, store bucket.Bucket, f *folder, take func(manifestFile)) error {
	manifest, err := openManifest(ctx, store, f)
	if err != nil {
		return err
	}
	defer manifest.Close()
	if err := decodeManifest(manifest, maxManifestFiles, take); err != nil {
		return manifest.explain(err)
	}
	return manifest.finish()
}

// maxManifestEntryBytes is far more than the longest path takes. The decoder holds a whole entry in memory.
const maxManifestEntryBytes = 1 << 20

// maxManifestFiles is far more than a data directory has. A restore holds a fingerprint of each in memory.
const maxManifestFiles = 20_000_000

func decodeManifest(manifest io.Reader, maxFiles int, take func(manifestFile)) error {
	limited := &io.LimitedReader{R: manifest, N: maxManifestEntryBytes}
	err := decodeManifestFiles(json.NewDecoder(limited), maxFiles, func(file manifestFile) {
		limited.N = maxManifestEntryBytes
		take(file)
	})
	if err != nil && limited.N == 0 {
		return fmt.Errorf("it has an entry of more than %d bytes", maxManifestEntryBytes)
	}
	return err
}

func decodeManifestFiles(decoder *json.Decoder, maxFiles int, take func(manifestFile)) error {
	// Only numbers come before the list of files.
	for {
		token, err := decoder.Token()
		if err != nil {
			return err
		}
		if token == json.Delim('[') {
			break
		}
	}
	for count := 0; decoder.More(); count++ {
		if count == maxFiles {
			return fmt.Errorf("it lists more than %d files", maxFiles)
		}
		var file manifestFile
		if err := decoder.Decode(&file); err != nil {
			return err
		}
		if decoded, _ := hex.DecodeString(file.EncodedPath); len(decoded) > 0 {
			file.Path = string(decoded)
		}
		take(file)
	}
	_, err := decoder.Token()
	return err
}

// fingerprint is what the manifest knows of a file's content.
type fingerprint struct {
	size     int64
	checksum uint32
}

func newChecksum() hash.Hash32 { return crc32.New(crc32.MakeTable(crc32.Castagnoli)) }

// checklist holds the files of a manifest that have not been seen yet. A nil one passes everything.
type checklist struct {
	mutex  sync.Mutex
	unseen map[string]fingerprint
}

// readChecklist returns nil for a backup of barman-cloud's, which has no manifest.
func readChecklist(ctx context.Context, store bucket.Bucket, f *folder) (*checklist, error) {
	if f.info.extras == nil {
		return nil, nil
	}
	list := &checklist{unseen: map[string]fingerprint{}}
	return list, readManifest(ctx, store, f, func(file manifestFile) {
		// PostgreSQL writes the bytes of the checksum as they are in its memory.
		var checksum [crc32.Size]byte
		decoded, _ := hex.DecodeString(file.Checksum)
		copy(checksum[:], decoded)
		if !isSignalFile(file.Path) {
			list.unseen[file.Path] = fingerprint{size: file.Size, checksum: binary.NativeEndian.Uint32(checksum[:])}
		}
	})
}

// tick compares a file with the manifest.
func (c *checklist) tick(path string, found fingerprint) error {
	if c == nil {
		return nil
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	wanted, isListed := c.unseen[path]
	delete(c.unseen, path)
	switch {
	case !isListed:
		return fmt.Errorf("the manifest does not list its file %q", path)
	case found != wanted:
		return fmt.Errorf("its file %q does not have the manifest's checksum", path)
	}
	return nil
}

// checkAllSeen is called after the last object.
func (c *checklist) checkAllSeen() error {
	if c == nil || len(c.unseen) == 0 {
		return nil
	}
	return errors.New("no object has the file " + slices.Min(slices.Collect(maps.Keys(c.unseen))))
}
