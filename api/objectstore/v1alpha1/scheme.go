package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	clusterv1 "github.com/statehook/statehook/api/v1alpha1"
)

// SchemeGroupVersion is the API group and version of the kind.
var SchemeGroupVersion = clusterv1.SchemeGroupVersion

// AddToScheme registers the kind and its list, so that client-go can read and write them.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(SchemeGroupVersion, &ObjectStore{}, &ObjectStoreList{})
	metav1.AddToGroupVersion(scheme, SchemeGroupVersion)
	return nil
}

// ObjectStoreList is a list of ObjectStores.
//
// +kubebuilder:object:root=true
type ObjectStoreList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ObjectStore `json:"items"`
}
