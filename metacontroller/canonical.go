package metacontroller

import (
	"encoding/base64"
	"maps"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// canonical spells a child as the API server stores it. Anything else would differ from the
// observed object, and cost a write on every sync.
func canonical(child Object) fields {
	content := canonicalBody(child)
	content["metadata"] = canonicalMetadata(child)
	return content
}

// canonicalMetadata has the labels, annotations and owners that a hook may set.
func canonicalMetadata(child Object) fields {
	metadata := fields{}
	if labels := child.GetLabels(); len(labels) > 0 {
		metadata["labels"] = textFields(labels)
	}
	annotations := textFields(child.GetAnnotations())
	delete(annotations, LastAppliedAnnotation)
	if len(annotations) > 0 {
		metadata["annotations"] = annotations
	}
	// An empty list takes an extra owner off. Leaving the key out would take the parent off as well.
	if owners := child.GetOwnerReferences(); owners != nil {
		metadata["ownerReferences"] = owners
	}
	return metadata
}

// canonicalBody is all but the metadata and the status. The data of Secrets and ConfigMaps has nothing to prune.
func canonicalBody(child Object) fields {
	body := shallowCopy(child)
	setMetadata(body, metav1.ObjectMeta{})
	var data fields
	switch body := body.(type) {
	case *corev1.ConfigMap:
		data = textFields(body.Data)
		body.Data = nil
	case *corev1.Secret:
		data = secretFields(body)
		body.Data = nil
		body.StringData = nil
	}

	content := toFields(body)
	delete(content, "status")
	if len(data) > 0 {
		content["data"] = data
	}
	return content
}

func shallowCopy(object Object) Object {
	original := reflect.ValueOf(object).Elem()
	duplicate := reflect.New(original.Type())
	duplicate.Elem().Set(original)
	copied, _ := reflect.TypeAssert[Object](duplicate)
	return copied
}

func textFields(texts map[string]string) fields {
	content := make(fields, len(texts))
	for key, text := range texts {
		content[key] = text
	}
	return content
}

// secretFields leaves out a key whose value is nil.
func secretFields(secret *corev1.Secret) fields {
	data := make(fields, len(secret.Data)+len(secret.StringData))
	for key, value := range secret.Data {
		if value != nil {
			data[key] = base64.StdEncoding.EncodeToString(value)
		}
	}
	for key, value := range secret.StringData {
		data[key] = base64.StdEncoding.EncodeToString([]byte(value))
	}
	return data
}

// keepSettableMetadata removes all but the labels, annotations and owners that a hook may set.
func keepSettableMetadata(metadata fields) {
	maps.DeleteFunc(metadata, func(key string, _ any) bool {
		return key != "labels" && key != "annotations" && key != "ownerReferences"
	})
	if annotations, ok := metadata["annotations"].(fields); ok {
		delete(annotations, LastAppliedAnnotation)
		if len(annotations) == 0 {
			delete(metadata, "annotations")
		}
	}
}
