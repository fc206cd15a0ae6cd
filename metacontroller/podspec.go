package metacontroller

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
)

// rawFields is a JSON object whose members are not decoded. Most parts of a Pod's spec are as they were applied, and
// comparing their text is several times quicker than decoding and encoding them.
type rawFields = map[string]jsontext.Value

// maxPodSpecDepth is beyond that of any Pod. Each level reads the text below it once more.
const maxPodSpecDepth = 16

// keptPodSpec is the spec with which Metacontroller changes nothing in a Pod that exists, or nil to leave it out.
// present is the Pod's spec as the request spells it.
//
// Admission may have rewritten what was asked for, such as an image or a probe. Asking for it again
// would restart the container, or have the API server refuse every update. Leaving the spec out would
// remove all that was last applied. So each field that was last applied gets its present value.
func keptPodSpec(observed *corev1.Pod, present jsontext.Value) any {
	var applied *struct {
		Spec jsontext.Value `json:"spec"`
	}
	err := json.Unmarshal([]byte(observed.Annotations[LastAppliedAnnotation]), &applied, trustNames)
	switch {
	case present == nil:
		return nil
	case err != nil || applied == nil:
		return present
	case applied.Spec == nil || applied.Spec.Kind() == 'n':
		return nil
	}
	return withPresentValues(applied.Spec, present, maxPodSpecDepth)
}

// withPresentValues returns the part of present that applied also has.
func withPresentValues(applied, present jsontext.Value, levels int) any {
	switch {
	case levels == 0 || bytes.Equal(applied, present):
		return present
	case present.Kind() == '{':
		return withPresentFields(split[rawFields](applied), split[rawFields](present), levels-1)
	case present.Kind() == '[':
		common := withPresentItems(split[[]rawFields](applied), split[[]rawFields](present), levels-1)
		if common != nil {
			return common
		}
	}
	return present
}

// split decodes the top of a value. It returns nothing for one of another shape.
func split[T any](value jsontext.Value) T {
	var parts, nothing T
	if json.Unmarshal(value, &parts, trustNames) != nil {
		return nothing
	}
	return parts
}

func withPresentFields(applied, present rawFields, levels int) fields {
	common := make(fields, len(applied))
	for key, value := range applied {
		if current, exists := present[key]; exists {
			common[key] = withPresentValues(value, current, levels)
		}
	}
	return common
}

// withPresentItems leaves out the items that others have added, if Metacontroller merges the list
// item by item. It returns nil for any other list, which is replaced as a whole.
func withPresentItems(applied, present []rawFields, levels int) []fields {
	key := mergeKey(slices.Concat(applied, present))
	if key == "" {
		return nil
	}
	var common []fields
	for _, item := range present {
		index := slices.IndexFunc(applied, func(other rawFields) bool { return bytes.Equal(other[key], item[key]) })
		if index >= 0 {
			common = append(common, withPresentFields(applied[index], item, levels))
		}
	}
	return common
}

// mergeKey is the field by which Metacontroller tells the items of a Pod's list apart, or "".
func mergeKey(items []rawFields) string {
	for _, key := range []string{"containerPort", "mountPath", "name"} {
		lacksKey := func(item rawFields) bool { return item[key] == nil }
		if !slices.ContainsFunc(items, lacksKey) {
			return key
		}
	}
	return ""
}
