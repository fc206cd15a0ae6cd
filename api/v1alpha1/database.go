package v1alpha1

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/internal/valid"
)

const (
	// DefaultServer is the server Secret of a Database that names none.
	DefaultServer = "default"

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
// +kubebuilder:printcolumn:name="Cluster",type=string,JSONPath=`.spec.clusterRef.name`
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
// +kubebuilder:validation:XValidation:rule="has(self.clusterRef) == has(oldSelf.clusterRef)",message="spec.clusterRef cannot be added or removed"
// +kubebuilder:validation:XValidation:rule="!has(self.clusterRef) || self.serverRef.name == 'default'",message="spec.clusterRef and spec.serverRef exclude each other"
// +kubebuilder:validation:XValidation:rule="has(self.clusterNamespace) == has(oldSelf.clusterNamespace)",message="spec.clusterNamespace cannot be added or removed"
// +kubebuilder:validation:XValidation:rule="has(self.owner) == has(oldSelf.owner)",message="spec.owner cannot be added or removed"
// +kubebuilder:validation:XValidation:rule="has(self.template) == has(oldSelf.template)",message="spec.template cannot be added or removed"
// +kubebuilder:validation:XValidation:rule="has(self.collationVersion) == has(oldSelf.collationVersion)",message="spec.collationVersion cannot be added or removed"
// +kubebuilder:validation:XValidation:rule="has(self.owner) || !has(self.connectionLimit) || self.connectionLimit >= 1",message="spec.connectionLimit must be at least 1 without spec.owner"
type DatabaseSpec struct {
	// Name is the name of both the database and its login on the server. It may have at most 63 bytes on PostgreSQL,
	// and at most 32 characters on MariaDB and MySQL. It cannot be changed.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="spec.name cannot be changed"
	Name string `json:"name"`
	// DeletionPolicy says what deleting this object does: Retain leaves the database and its login
	// on the server, and Delete drops both.
	// +optional
	// +kubebuilder:default=Retain
	DeletionPolicy api.DeletionPolicy `json:"deletionPolicy,omitempty"`
	// ServerRef names the SQL server to make the database on, unless clusterRef is set. It cannot be changed.
	// +optional
	// +kubebuilder:default={name:"default"}
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="spec.serverRef cannot be changed"
	ServerRef ServerRef `json:"serverRef,omitzero"`
	// ClusterRef names a Cluster to make the database on. With it, statehook reads no server Secret, and serverRef must
	// be left at its default. It cannot be added, changed or removed later.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="spec.clusterRef cannot be changed"
	ClusterRef *api.LocalRef `json:"clusterRef,omitempty"`
	// ClusterNamespace is the namespace of that Cluster, which must list this one in spec.databases.allowedNamespaces.
	// The default is the Database's own. It cannot be added, changed or removed later.
	// +optional
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="spec.clusterNamespace cannot be changed"
	ClusterNamespace string `json:"clusterNamespace,omitempty"`
	// Owner is a role that exists on the Cluster, and is to own the database. The database then gets no login of its
	// name, and its Secret has no password. statehook never changes or drops that role. The Cluster must be in the same
	// namespace. It cannot be added, changed or removed later.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="spec.owner cannot be changed"
	Owner string `json:"owner,omitempty"`
	// Logins are further logins, each with a Secret of its own. One that you take off the list is dropped.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=16
	Logins []DatabaseLogin `json:"logins,omitempty"`
	// Schemas are created in a PostgreSQL database, and belong to its owner. A schema that you take off the list stays.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:items:Pattern=`^[A-Za-z0-9_.@-]{1,63}$`
	Schemas []string `json:"schemas,omitempty"`
	// Encoding is the encoding of a PostgreSQL database, such as UTF8. The default is the server's.
	// PostgreSQL cannot change it once the database exists.
	// +optional
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_.@-]{1,63}$`
	Encoding string `json:"encoding,omitempty"`
	// Locale says how a PostgreSQL database sorts text and classifies characters, such as C or en_US.UTF-8. The default
	// is the server's. PostgreSQL cannot change it once the database exists.
	// +optional
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_.@-]{1,63}$`
	Locale string `json:"locale,omitempty"`
	// Extensions are created in a PostgreSQL database, in the order given. The server's Secret must list them in
	// allowedExtensions. On a Cluster, PostgreSQL must mark them as trusted, or the Cluster must list them in
	// spec.databases.allowedExtensions. An extension that you take off the list stays installed.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:items:Pattern=`^[A-Za-z0-9_.@-]{1,63}$`
	Extensions []string `json:"extensions,omitempty"`
	// CharacterSet is the default character set for new tables on MariaDB and MySQL, such as utf8mb4.
	// +optional
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_.@-]{1,63}$`
	CharacterSet string `json:"characterSet,omitempty"`
	// Collation is the default collation for new tables on MariaDB and MySQL, such as utf8mb4_bin.
	// +optional
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_.@-]{1,63}$`
	Collation string `json:"collation,omitempty"`
	// ConnectionLimit is the most sessions that the login may have at once. The default is no limit.
	// With owner, it is the most sessions in the database. Then -1 is no limit, and the default leaves it as it is.
	// +optional
	// +kubebuilder:validation:Minimum=-1
	ConnectionLimit *int32 `json:"connectionLimit,omitempty"`

	DatabaseLocale    `json:",inline"`
	DatabaseOnCluster `json:",inline"`
}

