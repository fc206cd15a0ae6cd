package render

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/internal/contract"
)

const (
	// maxDifferences is how many lines one object gets.
	maxDifferences = 12
	// maxValueLength is how much of a value a line shows.
	maxValueLength = 60
	// groupDepth is how many steps of their paths the differences in one group share.
	groupDepth = 4
)

// The signs of a difference.
const (
	added   = '+'
	removed = '-'
	changed = '~'
)

// difference is one value that was added, removed or changed.
type difference struct {
	sign         rune
	path, detail string
}

func (d difference) String() string {
	if d.detail == "" {
		return fmt.Sprintf("%c %s", d.sign, d.path)
	}
	return fmt.Sprintf("%c %s: %s", d.sign, d.path, d.detail)
}

// group is the start of the path.
func (d difference) group() string {
	steps := strings.SplitN(d.path, ".", groupDepth+1)
	return strings.Join(steps[:min(groupDepth, len(steps))], ".")
}

// isBookkeeping is true of the annotations in which the hooks keep their own hashes and marks.
func (d difference) isBookkeeping() bool {
	return strings.HasPrefix(d.path, "metadata.annotations."+api.KeyPrefix)
}

// differences tells how one JSON object differs from another, a line for each value.
func differences(before, after string, isSecret bool) []string {
	return differencesOfValues(flatten(before), flatten(after), isSecret)
}

func differencesOfValues(was, is flatValues, isSecret bool) []string {
	var found []difference
	for _, path := range sets.List(sets.KeySet(was).Union(sets.KeySet(is))) {
		found = append(found, compare(path, was[path], is[path], isSecret)...)
	}
	// The bookkeeping only follows from the rest, if there is any.
	rest := slices.DeleteFunc(slices.Clone(found), difference.isBookkeeping)
	if len(rest) > 0 {
		found = rest
	}
	var lines []string
	for _, one := range summarise(found) {
		lines = append(lines, one.String())
	}
	if more := len(lines) - maxDifferences; more > 1 {
		lines = append(lines[:maxDifferences], fmt.Sprintf("and %d more", more))
	}
	return lines
}

// compare takes two values as JSON. One is "" where the object has none.
func compare(path, from, to string, isSecret bool) []difference {
	switch {
	case from == to || path == "metadata.name":
		return nil
	case isSecret && strings.HasPrefix(path, "data."):
		return []difference{{changed, path, ""}}
	case strings.HasSuffix(path, contract.InputAnnotation):
		return []difference{{changed, path, "the manager reads its settings and Secrets again"}}
	case strings.Contains(from+to, `\n`):
		return changedLines(path, from, to)
	case from == "":
		return []difference{{added, path, shorten(to)}}
	case to == "":
		return []difference{{removed, path, shorten(from)}}
	}
	from, to = trimCommonStart(from, to)
	return []difference{{changed, path, shorten(from) + " -> " + shorten(to)}}
}

// trimCommonStart cuts the start off two long values, until their first difference would be shown.
func trimCommonStart(a, b string) (string, string) {
	const dots = "..."
	const half, step = maxValueLength / 2, maxValueLength/4 - len(dots)
	length := len(a)
	for len(a) > maxValueLength && len(b) > maxValueLength && a[:half] == b[:half] {
		a, b = a[step:], b[step:]
	}
	if len(a) == length {
		return a, b
	}
	return dots + a[len(dots):], dots + b[len(dots):]
}

// summarise makes one line of many new values in one group.
func summarise(all []difference) []difference {
	areAlike := func(a, b difference) bool { return a.sign == b.sign && a.group() == b.group() }
	var short []difference
	for _, alike := range consecutive(all, areAlike) {
		if alike[0].sign == added && len(alike) > maxDifferences {
			short = append(short, difference{added, alike[0].group(), fmt.Sprintf("%d values", len(alike))})
		} else {
			short = append(short, alike...)
		}
	}
	return short
}

// changedLines compares two texts of many lines, each encoded as a JSON string.
func changedLines(path, from, to string) []difference {
	was := linesOf(from)
	is := linesOf(to)
	var found []difference
	for _, line := range sets.List(was.SymmetricDifference(is)) {
		sign := added
		if was.Has(line) {
			sign = removed
		}
		found = append(found, difference{sign, path, shorten(line)})
	}
	return found
}

// linesOf returns the lines of a JSON string that are not empty.
func linesOf(encoded string) sets.Set[string] {
	lines := strings.Split(strings.Trim(encoded, `"`), `\n`)
	return sets.New(lines...).Delete("")
}

func shorten(value string) string {
	if len([]rune(value)) > maxValueLength {
		return strings.ToValidUTF8(fmt.Sprintf("%.*s...", maxValueLength, value), "")
	}
	return value
}
