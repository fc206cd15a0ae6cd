package settings

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"

	"github.com/statehook/statehook/internal/manager/postgres"
)

// try writes the files, and has PostgreSQL read them without putting them to use.
func try(ctx context.Context, server *postgres.Server, config postgres.Config) (needsRestart bool, err error) {
	// This is no verdict on the settings, since the Secret can be mended.
	if _, err := config.BindPassword(); err != nil {
		return false, err
	}
	if err := server.WriteConfig(config); err != nil {
		return false, err
	}
	if err := checkParameters(ctx, server); err != nil {
		return false, err
	}
	if err := checkAccessRules(ctx, server, config); err != nil {
		return false, err
	}
	if err := checkUserMaps(ctx, server, config); err != nil {
		return false, err
	}
	// The values are valid, so one that cannot be applied is one that needs a restart.
	pending, err := server.Query(ctx, "SELECT name FROM pg_file_settings WHERE error IS NOT NULL")
	return len(pending) > 0, err
}

var complaint = regexp.MustCompile(`(?m)(?:LOG|DETAIL|HINT|FATAL):  (.*)$`)

// checkParameters runs "postgres -C", which reads the whole file to print one parameter.
func checkParameters(ctx context.Context, server *postgres.Server) error {
	arguments := append([]string{"-C", "port"}, server.Arguments()...)
	output, err := exec.CommandContext(ctx, "postgres", arguments...).CombinedOutput()
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	if exit, hasRun := errors.AsType[*exec.ExitError](err); !hasRun || !exit.Exited() {
		// A program that could not start, or was killed, has given no verdict.
		return fmt.Errorf("trying the parameters: %w", err)
	}
	var complaints []string
	for _, match := range complaint.FindAllStringSubmatch(string(output), -1) {
		complaints = append(complaints, match[1])
	}
	return refusal(fmt.Errorf("%s (%w)", strings.Join(complaints, "; "), err))
}

// provenOnlyByStart returns the parameters whose bad values a reload accepts. They fail the next start, or every login.
func provenOnlyByStart(config postgres.Config) map[string]string {
	parameters := map[string]string{}
	for written, value := range config.Parameters {
		name := strings.ToLower(written)
		if strings.HasPrefix(name, "ssl_") || strings.HasSuffix(name, "_preload_libraries") {
			parameters[name] = value
		}
	}
	return parameters
}
