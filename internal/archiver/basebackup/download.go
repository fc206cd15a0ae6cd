package basebackup

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/statehook/statehook/internal/archiver/bucket"
	"github.com/statehook/statehook/internal/archiver/codec"
)

// DamageError says that the store has answered, and that a backup in it is not as it was written.
type DamageError struct{ error }

func damagef(format string, args ...any) error { return DamageError{fmt.Errorf(format, args...)} }

// download reads the content of a compressed object. It tells a failure of the store from a damaged object.
type download struct {
	key     string
	object  io.ReadCloser
	content io.ReadCloser
	// received is called with the size of each piece of the object.
	received func(bytes int64)
	// storeErr is a failure to read the object, and names it.
	storeErr error
}

func openCompressed(ctx context.Context, store bucket.Bucket, key string) (*download, error) {
	return openCounted(ctx, store, key, func(int64) {})
}

func openCounted(ctx context.Context, store bucket.Bucket, key string, received func(bytes int64)) (*download, error) {
	object, err := store.Get(ctx, key)
	if errors.Is(err, bucket.ErrNoSuchObject) {
		return nil, errMissing(key)
	}
	if err != nil {
		return nil, err
	}
	d := &download{key: key, object: object, received: received}
	_, compression := codec.CutSuffix(key)
	d.content, err = compression.NewReader(bufio.NewReaderSize(readerFunc(d.readObject), copyBufferBytes))
	if err != nil {
		object.Close()
		return nil, d.explain(err)
	}
	return d, nil
}

func (d *download) readObject(buffer []byte) (int, error) {
	count, err := d.object.Read(buffer)
	d.received(int64(count))
	if err != nil && err != io.EOF { // A wrapped one is a connection that broke.
		d.storeErr = err
	}
	return count, err
}

// Read implements [io.Reader].
func (d *download) Read(buffer []byte) (int, error) { return d.content.Read(buffer) }

// Close implements [io.Closer].
func (d *download) Close() error { return errors.Join(d.object.Close(), d.content.Close()) }

// finish reads the rest, after which a compression has its checksum.
func (d *download) finish() error {
	if _, err := io.Copy(io.Discard, d); err != nil {
		return d.explain(err)
	}
	return nil
}

// explain names the object, in an error that came of reading its content.
func (d *download) explain(err error) error {
	if d.storeErr != nil {
		return d.storeErr
	}
	return damagef("the object %s is damaged: %w", d.key, err)
}

type readerFunc func([]byte) (int, error)

// Read implements [io.Reader].
func (f readerFunc) Read(buffer []byte) (int, error) { return f(buffer) }
