package replay

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/manager/job"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/waldump"
)

// reach is how far a replay of the archive can get.
type reach struct {
	waldump.Tail
	// obstacle names the missing or damaged file that keeps later WAL from being replayed. It is empty if the replay
	// gets to the archive's end.
	obstacle string
	// isHole is set if that file is missing.
	isHole bool
}

// reachOf reads the end of a run. Without findTimes, the times of the result may be zero.
func (a *archive) reachOf(ctx context.Context, r run, findTimes bool) (reach, error) {
	reader := waldump.Reader{History: a.history, ScratchDir: a.scratchDir, Fetch: a.fetch}
	// The error about a missing file names the last time that can be reached.
	tail, err := reader.ReadTail(ctx, r.Run, findTimes || r.missing != "")
	if err != nil {
		return reach{}, err
	}
	reached := reach{Tail: tail}
	switch {
	case tail.Damage != "":
		reached.obstacle = fmt.Sprintf("the archive %s is damaged in %s or the next file (%s)",
			a.store, tail.DamagedFile, tail.Damage)
	case r.missing != "":
		reached.obstacle = fmt.Sprintf("the archive %s lacks %s, although it has later WAL", a.store, r.missing)
		reached.isHole = true
	}
	return reached, nil
}

// planFor decides where the replay stops. It fails if the target is out of reach.
func (r reach) planFor(target v1alpha1.RecoveryTarget) (Plan, error) {
	switch {
	case !StopsEarly(target) && r.obstacle == "":
		return Plan{MustPass: r.LastRecord}, nil
	case !StopsEarly(target):
		return Plan{}, r.errBlocked()
	case r.mayStopByItself(target):
		return Plan{IfUnreached: r.adviceIfUnreached()}, nil
	case r.LastRecord != 0 && r.hasAllUpTo(target):
		return Plan{StopAfter: r.LastRecord}, nil
	case r.obstacle != "":
		return Plan{}, r.errBlocked()
	}
	return Plan{}, r.errPastTheEnd(target)
}

// mayStopByItself is false if PostgreSQL would surely not notice the target. It needs a record at or after it.
func (r reach) mayStopByItself(target v1alpha1.RecoveryTarget) bool {
	moment, isTimed := targetTime(target)
	switch {
	case r.LastRecord == 0 && r.obstacle == "":
		// Snapshots may have more WAL than the archive.
		return true
	case isTimed:
		return r.LastCommit.After(moment) || (target.Exclusive && r.LastCommit.Equal(moment))
	case target.TargetLSN != "":
		return wal.ParseLSN(target.TargetLSN) <= r.LastRecord
	}
	// Only the replay can find an XID or a name.
	return true
}

// hasAllUpTo reports whether nothing is missing before a target that is a time or an LSN.
func (r reach) hasAllUpTo(target v1alpha1.RecoveryTarget) bool {
	if moment, isTimed := targetTime(target); isTimed {
		return !moment.After(r.KnownUntil)
	}
	return wal.ParseLSN(target.TargetLSN) <= r.End
}

// targetTime is as exact as PostgreSQL's times.
func targetTime(target v1alpha1.RecoveryTarget) (moment time.Time, isTimed bool) {
	moment, isTimed = target.Time()
	return moment.Truncate(time.Microsecond), isTimed
}

// formatTargetTime writes a time that the user can paste into targetTime.
func formatTargetTime(moment time.Time) string {
	return moment.UTC().Format("2006-01-02T15:04:05.000000Z")
}

// lastTarget is the latest recoveryTarget that can be reached, as the user would write it.
func (r reach) lastTarget() string {
	if r.KnownUntil.IsZero() {
		return fmt.Sprintf("targetLSN: %q", wal.FormatLSN(r.LastRecord))
	}
	return fmt.Sprintf("targetTime: %q", formatTargetTime(r.KnownUntil))
}

func (r reach) adviceIfUnreached() string {
	switch {
	case r.obstacle != "":
		return r.errBlocked().Error()
	case r.LastRecord == 0:
		return "To recover all that is archived, empty the recoveryTarget"
	}
	return "The archive ends at " + r.lastTarget() + "; correct or empty the recoveryTarget"
}

// errBlocked is the error of a recovery that would have to pass the obstacle.
func (r reach) errBlocked() error {
	err := errBackupUnusable(r.obstacle)
	if r.LastRecord != 0 {
		err = job.Hopeless("%s. The last reachable point is %s. To accept the loss of all that follows, "+
			"set that or an earlier one in the recoveryTarget. "+
			"Otherwise put the file back, or choose a later backup", r.obstacle, r.lastTarget())
	}
	if r.isHole {
		return holeError{err}
	}
	return err
}

type holeError struct{ error }

func (e holeError) Unwrap() error { return e.error }

// IsHole reports whether a [Planner] has failed because the archive lacks a file, and has later ones.
func IsHole(err error) bool { return errors.As(err, new(holeError)) }

func errBackupUnusable(obstacle string) error {
	return job.Hopeless("%s. This backup cannot be recovered without it; "+
		"put it back, or choose a later backup", obstacle)
}

// errPastTheEnd is not hopeless, because a source that still runs may archive more.
func (r reach) errPastTheEnd(target v1alpha1.RecoveryTarget) error {
	// Only one of the two is set.
	wanted := target.TargetTime + target.TargetLSN
	advice := "empty the recoveryTarget"
	if r.LastRecord != 0 {
		advice += ", or set " + r.lastTarget()
	}
	return fmt.Errorf("the target %s is past the end of the archive, which cannot show what was committed until then. "+
		"To recover all that is archived, %s. "+
		"If the source still runs, commit something there and call pg_switch_wal()", wanted, advice)
}
