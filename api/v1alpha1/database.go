package v1alpha1

import (
	"cmp"
	"strings"
	"unicode"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api"
)

const (
	// DefaultServer is the server Secret of a Database that names none.
	DefaultServer = "default"

	// PostgreSQL cuts longer names short, so that two of them could mean one database.
	maxSQLNameBytes = 63
	// The name of the Database's Secret must fit in 253 characters.
	maxDatabaseObjectName = validation.DNS1123SubdomainMaxLength - len("-postgres")
)

// Database is a database on a PostgreSQL, MariaDB or MySQL server, with a login of the same name.
// The login is in the Secret NAME-postgres or NAME-mysql, where NAME is metadata.name.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=statehook
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Database",type=string,JSONPath=`.spec.name`
// +kubebuilder:printcolumn:name="Server",type=string,JSONPath=`.spec.serverRef.name`
// +kubebuilder:printcolumn:name="Policy",type=string,JSONPath=`.spec.deletionPolicy`
// +kubebuilder:printcolumn:name="Secret",type=string,JSONPath=`.status.secretName`,priority=1
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type Database struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says which database to make, and where.
	Spec DatabaseSpec `json:"spec"`
	// Status reports what was last seen on the server.
	// +optional
	Status DatabaseStatus `json:"status,omitzero"`
}

// DatabaseSpec says which database to make, and where.
type DatabaseSpec struct {
	// Name is the name of both the database and its login on the server: at most 63 bytes on
	// PostgreSQL, and 32 characters on MariaDB and MySQL. It cannot be changed.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="spec.name cannot be changed"
	Name string `json:"name"`
	// DeletionPolicy says what deleting this object does: Retain leaves the database and its login
	// on the server, and Delete drops both.
	// +optional
	// +kubebuilder:default=Retain
	DeletionPolicy api.DeletionPolicy `json:"deletionPolicy,omitempty"`
	// ServerRef names the SQL server. It cannot be changed.
	// +optional
	// +kubebuilder:default={name:"default"}
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="spec.serverRef cannot be changed"
	ServerRef ServerRef `json:"serverRef,omitzero"`
}

// ServerRef names a SQL server.
type ServerRef struct {
	// Name is the name of a Secret in statehook's own namespace that is labelled
	// statehook.dev/server=true and holds an admin's login.
	// +optional
	// +kubebuilder:default=default
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	Name string `json:"name,omitempty"`
}

// DatabaseStatus reports what was last seen on the server.
type DatabaseStatus struct {
	api.Status `json:",inline"`
	// SecretName is the Secret that holds host, port, database, username, password and uri.
	// +optional
	SecretName string `json:"secretName,omitempty"`
}

// Default fills in what the spec leaves out.
func (d *Database) Default() {
	d.Spec.DeletionPolicy = cmp.Or(d.Spec.DeletionPolicy, api.Retain)
	d.Spec.ServerRef.Name = cmp.Or(d.Spec.ServerRef.Name, DefaultServer)
}

// Validate names every field that cannot work on any server.
func (d *Database) Validate() field.ErrorList {
	var errs field.ErrorList
	if len(d.Name) > maxDatabaseObjectName {
		errs = append(errs, field.TooLong(field.NewPath("metadata", "name"), d.Name, maxDatabaseObjectName))
	}
	spec := field.NewPath("spec")
	switch name := d.Spec.Name; {
	case name == "":
		errs = append(errs, field.Required(spec.Child("name"), "the name of the database on the server"))
	case len(name) > maxSQLNameBytes:
		errs = append(errs, field.TooLong(spec.Child("name"), name, maxSQLNameBytes))
	case strings.ContainsFunc(name, unicode.IsControl):
		errs = append(errs, field.Invalid(spec.Child("name"), name, "must not contain control characters"))
	}
	if len(validation.IsDNS1123Subdomain(d.Spec.ServerRef.Name)) > 0 {
		errs = append(errs, field.Invalid(spec.Child("serverRef", "name"), d.Spec.ServerRef.Name, "must be the name of a Secret"))
	}
	return append(errs, d.Spec.DeletionPolicy.Validate(spec.Child("deletionPolicy"))...)
}
