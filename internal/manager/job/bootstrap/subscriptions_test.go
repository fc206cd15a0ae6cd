package bootstrap

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/statehook/statehook/api/v1alpha1"
)

func TestACopyLeavesASubscriptionsSlotToItsOriginal(t *testing.T) {
	p, source := newPodWithSource(t)
	require.NoError(t, source.Execute(t.Context(),
		"CREATE SUBSCRIPTION feed CONNECTION 'host=/nowhere' PUBLICATION p WITH (connect = false)",
		"ALTER SUBSCRIPTION feed ENABLE"))
	p.Spec.Bootstrap = v1alpha1.Bootstrap{PgBaseBackup: &v1alpha1.PgBaseBackup{Source: "old"}}
	fillAndServe(t, p, "pgbasebackup")
	const state = "SELECT subenabled, subslotname FROM pg_subscription"
	assert.Equal(t, [][]string{{"f", ""}}, rows(t, p, "postgres", state))
	assert.Equal(t, [][]string{{"t", "feed"}}, rows(t, source, "postgres", state))
}
