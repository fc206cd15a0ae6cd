package instance

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/pgpod"
	"github.com/statehook/statehook/internal/pgtext"
)

const superuser = "postgres"

// The files are in scratch space, so that a full data volume cannot keep them from being written.
func (s *server) configFile() string { return s.path(pgpod.ScratchMount, "postgresql.conf") }
func (s *server) hbaFile() string    { return s.path(pgpod.ScratchMount, "pg_hba.conf") }

// Users may override these. Replicas and pg_rewind rely on the first two, which need a restart to change.
var defaultParameters = map[string]string{"wal_level": "logical", "wal_log_hints": "on", "password_encryption": "scram-sha-256"}

func (s *server) writeConfig(settings v1alpha1.PostgreSQL) error {
	// initdb's own file holds what it found out about the machine, such as the time zone.
	config := fmt.Appendf(nil, "include %s\n", pgtext.ConfValue(s.dataDir+"/postgresql.conf"))
	for _, parameters := range []map[string]string{defaultParameters, settings.Parameters} {
		for _, name := range slices.Sorted(maps.Keys(parameters)) {
			config = fmt.Appendf(config, "%s = %s\n", strings.ToLower(name), pgtext.ConfValue(parameters[name]))
		}
	}
	// Only this container reaches the socket. The superuser has no password, so it cannot log in otherwise.
	rules := slices.Concat([]string{"local all " + superuser + " trust"}, settings.PgHBA, []string{"host all all all scram-sha-256", ""})
	return errors.Join(
		os.MkdirAll(s.path(pgpod.SocketDir), 0o700),
		os.WriteFile(s.configFile(), config, 0o600),
		os.WriteFile(s.hbaFile(), []byte(strings.Join(rules, "\n")), 0o600))
}

// arguments hold what the manager relies on. Not even ALTER SYSTEM overrides the command line.
func (s *server) arguments() []string {
	fixed := map[string]string{
		"config_file":             s.configFile(),
		"data_directory":          s.dataDir,
		"hba_file":                s.hbaFile(),
		"ident_file":              s.dataDir + "/pg_ident.conf",
		"listen_addresses":        "",
		"port":                    strconv.Itoa(s.PostgresPort),
		"unix_socket_directories": s.path(pgpod.SocketDir),
		"logging_collector":       "off",
		"log_destination":         "stderr",
		"log_line_prefix":         logLinePrefix,
	}
	if !s.private {
		fixed["listen_addresses"] = cmp.Or(s.Host, "*")
		fixed["ssl"] = "on"
		fixed["ssl_cert_file"] = s.path(pgpod.InputMount, pgpod.CertFile)
		fixed["ssl_key_file"] = s.path(pgpod.InputMount, pgpod.KeyFile)
	}
	arguments := []string{"-D", s.dataDir}
	for _, name := range slices.Sorted(maps.Keys(fixed)) {
		arguments = append(arguments, "-c", name+"="+fixed[name])
	}
	return arguments
}
