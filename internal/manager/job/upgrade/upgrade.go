// Package upgrade is the Job that brings a Cluster's data to a later major version of PostgreSQL. It works on a copy,
// in the volumes of a staged instance, and only reads from the primary. While the Cluster serves, it
//
//  1. copies the primary, and runs the copy as a standby with the old image's programs (standby.go),
//  2. refuses what an upgrade would lose (losses.go),
//  3. makes an empty data directory of the new version, and tries the parameters on it (target.go),
//  4. runs pg_upgrade --check (pgupgrade.go), and restores the schema as a rehearsal (rehearsal.go),
//  5. catches up, and tells the hooks, which shut the primary down (cutover.go).
//
// During the downtime, it
//
//  6. proves that the copy ends with the primary's final checkpoint (cutover.go),
//  7. runs pg_upgrade --link (pgupgrade.go),
//  8. updates extensions, and rebuilds the indexes whose collation has changed (adapt.go).
//
// The result is a draft of package volumes until it is complete and on disk. A Job that is killed before leaves nothing
// that an instance would start on.
package upgrade

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/job"
	"github.com/statehook/statehook/internal/manager/job/bootstrap"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/volumes"
	"github.com/statehook/statehook/internal/manager/job/upgrade/handover"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/manager/progress"
)

// ReportReader returns the report of an instance's manager.
type ReportReader func(ctx context.Context, instance string) (contract.Report, error)

const (
	// planLimit is for the Pod's files to show the staged generation.
	planLimit = 3 * time.Minute
	// checkLimit is for the checks and the rehearsal together.
	checkLimit = 6 * time.Hour
	// stallLimit is for the copy to follow the primary again, and catchUpLimit for it to get close.
	stallLimit   = 2 * time.Minute
	catchUpLimit = time.Hour
	// finalLimit is for the copy to get further, once the primary has shut down.
	finalLimit = 15 * time.Second
)

// attempt is one run of the Job.
type attempt struct {
	contract.Upgrade
	layout   postgres.Layout
	input    postgres.Input
	reportOf ReportReader
	// volumes has the directories of the new version's data.
	volumes       volumes.Set
	before, after handover.Installation
}

// Run makes the data directory. An error is hopeless if the data, the images or the spec must change first.
func Run(ctx context.Context, layout postgres.Layout, work contract.Upgrade, reportOf ReportReader) error {
	a := attempt{Upgrade: work, layout: layout, reportOf: reportOf}
	var err error
	if a.input, err = awaitPlan(ctx, layout); err != nil {
		return err
	}
	if a.volumes, err = volumes.Find(layout); err != nil {
		return err
	}
	lock, err := a.volumes.Lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()

	if err := a.findPrograms(ctx); err != nil {
		return err
	}
	if err := bootstrap.ChooseNextArchive(ctx, layout, a.To); err != nil {
		return err
	}
	// An earlier attempt may have filled a volume.
	if err := a.removeWorkDirs(); err != nil {
		return err
	}
	err = a.volumes.Fill(ctx, func(draft volumes.Set) error {
		a.volumes = draft
		return a.upgrade(ctx)
	})
	if err != nil {
		return explainFullVolume(err)
	}
	report, err := a.readResult()
	if err != nil {
		return err
	}
	return tell(ctx, report)
}

func (a attempt) upgrade(ctx context.Context) error {
	old, err := a.startStandby(ctx)
	if err != nil {
		return err
	}
	defer old.abort()

	next, report, err := a.check(ctx, old)
	if err != nil {
		return err
	}
	if err := a.getReady(ctx, old); err != nil {
		return err
	}
	report.Checked = true
	if err := tell(ctx, report); err != nil {
		return err
	}
	if report.Upgraded, err = a.cutOver(ctx, old); err != nil {
		return err
	}

	progress.Say(ctx, "running pg_upgrade")
	if err := old.becomePrimary(ctx); err != nil {
		return err
	}
	if err := a.pgUpgrade(ctx, old, next); err != nil {
		return err
	}
	if err := a.finish(ctx, next); err != nil {
		return err
	}
	if err := next.handToManager(old.alterSystem); err != nil {
		return err
	}
	if err := a.removeOldData(); err != nil {
		return fmt.Errorf("removing the copy: %w", err)
	}
	return disk.Write(a.resultFile(), []byte(report.String()))
}

