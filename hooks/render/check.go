package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	strictjson "sigs.k8s.io/json"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/internal/spelling"
	mc "github.com/statehook/statehook/metacontroller"
	"github.com/statehook/statehook/metacontroller/simulator"
)

// These checks stand in for the API server's. The spec is left to the hooks.

func checkParent(object *simulator.Object) error {
	for _, key := range slices.Sorted(maps.Keys(object.Object)) {
		if known := []string{"apiVersion", "kind", "metadata", "spec", "status"}; !slices.Contains(known, key) {
			return fmt.Errorf("unknown field %q (the nearest known one is %q); is it indented too little?", key, spelling.Nearest(key, known))
		}
	}
	if err := checkSpelling(object); err != nil {
		return err
	}
	metadata := &metav1.ObjectMeta{
		Name: object.GetName(), Namespace: cmp.Or(object.GetNamespace(), metav1.NamespaceDefault),
		Labels: object.GetLabels(), Annotations: object.GetAnnotations(),
	}
	return api.JoinFaults(validation.ValidateObjectMeta(metadata, true, validation.NameIsDNSSubdomain, field.NewPath("metadata")))
}

// checkSpelling covers Secrets, ConfigMaps and metadata. Elsewhere, an unknown field may be a newer Kubernetes's.
func checkSpelling(object *simulator.Object) error {
	var content any = object.Object
	var target any
	switch object.GetKind() {
	case mc.Secrets.Kind:
		target = mc.Secrets.New()
	case mc.ConfigMaps.Kind:
		target = mc.ConfigMaps.New()
	default:
		content, target = map[string]any{"metadata": object.Object["metadata"]}, &metav1.PartialObjectMetadata{}
	}
	encoded, err := json.Marshal(content)
	if err != nil {
		return err
	}
	unknown, err := strictjson.UnmarshalStrict(encoded, target)
	return cmp.Or(err, spelling.Explain(unknown, target))
}

// checkTypes refuses an object that a hook would be sent, and could not decode.
func checkTypes(kinds []mc.Kind, object *simulator.Object) error {
	for _, kind := range kinds {
		for _, resource := range kind.Definition().Reads() {
			if resource.APIVersion != object.GetAPIVersion() || resource.Kind != object.GetKind() {
				continue
			}
			encoded, err := object.MarshalJSON()
			if err = cmp.Or(err, resource.CheckJSON(encoded)); err != nil {
				return fmt.Errorf("%w; text that looks like a number or a boolean needs quotes", err)
			}
			return checkSpelling(object)
		}
	}
	return nil
}
