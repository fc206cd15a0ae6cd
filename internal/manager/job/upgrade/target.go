package upgrade

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// target is the data directory of the new version.
type target struct {
	*server
	// walDir is empty without a WAL volume.
	walDir string
	// installer is the role that initdb has made for the old data. That of a clone need not be postgres.
	installer string
	// initdbOptions make it match the old data, and initdbLines keep what initdb has chosen for that.
	initdbOptions []string
	initdbLines   []byte
	// settings are those that it has while the Job works on it.
	settings map[string]string
}

// origin is what the old data was made with. The names are those of pg_database, which differ between versions.
type origin struct {
	Installer string `json:"installer"`
	Encoding  string `json:"encodingname"`
	Collate   string `json:"datcollate"`
	CType     string `json:"datctype"`
	Provider  string `json:"datlocprovider"`
	Locale    string `json:"datlocale"`
	ICULocale string `json:"daticulocale"`
	ICURules  string `json:"daticurules"`
}

const describeOrigin = `SELECT to_json(r) FROM (
  SELECT *, pg_encoding_to_char(encoding) AS encodingname, pg_get_userbyid(10) AS installer
  FROM pg_database WHERE datname = 'template0') r`

// initdbLine matches the settings that initdb has chosen, and that change what queries return.
var initdbLine = regexp.MustCompile(`(?i)^\s*(datestyle|(log_)?timezone|lc_\w+|default_text_search_config)\s*=`)

// newTarget makes an empty data directory, and shows that the new version runs with the user's settings.
func (a attempt) newTarget(ctx context.Context, old *standby) (*target, error) {
	control, err := old.readControl(ctx)
	if err != nil {
		return nil, err
	}
	var made origin
	description, err := old.column(ctx, "postgres", describeOrigin)
	if err == nil {
		err = json.Unmarshal([]byte(description[0]), &made)
	}
	if err != nil {
		return nil, fmt.Errorf("asking the copy for its locale: %w", err)
	}
	t := &target{
		server:        newServer(a.layout, newPort, a.after.Bin, a.volumes.DataDir),
		walDir:        a.volumes.WALDir,
		installer:     made.Installer,
		initdbOptions: initdbOptions(made, control, a.To),
		settings:      a.layout.WALLimits(&a.input.Spec, control.SegmentSize()),
	}
	for line := range strings.Lines(string(old.initdbFile)) {
		if initdbLine.MatchString(line) {
			t.initdbLines = fmt.Appendln(t.initdbLines, strings.TrimSpace(line))
		}
	}
	if err := t.initialize(ctx); err != nil {
		return nil, err
	}
	if err := a.trySettings(ctx, t, old.alterSystem); err != nil {
		return nil, refusal(ctx, fmt.Errorf("PostgreSQL %d does not run with the settings of spec.postgresql and "+
			"ALTER SYSTEM: %w", a.To, err))
	}
	return t, t.configure(t.settings, isolation)
}

func initdbOptions(made origin, control postgres.Control, major int) []string {
	options := []string{
		"--username=" + made.Installer, "--encoding=" + made.Encoding,
		"--locale=C", "--lc-collate=" + made.Collate, "--lc-ctype=" + made.CType,
		fmt.Sprintf("--wal-segsize=%d", control.SegmentSize()>>20),
	}
	switch made.Provider {
	case "i":
		options = append(options, "--locale-provider=icu", "--icu-locale="+cmp.Or(made.Locale, made.ICULocale))
	case "b":
		options = append(options, "--locale-provider=builtin", "--builtin-locale="+made.Locale)
	}
	if made.ICURules != "" {
		options = append(options, "--icu-rules="+made.ICURules)
	}
	const firstWithChecksumsByDefault = 18
	if control["Data page checksum version"] != "0" {
		options = append(options, "--data-checksums")
	} else if major >= firstWithChecksumsByDefault {
		options = append(options, "--no-data-checksums")
	}
	return options
}

// initialize replaces whatever the directory holds with an empty database.
func (t *target) initialize(ctx context.Context) error {
	arguments := append([]string{"--pgdata=" + t.dataDir, "--auth=reject", "--no-sync"}, t.initdbOptions...)
	if t.walDir != "" {
		arguments = append(arguments, "--waldir="+t.walDir)
	}
	if err := errors.Join(os.RemoveAll(t.dataDir), os.RemoveAll(t.walDir)); err != nil {
		return err
	}
	if err := postgres.RunWithoutHugePages(ctx, "initdb", arguments...); err != nil {
		return refusal(ctx, fmt.Errorf("the new image cannot make a data directory like the old one: %w", err))
	}
	text, err := os.ReadFile(t.file("postgresql.conf"))
	if err != nil {
		return err
	}
	text = fmt.Appendf(text, "\n# These were chosen for the data before its upgrade.\n%s", t.initdbLines)
	if err := os.WriteFile(t.file("postgresql.conf"), text, 0o600); err != nil {
		return err
	}
	return t.configure(t.settings, isolation)
}

// trySettings starts the empty database as an instance would. It then notes the settings that a restore of the schema
// depends on. The others, such as a statement_timeout, could only get in pg_upgrade's way.
func (a attempt) trySettings(ctx context.Context, t *target, alterSystem []byte) error {
	if err := os.WriteFile(t.file(autoFile), alterSystem, 0o600); err != nil {
		return err
	}
	config := postgres.UserConfig(&a.input.Spec)
	config.Defaults = t.settings
	trial := &postgres.Server{Layout: t.Layout, DataDir: t.dataDir, Private: true}
	if err := trial.Start(ctx, config); err != nil {
		return err
	}
	if err := trial.Stop(); err != nil {
		return err
	}

	needed := []string{
		"shared_preload_libraries", "dynamic_library_path",
		"max_connections", "max_locks_per_transaction", "maintenance_work_mem",
	}
	const firstWithControlPath = 18
	if a.To >= firstWithControlPath {
		needed = append(needed, "extension_control_path")
	}
	for _, name := range needed {
		arguments := append([]string{"-C", name}, trial.Arguments()...)
		value, err := exec.CommandContext(ctx, "postgres", arguments...).Output()
		if err != nil {
			return fmt.Errorf("asking for %s: %w", name, err)
		}
		t.settings[name] = strings.TrimSpace(string(value))
	}
	return nil
}

// handToManager takes the Job's settings away, and makes the data a database of its own.
func (t *target) handToManager(alterSystem []byte) error {
	if err := os.WriteFile(t.file(autoFile), alterSystem, 0o600); err != nil {
		return fmt.Errorf("keeping what ALTER SYSTEM has set: %w", err)
	}
	return barman.StartLineage(t.dataDir)
}
