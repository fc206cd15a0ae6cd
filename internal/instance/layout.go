// Package instance looks after one PostgreSQL server from inside its Pod: it makes the data
// directory, and it is the first process around the server.
//
// It assumes no more of an image than PostgreSQL's programs on PATH, and an entry in /etc/passwd for
// the user that it runs as.
package instance

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/pgpod"
)

// Layout says where an instance's files and ports are.
type Layout struct {
	// Root is put before every path of package pgpod.
	Root string
	// Host is the address that both ports listen on. Empty means all.
	Host                     string
	PostgresPort, StatusPort int
}

// PodLayout is the layout in a Pod.
var PodLayout = Layout{Root: "/", PostgresPort: pgpod.PostgresPort, StatusPort: pgpod.StatusPort}

func (l Layout) path(elements ...string) string {
	return filepath.Join(l.Root, filepath.Join(elements...))
}

func (l Layout) tablespaceDir(name string) string { return l.path(pgpod.TablespaceMount(name), "data") }

func (l Layout) socketLock() string {
	return l.path(pgpod.SocketDir, ".s.PGSQL."+strconv.Itoa(l.PostgresPort)+".lock")
}

// input is what the hooks ask of the instance.
type input struct {
	spec     v1alpha1.ClusterSpec
	password string
	hash     string
}

// readInput may mix old and new files while the kubelet swaps them. The next read then differs again.
func (l Layout) readInput() (input, error) {
	var errs []error
	read := func(name string) []byte {
		content, err := os.ReadFile(l.path(pgpod.InputMount, name))
		errs = append(errs, err)
		return content
	}
	files := pgpod.Input{Spec: read(pgpod.SpecFile), Password: read(pgpod.PasswordFile), Cert: read(pgpod.CertFile), Key: read(pgpod.KeyFile)}
	if err := errors.Join(errs...); err != nil {
		return input{}, err
	}
	// Newer hooks may send fields that this manager does not know.
	var cluster v1alpha1.Cluster
	if err := json.Unmarshal(files.Spec, &cluster.Spec); err != nil {
		return input{}, fmt.Errorf("%s: %w", pgpod.SpecFile, err)
	}
	cluster.Default()
	return input{spec: cluster.Spec, password: string(files.Password), hash: files.Hash()}, nil
}
