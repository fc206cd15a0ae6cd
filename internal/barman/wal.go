package barman

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

var (
	// ErrNoSuchWAL means that the store answered, and does not have the file.
	ErrNoSuchWAL = errors.New("the archive has no such file")
	// ErrNotEmpty means that the folder holds WAL.
	ErrNotEmpty = errors.New("already holds another database's WAL; choose another serverName or destinationPath in spec.backup.barmanObjectStore")
)

// upload overwrites a file of the same name, and makes the bucket if there is none.
func (s *Store) upload(ctx context.Context, path string) error {
	_, err := s.run(ctx, "wal-archive", uploadOptions(s.spec.WAL), path)
	return err
}

var errNoBucket = errors.New("the bucket does not exist")

// RestoreWAL downloads one file of the archive.
func (s *Store) RestoreWAL(ctx context.Context, name, destination string) error {
	_, err := s.run(ctx, "wal-restore", nil, name, destination)
	// An absent file and an absent bucket share an exit code, but only the bucket is logged as an error.
	switch complaints, ok := declined(err); {
	case ok && !strings.Contains(complaints, "ERROR"):
		return ErrNoSuchWAL
	case ok && strings.Contains(complaints, "Bucket "):
		return fmt.Errorf("%s: %w", s, errNoBucket)
	}
	return err
}

// CheckEmpty passes if the folder holds no WAL.
func (s *Store) CheckEmpty(ctx context.Context) error {
	_, err := s.run(ctx, "check-wal-archive", nil)
	if _, ok := declined(err); ok {
		return fmt.Errorf("%s %w", s, ErrNotEmpty)
	}
	return err
}
