package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api"
)

// Subscription is a subscription in one of a Cluster's databases.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=statehook
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name=Cluster,type=string,JSONPath=`.spec.cluster.name`
// +kubebuilder:printcolumn:name=Ready,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name=Reason,type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=`.metadata.creationTimestamp`
type Subscription struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec describes it.
	Spec SubscriptionSpec `json:"spec"`
	// Status says whether it works.
	// +optional
	Status SubscriptionStatus `json:"status,omitzero"`
}

// SubscriptionSpec describes a Subscription.
type SubscriptionSpec struct {
	// Cluster names the Cluster, in the same namespace.
	Cluster api.LocalRef `json:"cluster"`
}

// SubscriptionStatus says whether a Subscription works.
type SubscriptionStatus struct {
	api.Status `json:",inline"`
}

// Default implements [api.Parent].
func (*Subscription) Default() {}

// Validate implements [api.Parent].
func (*Subscription) Validate() field.ErrorList {
	return field.ErrorList{field.Forbidden(field.NewPath("spec"), "is not supported")}
}
