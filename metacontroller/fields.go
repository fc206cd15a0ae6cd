package metacontroller

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// fields is a JSON object. Children and statuses take this form only on their way out, where "absent" and
// "zero" must be told apart. A member that needs no change may stay encoded, as a [jsontext.Value].
type fields = map[string]any

var likeKubernetes = json.JoinOptions(jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false))

// toFields encodes a pointer to a struct, without what is unset. That fails only on a type that JSON cannot hold.
func toFields(value any) fields {
	encoded, err := json.Marshal(value, likeKubernetes)
	if err != nil {
		panic(fmt.Sprintf("%T cannot be encoded", value))
	}
	return prunedFields(encoded)
}

// prunedFields takes a valid JSON object, and leaves out the members that are unset, at every depth.
func prunedFields(object []byte) fields {
	p := pruner{input: jsontext.NewDecoder(bytes.NewBuffer(object), trustNames), output: make([]byte, 0, len(object))}
	content := fields{}
	_ = eachMember(p.input, func(name string) error {
		start := len(p.output)
		p.copyValue()
		if value := p.output[start:]; !isUnset(name, value) {
			content[name] = jsontext.Value(value)
		}
		return nil
	})
	return content
}

// isUnset knows the fields that Go structs spell out even when they are unset. Other empty objects, such as emptyDir,
// mean something.
func isUnset(name string, value []byte) bool {
	switch string(value) {
	case "null":
		return true
	case "0":
		return name == "targetPort"
	case "{}":
		return name == "metadata" || name == "resources" || name == "strategy" || name == "status"
	}
	return false
}

// pruner copies valid JSON, so it meets no errors. Building maps to prune them would take twice as long.
type pruner struct {
	input  *jsontext.Decoder
	output []byte
}

func (p *pruner) copyValue() {
	switch p.input.PeekKind() {
	case '{':
		p.copyParts('{', '}', p.copyMember)
	case '[':
		p.copyParts('[', ']', p.copyItem)
	default:
		value, _ := p.input.ReadValue()
		p.output = append(p.output, value...)
	}
}

// copyParts copies an object or a list. copyPart reports whether its part stays.
func (p *pruner) copyParts(opening, closing byte, copyPart func() bool) {
	_, _ = p.input.ReadToken()
	p.output = append(p.output, opening)
	empty := len(p.output)
	for next := p.input.PeekKind(); next != jsontext.Kind(closing) && next != 0; next = p.input.PeekKind() {
		before := len(p.output)
		if before > empty {
			p.output = append(p.output, ',')
		}
		if !copyPart() {
			p.output = p.output[:before]
		}
	}
	_, _ = p.input.ReadToken()
	p.output = append(p.output, closing)
}

func (p *pruner) copyItem() bool {
	p.copyValue()
	return true
}

func (p *pruner) copyMember() bool {
	nameStart := len(p.output)
	p.copyValue()
	name := bytes.Trim(p.output[nameStart:], `"`)
	p.output = append(p.output, ':')
	valueStart := len(p.output)
	p.copyValue()
	return !isUnset(string(name), p.output[valueStart:])
}

// section returns the object under a key, which it creates if need be.
func section(parent fields, key string) fields {
	member, ok := parent[key].(fields)
	if !ok {
		member = fields{}
		parent[key] = member
	}
	return member
}
