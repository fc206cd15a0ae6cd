package barman

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/disk"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// An archive must have one writer. So its first upload is the owner file, which holds the database's identity, and
// every instance compares that with its own before it trusts or changes the archive. Once the archive records its
// writers, as writers.go describes, the last of those counts instead.
const (
	// ownerFile has this name because barman-cloud stores only what is named like WAL and never deletes a history
	// file, and PostgreSQL has no timeline 0.
	ownerFile = "00000000.history"
	// LineageFile holds a random text, which is the identity together with the system identifier. That alone would not
	// do: a clone keeps it, and then writes other WAL under the same names. The file is inside the data directory, so
	// that replicas inherit it.
	LineageFile = "statehook.lineage"
	// claimFile is on the data volume. It remembers the last claim that has passed, in case the marks are deleted.
	claimFile = "statehook-archive"
)

// StartLineage makes a data directory a database of its own, which cannot write to its source's archive.
func StartLineage(dataDir string) error {
	if err := disk.Write(filepath.Join(dataDir, LineageFile), []byte(rand.Text())); err != nil {
		return fmt.Errorf("giving the database an identity of its own: %w", err)
	}
	return nil
}

// ContinueLineage gives restored data the identity of the archive's writer, whose place it is to take.
func ContinueLineage(ctx context.Context, dataDir, identity string) error {
	_, lineage, _ := strings.Cut(strings.TrimSuffix(identity, "\n"), " lineage ")
	if err := disk.Write(filepath.Join(dataDir, LineageFile), []byte(lineage)); err != nil {
		return fmt.Errorf("giving the database its identity: %w", err)
	}
	own, err := IdentityOf(ctx, dataDir)
	if err == nil && own != identity {
		return contract.HopelessError{Err: errors.New("the backup is of another database than the archive")}
	}
	return err
}

// Identity is a line that a history file would take for a comment.
func Identity(system, lineage string) string {
	return fmt.Sprintf("# system %s lineage %s\n", system, lineage)
}

// IdentityOf returns that of a data directory.
func IdentityOf(ctx context.Context, dataDir string) (string, error) {
	lineage, err := os.ReadFile(filepath.Join(dataDir, LineageFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("reading the database's identity: %w", err)
	}
	control, err := postgres.ReadControl(ctx, dataDir)
	if err != nil {
		return "", err
	}
	return Identity(control.System(), string(lineage)), nil
}

func (s *Store) identity(ctx context.Context) (string, error) {
	return IdentityOf(ctx, s.layout.Path(contract.DataDir))
}

// WritersIdentity is that of the database which may write to the archive now. It is "" if there is none.
func (s *Store) WritersIdentity(ctx context.Context) (string, error) {
	writer, err := s.PresentWriter(ctx)
	if err != nil || writer.Number != 0 {
		return writer.Identity, err
	}
	owner, err := s.ReadWAL(ctx, ownerFile)
	if err != nil && !errors.Is(err, ErrNoSuchWAL) && !errors.Is(err, errNoBucket) {
		return "", fmt.Errorf("reading whose archive %s is: %w", s, err)
	}
	return string(owner), nil
}

// Claim passes if the Pod's instance may write to the archive. It makes an empty folder that of the Pod's database,
// records a generation that has begun to serve, and answers the Clusters that ask whether the archive is in use.
func (s *Store) Claim(ctx context.Context, generation contract.Generation) error {
	identity, err := s.identity(ctx)
	if err != nil {
		return err
	}
	notes, err := s.ListNotes(ctx)
	if err != nil {
		return err
	}
	present, err := s.presentWriter(ctx, notes)
	if err != nil {
		return err
	}
	own := Writer{Identity: identity, FirstTimeline: generation.FirstTimeline, ServesSince: generation.ServesSince}
	switch {
	case present.Number == 0:
		err = s.becomeFirstWriter(ctx, own)
	case present.Identity != identity && s.hasClaimed(identity):
		return fmt.Errorf("%s was taken over by another Cluster, which was recovered from it; "+
			"to keep this one, choose another serverName, and take a Backup", s)
	case present.Identity != identity:
		return fmt.Errorf("%s %w", s, ErrNotEmpty)
	case present.FirstTimeline > own.FirstTimeline:
		return fmt.Errorf("%s has passed to the instances of a later restore in place", s)
	case present.FirstTimeline < own.FirstTimeline:
		err = s.addWriter(ctx, present, own)
	}
	if errors.Is(err, ErrNoteExists) {
		// Most likely another instance of this Cluster was quicker. The listing is newer now.
		return s.confirmWriter(ctx, own)
	}
	if err != nil {
		return err
	}
	s.rememberClaim(identity)
	return s.answerQuestions(ctx, notes)
}

func (s *Store) confirmWriter(ctx context.Context, own Writer) error {
	present, err := s.PresentWriter(ctx)
	if err == nil && (present.Identity != own.Identity || present.FirstTimeline != own.FirstTimeline) {
		return fmt.Errorf("%s %w", s, ErrNotEmpty)
	}
	return err
}

// becomeFirstWriter is for a new folder, for one of release 0.1.0, and for one whose notes were deleted.
func (s *Store) becomeFirstWriter(ctx context.Context, own Writer) error {
	if !s.hasClaimed(own.Identity) {
		if err := s.claim(ctx, own.Identity); err != nil {
			return err
		}
	}
	return s.addWriter(ctx, Writer{}, own)
}

func (s *Store) hasClaimed(identity string) bool {
	lastClaim, _ := os.ReadFile(s.layout.Path(contract.DataMount, claimFile))
	return string(lastClaim) == identity+s.String()
}

func (s *Store) rememberClaim(identity string) {
	if s.hasClaimed(identity) {
		return
	}
	if err := disk.Write(s.layout.Path(contract.DataMount, claimFile), []byte(identity+s.String())); err != nil {
		// Archiving is what frees a full volume, so it goes on.
		slog.Warn("the claim of the archive was not remembered", "error", err)
	}
}

// claim passes for a folder that has this identity, and gives it to an empty one.
func (s *Store) claim(ctx context.Context, identity string) error {
	owner, err := s.ReadWAL(ctx, ownerFile)
	switch {
	case err == nil && string(owner) == identity:
		return nil
	case err == nil:
		return fmt.Errorf("%s %w", s, ErrNotEmpty)
	case !errors.Is(err, ErrNoSuchWAL) && !errors.Is(err, errNoBucket):
		return err
	}
	if err := s.CheckEmpty(ctx); err != nil {
		return err
	}
	return s.uploadOwnerFile(ctx, identity)
}

func (s *Store) restoreOwnerFile(ctx context.Context) error {
	identity, err := s.identity(ctx)
	if err != nil {
		return err
	}
	return s.uploadOwnerFile(ctx, identity)
}

func (s *Store) uploadOwnerFile(ctx context.Context, identity string) error {
	return s.withScratchFile(ownerFile, func(file string) error {
		if err := os.WriteFile(file, []byte(identity), 0o600); err != nil {
			return fmt.Errorf("writing the archive's owner file: %w", err)
		}
		return s.Upload(ctx, file)
	})
}
