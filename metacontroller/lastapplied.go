package metacontroller

import (
	"bytes"
	"encoding/base64"
	"maps"

	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/utils/ptr"

	"github.com/statehook/statehook/internal/service/bounded"
)

// LastAppliedAnnotation is where Metacontroller records the child that a hook last returned.
const LastAppliedAnnotation = "metacontroller.k8s.io/last-applied-configuration"

// asLastApplied returns an observed child in the form that makes Metacontroller leave it alone.
// A stub would empty it, and the observed object itself would be written back for ever.
func asLastApplied(resource Resource, child Object) fields {
	// Whoever may edit a child may edit the annotation, and Metacontroller applies it with its own rights.
	if resource.Group() == rbacv1.GroupName {
		return asObserved(child)
	}
	applied := decodeAnnotation(child)
	if applied == nil {
		return asObserved(child)
	}
	delete(applied, "status")
	metadata := section(applied, "metadata")
	keepSettableMetadata(metadata)
	// One label that is no string would make Metacontroller abandon all children and the status.
	maps.DeleteFunc(section(metadata, "labels"), func(_ string, value any) bool {
		_, isString := value.(string)
		return !isString
	})
	switch child := child.(type) {
	case *corev1.Secret:
		keepEditedValues(applied, child)
	case *corev1.PersistentVolumeClaim:
		// It may have been grown by hand, and the API server refuses any update that asks for less.
		if size, hasSize := child.Spec.Resources.Requests[corev1.ResourceStorage]; hasSize {
			resources := section(section(applied, "spec"), "resources")
			section(resources, "requests")[string(corev1.ResourceStorage)] = size.String()
		}
	}
	return applied
}

// decodeAnnotation returns the content of a child's [LastAppliedAnnotation], or nil if that is absent or unusable.
func decodeAnnotation(child Object) fields {
	var applied fields
	err := utiljson.Unmarshal([]byte(child.GetAnnotations()[LastAppliedAnnotation]), &applied)
	if err != nil || bounded.TooDeep(applied) {
		return nil
	}
	return applied
}

// decodeLastApplied is [asLastApplied] into a typed object. It reports whether the child fits the type.
func decodeLastApplied(resource Resource, child, into Object) bool {
	encoded := []byte(child.GetAnnotations()[LastAppliedAnnotation])
	// Most kinds need no more than the annotation as it is, which saves decoding it twice.
	_, isSecret := child.(*corev1.Secret)
	if isSecret || resource.Group() == rbacv1.GroupName || !bytes.HasPrefix(encoded, []byte("{")) {
		encoded, _ = json.Marshal(asLastApplied(resource, child))
	}
	if json.Unmarshal(encoded, into, decodeOptions) != nil {
		return false
	}
	observed, isClaim := child.(*corev1.PersistentVolumeClaim)
	if applied, fits := into.(*corev1.PersistentVolumeClaim); fits && isClaim {
		// As in asLastApplied.
		applied.Spec.Resources.Requests = maps.Clone(observed.Spec.Resources.Requests)
	}
	setMetadata(into, metav1.ObjectMeta{
		Labels:          into.GetLabels(),
		Annotations:     into.GetAnnotations(),
		OwnerReferences: into.GetOwnerReferences(),
	})
	return true
}

// keepEditedValues takes a Secret's values from the observed object, so that keeping it undoes no password change.
func keepEditedValues(applied fields, secret *corev1.Secret) {
	data, _ := applied["data"].(fields)
	for key := range data {
		if value, ok := secret.Data[key]; ok {
			data[key] = base64.StdEncoding.EncodeToString(value)
		}
	}
}

// asObserved is an observed child without its status and what the API server and Metacontroller manage.
func asObserved(child Object) fields {
	content := canonical(child)
	metadata := section(content, "metadata")
	delete(metadata, "ownerReferences")
	var otherOwners []metav1.OwnerReference
	for _, owner := range child.GetOwnerReferences() {
		if !ptr.Deref(owner.Controller, false) {
			otherOwners = append(otherOwners, owner)
		}
	}
	if otherOwners != nil {
		metadata["ownerReferences"] = otherOwners
	}
	return content
}
