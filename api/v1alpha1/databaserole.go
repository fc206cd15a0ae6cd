package v1alpha1

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api"
	"github.com/statehook/statehook/api/internal/valid"
)

// maxDatabaseRoleName leaves room for the endings of its Secrets' names.
const maxDatabaseRoleName = 240

// DatabaseRole is a role in a Cluster's PostgreSQL, as an object of its own.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=statehook
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Cluster,type=string,JSONPath=`.spec.cluster.name`
// +kubebuilder:printcolumn:name=Role,type=string,JSONPath=`.spec.name`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type DatabaseRole struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec describes the role, and names its Cluster.
	Spec DatabaseRoleSpec `json:"spec"`
	// Status says whether the primary has the role.
	// +optional
	Status DatabaseRoleStatus `json:"status,omitzero"`
}

// DatabaseRoleSpec has the fields of an entry of spec.managed.roles. The name cannot change, and ensure cannot be
// absent.
// +kubebuilder:validation:XValidation:rule="self.name == oldSelf.name",message="spec.name cannot change"
type DatabaseRoleSpec struct {
	// Cluster names the Cluster, in the same namespace. It cannot change.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="spec.cluster cannot change"
	Cluster api.LocalRef `json:"cluster"`
	// ReclaimPolicy says what becomes of the role when this object is deleted. With retain, the default, it stays. With
	// delete, it is dropped once it owns nothing.
	// +kubebuilder:default=retain
	// +kubebuilder:validation:Enum=retain;delete
	// +optional
	ReclaimPolicy string `json:"databaseRoleReclaimPolicy,omitempty"`

	ManagedRole `json:",inline"`
}

// DatabaseRoleStatus says whether the primary has the role.
type DatabaseRoleStatus struct {
	api.Status `json:",inline"`
}

// Entry returns the role as spec.managed.roles would have it.
func (r *DatabaseRole) Entry() ManagedRole {
	entry := *r.Spec.ManagedRole.DeepCopy()
	if entry.IsCertified() {
		entry.ClientCertificate.SecretName = cmp.Or(entry.ClientCertificate.SecretName, r.Name+RoleCertificateSuffix)
	}
	return entry
}

// Default implements [api.Parent].
func (r *DatabaseRole) Default() {
	r.Spec.ReclaimPolicy = cmp.Or(r.Spec.ReclaimPolicy, ReclaimRetain)
}

// Validate implements [api.Parent].
func (r *DatabaseRole) Validate() field.ErrorList {
	path, spec := field.NewPath("spec"), &r.Spec
	return slices.Concat(
		valid.MaxLength(field.NewPath("metadata", "name"), r.Name, maxDatabaseRoleName),
		valid.Name(path.Child("cluster", "name"), spec.Cluster.Name),
		valid.OneOf(path.Child("databaseRoleReclaimPolicy"), spec.ReclaimPolicy, ReclaimRetain, ReclaimDelete),
		valid.If(spec.Ensure != EnsureAbsent, path.Child("ensure"), spec.Ensure,
			"is not for a DatabaseRole: delete it, with databaseRoleReclaimPolicy: delete"),
		valid.Ref(path.Child("passwordSecret"), spec.PasswordSecret),
		validateRole(path, spec.ManagedRole),
		validateRoleCertificate(path, spec.ManagedRole))
}

// ValidateRequestedRole names what would be wrong with a DatabaseRole's entry, were it added to spec.managed.roles.
func (s *ClusterSpec) ValidateRequestedRole(role ManagedRole) field.ErrorList {
	path := field.NewPath("spec")
	return slices.Concat(
		validateRole(path, role),
		s.validateAbsence(path, role),
		validateListedCertificate(path, role, s.CertifiedRoles()))
}
