package postgres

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
	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
)

// Superuser is the role that initdb makes.
const Superuser = contract.Superuser

// MaintenanceDatabase is made by initdb too. All that is about the whole server runs there.
const MaintenanceDatabase = "postgres"

// Config is what goes into postgresql.conf, pg_hba.conf and pg_ident.conf.
type Config struct {
	// Parameters, HBA, Ident and LDAP are the user's.
	Parameters map[string]string `json:"parameters,omitempty"`
	HBA        []string          `json:"pg_hba,omitempty"`
	Ident      []string          `json:"pg_ident,omitempty"`
	LDAP       *v1alpha1.LDAP    `json:"ldap,omitempty"`
	// Files hold what those refer to: the password for LDAP, and the addresses of Pods.
	Files contract.Input `json:"-"`
	// HasPoolers lets [contract.PoolerRole] in.
	HasPoolers bool `json:"-"`
	// Defaults give way to the user's parameters, and Managed ones override them.
	Defaults map[string]string `json:"-"`
	Managed  map[string]string `json:"-"`
}

// The files are in scratch space, so that a full data volume cannot keep them from being written.
func (l Layout) configFile() string { return l.Path(contract.ScratchMount, "postgresql.conf") }
func (l Layout) hbaFile() string    { return l.Path(contract.ScratchMount, "pg_hba.conf") }
func (l Layout) identFile() string  { return l.Path(contract.ScratchMount, "pg_ident.conf") }

// Users may override these.
var defaultParameters = map[string]string{
	// Replicas and pg_rewind rely on these two, which need a restart to change.
	"wal_level":     "logical",
	"wal_log_hints": "on",

	"password_encryption":         "scram-sha-256",
	"archive_timeout":             "5min",
	"wal_sender_timeout":          "5s",
	"wal_receiver_timeout":        "5s",
	"wal_retrieve_retry_interval": "1s",
	"max_wal_senders":             "40",
	"max_replication_slots":       "40",
}

// WriteConfig writes the files, which a running server reads at its next [Server.Reload].
func (s *Server) WriteConfig(config Config) error {
	// initdb's own file holds what it found out about the machine, such as the time zone.
	text := fmt.Appendf(nil, "include %s\n", pgtext.ConfValue(s.DataDir+"/postgresql.conf"))
	// Of two lines for one parameter, PostgreSQL takes the later one.
	layers := []map[string]string{
		defaultParameters,
		s.hugePageParameters(),
		config.Defaults,
		config.Parameters,
		s.extensionParameters(config),
		config.Managed,
	}
	for _, parameters := range layers {
		for _, name := range slices.Sorted(maps.Keys(parameters)) {
			text = fmt.Appendf(text, "%s = %s\n", strings.ToLower(name), pgtext.ConfValue(parameters[name]))
		}
	}
	return errors.Join(
		os.MkdirAll(s.Path(contract.SocketDir), 0o700),
		replaceFile(s.configFile(), text),
		s.writeAccessFiles(config))
}

// replaceFile never shows a part of the file to a reload that somebody else has asked for.
func replaceFile(path string, content []byte) error {
	if err := os.WriteFile(path+disk.Partial, content, 0o600); err != nil {
		return err
	}
	return os.Rename(path+disk.Partial, path)
}

// Arguments hold what the manager relies on. Not even ALTER SYSTEM overrides the command line.
func (s *Server) Arguments() []string {
	fixed := map[string]string{
		"config_file":             s.configFile(),
		"data_directory":          s.DataDir,
		"hba_file":                s.hbaFile(),
		"ident_file":              s.identFile(),
		"cluster_name":            s.Instance,
		"hot_standby":             "on",
		"listen_addresses":        "",
		"port":                    strconv.Itoa(s.PostgresPort),
		"unix_socket_directories": s.Path(contract.SocketDir),
		"logging_collector":       "off",
		"log_destination":         "stderr",
		"log_line_prefix":         logLinePrefix,
	}
	if s.Private {
		// Start then returns only after the replay, which no limit of the WAL's writer can pause.
		fixed["hot_standby"] = "off"
	} else {
		fixed["listen_addresses"] = cmp.Or(s.Host, "*")
		fixed["ssl"] = "on"
		fixed["ssl_ca_file"] = s.InputFile(contract.CAFile)
		fixed["ssl_cert_file"] = s.InputFile(contract.CertFile)
		fixed["ssl_key_file"] = s.InputFile(contract.KeyFile)
	}
	if s.Private && hugePagesAreDenied() {
		// The user's parameters and those of a copied data directory are meant for an instance, which may have some.
		fixed["huge_pages"] = "off"
	}
	arguments := []string{"-D", s.DataDir}
	for _, name := range slices.Sorted(maps.Keys(fixed)) {
		arguments = append(arguments, "-c", name+"="+fixed[name])
	}
	return arguments
}

// PeerConnInfo reaches another instance of the Cluster, as [contract.ReplicationRole]. Pods have no
// name in the certificate, but only the Cluster's servers have one from its authority.
func (l Layout) PeerConnInfo(host string) string {
	return pgtext.ConnInfo(map[string]string{
		"host":             host,
		"port":             strconv.Itoa(l.PostgresPort),
		"user":             contract.ReplicationRole,
		"dbname":           MaintenanceDatabase,
		"application_name": l.Instance,
		"connect_timeout":  "5",
		"sslmode":          "verify-ca",
		"sslrootcert":      l.serverAuthorityFile(),
		"sslcert":          l.InputFile(contract.ReplicationCertFile),
		"sslkey":           l.InputFile(contract.ReplicationKeyFile),
	})
}
