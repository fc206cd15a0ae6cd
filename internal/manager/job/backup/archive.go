package backup

import (
	"context"
	"fmt"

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
// PostgreSQL would do for ever. It returns nil when ctx ends.
func (j Job) watchArchive(ctx context.Context) error {
	patience := j.patience()
	query := fmt.Sprintf(stuckArchiveQuery, pgtext.Literal(applicationName), patience.Milliseconds())
	for flow.Pause(ctx, patience/10) == nil {
		rows := j.queryBriefly(ctx, query)
		if len(rows) > 0 {
			return protocol.ArchiveStuck(patience, rows[0][0])
		}
	}
	return nil
}

// queryBriefly holds a connection slot only for a moment, and returns no rows if it gets none.
func (j Job) queryBriefly(ctx context.Context, query string) [][]string {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	conn, err := j.dial(ctx, j.Plan.Address, applicationName+"-watch")
	if err != nil {
		return nil
	}
	defer func() { _ = conn.Close(ctx) }()
	rows, _ := postgres.Rows(ctx, conn.PgConn, query)
	return rows
}
