package barman

import (
	"context"
	"fmt"
	"slices"

	"github.com/statehook/statehook/internal/archiver/protocol"
	"github.com/statehook/statehook/internal/common/wal"
)

// A whole archive may have millions of files, so its listing gets this many times the limit of another call.
const wholeListingFactor = 5

// ListWAL returns the names of the archive's files. A bucket that does not exist has none.
func (s *Store) ListWAL(ctx context.Context) (wal.Listing, error) {
	listing, err := s.listAll(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the WAL of %s: %w", s, err)
	}
	return withoutOwnerFile(listing), nil
}

// ListOwnWAL is [Store.ListWAL] for a folder that has passed [Store.Claim]. It puts back an owner file that was
// deleted, as by a rule that expires old objects. Without it, a new replica would take the folder for another
// database's.
func (s *Store) ListOwnWAL(ctx context.Context) (wal.Listing, error) {
	listing, err := s.listAll(ctx)
	if err == nil && !listing.Has(ownerFile) {
		err = s.restoreOwnerFile(ctx)
	}
	return withoutOwnerFile(listing), err
}

// ListWALFrom leaves out most of the files whose names sort before the given one.
func (s *Store) ListWALFrom(ctx context.Context, name string) (wal.Listing, error) {
	names, err := ask(ctx, s, protocol.ListWAL, protocol.WALQuery{From: name})
	return withoutOwnerFile(wal.NewListing(names)), err
}

func (s *Store) listAll(ctx context.Context) (wal.Listing, error) {
	names, err := call(ctx, s, protocol.ListWAL, protocol.WALQuery{}, callOptions{limit: wholeListingFactor * s.Limit})
	return wal.NewListing(names), err
}

func withoutOwnerFile(listing wal.Listing) wal.Listing {
	return slices.DeleteFunc(listing, func(name string) bool { return name == ownerFile })
}
