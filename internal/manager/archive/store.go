package archive

import (
	"context"
	"sync"
	"time"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/contract"
	"github.com/statehook/statehook/internal/manager/barman"
	"github.com/statehook/statehook/internal/manager/flow"
	"github.com/statehook/statehook/internal/manager/postgres"
)

// ownStore gives the workers of one task the Cluster's archive, and never another database's, whose files would have
// the same names.
type ownStore struct {
	layout     postgres.Layout
	spec       *v1alpha1.ObjectStore
	generation contract.Generation
	state      *state
	// claiming keeps two claims from running at once. The second could find the first one's upload, and no owner yet.
	claiming sync.Mutex
	// claimedAt is when the last claim that has passed began.
	claimedAt time.Time
}

// use runs one piece of work. It reads the credentials anew each time, since they may have changed.
func (s *ownStore) use(ctx context.Context, work func(*barman.Store) error) error {
	store, err := barman.Open(s.layout, s.spec)
	if err != nil {
		return err
	}
	if err := s.claim(ctx, store); err != nil {
		return err
	}
	return work(store)
}

// useBriefly is [ownStore.use] for work that should be quick, and is reported if it is not.
func (s *ownStore) useBriefly(ctx context.Context, work func(*barman.Store) error) error {
	done := s.state.timeCall()
	defer done()
	return s.use(ctx, work)
}

func (s *ownStore) claim(ctx context.Context, store *barman.Store) error {
	s.claiming.Lock()
	defer s.claiming.Unlock()
	if time.Since(s.claimedAt) < barman.ClaimInterval {
		return nil
	}
	began := time.Now()
	if err := store.Claim(ctx, s.generation); err != nil {
		return err
	}
	s.claimedAt = began
	return nil
}

// keepClaim is the primary's work while it has nothing to upload. A claim also answers other Clusters.
func (s *ownStore) keepClaim(ctx context.Context) {
	for flow.Pause(ctx, min(retryInterval, barman.ClaimInterval)) == nil {
		err := s.useBriefly(ctx, func(*barman.Store) error { return nil })
		s.state.noteResult(ctx, &s.state.findings.claimFailure, err)
	}
}
