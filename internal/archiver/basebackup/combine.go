package basebackup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/statehook/statehook/internal/archiver/protocol"
)

// In an incremental backup, a table's file 16384 may be replaced by INCREMENTAL.16384, which has only the blocks that
// have changed. pg_combinebackup makes a whole file of that and the earlier backups. Given all files at once, it would
// need room for the database twice. So it gets a few at a time, and their pieces are deleted before it gets the next.
const (
	combineProgram = "pg_combinebackup"
	changesPrefix  = "INCREMENTAL."
	// workDirName is inside each directory that is restored, so that whoever clears that for a retry clears this too.
	workDirName = "statehook-combine"
	// combineBatchBytes is the size of the files that one run gets. It always gets at least one.
	combineBatchBytes = 64 << 20
)

// identityFiles are those by which pg_combinebackup knows that backups belong together.
var identityFiles = []string{"PG_VERSION", labelFile, controlFile}

// changedFile is one that the newest backup has only the changes of. Its name is that of the whole file.
type changedFile struct {
	oid  uint32
	name string
}

func (c changedFile) wholeIn(t tree) string { return filepath.Join(t[c.oid], c.name) }

func (c changedFile) changesIn(t tree) string {
	return filepath.Join(t[c.oid], filepath.Dir(c.name), changesPrefix+filepath.Base(c.name))
}

// asChangedFile takes the name of a whole file, or of its changes.
func asChangedFile(oid uint32, name string) changedFile {
	return changedFile{oid, filepath.Join(filepath.Dir(name), strings.TrimPrefix(filepath.Base(name), changesPrefix))}
}

// addEarlierBackups completes a directory that has an incremental backup. The earlier ones come newest first.
func (r *restorer) addEarlierBackups(ctx context.Context, earlier []*folder, into tree) error {
	changed, err := findChangedFiles(into)
	if err != nil {
		return err
	}
	c := combiner{into: into}
	later := into
	for number, f := range earlier {
		stage := into.below(workDirName, strconv.Itoa(number))
		isNeeded := func(oid uint32, name string) bool {
			if oid == dataDirOID && slices.Contains(identityFiles, name) {
				return true
			}
			return later[oid] != "" && exists(asChangedFile(oid, name).changesIn(later))
		}
		if err := r.unpackBackup(ctx, f, stage, isNeeded); err != nil {
			return err
		}
		if err := stage.link(); err != nil {
			return err
		}
		c.stages = slices.Insert(c.stages, 0, stage)
		later = stage
	}
	if err := c.combineAll(ctx, changed, r.report); err != nil {
		return err
	}
	return into.below(workDirName).remove()
}

func findChangedFiles(in tree) ([]changedFile, error) {
	var changed []changedFile
	for oid, dir := range in {
		err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && strings.HasPrefix(entry.Name(), changesPrefix) && holdsTables(oid, name) {
				changed = append(changed, asChangedFile(oid, name))
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return changed, nil
}

func holdsTables(oid uint32, name string) bool {
	return oid != dataDirOID || strings.HasPrefix(name, "base/") || strings.HasPrefix(name, "global/")
}

// combiner runs pg_combinebackup.
type combiner struct {
	into tree
	// stages have the needed files of the earlier backups, the oldest first.
	stages []tree
}

func (c combiner) input() tree  { return c.into.below(workDirName, "input") }
func (c combiner) output() tree { return c.into.below(workDirName, "output") }

func (c combiner) combineAll(ctx context.Context, changed []changedFile, report func(protocol.Progress)) error {
	progress := protocol.Progress{Finished: protocol.AllObjects}
	sizes := make([]int64, len(changed))
	for i, file := range changed {
		sizes[i] = c.sizeOf(file)
		progress.Total += sizes[i]
	}
	// Even without any file, one run is needed, for the label.
	for isFirst := true; isFirst || len(changed) > 0; isFirst = false {
		report(progress)
		count, bytes := 0, int64(0)
		for count < len(changed) && (count == 0 || bytes+sizes[count] <= combineBatchBytes) {
			bytes += sizes[count]
			count++
		}
		if err := c.combine(ctx, changed[:count]); err != nil {
			return err
		}
		changed, sizes = changed[count:], sizes[count:]
		progress.Bytes += bytes
	}
	// The new label is that of a full backup.
	return os.Rename(filepath.Join(c.output()[dataDirOID], labelFile), filepath.Join(c.into[dataDirOID], labelFile))
}

// pieces are the paths at which the earlier backups may have the file.
func (c combiner) pieces(file changedFile) []string {
	var paths []string
	for _, stage := range c.stages {
		paths = append(paths, file.wholeIn(stage), file.changesIn(stage))
	}
	return paths
}

// sizeOf is that of all pieces, which the whole file rarely exceeds.
func (c combiner) sizeOf(file changedFile) (size int64) {
	for _, path := range append(c.pieces(file), file.changesIn(c.into)) {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
	}
	return size
}

// combine replaces the changes of these files by the whole files.
func (c combiner) combine(ctx context.Context, batch []changedFile) error {
	if err := c.prepareInput(batch); err != nil {
		return err
	}
	if err := c.run(ctx); err != nil {
		return err
	}
	for _, file := range batch {
		if err := os.Rename(file.wholeIn(c.output()), file.wholeIn(c.into)); err != nil {
			return err
		}
		for _, piece := range c.pieces(file) {
			if err := os.Remove(piece); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}

// prepareInput makes an incremental backup that has only these files.
func (c combiner) prepareInput(batch []changedFile) error {
	input := c.input()
	if err := errors.Join(input.remove(), c.output().remove(), input.makeEmpty(), input.link()); err != nil {
		return err
	}
	for _, name := range identityFiles {
		content, err := os.ReadFile(filepath.Join(c.into[dataDirOID], name))
		if err != nil {
			return err
		}
		if err := writeFile(filepath.Join(input[dataDirOID], name), bytes.NewReader(content), nil); err != nil {
			return err
		}
	}
	for _, file := range batch {
		if err := os.MkdirAll(filepath.Dir(file.changesIn(input)), 0o700); err != nil {
			return err
		}
		if err := os.Rename(file.changesIn(c.into), file.changesIn(input)); err != nil {
			return err
		}
	}
	return nil
}

// run needs no manifests, since every file was checked as it was unpacked.
func (c combiner) run(ctx context.Context) error {
	input, output := c.input(), c.output()
	arguments := []string{"--no-sync", "--no-manifest", "--output=" + output[dataDirOID]}
	escape := strings.NewReplacer("=", `\=`).Replace
	for oid := range input {
		if oid != dataDirOID {
			arguments = append(arguments, "--tablespace-mapping="+escape(input[oid])+"="+escape(output[oid]))
		}
	}
	for _, stage := range c.stages {
		arguments = append(arguments, stage[dataDirOID])
	}
	cmd := exec.CommandContext(ctx, combineProgram, append(arguments, input[dataDirOID])...)
	cmd.Env = append(os.Environ(), "LC_ALL=C")
	printed, err := cmd.CombinedOutput()
	if err == nil {
		return nil
	}
	if bytes.Contains(printed, []byte("No space left")) {
		err = syscall.ENOSPC
	}
	// Warnings about the absent manifests come before the error.
	_, complaint, _ := strings.Cut(string(printed), "error: ")
	complaint, _, _ = strings.Cut(complaint, "\n")
	return fmt.Errorf("%s: %w: %s", combineProgram, err, complaint)
}
