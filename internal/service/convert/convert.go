// Package convert turns CloudNativePG's manifests into statehook's. It reads the streams that it is given, and touches
// nothing else.
//
// Each kind has a list of rules, which translate or drop what statehook has in another form or does not need. No rule
// lists what is left: statehook's own types and validation then accept it, or refuse it by name.
package convert

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/statehook/statehook/internal/common/usertext"
	"github.com/statehook/statehook/internal/service/yamledit"
	mc "github.com/statehook/statehook/metacontroller"
)

// MaxBytes is the size of the largest file.
const MaxBytes = 8 << 20

// Conversion takes files, and then converts them together, because one object may need a change in another.
type Conversion struct {
	kinds      []mc.Resource
	files      []*file
	objects    []*object
	hasContent bool
	// others are the documents that are neither operator's.
	others []*object
	// move is nil unless the result is to be the replica of a running cluster.
	move *move
	// clusters has the Clusters among the objects, by name.
	clusters map[string][]*object
}

// file is one input, with what there is to say about it.
type file struct {
	name      string
	documents []*yamledit.Document
	notes     []Note
	faults    []Note
}

// Note tells what was changed and why, or what cannot be kept.
type Note struct {
	File string
	// Line is that of the input.
	Line int
	// IsWarning marks what the user must look at before applying the result.
	IsWarning bool
	Text      string
}

func (n Note) String() string {
	if n.IsWarning {
		return fmt.Sprintf("%s:%d: warning: %s", n.File, n.Line, n.Text)
	}
	return fmt.Sprintf("%s:%d: %s", n.File, n.Line, n.Text)
}

// New starts a conversion to statehook's kinds, which are those given.
func New(kinds []mc.Resource) *Conversion {
	return &Conversion{kinds: kinds, clusters: map[string][]*object{}}
}

// Read adds a file. The name is for messages.
func (c *Conversion) Read(name string, input io.Reader) error {
	documents, err := yamledit.Read(input, MaxBytes)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	file := &file{name: name, documents: documents}
	c.files = append(c.files, file)
	for _, document := range documents {
		c.hasContent = c.hasContent || !document.Root.IsNull()
		c.collect(file, document.Root)
	}
	return nil
}

// Result converts the files, and returns them as one text. It may be called once. Its error names all that cannot be
// kept, each on a line.
func (c *Conversion) Result() (text string, notes []Note, err error) {
	if !c.hasContent {
		// A command that failed before the pipe must not look like a set-up with nothing in it.
		return "", nil, errors.New("the input is empty")
	}
	if c.move != nil {
		if err := c.prepareMove(); err != nil {
			return "", nil, err
		}
	}
	for _, other := range c.others {
		other.warnOfMentions()
	}
	for _, object := range c.objects {
		object.translate()
	}
	for _, object := range c.objects {
		object.check()
	}
	if err := c.faults(); err != nil {
		return "", nil, err
	}
	var texts []string
	for _, file := range c.files {
		if len(file.documents) > 0 {
			texts = append(texts, file.text())
		}
		notes = append(notes, byLine(file.notes)...)
	}
	return join(texts), notes, nil
}

func (c *Conversion) faults() error {
	var lines []string
	for _, file := range c.files {
		for _, fault := range byLine(file.faults) {
			lines = append(lines, fault.String())
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return errors.New("nothing was written, because this cannot be converted:\n" + strings.Join(lines, "\n"))
}

func byLine(notes []Note) []Note {
	return slices.SortedStableFunc(slices.Values(notes), func(a, b Note) int { return cmp.Compare(a.Line, b.Line) })
}

func (f *file) text() string {
	var whole strings.Builder
	for _, document := range f.documents {
		text, keptLayout := document.Text()
		if !keptLayout {
			f.notes = append(f.notes, Note{File: f.name, Line: document.Root.Line(), IsWarning: true,
				Text: "this document could not be edited in place, so its comments are now at its top"})
		}
		whole.WriteString(text)
	}
	return whole.String()
}

// join makes one stream of several files, with a marker between each two.
func join(texts []string) string {
	if len(texts) == 1 {
		return texts[0]
	}
	var stream strings.Builder
	for index, text := range texts {
		// kubectl reads a byte-order mark only at the very start.
		text = usertext.WithoutMark(text)
		// kubectl takes a stream that starts with a bracket for JSON, which has no markers.
		needsMarker := index > 0 || strings.HasPrefix(strings.TrimSpace(text), "{")
		if needsMarker && !strings.HasPrefix(text, "---") {
			stream.WriteString("---\n")
		}
		stream.WriteString(text)
		if !strings.HasSuffix(text, "\n") {
			stream.WriteString("\n")
		}
	}
	return stream.String()
}
