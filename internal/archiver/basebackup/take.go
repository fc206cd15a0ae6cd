package basebackup

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/statehook/statehook/internal/archiver/bucket"
	"github.com/statehook/statehook/internal/archiver/codec"
	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/archiver/replication"
)

const (
	// namePrefix is needed because barman-cloud refuses names such as "first" and "latest".
	namePrefix = "statehook-"
	// cleanupTimeout is shorter than the time that a Pod has to end.
	cleanupTimeout = 20 * time.Second
)

// Settings say where and how a backup is written.
type Settings struct {
	Bucket              bucket.Bucket
	Put                 bucket.PutOptions
	Compression         codec.Codec
	ImmediateCheckpoint bool
	// PartBytes is the size of the files after which the next tar object begins. Zero means 4 GiB.
	PartBytes int64
}

// attempt is one backup while it is taken.
type attempt struct {
	Settings
	request protocol.Take
	report  func(protocol.Progress)
	id      string
	info    info
	whyFull string
	// written has the keys of all objects whose upload was begun.
	written []string
}

// Take streams a base backup from a server into the store. It is listed only once it is whole, and the primary has
// archived its WAL there. That also proves whose the folder is, so nothing else in it is changed before.
func Take(
	ctx context.Context, to Settings, request protocol.Take, report func(protocol.Progress),
) (protocol.Taken, error) {
	all, err := readCatalog(ctx, to.Bucket)
	if err != nil {
		return protocol.Taken{}, err
	}
	a := &attempt{Settings: to, request: request, report: report}
	a.id, err = reserveID(ctx, to.Bucket, all, to.Put)
	if err != nil {
		return protocol.Taken{}, err
	}
	stopMarking := keepMarkerFresh(ctx, to.Bucket, a.id, to.Put)
	err = a.run(ctx, all)
	stopMarking()
	if err != nil {
		a.discard(ctx)
		return protocol.Taken{}, err
	}
	if err := to.Bucket.Delete(ctx, markerKey(a.id)); err != nil {
		slog.Warn("the backup is done, but keeps its marker", "error", err)
	}
	return protocol.Taken{Backup: describe(a.id, &a.info), WhyFull: a.whyFull}, nil
}

func (a *attempt) run(ctx context.Context, all catalog) error {
	if err := a.copyFiles(ctx, all); err != nil {
		return err
	}
	a.report(protocol.Progress{Finished: protocol.AllObjects})
	if err := a.awaitWAL(ctx); err != nil {
		return err
	}
	return a.publish(ctx)
}

// discard deletes what a failed attempt has written. If it cannot, the marker stays, and a later backup does.
func (a *attempt) discard(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	if err := deleteInOrder(ctx, a.Bucket, a.id, a.written); err != nil {
		slog.Warn("the failed backup's objects are left for a later one to delete", "error", err)
	}
}

func (a *attempt) key(name string) string {
	if a.info.parent() != "" {
		return incrementalPrefix + a.id + "/" + name
	}
	return fullPrefix + a.id + "/" + name
}

// copyFiles uploads all but backup.info.
func (a *attempt) copyFiles(ctx context.Context, all catalog) error {
	server, backup, err := a.begin(ctx, all, a.request.Incremental)
	if refusal, isRefusal := replication.AsRefusal(err); isRefusal && a.info.parent() != "" {
		a.whyFull = fmt.Sprintf("PostgreSQL cannot build on the backup %s: %s", a.info.parent(), refusal)
		server, backup, err = a.begin(ctx, all, false)
	}
	if err != nil {
		return err
	}
	defer server.Close()
	slog.Info("the backup has begun", "id", a.id, "parent", a.info.parent(), "whyFull", a.whyFull)
	if err := a.uploadFiles(ctx, backup); err != nil {
		return err
	}
	end, err := backup.End(ctx)
	if err != nil {
		return fmt.Errorf("ending the backup: %w", err)
	}
	a.info.beginLSN = backup.Start.LSN
	a.info.endLSN = end.LSN
	a.info.extras.EndTimeline = end.Timeline
	return nil
}

// awaitWAL gives the backup an end time by the primary's clock, and waits until all WAL up to that time is archived.
// So a recovery to that time or any later one works, however far a replica lags.
func (a *attempt) awaitWAL(ctx context.Context) error {
	primary, err := connectToPrimary(ctx, cmp.Or(a.request.Primary, a.request.Source), a.info.system)
	if err != nil {
		return err
	}
	defer primary.Close()
	history, err := primary.history(ctx)
	if err != nil {
		return err
	}
	if !history.Passes(a.info.endTimeline(), a.info.endLSN) {
		return errAbandoned(a.info.endTimeline(), history.Timeline)
	}
	first := history.Number(a.info.beginLSN)
	a.info.beginWAL = history.Segment(first)
	a.info.endWAL = history.Segment(max(first, history.Number(a.info.endLSN-1)))
	a.info.ended, err = primary.awaitWholeSecond(ctx)
	if err != nil {
		return err
	}
	last, err := primary.closeSegment(ctx)
	if err != nil {
		return err
	}
	if err := primary.awaitArchiving(ctx, last, a.request.Patience); err != nil {
		return err
	}
	if err := checkSegments(ctx, a.Bucket, history, first, last); err != nil {
		return err
	}
	return checkNotAbandoned(ctx, a.Bucket, primary.Timeline, &a.info)
}

// publish writes backup.info, unless an object or the backup to build on was deleted meanwhile.
func (a *attempt) publish(ctx context.Context) error {
	all, err := readCatalog(ctx, a.Bucket)
	if err != nil {
		return err
	}
	own := all[a.id]
	for _, key := range slices.Concat(a.written, []string{markerKey(a.id)}) {
		if own == nil || own.objects[key].Key == "" {
			return fmt.Errorf("%s was deleted while the backup was taken", key)
		}
	}
	if _, err := all.chain(a.info.parent()); err != nil {
		return fmt.Errorf("the backup to build on was deleted meanwhile: %w", err)
	}
	content, err := a.info.encode()
	if err != nil {
		return err
	}
	key := a.key(infoName)
	a.written = append(a.written, key)
	if err := a.Bucket.Put(ctx, key, bytes.NewReader(content), a.Put); err != nil {
		return err
	}
	if err := deleteLeftovers(ctx, a.Bucket, all, a.id); err != nil {
		slog.Warn("what failed backups have left is still in the store", "error", err)
	}
	return nil
}
