package v1alpha1

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/statehook/statehook/api/internal/valid"
)

// Storage describes one volume of each instance.
type Storage struct {
	// Size is the capacity to request, such as 10Gi. It overrides the size in pvcTemplate, and one of the two must be
	// set. A larger size expands existing volumes. A smaller size leaves them as they are, with a warning, unless
	// replace is set.
	// +optional
	Size *resource.Quantity `json:"size,omitempty"`
	// StorageClass is the StorageClass of new volumes. If it is not set, they get the class in pvcTemplate, or else the
	// default class.
	// +optional
	StorageClass *string `json:"storageClass,omitempty"`
	// ResizeInUseVolumes lets existing volumes be expanded. The default is true. The value in spec.storage also applies
	// to the WAL and tablespace volumes, so false is refused anywhere else.
	// +optional
	ResizeInUseVolumes *bool `json:"resizeInUseVolumes,omitempty"`
	// Replace moves the data to new volumes when the existing ones cannot be changed to the size or the class in the
	// spec. To do so, the instances are replaced one at a time. It can be set only in spec.storage, and then also
	// applies to the WAL and tablespace volumes.
	// +optional
	Replace bool `json:"replace,omitempty"`
	// AutoGrow lets the volume grow by itself before it is full. The size is then the least that it has.
	// +optional
	AutoGrow *AutoGrow `json:"autoGrow,omitempty"`
	// PVCTemplate is the spec of new PVCs. A change of its volumeAttributesClassName also reaches existing PVCs.
	// +optional
	PVCTemplate *corev1.PersistentVolumeClaimSpec `json:"pvcTemplate,omitempty"`
}

// ClaimSpec is what a new PVC asks for.
func (s *Storage) ClaimSpec() corev1.PersistentVolumeClaimSpec {
	var spec corev1.PersistentVolumeClaimSpec
	if s.PVCTemplate != nil {
		s.PVCTemplate.DeepCopyInto(&spec)
	}
	spec.StorageClassName = cmp.Or(s.StorageClass, spec.StorageClassName)
	if len(spec.AccessModes) == 0 {
		spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	}
	if s.Size != nil {
		spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: *s.Size}
	}
	return spec
}

// volumeRole tells spec.storage from the other volumes, because some of its fields apply to all of them.
type volumeRole int

const (
	dataVolume volumeRole = iota
	// extraVolume is that of the WAL or of a tablespace.
	extraVolume
)

func (s *Storage) validate(path *field.Path, role volumeRole) field.ErrorList {
	if s == nil {
		return nil
	}
	claim := s.ClaimSpec()
	errs := validateClaimSize(path.Child("size"), claim)
	if role == extraVolume {
		const rule = "set it on spec.storage, which governs all volumes"
		resizes := ptr.Deref(s.ResizeInUseVolumes, true)
		errs = slices.Concat(errs,
			valid.If(resizes, path.Child("resizeInUseVolumes"), resizes, rule),
			valid.If(!s.Replace, path.Child("replace"), s.Replace, rule))
	}
	template := path.Child("pvcTemplate")
	return slices.Concat(errs,
		s.validateAutoGrow(path.Child("autoGrow")),
		valid.If(claim.VolumeName == "",
			template.Child("volumeName"), claim.VolumeName, "would be the same for every instance; use a selector"),
		valid.If(claim.DataSource == nil && claim.DataSourceRef == nil,
			template.Child("dataSource"), valid.Omitted, "use bootstrap.recovery.volumeSnapshots"),
		valid.If(claim.VolumeMode == nil || *claim.VolumeMode == corev1.PersistentVolumeFilesystem,
			template.Child("volumeMode"), valid.Omitted, "must be Filesystem"),
		valid.OptionalName(path.Child("storageClass"), ptr.Deref(claim.StorageClassName, "")),
		valid.OptionalName(template.Child("volumeAttributesClassName"), ptr.Deref(claim.VolumeAttributesClassName, "")))
}

func validateClaimSize(path *field.Path, claim corev1.PersistentVolumeClaimSpec) field.ErrorList {
	size, given := claim.Resources.Requests[corev1.ResourceStorage]
	if !given {
		return field.ErrorList{field.Required(path, "give a size, such as 10Gi")}
	}
	return valid.If(size.Sign() > 0, path, size.String(), "must be positive")
}

// Tablespace is a PostgreSQL tablespace on a volume of its own.
type Tablespace struct {
	// Name is the tablespace's name in SQL.
	// +kubebuilder:validation:Pattern=`^[a-zA-Z_][a-zA-Z0-9_$]*$`
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// Storage describes the volume that holds the tablespace.
	Storage Storage `json:"storage"`
	// Owner is the role that owns the tablespace. The role must already exist. The default is the owner of the
	// application's database.
	// +optional
	Owner RoleRef `json:"owner,omitzero"`
	// Temporary adds the tablespace to the parameter temp_tablespaces, so that PostgreSQL puts temporary tables and
	// files there.
	// +optional
	Temporary bool `json:"temporary,omitempty"`
}

// RoleRef names a PostgreSQL role.
type RoleRef struct {
	// Name is the role's name.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Name string `json:"name,omitempty"`
}

// VolumeName is the tablespace's name in Kubernetes, which allows fewer characters than SQL.
func (t *Tablespace) VolumeName() string {
	name := strings.ToLower(t.Name)
	if rest, found := strings.CutPrefix(name, "_"); found {
		name = "1" + rest
	}
	return "tbs-" + strings.NewReplacer("_", "-", "$", "-").Replace(name)
}

func (s *ClusterSpec) tablespaceNames() map[string]bool {
	names := map[string]bool{}
	for _, tablespace := range s.Tablespaces {
		names[tablespace.Name] = true
	}
	return names
}

func validateTablespaces(tablespaces []Tablespace, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	volumes := map[string]bool{}
	for i, tablespace := range tablespaces {
		entry := path.Index(i)
		errs = append(errs, tablespace.validateName(entry.Child("name"), volumes)...)
		errs = append(errs, tablespace.Storage.validate(entry.Child("storage"), extraVolume)...)
		errs = append(errs, validateSQLName(entry.Child("owner", "name"), tablespace.Owner.Name)...)
		volumes[tablespace.VolumeName()] = true
	}
	return errs
}

var tablespaceNamePattern = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_$]*$`)

// validateName checks that the name works in SQL, and as the name of a volume that is not yet taken.
func (t *Tablespace) validateName(path *field.Path, takenVolumes map[string]bool) field.ErrorList {
	volume := t.VolumeName()
	switch {
	case !tablespaceNamePattern.MatchString(t.Name) || strings.HasPrefix(strings.ToLower(t.Name), "pg_"):
		return valid.Invalid(path, t.Name, "must be letters, digits, _ and $, and start with neither a digit nor pg_")
	case len(validation.IsDNS1123Label(volume)) > 0:
		return valid.Invalid(path, t.Name,
			"must be at most 59 characters and end in a letter or digit, because it names a volume")
	case takenVolumes[volume]:
		return valid.Invalid(path, t.Name, "shares the volume name "+volume+" with another tablespace")
	}
	return nil
}
