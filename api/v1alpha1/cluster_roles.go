package v1alpha1

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/internal/valid"
)

// NoConnectionLimit is the connection limit of a role or a database that has none.
const NoConnectionLimit = -1

// ManagedRole is a role in PostgreSQL. One that already exists is changed to match, also in what is left out here.
type ManagedRole struct {
	// Name is the name of the role.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// Ensure is present, which is the default, or absent. An absent role is dropped once it owns nothing, and has no
	// right on any object.
	// +optional
	Ensure Ensure `json:"ensure,omitempty"`
	// Comment describes the role.
	// +optional
	Comment string `json:"comment,omitempty"`
	// PasswordSecret names a Secret with the keys username and password. The password may be a SCRAM-SHA-256 or MD5
	// hash. Without this field, the role keeps the password that it has.
	// +optional
	PasswordSecret *api.LocalRef `json:"passwordSecret,omitempty"`
	// DisablePassword takes the role's password away.
	// +optional
	DisablePassword bool `json:"disablePassword,omitempty"`
	// ValidUntil is when the password expires. The default is never.
	// +optional
	ValidUntil *metav1.Time `json:"validUntil,omitempty"`
	// ConnectionLimit is the most sessions that the role may have at once. The default, -1, is no limit.
	// +optional
	// +kubebuilder:validation:Minimum=-1
	ConnectionLimit *int32 `json:"connectionLimit,omitempty"`
	// InRoles are the roles that this one is a member of. It is taken out of any other.
	// +optional
	// +listType=atomic
	InRoles []string `json:"inRoles,omitempty"`
	// Inherit gives the role the rights of those in inRoles without SET ROLE. The default is true.
	// +optional
	Inherit *bool `json:"inherit,omitempty"`
	// Login lets the role log in.
	// +optional
	Login bool `json:"login,omitempty"`
	// Superuser lets the role do anything, also with the server's files.
	// +optional
	Superuser bool `json:"superuser,omitempty"`
	// CreateDB lets the role create databases.
	// +optional
	CreateDB bool `json:"createdb,omitempty"`
	// CreateRole lets the role create and change other roles.
	// +optional
	CreateRole bool `json:"createrole,omitempty"`
	// Replication lets the role stream WAL, and make and drop replication slots.
	// +optional
	Replication bool `json:"replication,omitempty"`
	// BypassRLS exempts the role from row-level security.
	// +optional
	BypassRLS bool `json:"bypassrls,omitempty"`
	// ClientCertificate has a certificate issued and renewed, with which the role can log in.
	// +optional
	ClientCertificate *RoleCertificate `json:"clientCertificate,omitempty"`
}

// Ensure says whether something in PostgreSQL is to exist. An empty value means [EnsurePresent].
// +kubebuilder:validation:Enum=present;absent
type Ensure string

// The values of [Ensure].
const (
	EnsurePresent Ensure = "present"
	EnsureAbsent  Ensure = "absent"
)

func (e Ensure) validate(path *field.Path) field.ErrorList {
	return valid.EmptyOrOneOf(path, e, EnsurePresent, EnsureAbsent)
}

// Roles returns spec.managed.roles.
func (s *ClusterSpec) Roles() []ManagedRole { return s.ManagedObjects.Roles }

// PresentRole returns the entry of spec.managed.roles that makes the role exist, or nil.
func (s *ClusterSpec) PresentRole(name string) *ManagedRole {
	for _, role := range s.Roles() {
		if role.Name == name && role.Ensure != EnsureAbsent {
			return &role
		}
	}
	return nil
}

// ManagesPassword reports whether spec.managed.roles says what the role's password is.
func (s *ClusterSpec) ManagesPassword(name string) bool {
	role := s.PresentRole(name)
	return role != nil && (role.PasswordSecret != nil || role.DisablePassword)
}

// isReservedRole covers the roles of PostgreSQL and of the managers. The role for metrics has CloudNativePG's name.
func isReservedRole(name string) bool {
	hasPrefix := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	return slices.Contains([]string{"postgres", "streaming_replica", "statehook_admin", "public", "none"}, name) ||
		slices.ContainsFunc([]string{"pg_", "cnpg_", "statehook_db_"}, hasPrefix)
}

func (s *ClusterSpec) validateRoles(path *field.Path) field.ErrorList {
	path = path.Child("managed", "roles")
	return slices.Concat(
		valid.Distinct(path, s.Roles(), "name", func(role ManagedRole) string { return role.Name }),
		valid.Each(path, s.Roles(), validateRole),
		valid.Each(path, s.Roles(), s.validateAbsence))
}

func validateRole(path *field.Path, role ManagedRole) field.ErrorList {
	limit := ptr.Deref(role.ConnectionLimit, NoConnectionLimit)
	return slices.Concat(
		validateRequiredSQLName(path.Child("name"), role.Name),
		valid.If(!isReservedRole(role.Name), path.Child("name"), role.Name, "is reserved for PostgreSQL or statehook"),
		role.Ensure.validate(path.Child("ensure")),
		validateSQLText(path.Child("comment"), role.Comment),
		valid.If(!strings.HasPrefix(role.Comment, `{"statehook":`), path.Child("comment"), valid.Omitted,
			"must not look like the ownership mark of a Database"),
		valid.If(limit >= NoConnectionLimit, path.Child("connectionLimit"), limit, "must be at least -1"),
		valid.If(role.PasswordSecret == nil || !role.DisablePassword, path.Child("disablePassword"), true,
			"cannot be set together with passwordSecret"),
		valid.Each(path.Child("inRoles"), role.InRoles, validateRequiredSQLName))
}

// validateAbsence refuses to drop a role that another part of the spec needs.
func (s *ClusterSpec) validateAbsence(path *field.Path, role ManagedRole) field.ErrorList {
	if role.Ensure != EnsureAbsent {
		return nil
	}
	application, _ := s.Bootstrap.Application()
	hasMember := slices.ContainsFunc(s.Roles(), func(other ManagedRole) bool {
		return other.Ensure != EnsureAbsent && slices.Contains(other.InRoles, role.Name)
	})
	ownsTablespace := slices.ContainsFunc(s.Tablespaces, func(tablespace Tablespace) bool {
		return tablespace.Owner.Name == role.Name
	})
	path = path.Child("ensure")
	return slices.Concat(
		valid.If(role.Name != application.Owner, path, role.Ensure, "would drop the owner in spec.bootstrap"),
		valid.If(!ownsTablespace, path, role.Ensure, "would drop an owner in spec.tablespaces"),
		valid.If(!hasMember, path, role.Ensure, "would drop a role that another has in inRoles"))
}

func (s *ClusterSpec) roleReferences(path *field.Path) []Reference {
	var refs []Reference
	for i, role := range s.Roles() {
		if role.Ensure != EnsureAbsent {
			at := path.Child("managed", "roles").Index(i).Child("passwordSecret")
			refs = append(refs, loginReference(at, role.PasswordSecret)...)
		}
	}
	return refs
}
