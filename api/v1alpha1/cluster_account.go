package v1alpha1

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api/internal/valid"
)

// ServiceAccountTemplate adds to the ServiceAccount that statehook generates for a Cluster's Pods and Jobs.
type ServiceAccountTemplate struct {
	// Metadata has the account's labels and annotations.
	// +optional
	Metadata ServiceAccountMetadata `json:"metadata,omitzero"`
}

// ServiceAccountMetadata holds labels and annotations for the generated ServiceAccount.
type ServiceAccountMetadata struct {
	// Labels are added to the account, and override inheritedMetadata. Keys that statehook sets itself are refused.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations are added to the account, and override inheritedMetadata. Keys that statehook sets itself are
	// refused.
	// +optional
	Annotations map[string]string `json:"annotations,omitempty"`
}

func (p *PodSettings) validateAccountTemplate(path *field.Path) field.ErrorList {
	if p.ServiceAccountTemplate == nil {
		return nil
	}
	metadata := InheritedMetadata(p.ServiceAccountTemplate.Metadata)
	return slices.Concat(
		valid.If(p.ServiceAccountName == "", path, valid.Omitted,
			"excludes serviceAccountName; put the labels and annotations on your own account"),
		metadata.validate(path.Child("metadata")))
}
