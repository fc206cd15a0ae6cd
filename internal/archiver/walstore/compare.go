package walstore

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/common/wal"
)

// requireSame passes if an object does as well as the file that was to be uploaded under its name.
func (a Archive) requireSame(ctx context.Context, key, path string) error {
	name := filepath.Base(path)
	isSame := sameSegment
	switch {
	case wal.IsHistory(name):
		isSame = sameHistory
	case !wal.IsSegment(name):
		// Two promotions in one segment both leave a .partial file, and two backups from one checkpoint both leave a
		// .backup file. They differ by right, and no replay of a whole archive reads them.
		return nil
	}
	own, err := os.Open(path)
	if err != nil {
		return err
	}
	defer own.Close()
	return a.read(ctx, key, func(archived io.Reader) error {
		same, err := isSame(own, archived)
		if err == nil && !same {
			return fmt.Errorf("%s: %w", key, protocol.ErrOtherContent)
		}
		return err
	})
}

// sameHistory lets a timeline that was skipped agree with any other of its number.
func sameHistory(own *os.File, archived io.Reader) (bool, error) {
	ours, ownErr := io.ReadAll(own)
	theirs, archivedErr := io.ReadAll(io.LimitReader(archived, wal.MaxHistoryBytes+1))
	isSkipped := string(ours) == wal.SkippedTimeline || string(theirs) == wal.SkippedTimeline
	return isSkipped || bytes.Equal(ours, theirs), errors.Join(ownErr, archivedErr)
}

// sameSegment ignores what follows the last record. A replica may have the remains of a recycled segment there, where
// the primary has zeros.
func sameSegment(own *os.File, archived io.Reader) (bool, error) {
	info, err := own.Stat()
	if err != nil {
		return false, err
	}
	used, err := usedLength(own, info.Size())
	if err != nil {
		return false, err
	}
	theirs := bufio.NewReader(archived)
	same, err := startsWith(theirs, io.NewSectionReader(own, 0, used))
	if err != nil || !same {
		return false, err
	}
	// Only the end shows whether the object is whole.
	rest, err := io.Copy(io.Discard, io.LimitReader(theirs, info.Size()-used+1))
	return used+rest == info.Size(), err
}

func startsWith(content, prefix io.Reader) (bool, error) {
	const chunkSize = 64 << 10
	expected, found := make([]byte, chunkSize), make([]byte, chunkSize)
	for {
		n, err := prefix.Read(expected)
		if n == 0 && errors.Is(err, io.EOF) {
			return true, nil
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return false, err
		}
		_, err = io.ReadFull(content, found[:n])
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return false, nil
		}
		if err != nil || !bytes.Equal(expected[:n], found[:n]) {
			return false, err
		}
	}
}
