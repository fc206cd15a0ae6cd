package v1alpha1

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api/internal/valid"
)

// DatabaseOnCluster has the fields that need a Cluster in the Database's own namespace.
type DatabaseOnCluster struct {
	// UseExisting lets the Database work on a database that is already there and belongs to spec.owner, such as that of
	// the Cluster's bootstrap. Such a database is never dropped, and stays open to whoever could enter it.
	// +optional
	UseExisting bool `json:"useExisting,omitempty"`
	// PublicAccess lets every role of the Cluster connect and make temporary tables, as PostgreSQL does by default.
	// It needs spec.owner. A Cluster that serves other namespaces keeps the database closed all the same.
	// +optional
	PublicAccess bool `json:"publicAccess,omitempty"`
	// Template is the database that the new one is a copy of. It must be marked as a template, or belong to spec.owner.
	// The default is template0. It cannot be added, changed or removed later.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="spec.template cannot be changed"
	Template string `json:"template,omitempty"`
	// Tablespace is where the database keeps its tables. A change moves them, once no session is open.
	// Without this field, the database stays where it is.
	// +optional
	Tablespace string `json:"tablespace,omitempty"`
	// IsTemplate lets every role with CREATEDB copy the database. Without this field, that stays as it is.
	// +optional
	IsTemplate *bool `json:"isTemplate,omitempty"`
	// AllowConnections, if false, keeps everyone from connecting. It needs spec.owner. Without this field, that stays
	// as it is.
	// +optional
	AllowConnections *bool `json:"allowConnections,omitempty"`

	DatabaseObjects `json:",inline"`
}

func (d *Database) validateOnCluster(path *field.Path) field.ErrorList {
	spec := &d.Spec
	fields := []struct {
		name              string
		isSet, needsOwner bool
	}{
		{"useExisting", spec.UseExisting, true},
		{"publicAccess", spec.PublicAccess, true},
		{"allowConnections", spec.AllowConnections != nil, true},
		{"template", spec.Template != "", false},
		{"tablespace", spec.Tablespace != "", false},
		{"isTemplate", spec.IsTemplate != nil, false},
		{"managedSchemas", len(spec.ManagedSchemas) > 0, false},
		{"managedExtensions", len(spec.ManagedExtensions) > 0, false},
		{"fdws", len(spec.FDWs) > 0, false},
		{"servers", len(spec.Servers) > 0, false},
	}
	var errs field.ErrorList
	for _, one := range fields {
		switch {
		case !one.isSet:
		case spec.ClusterRef == nil || d.IsGuest():
			errs = append(errs, field.Forbidden(path.Child(one.name), "needs a Cluster in the same namespace"))
		case one.needsOwner && spec.Owner == "":
			errs = append(errs, field.Forbidden(path.Child(one.name), "needs spec.owner"))
		}
	}
	return slices.Concat(errs,
		validateSQLName(path.Child("template"), spec.Template),
		validateSQLName(path.Child("tablespace"), spec.Tablespace),
		spec.validateObjects(path))
}

// validateConnectionLimit allows more with an owner, where the limit is the database's and not the login's.
func (s *DatabaseSpec) validateConnectionLimit(path *field.Path) field.ErrorList {
	if s.Owner == "" || s.ConnectionLimit == nil {
		return valid.Positive(path, s.ConnectionLimit)
	}
	return valid.If(*s.ConnectionLimit >= NoConnectionLimit, path, *s.ConnectionLimit, "must be at least -1")
}
