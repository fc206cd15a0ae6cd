package simulator

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	mc "github.com/statehook/statehook/metacontroller"
)

// entry is one version of an object. It never changes, so versions are compared by pointer, and a
// cache or a saved state is no more than a list of them.
type entry struct {
	key    Key
	object *Object

	// These save reading the object again and again.
	uid      types.UID
	labels   map[string]string
	owners   []metav1.OwnerReference
	deleting bool
	encoded  []byte
	// agrees is a desired child that is known to change nothing in it.
	agrees *desiredChild
}

func newEntry(object *Object) *entry {
	return &entry{
		key: KeyOf(object), object: object,
		uid: object.GetUID(), labels: object.GetLabels(), owners: object.GetOwnerReferences(), deleting: object.GetDeletionTimestamp() != nil,
	}
}

func (e *entry) controller() types.UID {
	for _, owner := range e.owners {
		if owner.Controller != nil && *owner.Controller {
			return owner.UID
		}
	}
	return ""
}

func (e *entry) json() []byte {
	if e.encoded == nil {
		e.encoded = encode(e.object.Object)
	}
	return e.encoded
}

// encode spells a value as Metacontroller's encoder does.
func encode(value any) []byte {
	encoded, err := json.Marshal(value, json.Deterministic(true), jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic("an object holds what JSON cannot: " + err.Error())
	}
	return encoded
}

type kindKey struct{ apiVersion, kind string }

func kindOfKey(key Key) kindKey { return kindKey{key.APIVersion, key.Kind} }

func kindOfResource(resource mc.Resource) kindKey { return kindKey{resource.APIVersion, resource.Kind} }

// shelf holds the objects of one kind, sorted by namespace and name. A write makes a new one.
type shelf []*entry

func (s shelf) search(key Key) (int, bool) {
	return slices.BinarySearchFunc(s, key, func(e *entry, key Key) int { return compareNames(e.key, key) })
}

func compareNames(a, b Key) int {
	return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
}

func (s shelf) find(key Key) *entry {
	if i, found := s.search(key); found {
		return s[i]
	}
	return nil
}

// in narrows the shelf to a namespace, unless that is "".
func (s shelf) in(namespace string) shelf {
	if namespace == "" {
		return s
	}
	from, _ := s.search(Key{Namespace: namespace})
	to, _ := s.search(Key{Namespace: namespace + "\x00"})
	return s[from:to]
}

// with removes the object if its next version is nil.
func (s shelf) with(key Key, next *entry) shelf {
	i, found := s.search(key)
	rest := s[i:]
	if found {
		rest = rest[1:]
	}
	if next == nil {
		return slices.Concat(s[:i], rest)
	}
	return slices.Concat(s[:i], shelf{next}, rest)
}
