package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
)

// These checks stand in for the API server's. The spec is left to the hooks.

func checkParent(object *simulator.Object) error {
	for _, key := range slices.Sorted(maps.Keys(object.Object)) {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", "spec", "status"}, key) {
			return fmt.Errorf("unknown field %q; is it indented too little?", key)
		}
	}
	metadata := &metav1.ObjectMeta{
		Name: object.GetName(), Namespace: cmp.Or(object.GetNamespace(), metav1.NamespaceDefault),
		Labels: object.GetLabels(), Annotations: object.GetAnnotations(),
	}
	return validation.ValidateObjectMeta(metadata, true, validation.NameIsDNSSubdomain, field.NewPath("metadata")).ToAggregate()
}

// checkTypes refuses an object that a hook would be sent, and could not decode.
func checkTypes(kinds []mc.Kind, object *simulator.Object) error {
	for _, kind := range kinds {
		for _, resource := range kind.Definition().Reads() {
			if resource.APIVersion != object.GetAPIVersion() || resource.Kind != object.GetKind() {
				continue
			}
			encoded, err := object.MarshalJSON()
			return cmp.Or(err, resource.CheckJSON(encoded))
		}
	}
	return nil
}
