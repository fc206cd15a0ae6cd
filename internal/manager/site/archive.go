package site

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/manager/barman"
)

const (
	// archiveLimit ends a look into the store.
	archiveLimit = 30 * time.Second
	// lookBack is how many segments before this instance's position are listed too, to see that the archive leads here.
	lookBack = 16
)

// Archive is what the source's archive holds from this instance's position on.
type Archive struct {
	// Timeline is its newest one.
	Timeline uint64
	// Last is the number of the last segment that a replay can reach, or 0 if the archive has nothing new.
	Last uint64
	// LastName is its name. Another timeline may have a segment of the same number.
	LastName string
	// Partial names that segment's file if it is an unfinished one, as a demotion leaves.
	Partial string
	// Missing is the first segment that the archive lacks although it has later ones, or "".
	Missing string
	// IsBehind is set if it has nothing of this instance's timeline, or ends long before its position.
	IsBehind bool
	// Successor is the serverName under which the source has gone on after a major upgrade, or "".
	Successor string
}

// IsReplayed reports whether nothing that a replay can reach is left in the archive. lastRestored is the last segment
// that this instance has got from there.
func (a Archive) IsReplayed(own Own, lastRestored string) bool {
	restored, _ := own.WAL.Parse(lastRestored)
	return own.WAL.Number(own.Received) > a.Last || restored.Number > a.Last || lastRestored == a.LastName
}

// AskArchive fails for a store that does not answer, and for an archive that this instance could never follow.
func AskArchive(ctx context.Context, store *barman.Store, own Own) (Archive, error) {
	ctx, cancel := context.WithTimeout(ctx, archiveLimit)
	defer cancel()
	archive, err := readArchive(ctx, store, own)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return Archive{}, fmt.Errorf("it has not answered within %s", archiveLimit)
	}
	if err != nil {
		return archive, err
	}
	// The keys may be good for this folder alone, so a failure must not keep it from being followed.
	if last, err := store.LastToServe(ctx, 0); err == nil && last != store {
		archive.Successor = last.Spec().ServerName
	}
	return archive, nil
}

func readArchive(ctx context.Context, store *barman.Store, own Own) (Archive, error) {
	identity, err := store.WritersIdentity(ctx)
	if err != nil {
		return Archive{}, err
	}
	// Only statehook records whose an archive is.
	if identity != "" && !strings.Contains(identity, " "+own.System+" ") {
		return Archive{}, fmt.Errorf("it is of %w, whose system identifier is not %s", ErrOtherDatabase, own.System)
	}
	next := own.WAL.Number(own.Replayed)
	from := wal.Segment{Timeline: own.Timeline, Number: next - min(next, lookBack)}
	files, err := store.ListWALFrom(ctx, own.WAL.Name(from))
	if err != nil {
		return Archive{}, err
	}
	history, isArchived, err := newestHistory(ctx, store, files, own)
	if err != nil {
		return Archive{}, err
	}
	if err := own.requireSameHistory(history, math.MaxUint64); err != nil {
		return Archive{}, err
	}
	if len(files) == 0 && !isArchived {
		return Archive{IsBehind: true}, requireContent(ctx, store)
	}
	return reach(files, history, own.WAL.Number(own.Received)), nil
}

// newestHistory returns that of the archive's newest timeline. If that is not archived, it returns the instance's own.
func newestHistory(
	ctx context.Context, store *barman.Store, files wal.Listing, own Own,
) (history wal.History, isArchived bool, err error) {
	timeline := own.Timeline
	for _, name := range files {
		if wal.IsHistory(name) {
			timeline = max(timeline, wal.TimelineOf(name))
		}
	}
	for ; timeline >= own.Timeline && timeline > 1; timeline-- {
		content, err := store.ReadWAL(ctx, wal.HistoryFile(timeline))
		if errors.Is(err, barman.ErrNoSuchWAL) || string(content) == wal.SkippedTimeline {
			continue
		}
		if err != nil {
			return wal.History{}, false, err
		}
		history, err = wal.ParseHistory(timeline, content, own.WAL.SegmentSize)
		return history, true, err
	}
	history, err = own.WAL.History(own.Timeline)
	return history, false, err
}

// requireContent keeps a mistyped folder from passing for an archive that has nothing new.
func requireContent(ctx context.Context, store *barman.Store) error {
	err := store.CheckEmpty(ctx)
	if errors.Is(err, barman.ErrNotEmpty) {
		return nil
	}
	if err != nil {
		return err
	}
	return errors.New("it holds no WAL; check its destinationPath and serverName")
}

// reach follows a history through the files, from the segment of that number.
func reach(files wal.Listing, history wal.History, number uint64) Archive {
	archive := Archive{Timeline: history.Timeline}
	for ; files.Has(history.Segment(number)); number++ {
		archive.Last = number
		archive.LastName = history.Segment(number)
	}
	next := history.Segment(number)
	isLater := func(name string) bool {
		segment := strings.TrimSuffix(name, wal.PartialSuffix)
		return history.Includes(segment) && wal.Precedes(next, segment)
	}
	if slices.ContainsFunc(files, isLater) {
		archive.Missing = next
		return archive
	}
	// A source that was lost soon after a failover has archived only the end of the timeline before.
	for _, step := range stepsOf(history) {
		name := history.Name(wal.Segment{Timeline: step.Timeline, Number: number})
		endsHere := name == next || history.Number(step.End) == number
		if endsHere && files.Has(name+wal.PartialSuffix) {
			archive.Last = number
			archive.LastName = name
			archive.Partial = name + wal.PartialSuffix
		}
	}
	return archive
}
