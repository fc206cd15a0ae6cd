package yamledit

import (
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// Text makes a scalar that Kubernetes reads as text.
func Text(text string) *Node {
	node := &Node{kind: yaml.ScalarNode, text: text, tag: textTag}
	if node.IsNumberOrBool() || Plain(text).tag != textTag {
		node.style = yaml.DoubleQuotedStyle
	}
	return node
}

// Plain makes the scalar that a text is without quotes, which may be a number or a boolean.
func Plain(text string) *Node {
	tag := (&yaml.Node{Kind: yaml.ScalarNode, Value: text}).ShortTag()
	return &Node{kind: yaml.ScalarNode, text: text, tag: tag}
}

// Int makes a number.
func Int(number int) *Node { return Plain(strconv.Itoa(number)) }

// Bool makes a boolean.
func Bool(value bool) *Node { return Plain(strconv.FormatBool(value)) }

// Copy returns the node's values in a tree of their own.
func (n *Node) Copy() *Node {
	clone := &Node{kind: n.kind, key: n.key, text: n.text, tag: n.tag, style: n.style}
	for _, child := range n.children {
		clone.adopt(child.Copy())
	}
	return clone
}

func (n *Node) adopt(child *Node) {
	child.parent = n
	n.children = append(n.children, child)
}

func (n *Node) markEdited() {
	for n.parent != nil {
		n = n.parent
	}
	n.isEdited = true
}

// Replace gives the node the content of another, which must not be used afterwards. A text keeps its quotes.
func (n *Node) Replace(content *Node) {
	const quotes = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle
	if content.tag != textTag || n.style&quotes == 0 {
		n.style = content.style
	}
	n.kind, n.text, n.tag, n.children = content.kind, content.text, content.tag, nil
	for _, child := range content.children {
		n.adopt(child)
	}
	n.markEdited()
}

// Set gives a member its content, and returns the member. It makes the mappings on the way there. If another value is
// in the way, it changes nothing, and returns nil.
func (n *Node) Set(content *Node, keys ...string) *Node {
	for _, key := range keys {
		if n = n.ensure(yaml.MappingNode); n == nil {
			return nil
		}
		if n.Get(key) == nil {
			n.adopt(&Node{kind: yaml.ScalarNode, tag: nullTag, key: key})
		}
		n = n.Get(key)
	}
	n.Replace(content)
	return n
}

// Append adds an item to the list at the keys, as [Node.Set] adds a member.
func (n *Node) Append(item *Node, keys ...string) *Node {
	list := n.Get(keys...)
	if list == nil {
		list = n.Set(Plain("null"), keys...)
	}
	if list = list.ensure(yaml.SequenceNode); list == nil {
		return nil
	}
	list.adopt(item)
	list.markEdited()
	return item
}

// ensure makes a null into an empty mapping or list. It returns nil for a node of another kind.
func (n *Node) ensure(kind yaml.Kind) *Node {
	if n != nil && n.IsNull() {
		n.Replace(&Node{kind: kind})
	}
	if n == nil || n.kind != kind {
		return nil
	}
	return n
}

// Rename changes a member's key, and keeps its place.
func (n *Node) Rename(key string) {
	n.key = key
	n.markEdited()
}

// Remove takes the node out of what holds it. The comments around it and in it stay in the text.
func (n *Node) Remove() {
	if n == nil {
		return
	}
	n.isRemoved = true
	n.markEdited()
	if n.parent == nil {
		return
	}
	if index := slices.Index(n.parent.children, n); index >= 0 {
		n.parent.children = slices.Delete(n.parent.children, index, index+1)
	}
}

// Fill replaces a scalar's text as an editor would. So without quotes, it may become a number or a boolean.
func (n *Node) Fill(text string) {
	if n.style == 0 {
		n.Replace(Plain(text))
	} else {
		n.Replace(Text(text))
	}
}
