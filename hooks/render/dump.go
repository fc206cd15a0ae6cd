package render

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/metacontroller/simulator"
)

// DropAbsentOwners is for the output of kubectl get. The owners that it names live on in the cluster,
// but the simulator would miss them, and collect their objects as garbage.
func DropAbsentOwners(objects []*simulator.Object) {
	present := map[[2]string]bool{}
	for _, object := range objects {
		present[[2]string{object.GetKind(), object.GetName()}] = true
	}
	for _, object := range objects {
		if owners := object.GetOwnerReferences(); len(owners) > 0 {
			object.SetOwnerReferences(slices.DeleteFunc(owners, func(owner metav1.OwnerReference) bool {
				return !present[[2]string{owner.Kind, owner.Name}]
			}))
		}
	}
}
