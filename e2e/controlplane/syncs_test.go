//go:build e2e

package controlplane

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/statehook/statehook/e2e/kube"
	mc "github.com/statehook/statehook/metacontroller"
)

// These tell from the audit log what a fleet is doing. Metacontroller reads a parent at the end of each sync.

const (
	// databaseResync is the delay that a Ready Database asks for.
	databaseResync = time.Minute
	// lull is far longer than a watch event or a timer takes to cause a sync.
	lull = 3 * time.Second
)

func (f *fleet) requestsSince(tb testing.TB, start time.Time) []kube.Request {
	tb.Helper()
	return slices.DeleteFunc(f.audit.Requests(tb), func(request kube.Request) bool {
		return request.Received.Before(start)
	})
}

func (f *fleet) awaitNoWrites(tb testing.TB) {
	tb.Helper()
	kube.Eventually(tb, func() error {
		start := time.Now()
		time.Sleep(lull)
		requests := f.requestsSince(tb, start)
		if i := slices.IndexFunc(requests, kube.Request.IsWrite); i >= 0 {
			return fmt.Errorf("the writes go on: %+v", requests[i])
		}
		return nil
	})
}

// syncs returns the times of each parent's syncs, by "namespace/plural/name".
func syncs(requests []kube.Request) map[string][]time.Time {
	times := map[string][]time.Time{}
	for _, request := range requests {
		isRequested := func(r mc.Resource) bool { return r.Plural == request.ObjectRef.Resource }
		if !request.IsWrite() && slices.ContainsFunc(parentResources, isRequested) {
			parent := request.ObjectRef.Namespace + "/" + request.Object()
			times[parent] = append(times[parent], request.Received)
		}
	}
	return times
}

// resyncAll changes kube-system, to which every parent refers, and waits for all their syncs.
func (f *fleet) resyncAll(tb testing.TB) {
	tb.Helper()
	start := time.Now()
	f.Kubectl(tb, "annotate", "namespace", "kube-system", "--overwrite",
		fmt.Sprint("example.com/changed=", start.UnixNano()))
	kube.Eventually(tb, func() error {
		time.Sleep(lull)
		if synced, all := len(syncs(f.requestsSince(tb, start))), len(f.parents()); synced < all {
			return fmt.Errorf("%d of %d parents were synced", synced, all)
		}
		return nil
	})
}

// promptedSince lists the parents that were synced, other than by a Database's own timer.
func (f *fleet) promptedSince(tb testing.TB, start time.Time) []string {
	tb.Helper()
	all := syncs(f.audit.Requests(tb))
	maps.DeleteFunc(all, func(parent string, times []time.Time) bool {
		return !slices.ContainsFunc(times, func(at time.Time) bool {
			due := func(earlier time.Time) bool { return (at.Sub(earlier) - databaseResync).Abs() < lull }
			return at.After(start) &&
				(!strings.Contains(parent, "/"+databases.Plural+"/") || !slices.ContainsFunc(times, due))
		})
	})
	return slices.Collect(maps.Keys(all))
}
