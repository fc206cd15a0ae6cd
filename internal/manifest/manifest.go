// Package manifest reads Kubernetes objects from YAML and JSON, as people and tools save them.
package manifest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// MaxBytes is the size of the largest input.
const MaxBytes = 64 << 20

// Read returns the objects of a stream of documents. Empty documents are skipped, and a List gives its items.
func Read(input io.Reader) ([]*unstructured.Unstructured, error) {
	// A byte-order mark selects UTF-16, which PowerShell writes.
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(input, unicode.BOMOverride(encoding.Nop.NewDecoder())), MaxBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > MaxBytes:
		return nil, fmt.Errorf("the input is larger than %d MiB", MaxBytes>>20)
	case !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0:
		return nil, errors.New("the input is neither UTF-8, nor UTF-16 with a byte-order mark")
	}

	var objects []*unstructured.Unstructured
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	documents := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for number := 1; ; number++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err == nil {
			objects, err = appendDocument(objects, document)
		}
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", number, err)
		}
	}
}

// appendDocument reads a document as a stream, because jq prints several objects with nothing between them.
func appendDocument(objects []*unstructured.Unstructured, document []byte) ([]*unstructured.Unstructured, error) {
	values := utilyaml.NewYAMLOrJSONDecoder(bytes.NewReader(document), len(document))
	for {
		var encoded json.RawMessage
		if err := values.Decode(&encoded); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		if len(encoded) == 0 {
			continue
		}
		var content any
		err := utiljson.Unmarshal(encoded, &content)
		if err == nil && content != nil {
			objects, err = appendObject(objects, content)
		}
		if err != nil {
			return nil, err
		}
	}
}

func appendObject(objects []*unstructured.Unstructured, content any) ([]*unstructured.Unstructured, error) {
	members, ok := content.(map[string]any)
	if !ok {
		return nil, errors.New("expected a Kubernetes object, with apiVersion, kind and metadata")
	}
	object := &unstructured.Unstructured{Object: members}
	switch {
	case object.GetAPIVersion() == "" || object.GetKind() == "":
		return nil, errors.New("apiVersion or kind is missing")
	case object.IsList():
		items, _ := members["items"].([]any)
		for i, item := range items {
			var err error
			if objects, err = appendObject(objects, item); err != nil {
				return nil, fmt.Errorf("items[%d]: %w", i, err)
			}
		}
		return objects, nil
	case object.GetName() == "":
		return nil, fmt.Errorf("the %s has no metadata.name", object.GetKind())
	}
	return append(objects, object), nil
}
