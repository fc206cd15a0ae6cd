package barman

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// An archive can pass from one writer to the next: to a Cluster that is made again from it, or to other instances of
// the same Cluster. Its notes record that, and are never overwritten:
//
//	writers/NUMBER   a [Writer]; the one with the highest number writes now
//	questions/TEXT   a Cluster asks whether that writer still runs
//	answers/TEXT     it does
const (
	writerNotes   = "writers/"
	questionNotes = "questions/"
	answerNotes   = "answers/"
)

// ClaimInterval is how often a primary repeats [Store.Claim], and how long any instance relies on one that has passed.
// It is a variable only so that tests can shorten it.
var ClaimInterval = 20 * time.Second

// Writer is one that has had the archive.
type Writer struct {
	// Number counts from 1. It is the note's name.
	Number int `json:"-"`
	// Identity is that of its database, as the owner file has it.
	Identity string `json:"identity"`
	// FirstTimeline and ServesSince are set if a restore in place, or the undoing of one, has brought it in.
	// Its data then does not follow from the last data of the writer before it.
	FirstTimeline uint64    `json:"firstTimeline,omitempty"`
	ServesSince   time.Time `json:"servesSince,omitzero"`
}

func notesIn(folder string, notes []string) (names []string) {
	for _, note := range notes {
		if name, isInside := strings.CutPrefix(note, folder); isInside {
			names = append(names, name)
		}
	}
	return names
}

// Writers returns all that the archive has had, the oldest first. Only the managers of release 0.1.0 record none.
func (s *Store) Writers(ctx context.Context) ([]Writer, error) {
	notes, err := s.ListNotes(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the writers of %s: %w", s, err)
	}
	var writers []Writer
	for _, name := range notesIn(writerNotes, notes) {
		writer, err := s.readWriter(ctx, name)
		if err != nil {
			return nil, err
		}
		writers = append(writers, writer)
	}
	return writers, nil
}

// PresentWriter has the number 0 if the archive records none.
func (s *Store) PresentWriter(ctx context.Context) (Writer, error) {
	notes, err := s.ListNotes(ctx)
	if err != nil {
		return Writer{}, fmt.Errorf("listing the writers of %s: %w", s, err)
	}
	return s.presentWriter(ctx, notes)
}

func (s *Store) presentWriter(ctx context.Context, notes []string) (Writer, error) {
	names := notesIn(writerNotes, notes)
	if len(names) == 0 {
		return Writer{}, nil
	}
	return s.readWriter(ctx, slices.Max(names))
}

func (s *Store) readWriter(ctx context.Context, name string) (Writer, error) {
	content, err := s.ReadNote(ctx, writerNotes+name)
	if err != nil {
		return Writer{}, err
	}
	var writer Writer
	var numberErr error
	writer.Number, numberErr = strconv.Atoi(name)
	if err := errors.Join(numberErr, json.Unmarshal(content, &writer)); err != nil {
		return Writer{}, fmt.Errorf("%s%s%s in %s is damaged: %w", notesFolder, writerNotes, name, s, err)
	}
	return writer, nil
}

// addWriter fails with [ErrNoteExists] if another has followed the same predecessor.
func (s *Store) addWriter(ctx context.Context, predecessor, writer Writer) error {
	content, err := json.Marshal(writer)
	if err != nil {
		return fmt.Errorf("encoding the archive's writer: %w", err)
	}
	return s.CreateNote(ctx, fmt.Sprintf("%s%08d", writerNotes, predecessor.Number+1), content)
}

// TakeOver makes a data directory's database the writer, once a [Question] has gone unanswered.
// If that comes back, its next claim fails.
func (s *Store) TakeOver(ctx context.Context, predecessor Writer, dataDir string) error {
	identity, err := IdentityOf(ctx, dataDir)
	if err != nil {
		return err
	}
	err = s.addWriter(ctx, predecessor, Writer{Identity: identity})
	if errors.Is(err, ErrNoteExists) {
		return fmt.Errorf("another Cluster has taken %s over meanwhile", s)
	}
	return err
}
