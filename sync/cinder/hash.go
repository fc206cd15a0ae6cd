package cinder

import (
	"fmt"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/api"
	mc "github.com/statehook/statehook/metacontroller"
)

// specHashAnnotation on a child tells whether the observed one is the one that is wanted.
const specHashAnnotation = api.KeyPrefix + "spec-hash"

// encode returns JSON in a stable order. It fails only on a type that JSON cannot hold.
func encode(value any) string {
	// These are the bytes of json.MarshalIndent, on which stored hashes depend, in half its time.
	encoded, err := jsonv2.Marshal(value, jsonv1.DefaultOptionsV1(), jsontext.WithIndent("  "))
	if err != nil {
		panic(fmt.Sprintf("%T cannot be encoded", value))
	}
	return string(encoded)
}

func hashOf(value any) string { return mc.Hash(map[string]string{"": encode(value)}) }

func sameSpec(a, b metav1.Object) bool {
	return a.GetAnnotations()[specHashAnnotation] == b.GetAnnotations()[specHashAnnotation]
}
