package barman

import (
	"context"
	"errors"
	"strings"

	"github.com/statehook/statehook/internal/archiver/protocol"
)

// notesFolder holds small objects of statehook's own. barman-cloud never looks into it.
const notesFolder = "statehook/"

var (
	// ErrNoteExists means that a note of that name was there first.
	ErrNoteExists error = protocol.ErrExists
	// ErrNoSuchNote means that the store answered, and does not have the note.
	ErrNoSuchNote error = protocol.ErrNoSuchObject
)

// ListNotes returns the names of all notes, in order. A name may have slashes. A bucket that does not exist has none.
func (s *Store) ListNotes(ctx context.Context) ([]string, error) {
	keys, err := ask(ctx, s, protocol.ListObjects, notesFolder)
	if err != nil && !errors.Is(err, protocol.ErrNoSuchBucket) {
		return nil, err
	}
	var names []string
	for _, key := range keys {
		// Some stores list a folder as if it were an object.
		if !strings.HasSuffix(key, "/") {
			names = append(names, strings.TrimPrefix(key, notesFolder))
		}
	}
	return names, nil
}

// ReadNote returns a note's content.
func (s *Store) ReadNote(ctx context.Context, name string) ([]byte, error) {
	return ask(ctx, s, protocol.ReadObject, notesFolder+name)
}

// CreateNote fails with [ErrNoteExists] in place of overwriting. It creates a missing bucket.
func (s *Store) CreateNote(ctx context.Context, name string, content []byte) error {
	_, err := ask(ctx, s, protocol.CreateObject, protocol.Object{Key: notesFolder + name, Content: content})
	return err
}

// DeleteNotes takes an absent note for deleted.
func (s *Store) DeleteNotes(ctx context.Context, names ...string) error {
	var keys []string
	for _, name := range names {
		keys = append(keys, notesFolder+name)
	}
	_, err := ask(ctx, s, protocol.DeleteObjects, keys)
	return err
}
