package pooler

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/statehook/statehook/internal/contract"
)

// The files that the manager makes, beside its copies of the input's certificates.
const (
	iniFile   = "pgbouncer.ini"
	hbaFile   = "pg_hba.conf"
	usersFile = "userlist.txt"
)

// consoleName is both the database and the user of PgBouncer's console.
const consoleName = "pgbouncer"

// Users may override these.
var defaultParameters = map[string]string{
	"client_tls_sslmode": "prefer",
	// The Cluster's certificate may be a user's, without the Service's name. And no Pod's address is in it.
	"server_tls_sslmode": "verify-ca",
	// After one failed connection, PgBouncer turns all queries away for this long.
	"server_login_retry": "1",
	"log_stats":          "0",
}

// config is all that goes into PgBouncer's files.
type config struct {
	pod   Pod
	input *input
	// hosts take the place of the Cluster's Service, if there are any.
	hosts []string
	// password is that of the role that looks passwords up.
	password string
	// dir takes the files.
	dir string
	// isTrial keeps PgBouncer off the network, with its socket in dir.
	isTrial bool
}

func (c config) path(file string) string { return filepath.Join(c.dir, file) }

func (c config) write() error {
	ini, iniErr := c.ini()
	hba, hbaErr := c.hba()
	users, usersErr := lines(quoteUser(c.input.LookupUser) + " " + quoteUser(c.password))
	if err := errors.Join(iniErr, hbaErr, usersErr, os.MkdirAll(c.dir, 0o700)); err != nil {
		return err
	}
	files := contract.Input{iniFile: ini, hbaFile: hba, usersFile: users}
	for _, name := range []string{
		contract.CertFile, contract.KeyFile, contract.CAFile, contract.ServerCAFile,
		contract.LookupCertFile, contract.LookupKeyFile,
	} {
		files[name] = c.input.files[name]
	}
	for name, content := range files {
		if err := os.WriteFile(c.path(name), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (c config) ini() ([]byte, error) {
	parameters := maps.Clone(defaultParameters)
	maps.Copy(parameters, c.pod.StartParameters)
	maps.Copy(parameters, c.input.Parameters)
	maps.Copy(parameters, c.fixedParameters())

	host := cmp.Or(strings.Join(c.hosts, ","), c.input.Host)
	text := []string{"[databases]", fmt.Sprintf("* = host=%s port=%d", host, c.pod.ServerPort), "[pgbouncer]"}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		// A value is the rest of its line. There are no quotes and no escapes.
		text = append(text, name+" = "+strings.TrimSpace(parameters[name]))
	}
	return lines(text...)
}

// fixedParameters are what the manager relies on.
func (c config) fixedParameters() map[string]string {
	fixed := map[string]string{
		"listen_addr":     cmp.Or(c.pod.Address, "*"),
		"listen_port":     strconv.Itoa(c.pod.Port),
		"unix_socket_dir": c.pod.RunDir,
		"pool_mode":       c.input.PoolMode,

		// A user's auth_type becomes the last rule, so that the first ones always hold.
		"auth_type":     "hba",
		"auth_hba_file": c.path(hbaFile),
		"auth_file":     c.path(usersFile),
		"auth_user":     c.input.LookupUser,
		"auth_query":    c.input.LookupQuery,
		"auth_dbname":   "postgres",

		"client_tls_cert_file": c.path(contract.CertFile),
		"client_tls_key_file":  c.path(contract.KeyFile),
		"client_tls_ca_file":   c.path(contract.CAFile),
		"server_tls_ca_file":   c.path(contract.ServerCAFile),

		// Common drivers send these two.
		"ignore_startup_parameters": strings.TrimSuffix(
			"extra_float_digits,options,"+strings.TrimSpace(c.input.Parameters["ignore_startup_parameters"]), ","),
	}
	if c.input.files[contract.LookupCertFile] != nil {
		fixed["server_tls_cert_file"] = c.path(contract.LookupCertFile)
		fixed["server_tls_key_file"] = c.path(contract.LookupKeyFile)
	}
	if c.isTrial {
		fixed["listen_addr"] = ""
		fixed["unix_socket_dir"] = c.dir
	}
	return fixed
}

func (c config) hba() ([]byte, error) {
	forAnyAddress := func(start, method string) []string {
		return []string{start + " 0.0.0.0/0 " + method, start + " ::/0 " + method}
	}
	// md5 stands for SCRAM wherever the role's hash is of that kind.
	method := c.input.Parameters["auth_type"]
	method = cmp.Or(map[string]string{"": "md5", "hba": "md5", "plain": "password"}[method], method)
	return lines(slices.Concat(
		// Only this container reaches the socket. The console lets its user in without a rule.
		[]string{"local postgres all password"},
		forAnyAddress("host "+consoleName+" all", "reject"),
		// PgBouncer has this role's certificate, so a client that got in as the role could read the hashes.
		forAnyAddress("host all "+contract.PoolerRole, "reject"),
		c.input.HBA,
		forAnyAddress("host all all", method))...)
}

// lines refuses text that would become a line of its own. The hooks have refused it before.
func lines(texts ...string) ([]byte, error) {
	var file []byte
	for _, text := range texts {
		text = strings.TrimSpace(text)
		if strings.ContainsAny(text, "\r\n\x00") {
			return nil, errors.New("a setting has a line break")
		}
		file = fmt.Appendln(file, text)
	}
	return file, nil
}

// quoteUser quotes a field of the users' file.
func quoteUser(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }
