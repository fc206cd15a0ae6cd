// Package replay makes sure that a recovery from an archive gets all that it was asked for, or fails.
//
// PostgreSQL takes a WAL file that it cannot get or read for the end of the archive, and promotes. So a [Planner]
// looks at the archive before anything is replayed, and makes a [Plan]. That gives PostgreSQL its parameters, tells
// [Fetch] which WAL to hold back, and checks afterwards where the replay has ended.
//
// The package reads from the object store and the data directory. It writes scratch files, the fetched WAL, and the
// plan's file on the data volume. It does not start PostgreSQL.
package replay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/job"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// Plan says how a replay is to go.
type Plan struct {
	// History leads to the timeline that the replay follows.
	History wal.History `json:"history"`
	// StopAfter is the archive's last record. It stands in for a target that no later record would mark as reached.
	StopAfter uint64 `json:"stopAfter,omitempty"`
	// MustPass is the archive's last record, for a replay without a target.
	MustPass uint64 `json:"mustPass,omitempty"`
	// PartialOnly is the last segment, if the archive has that as a .partial file alone.
	PartialOnly string `json:"partialOnly,omitempty"`
	// IfUnreached is the advice for WAL that ends before the target. For an XID or a name, only the replay shows that.
	IfUnreached string `json:"ifUnreached,omitempty"`
}

func planFile(layout postgres.Layout) string {
	return layout.Path(contract.DataMount, "statehook-replay")
}

// Save keeps the plan for [Fetch], and for a later attempt on snapshots, whose replay cannot start again.
func (p Plan) Save(layout postgres.Layout) error {
	encoded, err := json.Marshal(p)
	if err != nil {
		return fmt.Errorf("encoding the plan of the replay: %w", err)
	}
	if err := disk.Write(planFile(layout), encoded); err != nil {
		return fmt.Errorf("saving the plan of the replay: %w", err)
	}
	return nil
}

// HasPlan reports whether one has been saved.
func HasPlan(layout postgres.Layout) bool { return disk.Exists(planFile(layout)) }

// LoadPlan returns the saved plan.
func LoadPlan(layout postgres.Layout) (Plan, error) {
	encoded, err := os.ReadFile(planFile(layout))
	if err != nil {
		return Plan{}, fmt.Errorf("reading the plan of the replay: %w", err)
	}
	var plan Plan
	if err := json.Unmarshal(encoded, &plan); err != nil {
		return Plan{}, fmt.Errorf("decoding the plan of the replay: %w", err)
	}
	return plan, nil
}

// RemovePlan deletes the saved plan.
func RemovePlan(layout postgres.Layout) error {
	if err := os.Remove(planFile(layout)); err != nil {
		return fmt.Errorf("removing the plan of the replay: %w", err)
	}
	return nil
}

// Parameters returns the settings with which PostgreSQL carries out the plan, and then promotes.
func (p Plan) Parameters(layout postgres.Layout, target v1alpha1.RecoveryTarget) map[string]string {
	if p.StopAfter != 0 {
		target = v1alpha1.RecoveryTarget{TargetLSN: wal.FormatLSN(p.StopAfter)}
	}
	// PostgreSQL's own search for the latest timeline stops at the first history file that is absent.
	timeline := "current"
	if len(p.History.Ancestors) > 0 {
		timeline = strconv.FormatUint(p.History.Timeline, 10)
	}
	// PostgreSQL takes any exit code up to 125 for the end of the archive, and would promote.
	restoreCommand := fmt.Sprintf("%s instance fetch-wal %%f %%p || exit $(($? == %d ? 1 : 255))",
		layout.Path(contract.Manager), ExitNoSuchWAL)
	parameters := map[string]string{
		"restore_command":           restoreCommand,
		"recovery_target_action":    "promote",
		"recovery_target_timeline":  timeline,
		"recovery_target_inclusive": strconv.FormatBool(!target.Exclusive),
		// ExplainFailure looks for English words in the server's last message.
		"lc_messages": "C",
	}
	moment, isTimed := target.Time()
	switch {
	case isTimed:
		parameters["recovery_target_time"] = moment.UTC().Format("2006-01-02 15:04:05.999999-07")
	case target.TargetLSN != "":
		parameters["recovery_target_lsn"] = target.TargetLSN
	case target.TargetXID != "":
		// PostgreSQL reads a leading zero as octal.
		xid, _ := strconv.ParseUint(target.TargetXID, 10, 32)
		parameters["recovery_target_xid"] = strconv.FormatUint(xid, 10)
	case target.TargetName != "":
		parameters["recovery_target_name"] = target.TargetName
	case target.TargetImmediate:
		parameters["recovery_target"] = "immediate"
	}
	return parameters
}

// ExplainFailure turns the error of a server that has failed during the replay into one for the user.
func (p Plan) ExplainFailure(err error) error {
	switch {
	case strings.Contains(err.Error(), "recovery ended before configured recovery target was reached"):
		return job.Hopeless("the WAL ends before the recovery target, or a file of it is damaged (%w). %s",
			err, p.IfUnreached)
	case strings.Contains(err.Error(), "before consistent recovery point"):
		return job.Hopeless("the recovery target is before the end of the backup; choose an older backup: %w", err)
	}
	return fmt.Errorf("replaying WAL: %w", err)
}

// CheckEnd fails if a replay without a target has ended early. A file in the middle of the archive was then damaged,
// or went away during the replay.
func (p Plan) CheckEnd(ctx context.Context, dataDir string) error {
	if p.MustPass == 0 {
		return nil
	}
	control, err := postgres.ReadControl(ctx, dataDir)
	if err != nil {
		return err
	}
	// The new timeline has forked off where the replay ended.
	historyFile := wal.In(dataDir, control.SegmentSize()).File(wal.HistoryFile(control.Timeline()))
	content, err := os.ReadFile(historyFile)
	if err != nil {
		return fmt.Errorf("finding where the replay has ended: %w", err)
	}
	history, err := wal.ParseHistory(control.Timeline(), content, control.SegmentSize())
	if err != nil || len(history.Ancestors) == 0 {
		return errors.Join(errors.New("the new timeline's history does not say where the replay has ended"), err)
	}
	end := history.Ancestors[len(history.Ancestors)-1].End
	if end > p.MustPass {
		return nil
	}
	return job.Hopeless("the replay has ended at %s, although the archive goes on to %s: "+
		"%s or the next file is damaged or gone. Put it back, or accept the loss with a "+
		"recoveryTarget before that position",
		wal.FormatLSN(end), wal.FormatLSN(p.MustPass), p.History.Segment(history.Number(end)))
}
