package basebackup

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// tablespace is an entry of backup.info, which has them as a Python list: [('name', 16384, '/location')].
type tablespace struct {
	name     string
	oid      uint32
	location string
}

func formatTablespaces(tablespaces []tablespace) string {
	if len(tablespaces) == 0 {
		return "None"
	}
	var tuples []string
	for _, t := range tablespaces {
		// Python reads Go's escapes.
		tuples = append(tuples, fmt.Sprintf("(%+q, %d, %+q)", t.name, t.oid, t.location))
	}
	return "[" + strings.Join(tuples, ", ") + "]"
}

// pythonString may have the prefix of Python 2.
const pythonString = `u?('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")`

var tablespaceTuple = regexp.MustCompile(`^\(` + pythonString + `, ([1-9]\d*)L?, ` + pythonString + `\)(?:, )?`)

func parseTablespaces(list string) (tablespaces []tablespace, ok bool) {
	rest := strings.TrimSuffix(strings.TrimPrefix(list, "["), "]")
	for rest != "" {
		match := tablespaceTuple.FindStringSubmatch(rest)
		if match == nil {
			return nil, false
		}
		name, isName := unquotePython(match[1])
		oid, err := strconv.ParseUint(match[2], 10, 32)
		location, isLocation := unquotePython(match[3])
		if !isName || err != nil || !isLocation {
			return nil, false
		}
		tablespaces = append(tablespaces, tablespace{name: name, oid: uint32(oid), location: location})
		rest = rest[len(match[0]):]
	}
	return tablespaces, true
}

// unquotePython differs from [strconv.Unquote] in its quotes, and in that \xe9 is a character and not a byte.
func unquotePython(quoted string) (text string, ok bool) {
	var unquoted strings.Builder
	for rest := quoted[1 : len(quoted)-1]; rest != ""; {
		character, _, tail, err := strconv.UnquoteChar(rest, quoted[0])
		if err != nil {
			return "", false
		}
		unquoted.WriteRune(character)
		rest = tail
	}
	return unquoted.String(), true
}
