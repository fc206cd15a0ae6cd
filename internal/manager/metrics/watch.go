package metrics

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/postgres"
)

const (
	watchInterval = time.Second
	// maxTempBytes is what a slow query may have in temporary files.
	maxTempBytes = 256 << 20
)

var errGaveWay = errors.New("it was stopped")

// harmQuery says what harm the session with a process number does, or returns NULL. A DROP DATABASE, and a copy of a
// database, hold a lock on it while they wait for its sessions to end. pg_blocking_pids does not know the replay.
const harmQuery = `
SELECT CASE
  WHEN EXISTS (SELECT FROM pg_locks l WHERE NOT l.granted AND own.pid = ANY (pg_blocking_pids(l.pid)))
    THEN 'another session waited for one of its locks'
  WHEN EXISTS (SELECT FROM pg_locks l WHERE l.classid = 'pg_database'::regclass AND l.objid = own.datid
               AND l.locktype = 'object' AND l.mode IN ('ShareLock', 'AccessExclusiveLock'))
    THEN 'its database is being dropped, renamed or copied'
  WHEN EXISTS (SELECT FROM pg_stat_activity WHERE backend_type = 'startup'
               AND (wait_event_type IN ('Lock', 'BufferPin') OR wait_event LIKE 'RecoveryConflict%%'))
    THEN 'the replay of WAL waited'
  WHEN (SELECT sum(f.size) FROM pg_tablespace t, pg_ls_tmpdir(t.oid) f
        WHERE t.spcname <> 'pg_global' AND starts_with(f.name, 'pgsql_tmp' || own.pid || '.')) > %d
    THEN 'its temporary files grew too large'
  END
FROM pg_stat_activity own WHERE own.pid = %d`

// watch returns why a slow query must stop: it is in the way of real work, or can no longer be watched.
func watch(ctx context.Context, connector *connector, pid uint32) error {
	if err := flow.Pause(ctx, watchInterval); err != nil {
		return err
	}
	session, err := connector.connect(ctx, postgres.MaintenanceDatabase)
	if err != nil {
		return err
	}
	defer session.close()
	for ctx.Err() == nil {
		rows, err := postgres.Rows(ctx, session.conn, fmt.Sprintf(harmQuery, maxTempBytes, pid))
		if err != nil {
			return err
		}
		if len(rows) > 0 && rows[0][0] != "" {
			return fmt.Errorf("%w, because %s", errGaveWay, rows[0][0])
		}
		_ = flow.Pause(ctx, watchInterval)
	}
	return ctx.Err()
}
