// Package yamledit changes values in files of YAML or JSON, and leaves all other text as it is. It reads the stream
// that it is given, and touches nothing else.
//
// [Read] gives each document as a tree of plain values, without aliases or merge keys. The caller changes the tree.
// [Document.Text] then compares the tree with what was written, and edits the text where they differ.
package yamledit

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/statehook/statehook/internal/common/usertext"
	"github.com/statehook/statehook/internal/service/bounded"
	"github.com/statehook/statehook/internal/service/manifest"
)

// Read returns the documents of a file of at most limit bytes. Their texts add up to the file, in UTF-8.
func Read(input io.Reader, limit int) ([]*Document, error) {
	buffered := bufio.NewReader(input)
	start, _ := buffered.Peek(len(usertext.ByteOrderMark))
	hasMark := string(start) == usertext.ByteOrderMark
	decoded, err := manifest.Decode(buffered, limit)
	if err != nil {
		return nil, err
	}
	text := string(decoded)
	if hasMark {
		text = usertext.ByteOrderMark + text
	}
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}

	var documents []*Document
	var aliases bounded.Aliases
	linesBefore := 0
	lineBreak := lineBreakOf(text)
	for _, part := range split(text) {
		document := &Document{text: part, linesBefore: linesBefore, lineBreak: lineBreak}
		if !notContent.MatchString(part) {
			if err := document.parse(&aliases); err != nil {
				return nil, withTemplateHint(err, part)
			}
		}
		documents = append(documents, document)
		linesBefore += strings.Count(part, "\n")
	}
	return documents, nil
}

func lineBreakOf(text string) string {
	if first, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}

func withTemplateHint(err error, text string) error {
	if strings.Contains(text, "{{") {
		return fmt.Errorf("%w (if this is a template, fill it in first, as `helm template` does)", err)
	}
	return err
}

var (
	documentStart = regexp.MustCompile(`^---(\s|$)`)
	// notContent matches what stands between documents: a byte-order mark, an end marker or a directive.
	notContent = regexp.MustCompile(`^(\x{feff}|(\.\.\.|%YAML .*?)[ \t]*(#.*)?\r?\n?)$`)
)

// split cuts a text into documents, and into what stands between them. A document includes its "---".
func split(text string) []string {
	var parts []string
	start, position := 0, 0
	cut := func() {
		if position > start {
			parts = append(parts, splitJSON(text[start:position])...)
		}
		start = position
	}
	takeApart := func(length int) {
		cut()
		position += length
		cut()
	}
	for line := range strings.Lines(text) {
		// Files that were joined have their marks in the middle.
		if rest, hasMark := strings.CutPrefix(line, usertext.ByteOrderMark); hasMark {
			takeApart(len(usertext.ByteOrderMark))
			line = rest
		}
		if notContent.MatchString(line) {
			takeApart(len(line))
			continue
		}
		if documentStart.MatchString(line) {
			cut()
		}
		position += len(line)
	}
	cut()
	return parts
}

// splitJSON cuts between objects that follow each other with no marker, as jq prints them. It leaves other text whole.
func splitJSON(text string) []string {
	body := strings.TrimPrefix(text, "---")
	if !strings.HasPrefix(strings.TrimSpace(body), "{") {
		return []string{text}
	}
	var parts []string
	start := 0
	values := json.NewDecoder(strings.NewReader(body))
	for start < len(text) {
		if err := values.Decode(new(json.RawMessage)); err != nil {
			return []string{text}
		}
		rest := strings.TrimLeft(body[values.InputOffset():], " \t\r\n")
		end := len(text) - len(rest)
		parts = append(parts, text[start:end])
		start = end
	}
	return parts
}
