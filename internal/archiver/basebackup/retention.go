package basebackup

import (
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/statehook/statehook/internal/archiver/bucket"
	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/common/wal"
)

// keepStandalone keeps a backup with only the WAL from its beginning to its end.
const keepStandalone = "standalone"

// retention is what must stay. Segments are compared by their numbers, whatever their timelines.
type retention struct {
	// backups has the IDs.
	backups map[string]bool
	// walFrom is the segment from which on all WAL stays. If it is empty, all does.
	walFrom string
	// standalone are backups that need their own WAL, but none after it.
	standalone []*info
	// uploadedSince spares the WAL that was uploaded later, unless it is zero.
	uploadedSince time.Time
}

// decideRetention touches nothing. keeps has the targets of barman-cloud-backup-keep, by ID.
func decideRetention(
	all catalog, keeps map[string]string, present wal.History, window protocol.Prune,
) (retention, error) {
	needed := retention{backups: map[string]bool{}, walFrom: window.KeepWALFrom}
	anchors := anchorsOf(all, present, window.Since)
	for _, f := range all.byAge() {
		if f.unreadable != nil {
			return retention{}, fmt.Errorf("nothing shows which WAL the backup %s needs; repair or delete it: %w",
				f.id, f.unreadable)
		}
		if !f.isDone() {
			continue
		}
		target, isKept := keeps[f.id]
		switch {
		case !f.info.ended.Before(window.Since), slices.Contains(anchors, f), isKept && target != keepStandalone:
			for _, link := range all.lineage(f) {
				needed.backups[link.id] = true
				needed.keepWALFrom(link.info.beginWAL)
			}
		case isKept:
			for _, link := range all.lineage(f) {
				needed.backups[link.id] = true
				needed.standalone = append(needed.standalone, link.info)
			}
		}
	}
	// Without an anchor, a backup that is still being taken may need older WAL than any that is listed.
	if len(anchors) == 0 {
		needed.uploadedSince = window.Since
	}
	if all.hasUnfinishedBefore(window.Since) {
		needed.walFrom = ""
	}
	return needed, nil
}

// anchorsOf returns the backups from which the window's first moment is recovered: the newest before it, and the newest
// before it that leads to the present. They differ after a restore in place.
func anchorsOf(all catalog, present wal.History, since time.Time) []*folder {
	var anchors []*folder
	for _, f := range slices.Backward(all.byAge()) {
		if _, err := all.chain(f.id); err != nil || !f.info.ended.Before(since) {
			continue
		}
		if present.Passes(f.info.endTimeline(), f.info.endLSN) {
			return append(anchors, f)
		}
		if len(anchors) == 0 {
			anchors = append(anchors, f)
		}
	}
	return anchors
}

// lineage is [catalog.chain] as far as it is there. A backup that lacks an object may still be repaired.
func (c catalog) lineage(f *folder) []*folder {
	var lineage []*folder
	for f != nil && f.isDone() && !slices.Contains(lineage, f) {
		lineage = append(lineage, f)
		f = c[f.info.parent()]
	}
	return lineage
}

// hasUnfinishedBefore reports whether a backup has been running since before that moment.
func (c catalog) hasUnfinishedBefore(moment time.Time) bool {
	for id, f := range c {
		marker, isMarked := f.objects[markerKey(id)]
		isRunning := isMarked && !f.isDone() && time.Since(marker.Modified) < markerLifetime
		if isRunning && id < moment.UTC().Format(idLayout) {
			return true
		}
	}
	return false
}

func (r *retention) keepWALFrom(segment string) {
	if r.walFrom == "" || wal.Precedes(segment, r.walFrom) {
		r.walFrom = segment
	}
}

// spares is true of all but a segment, a partial segment or a backup history file that nothing needs.
func (r *retention) spares(object bucket.Object) bool {
	name := path.Base(object.Key)
	segment := name[:min(len(name), 24)]
	if !wal.Precedes(segment, r.walFrom) {
		return true
	}
	if !r.uploadedSince.IsZero() && !object.Modified.Before(r.uploadedSince) {
		return true
	}
	return slices.ContainsFunc(r.standalone, func(backup *info) bool {
		return !wal.Precedes(segment, backup.beginWAL) && !wal.Precedes(backup.endWAL, segment)
	})
}
