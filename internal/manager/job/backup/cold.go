package backup

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/job"
)

// coldTimeout ends before the instance's manager starts PostgreSQL again by itself.
const coldTimeout = contract.StopLimit - contract.StopMargin

// awaitColdSnapshots talks to no server. While it runs, the hooks have the instance stopped, and ask for the snapshots.
func (j Job) awaitColdSnapshots(ctx context.Context) (contract.BackupResult, error) {
	startedAt := time.Now()
	for {
		uids, notYet := j.readCuts(ctx)
		if time.Since(startedAt) > coldTimeout {
			// Another attempt would keep the instance down as long again.
			return contract.BackupResult{}, job.Hopeless("%s was not stopped and its snapshots taken within %s: %w",
				j.instance(), coldTimeout, cmp.Or(notYet, context.DeadlineExceeded))
		}
		if notYet == nil {
			return contract.BackupResult{
				StartedAt: startedAt.UTC(),
				StoppedAt: roundUpToSecond(time.Now()),
				Cut:       contract.SnapshotDigest(uids),
			}, nil
		}
		if err := flow.Pause(ctx, cutPollInterval); err != nil {
			return contract.BackupResult{}, errors.Join(err, notYet)
		}
	}
}