// ServerRef names a SQL server.
type ServerRef struct {
	// Name is the name of the server's Secret. That Secret is in statehook's own namespace, has the label
	// statehook.dev/server=true, and holds an admin's login.
	// +optional
	// +kubebuilder:default=default
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
	Name string `json:"name,omitempty"`
}

// DatabaseStatus reports what was last seen on the server.
type DatabaseStatus struct {
	api.Status `json:",inline"`
	// SecretName is the name of the Secret to give to your application. It has the keys host, port, database, username,
	// password and uri.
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
	if d.Spec.Name == "" {
		errs = append(errs, field.Required(spec.Child("name"), "the name of the database on the server"))
	}
	errs = append(errs, validateNameOnServer(spec.Child("name"), d.Spec.Name)...)
	// The API server fills in the default serverRef, so only another name shows that the user has set it.
	if d.Spec.ClusterRef != nil && d.Spec.ServerRef.Name != DefaultServer {
		errs = append(errs, field.Forbidden(spec.Child("serverRef"), "cannot be set together with spec.clusterRef"))
	}
	return slices.Concat(errs,
		valid.Name(spec.Child("serverRef", "name"), d.Spec.ServerRef.Name),
		valid.Ref(spec.Child("clusterRef"), d.Spec.ClusterRef),
		d.Spec.DeletionPolicy.Validate(spec.Child("deletionPolicy")),
		valid.Optional(spec.Child("clusterNamespace"), d.Spec.ClusterNamespace, validation.IsDNS1123Label),
		valid.If(d.Spec.ClusterNamespace == "" || d.Spec.ClusterRef != nil,
			spec.Child("clusterNamespace"), d.Spec.ClusterNamespace, "needs spec.clusterRef"),
		d.validateOwner(spec.Child("owner")),
		d.validateLogins(spec.Child("logins")),
		d.validateOnCluster(spec),
		d.Spec.validateLocale(spec),
		d.Spec.validateOptions(spec))
}

// IsGuest reports whether the Database is on a Cluster of another namespace.
func (d *Database) IsGuest() bool {
	return d.Spec.ClusterNamespace != "" && d.Spec.ClusterNamespace != d.Namespace
}

func validateNameOnServer(path *field.Path, name string) field.ErrorList {
	if len(name) > maxSQLNameBytes {
		return field.ErrorList{field.TooLong(path, name, maxSQLNameBytes)}
	}
	return valid.If(!strings.ContainsFunc(name, unicode.IsControl), path, name, "must not contain control characters")
}

func (d *Database) validateOwner(path *field.Path) field.ErrorList {
	owner := d.Spec.Owner
	if owner == "" {
		return nil
	}
	return slices.Concat(
		validateNameOnServer(path, owner),
		valid.If(d.Spec.ClusterRef != nil && !d.IsGuest(), path, owner, "needs a Cluster in the same namespace"))
}

var optionValue = regexp.MustCompile(`^[A-Za-z0-9_.@-]{1,63}$`)

func checkOptionValue(value string) []string {
	if optionValue.MatchString(value) {
		return nil
	}
	return []string{"must be 1 to 63 letters, digits and the characters _.@-"}
}

func (s *DatabaseSpec) validateOptions(path *field.Path) field.ErrorList {
	return slices.Concat(
		valid.Optional(path.Child("encoding"), s.Encoding, checkOptionValue),
		valid.Optional(path.Child("locale"), s.Locale, checkOptionValue),
		valid.Optional(path.Child("characterSet"), s.CharacterSet, checkOptionValue),
		valid.Optional(path.Child("collation"), s.Collation, checkOptionValue),
		s.validateConnectionLimit(path.Child("connectionLimit")),
		valid.Each(path.Child("extensions"), s.Extensions, validateOptionValue),
		valid.Each(path.Child("schemas"), s.Schemas, validateSchema))
}

func validateSchema(path *field.Path, name string) field.ErrorList {
	return slices.Concat(
		validateOptionValue(path, name),
		valid.If(!strings.HasPrefix(name, "pg_"), path, name, "must not start with pg_, which PostgreSQL reserves"))
}

func validateOptionValue(path *field.Path, name string) field.ErrorList {
	return valid.Required(path, name, checkOptionValue)
}
