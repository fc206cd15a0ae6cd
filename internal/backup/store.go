package backup

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/statehook/statehook/internal/barman"
	"github.com/statehook/statehook/internal/pgpod"
)

// intoStore uploads the volumes, and then deletes what the retention policy no longer needs.
func (j Job) intoStore(ctx context.Context, conn *pgconn.PgConn) (result pgpod.BackupResult, err error) {
	store, err := barman.Open(j.Layout, j.Plan.Store)
	if err != nil {
		return result, err
	}
	if result.StartedAt, err = now(ctx, conn); err != nil {
		return result, err
	}
	// barman-cloud has a session of its own, and this one would not survive hours of idling everywhere.
	_ = conn.Close(ctx)
	uploaded, err := store.Backup(ctx, j.connInfo(), j.Plan.Name)
	if err != nil {
		return result, err
	}
	result.ID, result.StoppedAt = uploaded.ID, wholeSecond(uploaded.Ended)
	// The backup is good whether or not older ones can be deleted.
	if err := store.DeleteObsolete(ctx, j.Plan.Retention); err != nil {
		slog.Warn("obsolete backups were not deleted", "error", err)
		result.RetentionProblem = fmt.Sprintf("%.500s", err)
	}
	return result, nil
}
