package yamledit

import (
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/statehook/statehook/internal/service/bounded"
)

const (
	textTag  = "!!str"
	nullTag  = "!!null"
	mergeTag = "!!merge"
)

// maxEntries limits a list or a mapping, since removing an entry takes as long as that is.
const maxEntries = 10_000

var (
	errTooDeep = fmt.Errorf("it is nested deeper than %d levels", bounded.MaxDepth)
	errTooLong = fmt.Errorf("a list or a mapping has more than %d entries", maxEntries)
)

// build makes a tree of what the parser gave. Each alias becomes a copy of its anchor's value.
func build(written *yaml.Node, linesBefore, depth int) (*Node, error) {
	if depth > bounded.MaxDepth {
		return nil, errTooDeep
	}
	content := written
	if written.Kind == yaml.AliasNode {
		content = written.Alias
	}
	if len(content.Content) > maxEntries && len(entriesOf(content)) > maxEntries {
		return nil, errTooLong
	}
	node := &Node{kind: content.Kind, line: linesBefore + written.Line, written: written}
	switch content.Kind {
	case yaml.MappingNode:
		return node, node.buildMembers(content, linesBefore, depth)
	case yaml.SequenceNode:
		for _, writtenItem := range content.Content {
			item, err := build(writtenItem, linesBefore, depth+1)
			if err != nil {
				return nil, err
			}
			node.adopt(item)
		}
	default:
		node.text, node.tag, node.style = content.Value, content.Tag, content.Style
	}
	return node, nil
}

func (n *Node) buildMembers(mapping *yaml.Node, linesBefore, depth int) error {
	var merged []*Node
	taken := map[string]bool{}
	for _, entry := range entriesOf(mapping) {
		if entry.key.Kind != yaml.ScalarNode {
			return errors.New("a key is no plain text")
		}
		member, err := build(entry.value, linesBefore, depth+1)
		if err != nil {
			return err
		}
		if entry.key.Tag == mergeTag {
			merged = append(merged, member.mergedMembers()...)
			continue
		}
		member.key = entry.key.Value
		member.line = linesBefore + entry.key.Line
		taken[member.key] = true
		n.adopt(member)
	}
	for _, member := range merged {
		if !taken[member.key] {
			taken[member.key] = true
			n.adopt(member)
		}
	}
	return nil
}

// mergedMembers are those that the value of a merge key gives: a mapping's, or those of a list of mappings.
func (n *Node) mergedMembers() []*Node {
	members := n.Members()
	for _, item := range n.Items() {
		members = append(members, item.Members()...)
	}
	return members
}

// entry is a member of a mapping or an item of a list, as it was written. An item has no key.
type entry struct{ key, value *yaml.Node }

func entriesOf(collection *yaml.Node) []entry {
	var entries []entry
	if collection.Kind == yaml.SequenceNode {
		for _, item := range collection.Content {
			entries = append(entries, entry{value: item})
		}
		return entries
	}
	// Keys and values take turns in Content.
	for i := 0; i < len(collection.Content); i += 2 {
		entries = append(entries, entry{collection.Content[i], collection.Content[i+1]})
	}
	return entries
}
