package metacontroller

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/statehook/statehook/internal/service/bounded"
)

// ErrBadRequest marks a body that is no hook request.
var ErrBadRequest = errors.New("not a hook request")

func badRequest(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrBadRequest, fmt.Sprintf(format, args...))
}

// resourceRule names a kind as a CompositeController does.
type resourceRule struct {
	APIVersion string `json:"apiVersion"`
	Resource   string `json:"resource"`
}

// envelope is the body of any hook call, in hook version v1 or v2.
type envelope struct {
	Controller struct {
		Spec struct {
			ChildResources []resourceRule `json:"childResources"`
		} `json:"spec"`
	} `json:"controller"`
	Parent   *rawParent `json:"parent"`
	Children objectSet  `json:"children"`
	Related  objectSet  `json:"related"`
}

func decodeEnvelope(body []byte, definition Definition) (*envelope, error) {
	if len(bytes.TrimSpace(body)) == 0 {
		return nil, badRequest("the body is empty")
	}
	reader := &objectReader{body: body, seen: map[objectKey]Object{}, texts: map[Object][]byte{}}
	decoded := &envelope{
		Children: objectSet{reader: reader, resources: definition.Children},
		Related:  objectSet{reader: reader, resources: definition.Reads(), skipOtherKinds: true},
	}
	if err := json.Unmarshal(body, decoded, decodeOptions); err != nil {
		return nil, badRequest("%s", describeJSONError(err))
	}
	if err := decoded.Parent.check(definition.Parent); err != nil {
		return nil, err
	}
	return decoded, nil
}

// trustNames saves looking for a member that an object has twice. Kubernetes writes none, and takes the last.
var trustNames = jsontext.AllowDuplicateNames(true)

var decodeOptions = json.JoinOptions(trustNames, json.WithUnmarshalers(bounded.Objects))

// objectSet decodes `children` or `related` straight into typed objects.
type objectSet struct {
	reader         *objectReader
	resources      []Resource
	skipOtherKinds bool
	// objects are by Resource.key.
	objects map[string][]Object
}

// UnmarshalJSONFrom reads {"Kind.apiVersion": {"key": object}}. The inner keys differ between hook
// versions, so each object's own metadata identifies it.
func (s *objectSet) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	s.objects = map[string][]Object{}
	return eachMember(decoder, func(kind string) error { return s.readKind(decoder, kind) })
}

func (s *objectSet) readKind(decoder *jsontext.Decoder, kind string) error {
	index := slices.IndexFunc(s.resources, func(r Resource) bool { return r.key() == kind })
	if index < 0 && s.skipOtherKinds {
		return decoder.SkipValue()
	}
	// The kind is known from here on, even if it has no objects.
	s.objects[kind] = nil
	return eachMember(decoder, func(name string) error {
		if index < 0 {
			// Answering without it would delete it.
			return requestFault("this parent has no children of that kind")
		}
		object, err := s.reader.read(decoder, s.resources[index], objectKey{kind, name})
		if err != nil {
			return err
		}
		if object.GetName() == "" {
			return requestFault("the object has no metadata.name")
		}
		s.objects[kind] = append(s.objects[kind], object)
		return nil
	})
}

// sorted returns the objects in the order that [find] needs. Namespaced objects without a namespace get the given one.
func (s *objectSet) sorted(defaultNamespace string) map[string][]Object {
	for _, resource := range s.resources {
		objects := s.objects[resource.key()]
		for _, object := range objects {
			if !resource.ClusterScoped && object.GetNamespace() == "" {
				object.SetNamespace(defaultNamespace)
			}
		}
		slices.SortFunc(objects, func(a, b Object) int { return compareNames(a, b) })
	}
	return s.objects
}

// objectReader decodes an object once, although most children are related objects too.
type objectReader struct {
	body  []byte
	seen  map[objectKey]Object
	texts map[Object][]byte
}

// objectKey is the two keys under which a request lists an object.
type objectKey struct{ kind, name string }

func (r *objectReader) read(decoder *jsontext.Decoder, resource Resource, key objectKey) (Object, error) {
	start := decoder.InputOffset()
	// The two lists may show different versions of an object, so the text must be the same too.
	if earlier, ok := r.seen[key]; ok && bytes.HasPrefix(r.body[start:], r.texts[earlier]) {
		_, err := decoder.ReadValue()
		return earlier, err
	}
	object := resource.newObject()
	err := json.UnmarshalDecode(decoder, object)
	r.seen[key] = object
	r.texts[object] = r.body[start:decoder.InputOffset()]
	return object, err
}

// specOf returns an object's spec as the request spells it, or nil.
func (r *objectReader) specOf(object Object) jsontext.Value {
	var parts struct {
		Spec jsontext.Value `json:"spec"`
	}
	// The text begins with the colon after the object's key, and was decoded before.
	_ = json.Unmarshal(bytes.TrimLeft(r.texts[object], ": \t\r\n"), &parts, trustNames)
	return parts.Spec
}

func checkChildren(children map[string][]Object, namespace string) error {
	for _, key := range slices.Sorted(maps.Keys(children)) {
		for i, child := range children[key] {
			if child.GetNamespace() != namespace {
				return badRequest("child %s %q is not in the parent's namespace %q", key, child.GetName(), namespace)
			}
			if i > 0 && children[key][i-1].GetName() == child.GetName() {
				return badRequest("child %s %q is listed twice", key, child.GetName())
			}
		}
	}
	return nil
}

func compareNames(a, b metav1.Object) int {
	return cmp.Or(strings.Compare(a.GetNamespace(), b.GetNamespace()), strings.Compare(a.GetName(), b.GetName()))
}

// eachMember calls read with the decoder before each value of an object. Null is an empty object.
func eachMember(decoder *jsontext.Decoder, read func(name string) error) error {
	token, err := decoder.ReadToken()
	if err != nil || token.Kind() == 'n' {
		return err
	}
	if token.Kind() != '{' {
		return requestFault("expected an object")
	}
	for decoder.PeekKind() != '}' {
		name, err := decoder.ReadToken()
		if err != nil {
			return err
		}
		if err := read(name.String()); err != nil {
			return err
		}
	}
	_, err = decoder.ReadToken()
	return err
}

// requestFault is a cause that quotes nothing from the body.
type requestFault string

func (f requestFault) Error() string { return string(f) }

// describeJSONError names the place and the cause, but never the value: it may be a secret.
func describeJSONError(err error) string {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Sprintf("invalid JSON at byte %d: %v", syntax.ByteOffset, syntax.Err)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return "invalid JSON"
	}
	place := cmp.Or(string(semantic.JSONPointer), "the top")
	if fault, ok := errors.AsType[requestFault](err); ok {
		return fmt.Sprintf("at %.200s: %s", place, fault)
	}
	if errors.Is(err, bounded.ErrQuantity) {
		return fmt.Sprintf("at %.200s: %v", place, bounded.ErrQuantity)
	}
	return fmt.Sprintf("at %.200s: the value has the wrong type or format", place)
}
