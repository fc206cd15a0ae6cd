package basebackup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/statehook/statehook/internal/archiver/bucket"
	"github.com/statehook/statehook/internal/archiver/protocol"
)

// parallelDownloads is the number of objects that are unpacked at the same time.
const parallelDownloads = 4

// These are the last files that barman-cloud writes, and without the first, PostgreSQL would start on torn data.
const (
	labelFile   = "backup_label"
	controlFile = "global/pg_control"
)

// restorer is one run of [Restore].
type restorer struct {
	store  bucket.Bucket
	report func(protocol.Progress)
	// total and done count the bytes of the objects.
	total int64
	done  atomic.Int64
}

// Restore fills empty directories with a backup. It does not sync them, and does not clear them after a failure.
// report is called from several goroutines.
func Restore(
	ctx context.Context, store bucket.Bucket, request protocol.Restore, report func(protocol.Progress),
) error {
	all, err := readCatalog(ctx, store)
	if err != nil {
		return err
	}
	chain, err := all.chain(request.ID)
	if err != nil {
		return err
	}
	if len(chain) == 0 {
		return errors.New("the request names no backup")
	}
	into, err := destinationOf(chain[0].info, request)
	if err != nil {
		return err
	}
	r := &restorer{store: store, report: report}
	if err := r.prepare(chain, into); err != nil {
		return err
	}
	err = r.fill(ctx, chain, into)
	if errors.Is(err, syscall.ENOSPC) {
		return fmt.Errorf("a volume is too small for the backup, which needs about %d MiB on all of them together: %w",
			spaceFor(chain)>>20, err)
	}
	return err
}

func destinationOf(backup *info, request protocol.Restore) (tree, error) {
	into := tree{dataDirOID: request.DataDir}
	for _, tablespace := range backup.tablespaces {
		into[tablespace.oid] = request.Tablespaces[tablespace.name]
		if into[tablespace.oid] == "" {
			return nil, fmt.Errorf("there is no directory for the tablespace %q", tablespace.name)
		}
	}
	return into, nil
}

// prepare finds what would otherwise show only after a long download.
func (r *restorer) prepare(chain []*folder, into tree) error {
	for _, f := range chain {
		for _, part := range partsOf(f) {
			r.total += part.size
		}
	}
	if _, err := exec.LookPath(combineProgram); err != nil && len(chain) > 1 {
		return fmt.Errorf("the image has no %s, which an incremental backup needs", combineProgram)
	}
	return into.makeEmpty()
}

func partsOf(f *folder) []tarObject {
	var parts []tarObject
	for _, oid := range f.oids() {
		parts = append(parts, f.tars(oid)...)
	}
	return parts
}

// spaceFor is an estimate. It is 0 if barman-cloud has not recorded a size.
func spaceFor(chain []*folder) int64 {
	space := chain[0].info.size()
	for _, f := range chain[:len(chain)-1] {
		space += f.info.extras.FileBytes
	}
	return space
}

func (r *restorer) fill(ctx context.Context, chain []*folder, into tree) error {
	everything := func(uint32, string) bool { return true }
	if err := r.unpackBackup(ctx, chain[0], into, everything); err != nil {
		return err
	}
	if len(chain) > 1 {
		if err := r.addEarlierBackups(ctx, chain[1:], into); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Join(into[dataDirOID], "pg_wal"), 0o700); err != nil {
		return err
	}
	return into.link()
}

// unpackBackup checks every file, and writes those that are needed.
func (r *restorer) unpackBackup(
	ctx context.Context, f *folder, into tree, isNeeded func(oid uint32, name string) bool,
) error {
	list, err := readChecklist(ctx, r.store, f)
	if err != nil {
		return err
	}
	downloads, ctx := errgroup.WithContext(ctx)
	downloads.SetLimit(parallelDownloads)
	if f.info.extras == nil {
		// barman-cloud stores some files twice, and the later one counts.
		downloads.SetLimit(1)
	}
	for _, part := range partsOf(f) {
		u := unpacker{dir: into[part.oid], checklist: list}
		u.isNeeded = func(name string) bool { return isNeeded(part.oid, name) }
		if part.oid != dataDirOID {
			u.manifestPrefix = fmt.Sprintf("pg_tblspc/%d/", part.oid)
		}
		downloads.Go(func() error { return r.unpackPart(ctx, part, u) })
	}
	if err := downloads.Wait(); err != nil {
		return err
	}
	if err := list.checkAllSeen(); err != nil {
		return damagef("the backup in %s is damaged: %w", f.key(""), err)
	}
	return checkLastFiles(f, into[dataDirOID])
}

func (r *restorer) unpackPart(ctx context.Context, part tarObject, u unpacker) error {
	object, err := openCounted(ctx, r.store, part.key, func(bytes int64) {
		r.report(protocol.Progress{Bytes: r.done.Add(bytes), Total: r.total})
	})
	if err != nil {
		return err
	}
	defer object.Close()
	u.buffer = make([]byte, copyBufferBytes)
	return u.unpack(object)
}

func checkLastFiles(f *folder, dataDir string) error {
	for _, name := range []string{labelFile, controlFile} {
		if !exists(filepath.Join(dataDir, name)) {
			next := f.key(tarName(dataDirOID, len(f.tars(dataDirOID))))
			return damagef("the backup has no %s, so the object %s is missing", name, next)
		}
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
