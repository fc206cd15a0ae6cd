package v1alpha1

import (
	"regexp"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

func setDefault[T any](value **T, fallback T) {
	if *value == nil {
		*value = &fallback
	}
}

// matches requires a value that fits the pattern.
func matches(path *field.Path, value string, pattern *regexp.Regexp) field.ErrorList {
	if value == "" {
		return field.ErrorList{field.Required(path, "")}
	}
	return check(pattern.MatchString(value), path, value, "must match "+pattern.String())
}

// accepted requires a value about which one of Kubernetes' own validators has no complaint.
func accepted(path *field.Path, value string, validator func(string) []string) field.ErrorList {
	if value == "" {
		return field.ErrorList{field.Required(path, "")}
	}
	var errs field.ErrorList
	for _, complaint := range validator(value) {
		errs = append(errs, field.Invalid(path, value, complaint))
	}
	return errs
}

func positive(path *field.Path, value int32) field.ErrorList {
	return check(value >= 1, path, value, "must be at least 1")
}

func check(ok bool, path *field.Path, value any, rule string) field.ErrorList {
	if ok {
		return nil
	}
	return field.ErrorList{field.Invalid(path, value, rule)}
}
