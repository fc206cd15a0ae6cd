package bootstrap

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"time"

	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/limits"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/setup"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/verify"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// Drill restores a backup on scratch volumes, replays the whole archive, and checks the data. It only reads from the
// store. It writes a [contract.DrillResult] to messageFile if all is well, and else returns a [contract.DrillError].
func Drill(ctx context.Context, layout postgres.Layout, messageFile string) error {
	var plan contract.DrillPlan
	if err := json.Unmarshal([]byte(os.Getenv(contract.EnvDrill)), &plan); err != nil {
		return fmt.Errorf("%s: %w", contract.EnvDrill, err)
	}
	from, err := openOrigin(layout)
	if err != nil {
		return &contract.DrillError{Reason: contract.DrillStoreUnavailable, Cause: err.Error()}
	}
	return workInPlace(ctx, layout, func(a attempt) error {
		result, err := drill{attempt: a, plan: plan, from: from}.run(ctx)
		if err != nil {
			return err
		}
		message, _ := json.Marshal(result)
		return os.WriteFile(messageFile, message, 0o600)
	})
}

// drill is the one attempt of a drill's Job. Its volumes go with its Pod, so it needs no draft.
type drill struct {
	attempt
	plan contract.DrillPlan
	from origin
}

func (d drill) run(ctx context.Context) (contract.DrillResult, error) {
	var result contract.DrillResult
	if err := pingStore(ctx, d.from.store); err != nil {
		return result, &contract.DrillError{Reason: contract.DrillStoreUnavailable, Cause: err.Error()}
	}
	ctx, cancel := context.WithTimeout(ctx, d.timeout())
	defer cancel()

	began := time.Now()
	if err := d.restore(ctx); err != nil {
		return result, d.explainRestore(ctx, err)
	}
	result.RestoreSeconds = int64(math.Ceil(time.Since(began).Seconds()))

	err := d.withServer(ctx, postgres.UserConfig(&d.input.Spec), func(server setup.Server) (err error) {
		result.CheckedWith, err = verify.Server(ctx, d.layout, server.Application.Database, d.plan)
		return err
	})
	if err != nil {
		return result, d.explainChecks(ctx, err)
	}
	return result, nil
}

func (d drill) timeout() time.Duration { return time.Duration(d.plan.TimeoutSeconds) * time.Second }

// pingStore passes a nil store, which snapshots without an archive have.
func pingStore(ctx context.Context, store *barman.Store) error {
	if store == nil {
		return nil
	}
	silence := fmt.Errorf("%s has not answered within %s", store, limits.External)
	ctx, cancel := context.WithTimeoutCause(ctx, limits.External, silence)
	defer cancel()
	return store.Ping(ctx)
}

// explainRestore blames the backup only if nothing else can have been the cause.
func (d drill) explainRestore(ctx context.Context, err error) error {
	if outside := d.causeOutsideData(ctx, "the restore", err); outside != nil {
		return outside
	}
	if isAboutConnection(err) || errors.Is(err, protocol.ErrRefused) {
		return &contract.DrillError{Reason: contract.DrillStoreUnavailable, Cause: err.Error()}
	}
	if outage := pingStore(ctx, d.from.store); outage != nil {
		return &contract.DrillError{Reason: contract.DrillStoreUnavailable, Cause: outage.Error()}
	}
	return &contract.DrillError{Reason: contract.DrillRestoreFailed, Cause: err.Error()}
}

func (d drill) explainChecks(ctx context.Context, err error) error {
	if outside := d.causeOutsideData(ctx, "the checks", err); outside != nil {
		return outside
	}
	if failure, isVerdict := errors.AsType[*contract.DrillError](err); isVerdict {
		return failure
	}
	return &contract.DrillError{Reason: contract.DrillRestoreFailed, Cause: "the restored server fails: " + err.Error()}
}

// causeOutsideData is nil unless the time or the space has run out, or the Pod is being stopped.
func (d drill) causeOutsideData(ctx context.Context, step string, err error) *contract.DrillError {
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		cause := fmt.Sprintf("spec.drill.timeout, %s, ran out during %s", d.timeout(), step)
		return &contract.DrillError{Reason: contract.DrillTimedOut, Cause: cause}
	case ctx.Err() != nil:
		return &contract.DrillError{Reason: contract.DrillInterrupted, Cause: "its Pod was stopped during " + step}
	case strings.Contains(strings.ToLower(err.Error()), "no space left on device"):
		cause := fmt.Sprintf("a scratch volume is too small, so raise its size in spec.drill (%v)", err)
		return &contract.DrillError{Reason: contract.DrillVolumeFull, Cause: cause}
	}
	return nil
}

// connectionFaults are in the errors of a store that stays silent or cannot be reached. Such an error has come
// through another process, so only its text is left.
var connectionFaults = []string{
	"has not answered", "has been silent", "i/o timeout", "connection refused", "connection reset", "no such host",
	"the connection broke",
}

func isAboutConnection(err error) bool {
	for _, fault := range connectionFaults {
		if strings.Contains(err.Error(), fault) {
			return true
		}
	}
	return false
}
