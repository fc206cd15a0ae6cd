package barman

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/statehook/statehook/internal/manager/flow"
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

// AnswerLimit is how long a writer has to answer. It covers a failover, and then a claim.
func AnswerLimit() time.Duration { return 3 * ClaimInterval }

// ErrInUse means that a running Cluster has answered for the archive.
var ErrInUse = errors.New("is in use by a running Cluster")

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

// answerQuestions tells those who have asked that the archive is in use.
func (s *Store) answerQuestions(ctx context.Context, notes []string) error {
	for _, question := range notesIn(questionNotes, notes) {
		if slices.Contains(notes, answerNotes+question) {
			continue
		}
		if err := s.CreateNote(ctx, answerNotes+question, nil); err != nil && !errors.Is(err, ErrNoteExists) {
			return fmt.Errorf("telling another Cluster that the archive is in use: %w", err)
		}
	}
	return nil
}

// RequireUnused asks whether the archive's writer still runs. It passes after [AnswerLimit] without an answer.
func (s *Store) RequireUnused(ctx context.Context) error {
	question := rand.Text()
	if err := s.CreateNote(ctx, questionNotes+question, nil); err != nil {
		return fmt.Errorf("asking whether %s is in use: %w", s, err)
	}
	// Notes that stay do no harm, as in a bucket that forbids deleting.
	defer func() { _ = s.DeleteNotes(ctx, questionNotes+question, answerNotes+question) }()

	deadline := time.Now().Add(AnswerLimit())
	for {
		isLastLook := time.Now().After(deadline)
		notes, err := s.ListNotes(ctx)
		switch {
		case err != nil:
			// While the store is out, the writer cannot answer either.
			return fmt.Errorf("asking whether %s is in use: %w", s, err)
		case slices.Contains(notes, answerNotes+question):
			return fmt.Errorf("%s %w", s, ErrInUse)
		case isLastLook:
			return nil
		}
		if err := flow.Pause(ctx, ClaimInterval/10); err != nil {
			return err
		}
	}
}

// TakeOver makes a data directory's database the writer, after [Store.RequireUnused] has passed for the predecessor.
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
