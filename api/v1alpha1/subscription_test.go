package v1alpha1

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASubscriptionThatDoesNotConnectCannotCreateItsSlot(t *testing.T) {
	var subscription Subscription
	subscription.Default()
	spec := &subscription.Spec
	spec.Cluster.Name, spec.DBName, spec.Name = "sink", "app", "orders"
	spec.ExternalClusterName, spec.PublicationName = "source", "orders"
	for _, parameters := range []map[string]string{{"connect": "false"}, {"create_slot": "true"}} {
		spec.Parameters = parameters
		require.Empty(t, spec.Validate())
	}
	spec.Parameters = map[string]string{"connect": "off", "create_slot": "on"}
	require.ErrorContains(t, spec.Validate().ToAggregate(), "spec.parameters[create_slot]")
}