// check does all that can show, without downtime, that the upgrade would fail. It returns an empty data directory for
// pg_upgrade, and what the rehearsal has measured.
func (a attempt) check(ctx context.Context, old *standby) (*target, contract.UpgradeJobReport, error) {
	var report contract.UpgradeJobReport
	ctx, cancel := context.WithTimeoutCause(ctx, checkLimit, fmt.Errorf("the checks have taken over %s", checkLimit))
	defer cancel()

	progress.Say(ctx, "checking the data and the parameters")
	if err := old.refuseLosses(ctx); err != nil {
		return nil, report, err
	}
	next, err := a.newTarget(ctx, old)
	if err != nil {
		return nil, report, err
	}
	if err := a.pgUpgrade(ctx, old, next, "--check"); err != nil {
		return nil, report, err
	}
	progress.Say(ctx, "rehearsing the upgrade of the schema")
	began := time.Now()
	if report.RebuildBytes, err = a.rehearse(ctx, old, next); err != nil {
		return nil, report, err
	}
	report.RehearsalSeconds = int(time.Since(began).Seconds()) + 1
	return next, report, next.initialize(ctx)
}

// awaitPlan allows for a volume that the kubelet has filled from its cache.
func awaitPlan(ctx context.Context, layout postgres.Layout) (postgres.Input, error) {
	deadline := time.Now().Add(planLimit)
	for {
		input, err := layout.ReadInput()
		if err != nil {
			return input, fmt.Errorf("reading the Job's input: %w", err)
		}
		if input.HasPlan {
			return input, nil
		}
		if time.Now().After(deadline) {
			return input, fmt.Errorf("the Pod's files have had no plan for %s for %s", layout.Instance, planLimit)
		}
		if err := flow.Pause(ctx, 250*time.Millisecond); err != nil {
			return input, err
		}
	}
}

func (a *attempt) findPrograms(ctx context.Context) (err error) {
	if a.before, err = handover.Take(ctx, a.layout.Path(contract.OldPostgresMount)); err != nil {
		return refusal(ctx, err)
	}
	if a.after, err = handover.Describe(ctx, "postgres"); err != nil {
		return refusal(ctx, fmt.Errorf("looking for the new image's PostgreSQL: %w", err))
	}
	if a.before.Major != a.From || a.after.Major != a.To {
		return job.Hopeless("the images have PostgreSQL %d and %d, but their names say %d and %d",
			a.before.Major, a.after.Major, a.From, a.To)
	}
	if err := a.layout.RequireExtensions(); err != nil {
		return refusal(ctx, err)
	}
	return nil
}

// refusal makes an error hopeless, unless the Job was stopped or has run out of time.
func refusal(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return contract.HopelessError{Err: err}
}

func explainFullVolume(err error) error {
	if !strings.Contains(strings.ToLower(err.Error()), "no space left on device") {
		return err
	}
	return job.Hopeless("a volume is too small for the data and a second catalog; "+
		"raise its size in spec.storage, spec.walStorage or spec.tablespaces: %w", err)
}

// workDir is a directory on one of the volumes. It holds the copy, and goes once that is upgraded.
func (a attempt) workDir(mount string) string { return a.layout.Path(mount, "upgrade"+disk.Partial) }

func (a attempt) removeWorkDirs() error {
	err := disk.Remove(a.workDir(contract.DataMount))
	if a.volumes.WALDir != "" {
		err = errors.Join(err, disk.Remove(a.workDir(contract.WALMount)))
	}
	return err
}

// removeOldData frees next to no space, because the new data has links to the same files.
func (a attempt) removeOldData() error {
	for _, location := range a.volumes.Tablespaces {
		versions, err := filepath.Glob(filepath.Join(location, fmt.Sprintf("PG_%d_*", a.From)))
		for _, dir := range versions {
			err = errors.Join(err, disk.Remove(dir))
		}
		if err != nil {
			return err
		}
	}
	return a.removeWorkDirs()
}

// resultFile holds the last report, for a Job that is run again on finished volumes.
func (a attempt) resultFile() string { return a.layout.Path(contract.DataMount, "statehook-upgraded") }

func (a attempt) readResult() (report contract.UpgradeJobReport, err error) {
	content, err := os.ReadFile(a.resultFile())
	if err == nil {
		err = json.Unmarshal(content, &report)
	}
	if err != nil {
		return report, fmt.Errorf("the volume has a data directory that no upgrade has made: %w", err)
	}
	return report, nil
}

func tell(ctx context.Context, report contract.UpgradeJobReport) error {
	return job.Annotate(ctx, contract.UpgradeAnnotation, report.String())
}
