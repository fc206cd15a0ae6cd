package instance

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"strings"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/pgpod"
)

// A bad setting must not become an outage, now or at the next start. So the settings with which the
// server last ran are kept beside the data directory, and it falls back to them.

func (s *server) workingSettingsFile() string {
	return s.path(pgpod.DataMount, "statehook-settings.json")
}

// workingSettings is nil if none are recorded.
func (s *server) workingSettings() (settings *v1alpha1.PostgreSQL) {
	content, err := os.ReadFile(s.workingSettingsFile())
	if err != nil || json.Unmarshal(content, &settings) != nil {
		return nil
	}
	return settings
}

func (s *server) rememberSettings(settings v1alpha1.PostgreSQL) {
	s.settings = settings
	if reflect.DeepEqual(&settings, s.workingSettings()) {
		return
	}
	content, err := json.Marshal(settings)
	if err == nil {
		err = writeDurably(s.workingSettingsFile(), content)
	}
	if err != nil {
		slog.Warn("the working settings were not recorded", "error", err)
	}
}

// errRefused marks a verdict on the settings themselves. Any other failure is worth another try.
var errRefused = errors.New("spec.postgresql was refused, and the last settings that worked stay in use")

func refusal(cause error) error { return fmt.Errorf("%w: %w", errRefused, cause) }

// configure brings the server to run with the settings. It reloads if that is enough, and otherwise
// starts or restarts. After an error the server runs with its earlier settings, if it can run at all.
func (s *server) configure(ctx context.Context, settings v1alpha1.PostgreSQL) error {
	if s.running() {
		restart, err := s.try(ctx, settings)
		if err != nil {
			// The reload still picks up a new certificate.
			return errors.Join(err, s.writeConfig(s.settings), s.reload())
		}
		if !restart && maps.Equal(provenByStart(settings), provenByStart(s.settings)) {
			s.rememberSettings(settings)
			return s.reload()
		}
		slog.Info("restarting PostgreSQL for a parameter that needs it")
		if err := s.stop(); err != nil {
			return err
		}
	}
	err := s.startAndLogIn(ctx, settings)
	if err == nil {
		s.rememberSettings(settings)
		return nil
	}
	// With nothing to go back to, a bad parameter still must not cost the user's access rules.
	fallback := *cmp.Or(s.workingSettings(), &v1alpha1.PostgreSQL{PgHBA: settings.PgHBA})
	if ctx.Err() == nil && !reflect.DeepEqual(settings, fallback) && s.start(ctx, fallback) == nil {
		s.rememberSettings(fallback)
		return refusal(err)
	}
	return err
}

// startAndLogIn also fails for a server that runs, but lets nobody in.
func (s *server) startAndLogIn(ctx context.Context, settings v1alpha1.PostgreSQL) error {
	if err := s.start(ctx, settings); err != nil {
		return err
	}
	if err := s.ping(ctx); err != nil {
		return errors.Join(err, s.stop())
	}
	return nil
}

// provenByStart returns the parameters whose bad values a reload accepts. They fail the next start, or every login.
func provenByStart(settings v1alpha1.PostgreSQL) map[string]string {
	parameters := map[string]string{}
	for name, value := range settings.Parameters {
		if name = strings.ToLower(name); strings.HasPrefix(name, "ssl_") || strings.HasSuffix(name, "_preload_libraries") {
			parameters[name] = value
		}
	}
	return parameters
}

var complaint = regexp.MustCompile(`(?m)(?:LOG|DETAIL|HINT|FATAL):  (.*)$`)

// try writes the files, and has PostgreSQL read them without putting them to use.
func (s *server) try(ctx context.Context, settings v1alpha1.PostgreSQL) (needsRestart bool, err error) {
	if err := s.writeConfig(settings); err != nil {
		return false, err
	}
	if output, err := exec.CommandContext(ctx, "postgres", append([]string{"-C", "port"}, s.arguments()...)...).CombinedOutput(); err != nil {
		var complaints []string
		for _, match := range complaint.FindAllStringSubmatch(string(output), -1) {
			complaints = append(complaints, match[1])
		}
		return false, refusal(fmt.Errorf("%s (%w)", strings.Join(complaints, "; "), err))
	}
	// The user's lines start on the file's second.
	faults, err := s.query(ctx, "SELECT format('pg_hba[%s]: %s', line_number - 2, error) FROM pg_hba_file_rules WHERE error IS NOT NULL")
	if err != nil || len(faults) > 0 {
		return false, cmp.Or(err, refusal(errors.New(strings.Join(faults, "; "))))
	}
	// The values are valid, so one that cannot be applied is one that needs a restart.
	pending, err := s.query(ctx, "SELECT name FROM pg_file_settings WHERE error IS NOT NULL")
	return len(pending) > 0, err
}
