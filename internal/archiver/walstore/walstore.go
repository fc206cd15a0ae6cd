// Package walstore keeps WAL in a bucket, in barman-cloud's layout:
//
//	wals/00000002.history.gz
//	wals/0000000200000000/000000020000000000000010.gz
//
// It reads the files that it uploads, and writes those that it downloads.
package walstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/archiver/bucket"
	"github.com/statehook/statehook/internal/archiver/codec"
	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/common/wal"
)

const folder = "wals/"

// Archive is one server's WAL.
type Archive struct {
	Bucket bucket.Bucket
	Store  *v1alpha1.ObjectStore
}

var fileName = regexp.MustCompile(`^([0-9A-F]{8}\.history|[0-9A-F]{24}(\.partial|\.[0-9A-F]{8}\.backup)?)$`)

// keyOf is the key of a file without compression.
func keyOf(name string) (string, error) {
	switch {
	case !fileName.MatchString(name):
		return "", fmt.Errorf("%q is not the name of a WAL file", name)
	case wal.IsHistory(name):
		return folder + name, nil
	}
	return folder + name[:16] + "/" + name, nil
}

// nameOf returns the name of the file that an object holds, if it holds one.
func nameOf(key string) (name string, isWAL bool) {
	plain, _ := codec.CutSuffix(key)
	name = path.Base(plain)
	expected, err := keyOf(name)
	return name, err == nil && plain == expected
}

// List returns the names of files, in the order of their keys. A bucket that does not exist has none.
func (a Archive) List(ctx context.Context, query protocol.WALQuery) ([]string, error) {
	options := bucket.ListOptions{Prefix: folder}
	if query.From != "" {
		key, err := keyOf(query.From)
		if err != nil {
			return nil, err
		}
		// This is a little shorter than the file's own key, so that the file itself is listed.
		options.StartAfter = key[:len(key)-1]
	}
	var names []string
	for object, err := range a.Bucket.List(ctx, options) {
		if errors.Is(err, bucket.ErrNoSuchBucket) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		if name, isWAL := nameOf(object.Key); isWAL {
			names = append(names, name)
		}
		if query.OnlyFirst && len(names) > 0 {
			break
		}
	}
	return names, nil
}

// find returns the key of a file, whatever its compression.
func (a Archive) find(ctx context.Context, name string) (string, error) {
	plain, err := keyOf(name)
	if err != nil {
		return "", err
	}
	for object, err := range a.Bucket.List(ctx, bucket.ListOptions{Prefix: plain}) {
		if err != nil {
			return "", err
		}
		if found, isWAL := nameOf(object.Key); isWAL && found == name {
			return object.Key, nil
		}
	}
	return "", fmt.Errorf("%s: %w", name, bucket.ErrNoSuchObject)
}

// read hands an object's uncompressed content to a function.
func (a Archive) read(ctx context.Context, key string, use func(content io.Reader) error) error {
	object, err := a.Bucket.Get(ctx, key)
	if err != nil {
		return err
	}
	defer object.Close()
	_, compression := codec.CutSuffix(key)
	content, err := compression.NewReader(object)
	if err != nil {
		return blame(key, err)
	}
	defer content.Close()
	return use(blamingReader{content: content, key: key})
}

// blamingReader tells a damaged object from a failed transfer, and both from a failure of whoever reads it.
type blamingReader struct {
	content io.Reader
	key     string
}

func (r blamingReader) Read(p []byte) (int, error) {
	n, err := r.content.Read(p)
	if err != nil && err != io.EOF {
		return n, blame(r.key, err)
	}
	return n, err
}

func blame(key string, err error) error {
	if _, isOfTransfer := errors.AsType[*bucket.TransferError](err); isOfTransfer {
		return err
	}
	return errDamaged(key, err.Error())
}

func errDamaged(key, how string) error { return fmt.Errorf("the object %s is damaged: %s", key, how) }
