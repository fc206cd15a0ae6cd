package v1alpha1

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/statehook/statehook/api/internal/valid"
)

// ImageCatalogRef names an image in a catalog.
type ImageCatalogRef struct {
	// APIGroup may be left out. Both values mean statehook's own catalogs, and never CloudNativePG's.
	// +kubebuilder:validation:Enum=statehook.dev;postgresql.cnpg.io
	// +optional
	APIGroup string `json:"apiGroup,omitempty"`
	// Kind is that of the catalog. An ImageCatalog must be in the Cluster's namespace.
	// +kubebuilder:validation:Enum=ImageCatalog;ClusterImageCatalog
	Kind string `json:"kind"`
	// Name is that of the catalog.
	Name string `json:"name"`
	// Major is the major version of PostgreSQL whose entry is used. A higher one starts a major upgrade.
	// +kubebuilder:validation:Minimum=13
	Major int32 `json:"major"`
}

// The values of [ImageCatalogRef.Kind].
const (
	ImageCatalogKind        = "ImageCatalog"
	ClusterImageCatalogKind = "ClusterImageCatalog"
)

func (s *ClusterSpec) validateCatalog(path *field.Path) field.ErrorList {
	ref := s.ImageCatalog
	if ref == nil {
		return nil
	}
	path = path.Child("imageCatalogRef")
	return slices.Concat(
		valid.If(s.ImageName == "", path, valid.Omitted, "excludes imageName"),
		validateCatalogRef(path, ref.APIGroup, ref.Kind, ref.Name),
		valid.If(ref.Major >= oldestMajorVersion, path.Child("major"), ref.Major, "must be 13 or later"))
}

func validateCatalogRef(path *field.Path, apiGroup, kind, name string) field.ErrorList {
	return slices.Concat(
		valid.EmptyOrOneOf(path.Child("apiGroup"), apiGroup, SchemeGroupVersion.Group, "postgresql.cnpg.io"),
		valid.OneOf(path.Child("kind"), kind, ImageCatalogKind, ClusterImageCatalogKind),
		valid.Name(path.Child("name"), name))
}

// MajorVersionPath is the field that chooses the major version.
func (s *ClusterSpec) MajorVersionPath() *field.Path {
	spec := field.NewPath("spec")
	if s.ImageCatalog != nil {
		return spec.Child("imageCatalogRef", "major")
	}
	return spec.Child("imageName")
}
