package barman

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
)

// exitError is the failure of a program that has run.
type exitError struct {
	program string
	code    int
	stderr  string
}

// Error has the first line that was logged as an error, or else the last line.
func (e *exitError) Error() string {
	lines := strings.Split(e.stderr, "\n")
	cause := lines[len(lines)-1]
	for _, line := range lines {
		// The time and the process number before the message would make each repetition look like news.
		if _, message, found := strings.Cut(line, "ERROR: "); found {
			cause = message
			break
		}
	}
	return fmt.Sprintf("%s exited with code %d: %s", e.program, e.code, cause)
}

// These take as long as the database is large. Their S3 client gives up on a store that stays silent.
var unlimitedCommands = []string{"backup", "restore", "backup-delete"}

// run returns the output of barman-cloud-COMMAND.
func (s *Store) run(ctx context.Context, command string, options []string, operands ...string) ([]byte, error) {
	program := "barman-cloud-" + command
	limit := s.Limit
	if slices.Contains(unlimitedCommands, command) {
		limit = math.MaxInt64
	}
	commandLine := slices.Concat(
		[]string{program, "--cloud-provider=aws-s3"},
		option("endpoint-url", s.spec.EndpointURL),
		options,
		[]string{"--", s.spec.DestinationPath, s.spec.ServerName},
		operands,
	)
	return s.execute(ctx, program, limit, commandLine)
}

// execute runs a command with the store's credentials. The name stands for it in errors and in the log.
func (s *Store) execute(ctx context.Context, name string, limit time.Duration, command []string) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("%s has not answered within %s", s, limit))
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = s.env
	cmd.Stderr = &stderr
	// Upload workers may outlive a killed parent, and keep its pipes open.
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	complaints := strings.TrimSpace(stderr.String())
	for line := range strings.Lines(complaints) {
		slog.Info(strings.TrimSpace(line), "logger", name)
	}
	var exit *exec.ExitError
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, fmt.Errorf("%s: %w", name, context.Cause(ctx))
	case errors.As(err, &exit):
		return nil, &exitError{program: name, code: exit.ExitCode(), stderr: complaints}
	case errors.Is(err, exec.ErrNotFound):
		return nil, errNotInstalled(command[0])
	}
	return output, err
}

func errNotInstalled(program string) error {
	return fmt.Errorf("the image has no %s; use one with barman-cloud", program)
}

// option is absent for an empty value.
func option(name, value string) []string {
	if value == "" {
		return nil
	}
	return []string{"--" + name + "=" + value}
}

func uploadOptions(settings v1alpha1.WALStoreSettings) []string {
	options := option("encryption", settings.Encryption)
	if settings.Compression != "" {
		options = append(options, "--"+settings.Compression)
	}
	return options
}
