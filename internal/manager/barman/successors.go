package barman

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/statehook/statehook/internal/contract"
)

// successorNotes name the folders in which an archive may have gone on after a major upgrade. Such a note is written
// before the upgrade, which may then fail. Only the writers of that folder tell whether it has ever served.
const successorNotes = "successors/"

// maxChoices is how many folders an upgrade to one version tries.
const maxChoices = 99

// Sibling is another server's folder in the same store.
func (s *Store) Sibling(serverName string) *Store {
	spec := *s.spec
	spec.ServerName = serverName
	return &Store{Limit: s.Limit, layout: s.layout, spec: &spec}
}

// ChooseSuccessor returns an unused folder for the database after an upgrade, and notes that in this one.
func (s *Store) ChooseSuccessor(ctx context.Context, major int) (*Store, error) {
	for choice := 1; choice <= maxChoices; choice++ {
		next := s.Sibling(contract.UpgradedArchive(s.spec.ServerName, major, choice))
		isUsed, err := next.isUsed(ctx)
		if err != nil {
			return nil, fmt.Errorf("looking into %s, where the archive is to go on: %w", next, err)
		}
		if isUsed {
			continue
		}
		// Keys that may write only below the present folder must show before the upgrade, and not after it.
		if err := next.requireWritable(ctx); err != nil {
			return nil, fmt.Errorf("writing to %s, where the archive is to go on: %w", next, err)
		}
		err = s.CreateNote(ctx, successorNotes+next.spec.ServerName, []byte("\n"))
		if err != nil && !errors.Is(err, ErrNoteExists) {
			return nil, fmt.Errorf("noting in %s where the archive is to go on: %w", s, err)
		}
		return next, nil
	}
	first := contract.UpgradedArchive(s.spec.ServerName, major, 1)
	return nil, contract.HopelessError{
		Err: fmt.Errorf("the store has %d archives named like %s; delete some", maxChoices, first),
	}
}

func (s *Store) isUsed(ctx context.Context) (bool, error) {
	writer, err := s.PresentWriter(ctx)
	if err != nil || writer.Number != 0 {
		return true, err
	}
	err = s.CheckEmpty(ctx)
	if errors.Is(err, ErrNotEmpty) {
		return true, nil
	}
	return false, err
}

func (s *Store) requireWritable(ctx context.Context) error {
	err := s.CreateNote(ctx, "reserved", []byte("\n"))
	if errors.Is(err, ErrNoteExists) {
		return nil
	}
	return err
}

// LastToServe returns the folder whose data has served last, of this one and of those in which it has gone on. A major
// version other than 0 leaves out the successors of any other version.
func (s *Store) LastToServe(ctx context.Context, major int) (*Store, error) {
	family, err := s.withSuccessors(ctx, major)
	if err != nil || len(family) == 1 {
		return s, err
	}
	last := s
	var lastSince time.Time
	for _, folder := range family {
		isOtherVersion := major != 0 && contract.ArchiveMajor(folder.spec.ServerName) != major
		if isOtherVersion {
			continue
		}
		writers, err := folder.Writers(ctx)
		if err != nil {
			return nil, err
		}
		for _, writer := range writers {
			if writer.ServesSince.After(lastSince) {
				last, lastSince = folder, writer.ServesSince
			}
		}
	}
	return last, nil
}

// withSuccessors starts with this folder. It does not look into those of a later version than major, unless that is 0.
func (s *Store) withSuccessors(ctx context.Context, major int) ([]*Store, error) {
	family := []*Store{s}
	seen := map[string]bool{s.spec.ServerName: true}
	for i := 0; i < len(family); i++ {
		notes, err := family[i].ListNotes(ctx)
		if err != nil {
			return nil, fmt.Errorf("listing the notes of %s: %w", family[i], err)
		}
		for _, name := range notesIn(successorNotes, notes) {
			// The keys for a recovery of the old data need not be good for the new folder.
			isLater := major != 0 && contract.ArchiveMajor(name) > major
			// A note must not lead into another server's archive.
			if !seen[name] && !isLater && contract.ArchiveBase(name) == contract.ArchiveBase(s.spec.ServerName) {
				seen[name] = true
				family = append(family, s.Sibling(name))
			}
		}
	}
	return family, nil
}
