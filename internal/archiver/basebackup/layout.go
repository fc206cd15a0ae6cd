// Package basebackup keeps base backups in a store, in barman-cloud's layout:
//
//	base/ID/backup.info          describes a finished backup, and is written last
//	base/ID/data.tar.gz          the data directory, continued in data_0001.tar.gz and so on
//	base/ID/OID.tar.gz           a tablespace, continued in the same way
//	base/ID/backup_manifest.gz   PostgreSQL's list of the files, with their checksums
//	base/ID/unfinished           is there while the backup is being written or deleted
//	incremental/ID/...           the same for an incremental backup, where barman-cloud does not look
//
// [List], [Take], [Restore] and [Prune] each have a file that begins with their steps. They use the store. Take also
// talks to PostgreSQL, and Restore fills directories and runs pg_combinebackup.
package basebackup

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/statehook/statehook/internal/archiver/codec"
)

const (
	fullPrefix        = "base/"
	incrementalPrefix = "incremental/"
	walPrefix         = "wals/"

	infoName = "backup.info"
	// manifestName is always compressed, so that gzip's checksum guards it.
	manifestName = "backup_manifest.gz"
	// keepName is written by barman-cloud-backup-keep.
	keepName = "annotations/keep"

	// idLayout makes an ID of the time at which a backup began.
	idLayout = "20060102T150405"
)

// markerKey is in the same place for both kinds of backup, so that two of them cannot get the same ID.
func markerKey(id string) string { return fullPrefix + id + "/unfinished" }

// dataDirOID stands for the data directory among the OIDs of tablespaces.
const dataDirOID = 0

// tarName is that of a directory's part, which counts from 0, without the suffix of a compression.
func tarName(oid uint32, part int) string {
	name := "data"
	if oid != dataDirOID {
		name = strconv.FormatUint(uint64(oid), 10)
	}
	if part > 0 {
		name += fmt.Sprintf("_%04d", part)
	}
	return name + ".tar"
}

var tarPattern = regexp.MustCompile(`^(?:data|([1-9]\d{0,9}))(?:_(\d{4,9}))?\.tar$`)

// tarObject is one part of a directory.
type tarObject struct {
	key  string
	size int64
	oid  uint32
	part int
}

func parseTarName(name string) (object tarObject, isTar bool) {
	name, _ = codec.CutSuffix(name)
	match := tarPattern.FindStringSubmatch(name)
	if match == nil {
		return tarObject{}, false
	}
	oid, _ := strconv.ParseUint(match[1], 10, 32)
	part, _ := strconv.Atoi(match[2])
	return tarObject{oid: uint32(oid), part: part}, true
}
