package barman

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/statehook/statehook/internal/archiver/protocol"
)

// Fingerprint sums up the names of the objects of a store's finished backups.
type Fingerprint [sha256.Size]byte

// Fingerprint tells cheaply whether [Store.List] has news, since it reads no object.
func (s *Store) Fingerprint(ctx context.Context) (Fingerprint, error) {
	var keys []string
	for _, prefix := range []string{"base/", "incremental/"} {
		listed, err := ask(ctx, s, protocol.ListObjects, prefix)
		if err != nil && !errors.Is(err, protocol.ErrNoSuchBucket) {
			return Fingerprint{}, err
		}
		keys = append(keys, listed...)
	}
	isFinished := map[string]bool{}
	for _, key := range keys {
		if strings.HasSuffix(key, "/backup.info") {
			isFinished[backupIDOf(key)] = true
		}
	}
	hash := sha256.New()
	for _, key := range keys {
		if isFinished[backupIDOf(key)] {
			_, _ = fmt.Fprintln(hash, key)
		}
	}
	return Fingerprint(hash.Sum(nil)), nil
}

// backupIDOf takes a key such as base/ID/data.tar.
func backupIDOf(key string) string {
	_, rest, _ := strings.Cut(key, "/")
	id, _, _ := strings.Cut(rest, "/")
	return id
}
