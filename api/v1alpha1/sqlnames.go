package v1alpha1

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api/internal/valid"
)

// PostgreSQL cuts longer names short, so that two of them could mean one object.
const maxSQLNameBytes = 63

// validateSQLName accepts an empty name.
func validateSQLName(path *field.Path, name string) field.ErrorList {
	fits := len(name) <= maxSQLNameBytes && !strings.ContainsAny(name, "\x00\r\n")
	return valid.If(fits, path, name, "must be one line of at most 63 bytes")
}

func validateRequiredSQLName(path *field.Path, name string) field.ErrorList {
	if name == "" {
		return field.ErrorList{field.Required(path, "")}
	}
	return validateSQLName(path, name)
}

// validateSQLText refuses the one character that PostgreSQL cannot store.
func validateSQLText(path *field.Path, text string) field.ErrorList {
	return valid.If(!strings.ContainsRune(text, 0), path, valid.Omitted, "must not contain a NUL")
}
