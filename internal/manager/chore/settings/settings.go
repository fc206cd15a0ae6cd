// Package settings keeps PostgreSQL's configuration files in step with the spec and with the instance's role.
// It writes those files and one beside the data directory, runs PostgreSQL's programs, and asks and reloads the Pod's
// own server. It never starts or stops the server by itself.
//
// A bad setting must not become an outage, now or at the next start. So new settings are tried before they are used,
// and a server that does not start with them falls back to those with which it last ran.
package settings

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/statehook/statehook/internal/common/wal"
	"github.com/statehook/statehook/internal/manager/logging"
	"github.com/statehook/statehook/internal/manager/postgres"
)

const (
	// A problem may have passed after this time, or have been mended by hand.
	recheckInterval = 30 * time.Second
	// updateDeadline is for all of [Settings.Update].
	updateDeadline = 90 * time.Second
)

// Wanted is all that the files are made from.
type Wanted struct {
	Input       *postgres.Input
	SegmentSize wal.SegmentSize
	// Primary is the address that a standby is to stream from, or empty.
	Primary string
	// StandbyNames is the value of synchronous_standby_names.
	StandbyNames string
	// LogicalSlots are the parameters that keep logical slots when the primary changes. They need no restart.
	LogicalSlots map[string]string
	// Site are the parameters of a replica cluster, such as the way to its source. They need no restart.
	Site map[string]string
}

// Outcome is what became of one input. The fields are those of the same names in the instance's report.
type Outcome struct {
	// Applied is the input's hash, and Spec that of its spec.
	Applied, Spec string
	Problem       error
	NeedsRestart  bool
	LowersLimit   bool
	Refused       bool
	// UndoneParameters are those whose ALTER SYSTEM was undone lately.
	UndoneParameters []string
}

// Settings knows what one server runs with. Its methods are for one goroutine.
type Settings struct {
	server      *postgres.Server
	alterSystem alterSystemGuard

	applied, appliedSpec string
	problem              error
	// inUse are the user's settings that the server runs with, and refused those that it must not try again.
	inUse   postgres.Config
	refused *postgres.Config
	// written is the manager's own part of the files.
	written                   ownParameters
	needsRestart, lowersLimit bool
	// writeFailure is set while the server lacks what counts as written. Each update then tries again.
	writeFailure error
	// recheckAt is zero until the first update of a running server.
	recheckAt time.Time
}

// New is for a server that has not been started.
func New(server *postgres.Server) *Settings {
	return &Settings{server: server, alterSystem: alterSystemGuard{server: server}}
}

// Outcome is that of the last start or update.
func (s *Settings) Outcome() Outcome {
	return Outcome{
		Applied:      s.applied,
		Spec:         s.appliedSpec,
		Problem:      errors.Join(s.problem, s.writeFailure, s.alterSystem.failure),
		NeedsRestart: s.needsRestart,
		LowersLimit:  s.needsRestart && s.lowersLimit,
		Refused:      s.refused != nil,

		UndoneParameters: s.alterSystem.undoneLately(),
	}
}

// Due reports whether the input is new, or has not been checked for a while.
func (s *Settings) Due(in *postgres.Input) bool {
	return s.applied != in.Hash || !time.Now().Before(s.recheckAt)
}

// Forget makes the next update try everything again, even settings that were refused.
func (s *Settings) Forget() {
	s.refused = nil
	s.written = ownParameters{}
	s.needsRestart = false
	s.lowersLimit = false
	s.recheckAt = time.Time{}
}

// MarkInterrupted is for a start or an update that was cut short. The input then counts as new.
func (s *Settings) MarkInterrupted() {
	s.applied = ""
	s.appliedSpec = ""
}

// errRefused marks a verdict on the settings themselves. Any other failure is worth another try.
var errRefused = errors.New("spec.postgresql was refused, and the last settings that worked stay in use")

func refusal(cause error) error { return fmt.Errorf("%w: %w", errRefused, cause) }

// Starter is how the supervisor lets [Settings.Start] run the server.
type Starter struct {
	// Start fails unless the server runs afterwards, and lets the manager in.
	Start func(context.Context, postgres.Config) error
	// RequireSpace fails if a volume is full. A start that fails then says nothing about the settings.
	RequireSpace func() error
}

// Start runs a stopped server with the spec's settings, or else with the last ones that worked.
// It fails only if the server does not run afterwards.
func (s *Settings) Start(ctx context.Context, wanted Wanted, starter Starter) error {
	logging.SetLevel(wanted.Input.Spec.LogLevel)
	s.alterSystem.enforce(ctx, &wanted.Input.Spec)
	user := postgres.UserConfig(&wanted.Input.Spec)
	config := s.complete(ctx, user, wanted)
	err := starter.Start(ctx, config)
	if err == nil {
		_, passwordErr := config.BindPassword()
		s.record(wanted, errors.Join(passwordErr, s.putStartedInUse(ctx, user, wanted)))
		return nil
	}
	fallback := s.LastWorking(&wanted.Input.Spec)
	if ctx.Err() != nil || starter.RequireSpace() != nil || reflect.DeepEqual(user, fallback) {
		return err
	}
	if starter.Start(ctx, s.complete(ctx, fallback, wanted)) != nil {
		return err
	}
	s.putInUse(fallback, wanted)
	s.record(wanted, refusal(err))
	return nil
}

// putStartedInUse falls back to earlier user name maps if the new ones are bad, which does not fail a start.
func (s *Settings) putStartedInUse(ctx context.Context, user postgres.Config, wanted Wanted) error {
	err := checkUserMaps(ctx, s.server, user)
	if !errors.Is(err, errRefused) {
		s.putInUse(user, wanted)
		return err
	}
	earlier := s.LastWorking(&wanted.Input.Spec).Ident
	if slices.Equal(earlier, user.Ident) {
		earlier = nil
	}
	user.Ident = earlier
	s.putInUse(user, wanted)
	s.reloadInUse(ctx, wanted)
	return err
}

