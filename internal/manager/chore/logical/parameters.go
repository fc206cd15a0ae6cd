package logical

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/common/pgtext"
	"github.com/statehook/statehook/internal/contract"
)

// parameter is one of a WITH clause that the catalog keeps in a column.
type parameter struct {
	name, column string
	// since is the first major version of PostgreSQL that has it.
	since int
	// fallback is the value if the spec has none.
	fallback string
	// codes are the values for the letters that the column may hold.
	codes map[string]string
}

// values are parameters by their names, each in the form that [canonical] gives.
type values map[string]string

func canonical(value string) string {
	if truth, isBoolean := v1alpha1.ParseBoolean(value); isBoolean {
		return strconv.FormatBool(truth)
	}
	return strings.ToLower(value)
}

// wantedValues has each of the parameters that the server knows. It refuses a declared one that it does not.
func wantedValues(parameters []parameter, declared map[string]string, major int) (values, error) {
	wanted := values{}
	for _, one := range parameters {
		value, isDeclared := declared[one.name]
		switch {
		case major >= one.since:
			wanted[one.name] = cmp.Or(canonical(value), one.fallback)
		case isDeclared:
			return nil, because(contract.LogicalCannotApply,
				"spec.parameters.%s needs PostgreSQL %d, and this is %d. Remove it.", one.name, one.since, major)
		}
	}
	return wanted, nil
}

// storedValues reads the parameters from a row of the catalog.
func storedValues(parameters []parameter, columns map[string]string) values {
	found := values{}
	for _, one := range parameters {
		found[one.name] = cmp.Or(one.codes[columns[one.column]], canonical(columns[one.column]))
	}
	return found
}

// differingFrom returns those of the values that the server does not have.
func (v values) differingFrom(found values) values {
	differing := maps.Clone(v)
	maps.DeleteFunc(differing, func(name, value string) bool { return found[name] == value })
	return differing
}

// clause is the list after WITH or SET.
func (v values) clause() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(v)) {
		pairs = append(pairs, pgtext.Identifier(name)+" = "+pgtext.Literal(v[name]))
	}
	return "(" + strings.Join(pairs, ", ") + ")"
}
