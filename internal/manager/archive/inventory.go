package archive

import (
	"time"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
)

// inventory is what the [holeFinder] remembers of the store between checks. It keeps no listing of WAL, which may
// have millions of files. Its methods touch nothing else.
type inventory struct {
	catalog contract.Catalog
	history wal.History
	// backups are those on the history, the oldest first.
	backups barman.Catalog
	// lastWhole is the end of the newest of them whose own WAL the last check found.
	lastWhole time.Time

	// The segments n with first <= n < end are archived, and follow the newest hole.
	first, end uint64
	// movedAt is when end last grew between checks.
	movedAt time.Time

	// times were found in the segments before timesEnd.
	times    walTimes
	timesEnd uint64
}

// walTimes are the fields of a [contract.Recoverable].
type walTimes struct{ lastCommit, until time.Time }

// noteCatalog keeps the time of an earlier listing that found the same, so that the report stays as it is.
func (i *inventory) noteCatalog(backups barman.Catalog, firstWAL string, listedAt time.Time) {
	var ids []string
	for _, backup := range backups {
		ids = append(ids, backup.ID)
	}
	if catalog := contract.NewCatalog(ids, firstWAL, listedAt); !catalog.Equal(i.catalog) {
		i.catalog = catalog
	}
}

// noteWAL takes a listing of the whole archive, and the number of the segment after its newest hole.
func (i *inventory) noteWAL(history wal.History, archived wal.Listing, first uint64, backups barman.Catalog) {
	i.history = history
	i.backups = backups
	i.first = first
	i.end = first
	i.extend(archived)
	if i.end < i.timesEnd {
		i.times = walTimes{}
		i.timesEnd = 0
	}

	i.lastWhole = time.Time{}
	for _, backup := range backups {
		if i.hasWALOf(backup, archived) {
			i.lastWhole = backup.Ended
		}
	}
}

// hasWALOf stops at the first segment that is missing, since a damaged backup.info may name billions.
func (i *inventory) hasWALOf(backup barman.Backup, archived wal.Listing) bool {
	begin, end := i.segmentsOf(backup)
	for number := begin; number <= end; number++ {
		if !archived.Has(i.history.Segment(number)) {
			return false
		}
	}
	return true
}

// extend moves the end past each segment that is listed. Uploads run side by side, so it stops at the first gap.
func (i *inventory) extend(archived wal.Listing) {
	for archived.Has(i.history.Segment(i.end)) {
		i.end++
	}
}

// segmentsOf returns the numbers of the first and the last segment without which a backup cannot be restored.
func (i *inventory) segmentsOf(backup barman.Backup) (begin, end uint64) {
	first, _ := i.history.Parse(backup.BeginWAL)
	last, _ := i.history.Parse(backup.EndWAL)
	return first.Number, last.Number
}

// awaitsWALOfBackup is true while the newest backup counts for nothing, because its end is not known to be archived.
func (i *inventory) awaitsWALOfBackup() bool {
	if len(i.backups) == 0 {
		return false
	}
	_, end := i.segmentsOf(i.backups[len(i.backups)-1])
	return end >= i.end
}

func (i *inventory) report(address string) *contract.Recoverable {
	report := &contract.Recoverable{
		Archive:    address,
		Catalog:    i.catalog,
		WAL:        contract.NewUnbrokenWAL(i.history, i.first, i.end),
		LastBackup: i.lastWhole.UTC(),
		LastCommit: i.times.lastCommit.UTC(),
		Until:      i.times.until.UTC(),
	}
	for _, backup := range i.backups {
		if begin, end := i.segmentsOf(backup); begin < i.first || end >= i.end {
			continue
		}
		if report.FirstBackup.IsZero() {
			report.FirstBackup = backup.Ended.UTC()
		}
		report.LastBackup = later(report.LastBackup, backup.Ended.UTC())
	}
	return report
}

// earliestSegment returns the one with the lowest position, of the listed segments and the open one.
func earliestSegment(listing wal.Listing, open string) string {
	earliest := open
	for _, name := range listing {
		if wal.Precedes(name, earliest) {
			earliest = name
		}
	}
	return earliest
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
