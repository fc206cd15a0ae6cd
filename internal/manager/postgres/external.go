package postgres

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/usertext"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
)

// ExternalParameters are libpq's parameters for an entry of spec.externalClusters. They hold no secret, but name
// files that have the same path in every instance. So they may be stored, and need not change with a password or a
// certificate. [Layout.WritePassfile] must have been called before they are used.
func (l Layout) ExternalParameters(external *v1alpha1.ExternalCluster) map[string]string {
	parameters := map[string]string{
		"dbname":          MaintenanceDatabase,
		"connect_timeout": "5",
		// These end a connection to a machine that is gone within a minute, and not after two hours.
		"keepalives_idle":     "30",
		"keepalives_interval": "10",
		"keepalives_count":    "3",
	}
	maps.Copy(parameters, external.ConnectionParameters)
	files := map[string]*v1alpha1.KeyRef{
		"sslcert":     external.SSLCert,
		"sslkey":      external.SSLKey,
		"sslrootcert": external.SSLRootCert,
	}
	for key, ref := range files {
		if ref != nil {
			parameters[key] = l.InputFile(contract.SecretFile(*ref))
		}
	}
	if external.Password != nil {
		parameters["passfile"] = l.Passfile(external.Name)
		// Without this, a PGPASSWORD in spec.env would take the file's place.
		parameters["password"] = ""
	}
	return parameters
}

// Passfile has the password of an external cluster. It is a copy, because libpq ignores a file that its group can read.
func (l Layout) Passfile(external string) string {
	return l.Path(contract.ScratchMount, "passfiles", external+".pgpass")
}

var (
	passfileEscapes = strings.NewReplacer(`\`, `\\`, `:`, `\:`)
	// passfileLock lets the supervisor and a chore write the same file.
	passfileLock sync.Mutex
)

// WritePassfile brings an external cluster's [Layout.Passfile] up to date. libpq reads it for each new connection.
// Without a password among the files, it does nothing.
func (l Layout) WritePassfile(external *v1alpha1.ExternalCluster, files contract.Input) error {
	if external.Password == nil || len(files[contract.SecretFile(*external.Password)]) == 0 {
		return nil
	}
	password := usertext.Line(files[contract.SecretFile(*external.Password)])
	if strings.ContainsAny(password, "\r\n\x00") {
		return fmt.Errorf("the key %s of Secret %s must be one line", external.Password.Key, external.Password.Name)
	}
	content := []byte("*:*:*:*:" + passfileEscapes.Replace(password) + "\n")

	passfileLock.Lock()
	defer passfileLock.Unlock()
	path := l.Passfile(external.Name)
	if stored, err := os.ReadFile(path); err == nil && bytes.Equal(stored, content) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return fmt.Errorf("storing the password of the external cluster %s: %w", external.Name, err)
	}
	if err := disk.Write(path, content); err != nil {
		return fmt.Errorf("storing the password of the external cluster %s: %w", external.Name, err)
	}
	return nil
}
