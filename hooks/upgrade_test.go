package hooks_test

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/internal/service/sqladmin"
	mc "github.com/statehook/statehook/metacontroller"
)

// In release 0.1.0, a Cluster had no PodMonitor.
func TestAClusterStaysReadyUnderTheCustomizeAnswerOfTheFirstRelease(t *testing.T) {
	h, calls := settledWorld(t, exampleText(t, "cluster.yaml"))
	answer := func(request []byte) string {
		const newKind = "PodMonitor.monitoring.coreos.com/v1"
		var body hookBody
		require.NoError(t, json.Unmarshal(request, &body))
		require.Contains(t, body.Related, newKind)
		delete(body.Related, newKind)
		outdated, err := json.Marshal(body)
		require.NoError(t, err)
		env := mc.Env{Now: h.Now, Rand: rand.Reader}
		reply, err := kindsWith(sqladmin.Pretend{})["Cluster"].Call(t.Context(), mc.Sync, outdated, env)
		require.NoError(t, err)
		return string(reply.Body)
	}

	assert.Contains(t, answer(h.Last(h.Parents()[0]).Request), mc.ReasonAllReady)
	assert.Contains(t, answer(calls[0].Request), mc.ReasonRelatedUnknown, "a new one must not guess")
}

// Metacontroller tries every rule of every Database on each change, and keeps the answer of 0.1.0 for a while.
func TestADatabaseNeedsNoMoreRelatedKindsThanInTheFirstRelease(t *testing.T) {
	h, _ := settledWorld(t, exampleText(t, "database.yaml"))
	var body hookBody
	require.NoError(t, json.Unmarshal(h.Last(h.Parents()[0]).Request, &body))
	assert.ElementsMatch(t, []string{"Namespace.v1", "Secret.v1"}, slices.Collect(maps.Keys(body.Related)))
}