// Update brings a running server in step, as far as a reload can. If that is not enough, and it is this instance's
// turn to restart, the caller must stop the server and call [Settings.Start].
func (s *Settings) Update(ctx context.Context, wanted Wanted) (restartNow bool) {
	ctx, cancel := context.WithTimeout(ctx, updateDeadline)
	defer cancel()
	logging.SetLevel(wanted.Input.Spec.LogLevel)
	if hasUndone := s.alterSystem.enforce(ctx, &wanted.Input.Spec); hasUndone {
		s.problem = cmp.Or(s.server.Reload(), s.problem)
	}
	if s.applied == wanted.Input.Hash && !s.mayComeOutDifferently(ctx, wanted) {
		s.updateOwnParameters(ctx, wanted)
		return false
	}
	user := postgres.UserConfig(&wanted.Input.Spec)
	if s.refused != nil && reflect.DeepEqual(user, *s.refused) {
		// Something else in the input has changed, and the refusal stands.
		s.reloadInUse(ctx, wanted)
		s.record(wanted, s.problem)
		return false
	}
	restartNow, err := s.change(ctx, user, wanted)
	if !restartNow {
		s.record(wanted, err)
	}
	return restartNow
}

// mayComeOutDifferently reports whether an unchanged input is worth another try.
func (s *Settings) mayComeOutDifferently(ctx context.Context, wanted Wanted) bool {
	if s.recheckAt.IsZero() {
		return true
	}
	if !s.Due(wanted.Input) {
		return false
	}
	failedWithoutVerdict := s.problem != nil && s.refused == nil
	return failedWithoutVerdict || !maps.Equal(s.written.replayLimits, replayLimits(ctx, s.server, s.inUse))
}

// updateOwnParameters reloads if the role or the slots have changed, a volume has grown, or the last write failed.
func (s *Settings) updateOwnParameters(ctx context.Context, wanted Wanted) {
	changed := !maps.Equal(s.written.reloadable, reloadableParameters(s.server.Layout, wanted)) ||
		!maps.Equal(s.written.logicalSlots, wanted.LogicalSlots)
	if s.Due(wanted.Input) {
		s.recheckAt = time.Now().Add(recheckInterval)
		walLimits := s.server.WALLimits(&wanted.Input.Spec, wanted.SegmentSize)
		changed = changed || !maps.Equal(s.written.walLimits, walLimits)
	}
	if changed || s.writeFailure != nil {
		s.reloadInUse(ctx, wanted)
	}
}

// change puts new settings of the user's to use if a reload is enough. A restart waits for this instance's turn.
func (s *Settings) change(ctx context.Context, user postgres.Config, wanted Wanted) (restartNow bool, err error) {
	needsRestart, err := try(ctx, s.server, s.complete(ctx, user, wanted))
	if err != nil {
		s.needsRestart = false
		// The reload still picks up a new certificate.
		s.reloadInUse(ctx, wanted)
		return false, err
	}
	s.needsRestart = needsRestart || !maps.Equal(provenOnlyByStart(user), provenOnlyByStart(s.inUse))
	if !s.needsRestart {
		s.putInUse(user, wanted)
		return false, s.server.Reload()
	}
	if wanted.Input.Plan.Restart == s.server.Instance {
		return true, nil
	}
	control, _ := postgres.ReadControl(ctx, s.server.DataDir)
	s.lowersLimit = len(control.ReplayParameters(user.Parameters)) > 0
	s.reloadInUse(ctx, wanted)
	return false, nil
}

// reloadInUse keeps the user's settings as they are, and renews the manager's own.
func (s *Settings) reloadInUse(ctx context.Context, wanted Wanted) {
	s.inUse.Files = s.inUse.AccessFiles(wanted.Input)
	s.writeFailure = s.server.WriteConfig(s.complete(ctx, s.inUse, wanted))
	if s.writeFailure == nil {
		s.writeFailure = s.server.Reload()
	}
}

// complete adds the manager's own parameters to the user's, and notes them as written.
func (s *Settings) complete(ctx context.Context, user postgres.Config, wanted Wanted) postgres.Config {
	s.written = ownParameters{
		reloadable:   reloadableParameters(s.server.Layout, wanted),
		walLimits:    s.server.WALLimits(&wanted.Input.Spec, wanted.SegmentSize),
		logicalSlots: wanted.LogicalSlots,
		replayLimits: replayLimits(ctx, s.server, user),
	}
	slog.Debug("writing the configuration", "input", wanted.Input.Hash, "primary", wanted.Primary,
		"synchronous_standby_names", wanted.StandbyNames)
	config := s.written.addTo(user, s.server)
	config.Files = user.AccessFiles(wanted.Input)
	config.HasPoolers = wanted.Input.Plan.Poolers.Exist
	return config
}

// putInUse is for settings that have just been written.
func (s *Settings) putInUse(user postgres.Config, wanted Wanted) {
	s.inUse = user
	s.inUse.Files = user.AccessFiles(wanted.Input)
	s.needsRestart = false
	s.writeFailure = nil
	s.saveLastWorking(user)
}

// record notes that the input has been acted on.
func (s *Settings) record(wanted Wanted, problem error) {
	s.applied = wanted.Input.Hash
	s.appliedSpec = wanted.Input.SpecHash
	s.problem = problem
	s.recheckAt = time.Now().Add(recheckInterval)
	s.refused = nil
	if errors.Is(problem, errRefused) {
		s.refused = new(postgres.UserConfig(&wanted.Input.Spec))
	}
}
