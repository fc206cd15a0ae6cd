//go:build e2e

package controlplane

import (
	"fmt"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/e2e/kube"
	"github.com/statehook/statehook/internal/testing/manual"
	mc "github.com/statehook/statehook/metacontroller"
)

// TestShards runs the two Metacontrollers of docs/scale.md: first the one without Databases, then both.
func TestShards(t *testing.T) {
	selectors := regexp.MustCompile(`--target-label-selector=[\w./!=]+`).
		FindAllString(manual.Pages(t)["docs/scale.md"], -1)
	require.Len(t, selectors, 2)

	f := newFleet(t, parentsPerTenant, settings{metacontrollerFlags: selectors[:1]})
	f.apply(t, f.manifests(t, f.tenants[0]))
	kube.Eventually(t, func() error {
		verdicts := map[string]int{}
		for _, parent := range f.parents() {
			verdicts[verdict(parent)]++
		}
		if verdicts[mc.ReasonAllReady] != parentsPerTenant-databasesPerTenant {
			return fmt.Errorf("the parents are %v", verdicts)
		}
		return nil
	})
	for _, parent := range f.parents() {
		assert.Equal(t, parent.GetKind() == databases.Kind, len(parent.GetFinalizers()) == 0,
			"%s %s", parent.GetKind(), parent.GetName())
	}

	second := f.startMetacontroller(t, "metacontroller-databases", settings{metacontrollerFlags: selectors[1:]})
	f.awaitReady(t)
	assert.Equal(t, len(parentResources)-1, f.metacontroller.controllerStarts(t))
	assert.Equal(t, 1, second.controllerStarts(t))

	f.awaitNoWrites(t)
	start := time.Now()
	f.resyncAll(t)
	assert.False(t, slices.ContainsFunc(f.requestsSince(t, start), kube.Request.IsWrite), "writes at rest")
}
