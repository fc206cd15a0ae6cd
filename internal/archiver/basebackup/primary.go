package basebackup

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/archiver/replication"
	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/common/wal"
)

// The archive is asked often at first, since it usually takes a moment.
const (
	firstPollInterval = 20 * time.Millisecond
	lastPollInterval  = 2 * time.Second
)

// primary is the server that archives a backup's WAL.
type primary struct{ *replication.Server }

func connectToPrimary(ctx context.Context, connInfo, system string) (primary, error) {
	server, err := replication.Connect(ctx, connInfo)
	if err != nil {
		return primary{}, fmt.Errorf("connecting to the primary: %w", err)
	}
	p := primary{server}
	if err := p.check(ctx, system); err != nil {
		server.Close()
		return primary{}, err
	}
	return p, nil
}

func (p primary) check(ctx context.Context, system string) error {
	row, err := p.Row(ctx, "SELECT pg_is_in_recovery(), current_setting('archive_mode')")
	switch {
	case err != nil:
		return fmt.Errorf("asking the primary for its role: %w", err)
	case p.System != system:
		return errors.New("another database has the primary's address")
	case row[0] == "t":
		return fmt.Errorf("%s is no longer the primary", p.Name)
	case row[1] == "off":
		return fmt.Errorf("%s does not archive its WAL", p.Name)
	}
	return nil
}

// readClock reads the clock that gives commits their times.
func readClock(ctx context.Context, server *replication.Server) (time.Time, error) {
	row, err := server.Row(ctx, "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint")
	if err != nil {
		return time.Time{}, fmt.Errorf("reading the server's clock: %w", err)
	}
	microseconds, err := strconv.ParseInt(row[0], 10, 64)
	return time.UnixMicro(microseconds).UTC(), err
}

// awaitWholeSecond returns a time that has just passed, and that a status can hold.
func (p primary) awaitWholeSecond(ctx context.Context) (time.Time, error) {
	now, err := readClock(ctx, p.Server)
	if err != nil {
		return time.Time{}, err
	}
	second := now.Truncate(time.Second).Add(time.Second)
	return second, pause(ctx, second.Sub(now))
}

func (p primary) history(ctx context.Context) (wal.History, error) {
	if p.Timeline == 1 {
		return wal.ParseHistory(p.Timeline, nil, p.SegmentSize)
	}
	file := pgtext.Literal("pg_wal/" + wal.HistoryFile(p.Timeline))
	row, err := p.Row(ctx, "SELECT encode(pg_read_binary_file("+file+"), 'escape')")
	if err != nil {
		return wal.History{}, fmt.Errorf("reading the primary's history: %w", err)
	}
	return wal.ParseHistory(p.Timeline, []byte(row[0]), p.SegmentSize)
}

// closeSegment returns the number of the last segment that has any WAL.
func (p primary) closeSegment(ctx context.Context) (uint64, error) {
	row, err := p.Row(ctx, "SELECT pg_switch_wal()")
	if err != nil {
		return 0, fmt.Errorf("having the primary close its WAL segment: %w", err)
	}
	return p.SegmentSize.Number(wal.ParseLSN(row[0]) - 1), nil
}

// archiverQuery says whether a file up to a segment still waits for the archive, how many files were archived,
// and which one keeps failing, if any. A segment gets its .ready file before it counts as flushed.
const archiverQuery = `SELECT pg_current_wal_flush_lsn() < %s OR EXISTS (
    SELECT FROM pg_ls_dir('pg_wal/archive_status') name WHERE name LIKE '%%.ready' AND name COLLATE "C" <= %s),
  archived_count, CASE WHEN last_failed_time > coalesce(last_archived_time, '-infinity') THEN last_failed_wal END
FROM pg_stat_archiver`

// awaitArchiving returns once the primary has archived all up to a segment. It waits as long as the archive takes WAL.
func (p primary) awaitArchiving(ctx context.Context, last uint64, patience time.Duration) error {
	end := wal.FormatLSN(p.SegmentSize.Start(last + 1))
	name := p.SegmentSize.Name(wal.Segment{Timeline: p.Timeline, Number: last})
	query := fmt.Sprintf(archiverQuery, pgtext.Literal(end), pgtext.Literal(name+".ready"))
	var archived string
	var deadline time.Time
	for interval := firstPollInterval; ; interval = min(interval+interval/4, lastPollInterval) {
		row, err := p.Row(ctx, query)
		switch {
		case err != nil:
			return fmt.Errorf("the primary went away before it had archived the backup's WAL: %w", err)
		case row[0] == "f":
			return nil
		case row[1] != archived:
			archived = row[1]
			deadline = time.Now().Add(patience)
		case time.Now().After(deadline):
			return protocol.ArchiveStuck(patience, row[2])
		}
		if err := pause(ctx, interval); err != nil {
			return err
		}
	}
}
