package observe

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/statehook/statehook/api/v1alpha1"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/sync/cluster/internal/names"
)

// Poolers is the kind that puts PgBouncer in front of a Cluster.
var Poolers = mc.NewType[v1alpha1.Pooler](mc.Resource{
	APIVersion: v1alpha1.APIVersion,
	Kind:       "Pooler",
	Plural:     "poolers",
})

// PoolerNames lists the Poolers that have a request to the Cluster.
func (s *State) PoolerNames() []string {
	var poolers []string
	labels := map[string]string{names.PoolerRequestLabel: mc.LabelValue(s.Name)}
	for _, request := range mc.Secrets.AllRelated(s.Objects, s.Namespace, labels) {
		owner := metav1.GetControllerOfNoCopy(request)
		if owner == nil || owner.APIVersion != Poolers.APIVersion || owner.Kind != Poolers.Kind {
			continue
		}
		// Users can write Secrets, and the name goes into a certificate.
		if len(validation.IsDNS1035Label(owner.Name)) == 0 {
			poolers = append(poolers, owner.Name)
		}
	}
	slices.Sort(poolers)
	return slices.Compact(poolers)
}
