// Package bucket is one interface to S3, Azure Blob Storage and Google Cloud Storage. It knows nothing of PostgreSQL.
//
// It reads the files of Secrets, and talks to the store. Only if the spec asks for the Pod's identity does it also talk
// to the services that vouch for that.
package bucket

import (
	"context"
	"io"
	"iter"
	"time"

	"github.com/statehook/statehook/internal/archiver/protocol"
)

// Errors that mean that the store has answered. No other error says anything about what it holds.
const (
	ErrNoSuchObject = protocol.ErrNoSuchObject
	ErrNoSuchBucket = protocol.ErrNoSuchBucket
	ErrExists       = protocol.ErrExists
	ErrRefused      = protocol.ErrRefused
	// ErrOffline is for an object that a lifecycle rule has moved, as to Glacier.
	ErrOffline protocol.Kind = "the object is in an offline tier, and must be brought back before it can be read"
)

const (
	// PartSize is the most that one request uploads. A [Bucket.Put] holds one part more than it uploads at a time.
	PartSize = 16 << 20
	// MaxObjectSize is the most that [Bucket.Put] takes, a little over 156 GiB. S3 allows 10,000 parts.
	MaxObjectSize int64 = 10_000 * PartSize
)

// Bucket is one server's folder in a store. Keys are relative to that folder, as in base/ID/backup.info.
// Every call gives up on a store that stays silent, however long the whole transfer takes.
type Bucket interface {
	// Get fails, also while it is being read, unless it delivers the whole object.
	Get(ctx context.Context, key string) (io.ReadCloser, error)
	// Put stores all of the content or nothing. Its memory does not depend on the content's size.
	// It creates a missing bucket.
	Put(ctx context.Context, key string, content io.Reader, options PutOptions) error
	// List yields objects in the order of their keys.
	List(ctx context.Context, options ListOptions) iter.Seq2[Object, error]
	// Delete takes an absent object for deleted. It goes in no order.
	Delete(ctx context.Context, keys ...string) error
}

// PutOptions say how an object is stored.
type PutOptions struct {
	// OnlyNew fails with [ErrExists] in place of overwriting an object.
	OnlyNew bool
	// After keeps the object from appearing until it is closed. Its content travels meanwhile.
	After <-chan struct{}
	// Encryption is the server-side encryption of S3.
	Encryption string
	Tags       map[string]string
	// Parallel is the number of parts that are uploaded at the same time.
	Parallel int
}

// ListOptions select objects.
type ListOptions struct {
	Prefix string
	// StartAfter leaves out the keys up to this one.
	StartAfter string
	// Shallow yields each folder below the prefix as one object, whose key ends in a slash.
	Shallow bool
}

// Object is an entry of a listing.
type Object struct {
	Key      string
	Size     int64
	Modified time.Time
}
