package status

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/statehook/statehook/api/v1alpha1"
)

// The lag leaves out what the source has not archived, which may be minutes of commits.
func TestASiteThatFollowsAnArchiveIsPromisedNoBoundOnItsLag(t *testing.T) {
	s := Status{Replica: &v1alpha1.ReplicaStatus{Role: "Replica", Source: "east", LagSeconds: new(int64(0))}}
	assert.Equal(t,
		"Replica, with the source east, from its archive, behind by what the source has not archived yet", s.site())
}
