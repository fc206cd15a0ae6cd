package basebackup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

// tree is a data directory with its tablespaces: the path of each, by OID.
type tree map[uint32]string

// below is a tree that has a subdirectory of each, and so is on the same volumes.
func (t tree) below(names ...string) tree {
	inner := tree{}
	for oid, dir := range t {
		inner[oid] = filepath.Join(dir, filepath.Join(names...))
	}
	return inner
}

// makeEmpty makes the directories, and fails if one has content.
func (t tree) makeEmpty() error {
	for _, dir := range t {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		if len(entries) > 0 {
			return fmt.Errorf("%s is not empty", dir)
		}
	}
	return nil
}

// link lets the data directory reach the tablespaces.
func (t tree) link() error {
	links := filepath.Join(t[dataDirOID], "pg_tblspc")
	errs := []error{os.MkdirAll(links, 0o700)}
	for oid, dir := range t {
		if oid != dataDirOID {
			errs = append(errs, os.Symlink(dir, filepath.Join(links, strconv.FormatUint(uint64(oid), 10))))
		}
	}
	return errors.Join(errs...)
}

func (t tree) remove() error {
	var errs []error
	for _, dir := range t {
		errs = append(errs, os.RemoveAll(dir))
	}
	return errors.Join(errs...)
}
