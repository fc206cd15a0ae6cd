package backup

import (
	"context"
	"fmt"
	"time"

	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// stuckArchiveQuery has a row if a backup has waited for the archive so long, and nothing was archived meanwhile.
// Its column is the last segment that failed, if nothing has succeeded since.
const stuckArchiveQuery = `SELECT
  CASE WHEN last_failed_time > coalesce(last_archived_time, '-infinity') THEN last_failed_wal ELSE '' END
FROM pg_stat_activity, pg_stat_archiver
WHERE application_name = %s AND wait_event = 'BackupWaitWalArchive'
  AND greatest(query_start, last_archived_time) < now() - interval '%d milliseconds'`

// watchArchive returns an error once the backup's end waits for an archive that takes no WAL, which
// PostgreSQL would do for ever, or for a server that has frozen. It returns nil when ctx ends.
func (j Job) watchArchive(ctx context.Context) error {
	patience := j.patience()
	query := fmt.Sprintf(stuckArchiveQuery, pgtext.Literal(applicationName), patience.Milliseconds())
	lastHeard := time.Now()
	for flow.Pause(ctx, patience/10) == nil {
		rows, isSilent := j.queryBriefly(ctx, query)
		switch {
		case len(rows) > 0:
			return protocol.ArchiveStuck(patience, rows[0][0])
		case !isSilent:
			lastHeard = time.Now()
		case time.Since(lastHeard) > patience:
			return fmt.Errorf("%s has answered no connection for %s", j.instance(), patience)
		}
	}
	return nil
}

// queryBriefly holds a connection slot only for a moment, and returns no rows if it gets none. A refusal is no silence.
func (j Job) queryBriefly(ctx context.Context, query string) (rows [][]string, isSilent bool) {
	limit := min(answerTimeout, j.patience())
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	conn, err := j.dial(ctx, j.Plan.Address, applicationName+"-watch")
	if err == nil {
		defer func() { _ = conn.Close(ctx) }()
		rows, _ = postgres.Rows(ctx, conn.PgConn, query)
	}
	return rows, time.Since(start) >= limit
}
