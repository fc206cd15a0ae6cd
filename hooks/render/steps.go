package render

import (
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/statehook/statehook/metacontroller/simulator"
)

// PrintSteps writes what Metacontroller would do, in order. Indented below are the fields that change,
// and what the parent then says.
func (r *Run) PrintSteps(out io.Writer) error {
	var text strings.Builder
	for _, key := range r.journal.pruned {
		fmt.Fprintf(&text, "# You delete %s.\n", r.displayName(key))
	}
	number := 0
	for first, events := range consecutive(r.world.Events, isSameSync) {
		parent := events[0].Parent
		if !slices.Contains(r.Parents, parent) {
			continue
		}
		number++
		fmt.Fprintf(&text, "%d. %s\n", number, r.displayName(parent))
		for i, event := range events {
			fmt.Fprintf(&text, "     %s\n", event)
			for _, line := range r.journal.details(first + i) {
				fmt.Fprintf(&text, "         %s\n", line)
			}
		}
		for _, line := range r.journal.notes[noteKey{first, parent}] {
			fmt.Fprintf(&text, "   # %s\n", line)
		}
	}
	for _, key := range r.journal.lostWithoutEvent() {
		fmt.Fprintf(&text, "! Kubernetes deletes %s, and its data.\n", r.displayName(key))
	}
	if text.Len() == 0 {
		text.WriteString("# No child changes.\n")
	}
	_, err := io.WriteString(out, text.String())
	return err
}

func isSameSync(a, b simulator.Event) bool { return a.Step == b.Step && a.Parent == b.Parent }

// displayName has the namespace only where that tells objects apart.
func (r *Run) displayName(key simulator.Key) string {
	if key.Namespace == "" || r.areParentsIn(key.Namespace) {
		return key.String()
	}
	return key.String() + " in " + key.Namespace
}

// areParentsIn goes by the first and the last. It is false if there are none, as beside a lone ObjectStore.
func (r *Run) areParentsIn(namespace string) bool {
	return len(r.Parents) > 0 &&
		r.Parents[0].Namespace == namespace && r.Parents[len(r.Parents)-1].Namespace == namespace
}

// consecutive yields each run of neighbours that belong together, with the index of its first item.
func consecutive[T any](items []T, belongTogether func(a, b T) bool) iter.Seq2[int, []T] {
	return func(yield func(int, []T) bool) {
		for first := 0; first < len(items); {
			end := first + 1
			for end < len(items) && belongTogether(items[first], items[end]) {
				end++
			}
			if !yield(first, items[first:end]) {
				return
			}
			first = end
		}
	}
}
