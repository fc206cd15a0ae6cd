// Package barman keeps WAL and base backups in an object store, in barman-cloud's format.
//
// It runs the archiver for each piece of work. That uses the network, and reads or writes the files that it is told to.
// Besides scratch files, the package writes two of its own on the data volume, which say whose an archive is.
package barman

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// A segment of 16 MiB needs 140 kB/s to get through in this time.
const defaultLimit = 2 * time.Minute

// Store is one server's folder in an object store.
type Store struct {
	// Limit ends every call that takes longer, except those that move or delete whole base backups.
	Limit time.Duration

	layout postgres.Layout
	spec   *v1alpha1.ObjectStore
}

// Open fails unless the input directory has the store's credentials. Its ServerName must be set.
func Open(layout postgres.Layout, spec *v1alpha1.ObjectStore) (*Store, error) {
	for _, ref := range spec.SecretRefs() {
		if _, err := os.Stat(layout.InputFile(contract.SecretFile(ref))); err != nil {
			return nil, fmt.Errorf("reading the key %s of the Secret %s: %w", ref.Key, ref.Name, err)
		}
	}
	return &Store{Limit: defaultLimit, layout: layout, spec: spec}, nil
}

// Spec is what the store was opened with.
func (s *Store) Spec() *v1alpha1.ObjectStore { return s.spec }

// String is the folder's address, such as s3://backups/pg.
func (s *Store) String() string { return s.spec.Address() }

// Ping finds out whether the store answers and takes the credentials. Its bucket need not exist.
func (s *Store) Ping(ctx context.Context) error {
	_, err := ask(ctx, s, protocol.Ping, protocol.Nothing{})
	return err
}
