package database

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/statehook/statehook/api/v1alpha1"
	"github.com/statehook/statehook/internal/sqladmin"
	"github.com/statehook/statehook/metacontroller"
)

// readOptions refuses a field that the server's engine lacks, and an extension that its admin has not allowed.
func readOptions(spec *v1alpha1.DatabaseSpec, engine sqladmin.Engine, server *corev1.Secret) (sqladmin.Options, *Trouble) {
	for _, option := range []struct {
		field  string
		set    bool
		engine sqladmin.Engine
	}{
		{"encoding", spec.Encoding != "", sqladmin.PostgreSQL},
		{"locale", spec.Locale != "", sqladmin.PostgreSQL},
		{"extensions", len(spec.Extensions) > 0, sqladmin.PostgreSQL},
		{"characterSet", spec.CharacterSet != "", sqladmin.MySQL},
		{"collation", spec.Collation != "", sqladmin.MySQL},
	} {
		if option.set && option.engine != engine {
			return sqladmin.Options{}, &Trouble{Reason: metacontroller.ReasonInvalidSpec, NeedsPerson: true, Message: fmt.Sprintf(
				"spec.%s is for %s servers, and this one is %s. Remove the field.", option.field, option.engine.Scheme(), engine.Scheme())}
		}
	}
	allowed := strings.Fields(strings.ReplaceAll(string(server.Data[allowedExtensionsKey]), ",", " "))
	for _, name := range spec.Extensions {
		if !slices.Contains(allowed, name) {
			return sqladmin.Options{}, &Trouble{Reason: ReasonExtensionNotAllowed, NeedsPerson: true, Message: fmt.Sprintf(
				"The server does not offer the extension %s. Remove it from spec.extensions, or add it to the key %s of the Secret %s/%s.",
				name, allowedExtensionsKey, server.Namespace, server.Name)}
		}
	}
	options := sqladmin.Options{Encoding: spec.Encoding, Locale: spec.Locale, CharacterSet: spec.CharacterSet, Collation: spec.Collation, Extensions: spec.Extensions}
	if spec.ConnectionLimit != nil {
		options.ConnectionLimit = *spec.ConnectionLimit
	}
	return options, nil
}
