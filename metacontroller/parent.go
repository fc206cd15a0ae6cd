package metacontroller

import (
	"cmp"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	strictjson "sigs.k8s.io/json"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/internal/bounded"
	"github.com/statehook/statehook/internal/spelling"
)

// Parent is a pointer to a kind that users write.
type Parent interface {
	Object
	api.Parent
}

// rawParent leaves spec and status undecoded. A fault in the spec is the user's, and gets a
// condition; a fault anywhere else means that the body is no hook request.
type rawParent struct {
	APIVersion string            `json:"apiVersion"`
	Kind       string            `json:"kind"`
	Metadata   metav1.ObjectMeta `json:"metadata"`
	Spec       jsontext.Value    `json:"spec,omitzero"`
	Status     jsontext.Value    `json:"status,omitzero"`
}

func (p *rawParent) check(want Resource) error {
	switch {
	case p == nil:
		return badRequest("parent is missing or null")
	case p.APIVersion != want.APIVersion || p.Kind != want.Kind:
		return badRequest("parent is of kind %.80q in %.80q, but this route serves %s in %s", p.Kind, p.APIVersion, want.Kind, want.APIVersion)
	case p.Metadata.Name == "":
		return badRequest("parent has no metadata.name")
	}
	p.Metadata.Namespace = cmp.Or(p.Metadata.Namespace, metav1.NamespaceDefault)
	return nil
}

// decodeInto fills parent as far as it can, applies the defaults, and says what is wrong with the spec.
func (p *rawParent) decodeInto(parent Parent) error {
	// A status that does not fit is as good as a wiped one.
	_ = json.Unmarshal(slices.Concat([]byte(`{"status":`), p.Status, []byte(`}`)), parent, decodeOptions)
	parent.GetObjectKind().SetGroupVersionKind(schema.FromAPIVersionAndKind(p.APIVersion, p.Kind))
	setMetadata(parent, p.Metadata)
	err := p.decodeSpec(parent)
	parent.Default()
	if err != nil {
		return err
	}
	return api.JoinFaults(parent.Validate())
}

func (p *rawParent) decodeSpec(parent Parent) error {
	if len(p.Spec) == 0 {
		return nil
	}
	encoded := slices.Concat([]byte(`{"spec":`), p.Spec, []byte(`}`))
	if err := checkQuantities(encoded, parent); err != nil {
		return err
	}
	unknown, err := strictjson.UnmarshalStrict(encoded, parent)
	if err != nil {
		if mismatch, ok := errors.AsType[*stdjson.UnmarshalTypeError](err); ok {
			err = fmt.Errorf("expected %s, got %s", mismatch.Type.Kind(), mismatch.Value)
		}
		return fmt.Errorf("%s: %w", placeOfFault(encoded, parent), err)
	}
	return spelling.Explain(unknown, parent)
}

// checkQuantities goes before the strict decoder, which cannot be told how to read a quantity.
// Faults of other kinds are passed over, as that decoder passes over them.
func checkQuantities(encoded []byte, like Parent) (fault error) {
	if !bounded.HasCostlyNumber(encoded) {
		return nil
	}
	check := json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, _ *resource.Quantity) error {
		value, err := decoder.ReadValue()
		if fault == nil && bounded.HasCostlyNumber(value) {
			fault = fmt.Errorf("%s: %w", dotted(decoder.StackPointer()), bounded.ErrQuantity)
		}
		return err
	})
	_ = json.Unmarshal(encoded, newLike(like), jsonv1.ReportErrorsWithLegacySemantics(true), json.WithUnmarshalers(check))
	return fault
}

func newLike(parent Parent) any { return reflect.New(reflect.TypeOf(parent).Elem()).Interface() }

func dotted(place jsontext.Pointer) string { return strings.Join(slices.Collect(place.Tokens()), ".") }

// placeOfFault asks a second decoder. The first names Go's fields, and none at all for a bad quantity.
func placeOfFault(encoded []byte, like Parent) string {
	err := json.Unmarshal(encoded, newLike(like))
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return dotted(semantic.JSONPointer)
	}
	return "spec"
}

// lastCondition is as much of a condition as decides its next lastTransitionTime.
type lastCondition struct {
	Type               string    `json:"type"`
	Status             string    `json:"status"`
	LastTransitionTime time.Time `json:"lastTransitionTime"`
}

func (p *rawParent) lastConditions() []lastCondition {
	var status struct {
		Conditions []lastCondition `json:"conditions"`
	}
	if json.Unmarshal(p.Status, &status, jsontext.AllowDuplicateNames(true)) != nil {
		return nil
	}
	return status.Conditions
}

// lastStatus is nil for a status that does not fit.
func (p *rawParent) lastStatus() (status fields) {
	if json.Unmarshal(p.Status, new(api.Status)) != nil || json.Unmarshal(p.Status, &status) != nil {
		return nil
	}
	return status
}
