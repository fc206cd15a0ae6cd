package bootstrap

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/flow"
	"github.com/statehook/statehook/internal/pgpod"
	"github.com/statehook/statehook/internal/pgtext"
	"github.com/statehook/statehook/internal/postgres"
	"github.com/statehook/statehook/internal/progress"
)

const (
	retryInterval = 250 * time.Millisecond
	// An external server that stays away for longer fails the attempt, so that the Job shows it.
	sourcePatience = time.Minute
)

// source is a running server. It is reached through PostgreSQL's own programs, which know every
// connection parameter that a user may give.
type source struct {
	conninfo string
	env      []string
}

// awaitExternal returns an entry of spec.externalClusters, once its server answers.
func (j *job) awaitExternal(ctx context.Context, name string) (source, error) {
	external := j.spec.ExternalCluster(name)
	if external == nil {
		return source{}, fmt.Errorf("spec.externalClusters has no %s", name)
	}
	parameters := map[string]string{"dbname": "postgres", "connect_timeout": "5", "application_name": j.Instance}
	maps.Copy(parameters, external.ConnectionParameters)
	for key, ref := range map[string]*v1alpha1.KeyRef{"sslcert": external.SSLCert, "sslkey": external.SSLKey, "sslrootcert": external.SSLRootCert} {
		if ref != nil {
			parameters[key] = j.InputFile(pgpod.SecretFile(*ref))
		}
	}
	s := source{conninfo: pgtext.ConnInfo(parameters), env: postgres.DroppedClientDemands()}
	if external.Password != nil {
		if password := strings.TrimRight(string(j.files[pgpod.SecretFile(*external.Password)]), "\r\n"); password != "" {
			s.env = append(s.env, "PGPASSWORD="+password)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, sourcePatience)
	defer cancel()
	return s, await(ctx, "the external cluster "+name, func() error {
		if output, err := s.command(ctx, "pg_isready").CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, bytes.TrimSpace(output))
		}
		return nil
	})
}

// await tries until it succeeds or ctx ends. It logs a reason only now and then.
func await(ctx context.Context, what string, try func() error) error {
	progress.Say(ctx, "waiting for %s", what)
	var logged time.Time
	for {
		err := try()
		if err == nil {
			return nil
		}
		if time.Since(logged) > 10*time.Second {
			slog.Info("waiting for "+what, "error", err)
			logged = time.Now()
		}
		if flow.Pause(ctx, retryInterval) != nil {
			return fmt.Errorf("%s does not answer: %w", what, err)
		}
	}
}

// with overrides a connection parameter. libpq takes the last one of a name.
func (s source) with(key, value string) source {
	s.conninfo += " " + pgtext.ConnInfo(map[string]string{key: value})
	return s
}

func (s source) command(ctx context.Context, program string, arguments ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, append([]string{"--dbname=" + s.conninfo}, arguments...)...)
	cmd.Env = append(os.Environ(), s.env...)
	return cmd
}

// query reads rows into a slice of structs, whose fields are named like the columns.
func (s source) query(ctx context.Context, rows any, query string) error {
	var stderr bytes.Buffer
	cmd := s.with("client_encoding", "UTF8").command(ctx, "psql", "--no-password", "--no-psqlrc", "--quiet", "--no-align", "--tuples-only",
		"--command=SET search_path = pg_catalog", "--command=SELECT coalesce(json_agg(r), '[]') FROM ("+query+") r")
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("the source: %w: %s", err, bytes.TrimSpace(stderr.Bytes()))
	}
	return json.Unmarshal(output, rows)
}
