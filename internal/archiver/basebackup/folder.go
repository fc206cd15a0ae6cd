package basebackup

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/statehook/statehook/internal/archiver/bucket"
)

// folder is all that the store has under one ID.
type folder struct {
	id string
	// objects are by key.
	objects map[string]bucket.Object
	// info is nil if there is no backup.info, or if it is unreadable.
	info       *info
	unreadable error
}

// key is that of an object in the backup's own directory.
func (f *folder) key(name string) string {
	incremental := incrementalPrefix + f.id + "/"
	if _, isIncremental := f.objects[incremental+infoName]; isIncremental {
		return incremental + name
	}
	return fullPrefix + f.id + "/" + name
}

func (f *folder) has(name string) bool {
	_, found := f.objects[f.key(name)]
	return found
}

func (f *folder) isDone() bool { return f.info != nil && f.info.status == statusDone }

// oids are those of a finished backup's directories.
func (f *folder) oids() []uint32 {
	oids := []uint32{dataDirOID}
	for _, tablespace := range f.info.tablespaces {
		oids = append(oids, tablespace.oid)
	}
	return oids
}

// tars returns the parts of one directory, in their order.
func (f *folder) tars(oid uint32) []tarObject {
	var parts []tarObject
	dir := f.key("")
	for key, object := range f.objects {
		part, isTar := parseTarName(strings.TrimPrefix(key, dir))
		if isTar && part.oid == oid {
			part.key = key
			part.size = object.Size
			parts = append(parts, part)
		}
	}
	slices.SortFunc(parts, func(a, b tarObject) int { return cmp.Compare(a.part, b.part) })
	return parts
}

// checkWhole fails unless the backup is done, and has all its objects. barman-cloud records neither their number nor
// their sizes, so a truncated one of its backups, or the absence of the last part, does not show here.
func (f *folder) checkWhole() error {
	switch {
	case f.unreadable != nil:
		return f.unreadable
	case !f.isDone():
		return fmt.Errorf("the backup %s is not finished", f.id)
	}
	if err := f.checkRecordedObjects(); err != nil {
		return err
	}
	for _, oid := range f.oids() {
		parts := f.tars(oid)
		for number := range max(len(parts), 1) {
			if number == len(parts) || parts[number].part != number {
				return errMissing(f.key(tarName(oid, number)))
			}
		}
	}
	return nil
}

func errMissing(key string) error { return damagef("the object %s is missing", key) }

// checkRecordedObjects finds a missing or truncated object of ours without downloading it.
func (f *folder) checkRecordedObjects() error {
	if f.info.extras == nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(f.info.extras.Objects)) {
		object, isListed := f.objects[f.key(name)]
		switch written := f.info.extras.Objects[name]; {
		case !isListed:
			return errMissing(f.key(name))
		case object.Size != written:
			return damagef("the object %s is damaged: it has %d bytes, but was written with %d",
				object.Key, object.Size, written)
		}
	}
	return nil
}
