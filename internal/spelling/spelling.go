// Package spelling names a misspelt field together with the one that was probably meant.
package spelling

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	strictjson "sigs.k8s.io/json"
)

// Distance counts the edits between a name and a known one, whatever their case.
func Distance(name, known string) int {
	// No field has so long a name, and the work grows with the length.
	return levenshtein.ComputeDistance(strings.ToLower(name[:min(len(name), 100)]), strings.ToLower(known))
}

// Nearest returns the first of the known names that are most like name. There must be one.
func Nearest(name string, known []string) string {
	return slices.MinFunc(known, func(a, b string) int { return cmp.Compare(Distance(name, a), Distance(name, b)) })
}

// Explain joins the complaints of [strictjson.UnmarshalStrict] about a target. It is nil if there are none.
func Explain(complaints []error, target any) error {
	if len(complaints) == 0 {
		return nil
	}
	messages := make([]string, len(complaints))
	for i, complaint := range complaints {
		messages[i] = complaint.Error()
		if field, ok := errors.AsType[strictjson.FieldError](complaint); ok {
			messages[i] += hint(reflect.TypeOf(target), field.FieldPath())
		}
	}
	return errors.New(strings.Join(messages, "; "))
}

// hint follows a path such as "spec.tablespaces[0].namme" to the first name that its type lacks.
func hint(holder reflect.Type, path string) string {
	for step := range strings.SplitSeq(path, ".") {
		for holder.Kind() == reflect.Pointer || holder.Kind() == reflect.Slice {
			holder = holder.Elem()
		}
		if holder.Kind() == reflect.Map {
			holder = holder.Elem()
			continue
		}
		name, _, _ := strings.Cut(step, "[")
		known := fieldsOf(holder)
		if len(known) == 0 {
			return ""
		}
		if holder = known[name]; holder == nil {
			return suggest(name, known)
		}
	}
	return ""
}

func suggest(name string, known map[string]reflect.Type) string {
	names := slices.Sorted(maps.Keys(known))
	nearest := Nearest(name, names)
	for _, inner := range names {
		if fieldsOf(known[inner])[name] != nil && Distance(name, nearest) > 2 {
			return fmt.Sprintf(" (%q has such a field; is it indented too little?)", inner)
		}
	}
	return fmt.Sprintf(" (the nearest known one is %q)", nearest)
}

// fieldsOf returns a struct's fields by their JSON names, with those of inlined structs.
func fieldsOf(holder reflect.Type) map[string]reflect.Type {
	if holder.Kind() != reflect.Struct {
		return nil
	}
	known := map[string]reflect.Type{}
	for field := range holder.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			maps.Copy(known, fieldsOf(field.Type))
		case name != "" && name != "-":
			known[name] = field.Type
		}
	}
	return known
}
