package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"strings"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/usertext"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/job"
	"github.com/statehook/statehook/internal/manager/job/bootstrap/limits"
	"github.com/statehook/statehook/internal/manager/postgres"
	"github.com/statehook/statehook/internal/manager/progress"
)

const (
	retryInterval = 250 * time.Millisecond
	logInterval   = 10 * time.Second
	// tryTimeout ends one try, whatever connect_timeout a user has set.
	tryTimeout = 15 * time.Second
)

// keepAlives end a connection to a machine that is gone within a minute, and not after two hours.
var keepAlives = map[string]string{"keepalives_idle": "30", "keepalives_interval": "10", "keepalives_count": "3"}

// AwaitExternal returns an entry of spec.externalClusters, once its server answers.
func AwaitExternal(ctx context.Context, layout postgres.Layout, in postgres.Input, name string) (Server, error) {
	external := in.Spec.ExternalCluster(name)
	if external == nil {
		return Server{}, job.Hopeless("spec.externalClusters has no %s", name)
	}
	server := externalServer(layout, external, in.Files)
	if err := await(ctx, "the external cluster "+name, limits.External, server.checkReady); err != nil {
		return Server{}, err
	}
	return server, nil
}

// externalServer has its password in the environment, and so needs no passfile.
func externalServer(layout postgres.Layout, external *v1alpha1.ExternalCluster, files contract.Input) Server {
	withoutPassword := *external
	withoutPassword.Password = nil
	parameters := map[string]string{"application_name": layout.Instance}
	maps.Copy(parameters, layout.ExternalParameters(&withoutPassword))

	server := At(parameters)
	server.env = postgres.HiddenLibpqVariables()
	if external.Password == nil {
		return server
	}
	if password := usertext.Line(files[contract.SecretFile(*external.Password)]); password != "" {
		server.env = append(server.env, "PGPASSWORD="+password)
	}
	return server
}

func (s Server) checkReady(ctx context.Context) error {
	output, err := s.Command(ctx, "pg_isready").CombinedOutput()
	if err != nil {
		return fmt.Errorf("pg_isready: %w: %s", err, bytes.TrimSpace(output))
	}
	return nil
}

// await tries until it succeeds or the limit is over. The Job's progress always has the latest failure,
// and its log gets one now and then.
func await(ctx context.Context, what string, limit time.Duration, try func(context.Context) error) error {
	progress.Say(ctx, "waiting for %s", what)
	var loggedAt time.Time
	deadline := time.Now().Add(limit)
	for {
		tryCtx, cancel := context.WithTimeout(ctx, tryTimeout)
		err := try(tryCtx)
		cancel()
		if err == nil {
			return nil
		}
		oneLine := strings.Join(strings.Fields(err.Error()), " ")
		progress.Say(ctx, "waiting for %s: %s", what, oneLine)
		if time.Since(loggedAt) > logInterval {
			slog.Info("waiting for "+what, "error", err)
			loggedAt = time.Now()
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%s has not let this Job in for %s: %w", what, limit, err)
		}
		if ctxErr := flow.Pause(ctx, retryInterval); ctxErr != nil {
			return fmt.Errorf("waiting for %s: %w", what, errors.Join(ctxErr, err))
		}
	}
}
