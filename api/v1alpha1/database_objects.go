package v1alpha1

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api/internal/valid"
)

// DatabaseObjects are what a superuser keeps in a database. One that you take off its list stays as it is.
type DatabaseObjects struct {
	// ManagedSchemas are schemas, each with an owner of its own.
	// +optional
	// +listType=atomic
	ManagedSchemas []DatabaseSchema `json:"managedSchemas,omitempty"`
	// ManagedExtensions are extensions, each with a version and a schema. They are created in the order given.
	// PostgreSQL must mark them as trusted, or the Cluster must list them in spec.databases.allowedExtensions.
	// +optional
	// +listType=atomic
	ManagedExtensions []DatabaseExtension `json:"managedExtensions,omitempty"`
	// FDWs are foreign-data wrappers.
	// +optional
	// +listType=atomic
	FDWs []ForeignDataWrapper `json:"fdws,omitempty"`
	// Servers are foreign servers.
	// +optional
	// +listType=atomic
	Servers []ForeignServer `json:"servers,omitempty"`
}

// DatabaseObject is what all objects in a database have.
type DatabaseObject struct {
	// Name is its name in PostgreSQL.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// Ensure is present, which is the default, or absent. What is absent is dropped, unless something depends on it.
	// +optional
	Ensure Ensure `json:"ensure,omitempty"`
}

// DatabaseSchema is a schema.
type DatabaseSchema struct {
	DatabaseObject `json:",inline"`
	// Owner is the role that owns the schema. Without it, a new schema belongs to postgres.
	// +optional
	Owner string `json:"owner,omitempty"`
}

// DatabaseExtension is an extension.
type DatabaseExtension struct {
	DatabaseObject `json:",inline"`
	// Version is the version to create or to update to. Without it, the default one is created, and never updated.
	// +optional
	Version string `json:"version,omitempty"`
	// Schema is where the extension's objects are. Without it, a new one goes into public, or into a schema of its own.
	// +optional
	Schema string `json:"schema,omitempty"`
}

// ForeignDataWrapper is a foreign-data wrapper. Most are made by their extension, and are listed only for usage.
type ForeignDataWrapper struct {
	DatabaseObject `json:",inline"`
	// Handler is an extension's function, such as postgres_fdw_handler, or - for none. It needs the validator of the
	// same extension, and cannot be changed once the wrapper exists.
	// +optional
	Handler string `json:"handler,omitempty"`
	// Validator is an extension's function that checks options, or - for none. It cannot be changed once the wrapper
	// exists.
	// +optional
	Validator string `json:"validator,omitempty"`
	// Owner is the superuser that owns the wrapper.
	// +optional
	Owner string `json:"owner,omitempty"`

	ForeignSettings `json:",inline"`
}

// ForeignServer is a server that a foreign-data wrapper reaches.
type ForeignServer struct {
	DatabaseObject `json:",inline"`
	// FDW names the foreign-data wrapper. It cannot be changed once the server exists.
	FDW string `json:"fdw"`

	ForeignSettings `json:",inline"`
}

// ForeignSettings are what wrappers and servers both have.
type ForeignSettings struct {
	// Options are its options. Any other stays as it is.
	// +optional
	// +listType=atomic
	Options []ForeignOption `json:"options,omitempty"`
	// Usage says who may use it. The rights of other roles stay as they are.
	// +optional
	// +listType=atomic
	Usage []ForeignUsage `json:"usage,omitempty"`
}

// ForeignOption is an option of a wrapper or a server.
type ForeignOption struct {
	DatabaseObject `json:",inline"`
	// Value is the option's value.
	// +optional
	Value string `json:"value,omitempty"`
}

// ForeignUsage gives or takes the right USAGE.
type ForeignUsage struct {
	// Name is a role, or PUBLIC.
	Name string `json:"name"`
	// Type is grant, which is the default, or revoke.
	// +optional
	// +kubebuilder:validation:Enum=grant;revoke
	Type string `json:"type,omitempty"`
}

// Object returns the name, and whether it is to exist.
func (o DatabaseObject) Object() DatabaseObject { return o }

func (s *DatabaseSpec) validateObjects(path *field.Path) field.ErrorList {
	return slices.Concat(
		validateObjectList(path.Child("managedSchemas"), s.ManagedSchemas, s.Schemas, validateManagedSchema),
		validateObjectList(path.Child("managedExtensions"), s.ManagedExtensions, s.Extensions,
			validateManagedExtension),
		validateObjectList(path.Child("fdws"), s.FDWs, nil, validateWrapper),
		validateObjectList(path.Child("servers"), s.Servers, nil, validateForeignServer))
}

// validateObjectList checks what all objects have, and the rest with validateRest. plainNames is the spec's other
// list of the same kind of object.
func validateObjectList[T interface{ Object() DatabaseObject }](
	path *field.Path, items []T, plainNames []string, validateRest func(*field.Path, T) field.ErrorList,
) field.ErrorList {
	validateItem := func(path *field.Path, item T) field.ErrorList {
		object := item.Object()
		return slices.Concat(
			validateRequiredSQLName(path.Child("name"), object.Name),
			valid.If(!slices.Contains(plainNames, object.Name), path.Child("name"), object.Name,
				"is also in the list of plain names; take it out of one"),
			object.Ensure.validate(path.Child("ensure")),
			validateRest(path, item))
	}
	return slices.Concat(
		valid.Distinct(path, items, "name", func(item T) string { return item.Object().Name }),
		valid.Each(path, items, validateItem))
}

func validateManagedSchema(path *field.Path, schema DatabaseSchema) field.ErrorList {
	isReserved := strings.HasPrefix(schema.Name, "pg_") || schema.Name == "information_schema"
	return slices.Concat(
		valid.If(!isReserved, path.Child("name"), schema.Name, "is reserved by PostgreSQL"),
		validateSQLName(path.Child("owner"), schema.Owner))
}

func validateManagedExtension(path *field.Path, extension DatabaseExtension) field.ErrorList {
	return slices.Concat(
		validateSQLName(path.Child("version"), extension.Version),
		validateSQLName(path.Child("schema"), extension.Schema))
}

func validateWrapper(path *field.Path, wrapper ForeignDataWrapper) field.ErrorList {
	return slices.Concat(
		validateSQLName(path.Child("handler"), wrapper.Handler),
		validateSQLName(path.Child("validator"), wrapper.Validator),
		validateSQLName(path.Child("owner"), wrapper.Owner),
		wrapper.validate(path))
}

func validateForeignServer(path *field.Path, server ForeignServer) field.ErrorList {
	return slices.Concat(validateRequiredSQLName(path.Child("fdw"), server.FDW), server.validate(path))
}

func (s ForeignSettings) validate(path *field.Path) field.ErrorList {
	validateOption := func(path *field.Path, option ForeignOption) field.ErrorList {
		return validateSQLText(path.Child("value"), option.Value)
	}
	validateUsage := func(path *field.Path, usage ForeignUsage) field.ErrorList {
		return slices.Concat(
			validateRequiredSQLName(path.Child("name"), usage.Name),
			valid.EmptyOrOneOf(path.Child("type"), usage.Type, "grant", "revoke"))
	}
	return slices.Concat(
		validateObjectList(path.Child("options"), s.Options, nil, validateOption),
		valid.Distinct(path.Child("usage"), s.Usage, "name", func(usage ForeignUsage) string { return usage.Name }),
		valid.Each(path.Child("usage"), s.Usage, validateUsage))
}
