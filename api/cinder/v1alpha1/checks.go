package v1alpha1

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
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

// positive also accepts a value that is not set.
func positive[T int32 | int64](path *field.Path, value *T) field.ErrorList {
	if value == nil {
		return nil
	}
	return check(*value >= 1, path, *value, "must be at least 1")
}

func oneOf[T ~string](path *field.Path, value T, allowed ...T) field.ErrorList {
	if slices.Contains(allowed, value) {
		return nil
	}
	return field.ErrorList{field.NotSupported(path, value, allowed)}
}

// optional checks a value only if it is set.
func optional(path *field.Path, value string, validator func(string) []string) field.ErrorList {
	if value == "" {
		return nil
	}
	return accepted(path, value, validator)
}

func objectName(path *field.Path, name string) field.ErrorList {
	return accepted(path.Child("name"), name, validation.IsDNS1123Subdomain)
}

func oneLine(path *field.Path, value string) field.ErrorList {
	return check(!strings.ContainsAny(value, "\r\n\x00"), path, omitted, "must be one line")
}

// endpoint also accepts a value that is not set. A login in the URL would be a secret in the spec.
func endpoint(path *field.Path, value string) field.ErrorList {
	parsed, err := url.Parse(value)
	return check(value == "" || err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Hostname() != "" && parsed.User == nil &&
		(parsed.Port() == "" || isPort(parsed.Port())), path, omitted, "must be an http:// or https:// URL without a login")
}

func isPort(text string) bool {
	number, err := strconv.ParseUint(text, 10, 16)
	return err == nil && number > 0
}

// sorted keeps a message the same from call to call, when its parts come from a map.
func sorted(errs field.ErrorList) field.ErrorList {
	slices.SortFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	return errs
}

// omitted stands for a value that is secret, or too long to repeat.
var omitted = field.OmitValueType{}

func check(ok bool, path *field.Path, value any, rule string) field.ErrorList {
	if ok {
		return nil
	}
	return field.ErrorList{field.Invalid(path, value, rule)}
}
